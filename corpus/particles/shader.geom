#version 460
#extension GL_GOOGLE_include_directive : require
#include "../scene.glsl"

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

layout(location = 0) in vec4 tint[];
layout(location = 1) in vec2 sizeAndAngle[];
layout(location = 2) in vec3 viewVelocity[];
layout(location = 3) in float age[];
layout(location = 4) in vec3 sunlight[];

layout(location = 0) out vec4 spriteTint;
layout(location = 1) out vec2 spriteUv;
layout(location = 2) out vec2 motion;
layout(location = 3) out float frameBlend;
layout(location = 4) out vec3 spriteLight;
layout(location = 5) out float softness;
layout(location = 6) out float viewDepth;

void main() {
  if (age[0] > 0.98)
    return;

  float s = sin(sizeAndAngle[0].y), c = cos(sizeAndAngle[0].y);
  mat2 spin = 0.2 * sizeAndAngle[0].x * mat2(c, s, -s, c);
  for (int i = 0; i < 4; i++) {
    vec2 corner = vec2(i & 1, i >> 1);
    vec4 viewPosition = gl_in[0].gl_Position + vec4(spin * (2.0 * corner - 1.0), 0.0, 0.0);
    gl_Position = scene.projection * viewPosition;
    spriteTint = tint[0];
    spriteUv = vec2((corner.x + floor(age[0] * 8.0)) / 8.0, corner.y);
    motion = (scene.projection * vec4(viewVelocity[0], 0.0)).xy;
    frameBlend = fract(age[0] * 8.0);
    spriteLight = sunlight[0];
    softness = 4.0;
    viewDepth = -viewPosition.z;
    EmitVertex();
  }
  EndPrimitive();
}
