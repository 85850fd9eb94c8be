#version 450
layout(location = 0) in Varyings { vec4 color; } varyings;
layout(location = 0) out vec4 target;

void main()
{
    target = varyings.color;
}
