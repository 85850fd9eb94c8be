#version 450
// For foggy.frag: a duplicate and a constant.
layout(location = 0) in vec4 position;
layout(location = 1) out vec2 uv;
layout(location = 3) out float fog;

void main()
{
    gl_Position = position;
    uv = position.xx;
    fog = 0.5;
}
