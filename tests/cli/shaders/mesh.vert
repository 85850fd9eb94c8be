#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 paint;
layout(location = 2) in vec2 coordinate;
layout(location = 3) in vec3 direction;
layout(set = 1, binding = 2) uniform Bend { vec3 amount; } bend;

layout(location = 0) out vec4 color;
layout(location = 1) out vec2 uv;
layout(location = 2) out vec3 normal;
layout(location = 3) out float fog;

void main()
{
    gl_Position = position;
    gl_PointSize = 2.0;
    color = paint;
    uv = cosh(coordinate);
    normal = sinh(direction + bend.amount);
    fog = tanh(position.z);
}
