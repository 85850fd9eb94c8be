#version 450
// Turns a triangle into large points, whatever the pipeline's topology says.

layout(triangles) in;
layout(points, max_vertices = 3) out;

layout(location = 2) in vec4 tints[];
layout(location = 3) out float fog;

void main()
{
    for (int i = 0; i < 3; i++) {
        fog = tints[i].g;
        gl_PointSize = 11.0;
        gl_Position = gl_in[i].gl_Position;
        EmitVertex();
    }
}
