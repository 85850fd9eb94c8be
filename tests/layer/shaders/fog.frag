#version 450
// Reads the one output of the material's vertex stage that its own fragment stage does not.

layout(location = 3) in float fog;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 second;

void main()
{
    color = vec4(fog, 1.0 - fog, 0.0, 1.0);
    second = color.gbra;
}
