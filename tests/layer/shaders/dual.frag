#version 450
// The normal reaches the picture only through the second blend source.

layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tint;
layout(location = 0, index = 0) out vec4 color;
layout(location = 0, index = 1) out vec4 weight;

void main()
{
    color = tint;
    weight = abs(normal).xyzx;
}
