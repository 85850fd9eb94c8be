#version 460
#extension GL_GOOGLE_include_directive : require
#include "../scene.glsl"

layout(set = 1, binding = 0) uniform Emitter {
  vec4 gravity;
  vec4 birthColor;
  vec4 deathColor;
  vec4 sizeAndSpin;
} emitter;

layout(location = 0) in vec4 originAndBirth;
layout(location = 1) in vec4 velocityAndSeed;

layout(location = 0) out vec4 tint;
layout(location = 1) out vec2 sizeAndAngle;
layout(location = 2) out vec3 viewVelocity;
layout(location = 3) out float age;
layout(location = 4) out vec3 sunlight;

void main() {
  float t = fract(scene.viewportAndTime.z - originAndBirth.w);
  vec3 world = originAndBirth.xyz + t * (velocityAndSeed.xyz + 0.5 * t * emitter.gravity.xyz);
  gl_Position = scene.view * vec4(world, 1.0);

  tint = mix(emitter.birthColor, emitter.deathColor, t);
  sizeAndAngle = vec2(mix(emitter.sizeAndSpin.x, emitter.sizeAndSpin.y, t),
                      2.0 * PI * velocityAndSeed.w + t * emitter.sizeAndSpin.z);
  viewVelocity = mat3(scene.view) * (velocityAndSeed.xyz + t * emitter.gravity.xyz);
  age = t;
  sunlight = scene.sunColor.rgb * exp(-abs(world.y));
}
