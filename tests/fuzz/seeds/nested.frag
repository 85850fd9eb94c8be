#version 460
// Shapes that are mended last: a constant index before a run-time one, and a relaxed argument.
layout(binding = 0) uniform mediump sampler2D image;
layout(location = 0) in vec4 corners[2][2];
layout(location = 0) out vec4 color;

#define FOUR(x) sin(cos(sin(cos(x))))
#define SIXTEEN(x) FOUR(FOUR(FOUR(FOUR(x))))

vec4 shade(const vec4 texel)
{
    return SIXTEEN(SIXTEEN(SIXTEEN(SIXTEEN(texel))));
}

void main()
{
    int column = int(gl_FragCoord.x) & 1;
    color = shade(gl_FragCoord);
    for (int row = 0; row < 2; row++)
        color *= corners[row][column];
    color += shade(texture(image, color.xy));
}
