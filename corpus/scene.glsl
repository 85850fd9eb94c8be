// What every pass of the sample renderer knows about the frame.
const float PI = 3.14159265;

struct Light {
  vec4 positionAndRange;
  vec4 colorAndIntensity;
};

layout(set = 0, binding = 0) uniform Scene {
  mat4 view;
  mat4 projection;
  mat4 previousViewProjection;
  mat4 sunViewProjection;
  vec4 eye;
  vec4 sunDirection;
  vec4 sunColor;
  vec4 fogColorAndDensity;
  vec4 viewportAndTime;
  Light lights[4];
  int lightCount;
} scene;

float fogAmount(vec3 worldPosition) {
  float depth = distance(worldPosition, scene.eye.xyz) * scene.fogColorAndDensity.w;
  return 1.0 - exp2(-depth * depth);
}
