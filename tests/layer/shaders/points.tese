#version 450

layout(triangles, point_mode) in;

layout(location = 0) in float shades[];
layout(location = 3) out float fog;

void main()
{
    fog = dot(gl_TessCoord, vec3(shades[0], shades[1], shades[2]));
    gl_PointSize = 5.0;
    gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) *
                  gl_TessCoord;
}
