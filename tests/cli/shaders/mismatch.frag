#version 450
layout(location = 1) flat in ivec2 texel;
layout(location = 0) out vec4 target;

void main()
{
    target = vec4(texel, 0.0, 1.0);
}
