#version 460
#extension GL_GOOGLE_include_directive : require
#include "../material.glsl"

void main() {
  if (readSurface().albedo.a < 0.1 * material.alphaCutoff)
    discard;
}
