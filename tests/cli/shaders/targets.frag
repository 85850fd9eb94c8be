#version 450
layout(location = 0) in vec4 color;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec3 normal;
layout(location = 3) in float fog;
layout(location = 0) out vec4 albedo;
layout(location = 1) out vec4 surface;
layout(location = 2) out vec2 extra;

void main()
{
    albedo = color;
    surface = vec4(normal, fog);
    extra = uv;
}
