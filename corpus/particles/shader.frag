#version 460
#extension GL_GOOGLE_include_directive : require
#include "../scene.glsl"

layout(set = 1, binding = 1) uniform sampler2D flipbook;
layout(set = 1, binding = 2) uniform sampler2D sceneDepth;

layout(location = 0) in vec4 spriteTint;
layout(location = 1) in vec2 spriteUv;
layout(location = 3) in float frameBlend;
layout(location = 5) in float softness;
layout(location = 6) in float viewDepth;

layout(location = 0) out vec4 color;

void main() {
  vec4 sprite = mix(texture(flipbook, spriteUv), texture(flipbook, spriteUv + vec2(0.125, 0.0)),
                    frameBlend);
  float behind = texture(sceneDepth, gl_FragCoord.xy * scene.viewportAndTime.xy).r;
  color = sprite * spriteTint;
  color.a *= clamp((behind - viewDepth) * softness, 0.0, 1.0);
}
