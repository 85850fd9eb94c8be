#version 450
// One triangle, with what a typical material passes on. Nothing reads `fog`.

layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec4 tint;
layout(location = 3) out float fog;

void main()
{
    float angle = 2.1 * float(gl_VertexIndex) + 0.4;
    vec2 corner = 0.9 * vec2(cos(angle), sin(angle));

    uv = 4.0 * corner;
    normal = normalize(vec3(corner, 0.7));
    tint = vec4(0.6 + 0.4 * corner, 0.5 - 0.3 * corner.x, 0.8 + 0.2 * corner.y);
    fog = exp2(-length(corner * angle));
    gl_PointSize = 9.0;
    gl_Position = vec4(corner, 0.5 + 0.25 * corner.x, 1.0);
}
