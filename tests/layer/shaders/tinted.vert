#version 450
layout(set = 1, binding = 2) uniform Material { vec4 material_tint; };
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 tint;

void main()
{
    gl_Position = position;
    tint = material_tint;
}
