#version 460
#extension GL_GOOGLE_include_directive : require
#include "../scene.glsl"
#include "../material.glsl"

layout(constant_id = 2) const bool NORMAL_MAPPED = true;
layout(constant_id = 3) const bool LIGHTMAPPED = false;
layout(constant_id = 4) const bool SHADOWED = true;

layout(set = 0, binding = 1) uniform sampler2D shadowMap;
layout(set = 2, binding = 2) uniform sampler2D normalMap;
layout(set = 2, binding = 3) uniform sampler2D metalRoughnessMap;
layout(set = 2, binding = 4) uniform sampler2D lightmap;
layout(set = 2, binding = 5) uniform sampler2D detailMap;

layout(location = 0) out vec4 color;

vec3 perturb(vec3 normal) {
  vec3 tangent = normalize(worldTangent.xyz - normal * dot(normal, worldTangent.xyz));
  vec3 bitangent = cross(normal, tangent) * worldTangent.w;
  vec3 bump = texture(normalMap, surfaceUv).xyz * 2.0 - 1.0;
  bump.xy *= material.normalScale;
  return normalize(mat3(tangent, bitangent, normal) * bump);
}

// The sun's projection is orthographic, so w is never divided by.
float sunVisibility() {
  vec2 texel = 1.0 / vec2(textureSize(shadowMap, 0));
  float lit = 0.0;
  for (int y = -1; y <= 1; y++)
    for (int x = -1; x <= 1; x++) {
      float nearest = textureLod(shadowMap, shadowCoord.xy * 0.5 + 0.5 + vec2(x, y) * texel, 0.0).r;
      lit += smoothstep(-0.01, 0.01, nearest - shadowCoord.z);
    }
  return lit / 9.0;
}

vec3 reflectance(Surface surface, vec2 metalRough, vec3 toEye, vec3 toLight) {
  vec3 halfway = normalize(toEye + toLight);
  float facingLight = max(dot(surface.normal, toLight), 0.0);
  float facingEye = max(dot(surface.normal, toEye), 1e-3);
  float facingHalf = max(dot(surface.normal, halfway), 0.0);

  float alpha = max(metalRough.y * metalRough.y, 0.05);
  float spread = facingHalf * facingHalf * (alpha * alpha - 1.0) + 1.0;
  float distribution = alpha * alpha / (PI * spread * spread);
  float visibility = 0.5 / mix(2.0 * facingLight * facingEye, facingLight + facingEye, alpha);
  vec3 headOn = mix(vec3(0.04), surface.albedo.rgb, metalRough.x);
  vec3 fresnel = mix(headOn, vec3(1.0), pow(clamp(1.0 - dot(halfway, toEye), 0.0, 1.0), 5.0));

  vec3 diffuse = (1.0 - fresnel) * (1.0 - metalRough.x) * surface.albedo.rgb / PI;
  return (diffuse + fresnel * distribution * visibility) * facingLight;
}

void main() {
  Surface surface = readSurface();
  surface.albedo.rgb *= 2.0 * texture(detailMap, detailUv * 8.0).r;
  if (NORMAL_MAPPED)
    surface.normal = perturb(surface.normal);

  vec2 metalRough = texture(metalRoughnessMap, surfaceUv).bg;
  metalRough = clamp(metalRough * vec2(material.metalness, material.roughness), 0.0, 1.0);
  vec3 toEye = normalize(scene.eye.xyz - worldPosition.xyz);

  vec3 light = scene.sunColor.rgb *
               reflectance(surface, metalRough, toEye, normalize(-scene.sunDirection.xyz));
  if (SHADOWED)
    light *= sunVisibility();

  for (int i = 0; i < min(scene.lightCount, 4); i++) {
    Light lamp = scene.lights[i];
    vec3 offset = lamp.positionAndRange.xyz - worldPosition.xyz;
    float falloff = lamp.colorAndIntensity.w / (1.0 + dot(offset, offset));
    light += lamp.colorAndIntensity.rgb * falloff *
             reflectance(surface, metalRough, toEye, normalize(offset));
  }

  if (LIGHTMAPPED)
    light += surface.albedo.rgb * texture(lightmap, bakedUv).rgb;
  light += material.emissive.rgb;
  color = vec4(mix(light, scene.fogColorAndDensity.rgb, fog), surface.albedo.a);
}
