#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_KHR_shader_subgroup_basic : require
layout(constant_id = 0) const bool BOUNCES = true;
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(shaderRecordEXT) buffer Record { vec4 tint; };
layout(location = 0) rayPayloadInEXT vec4 color;
layout(location = 1) rayPayloadEXT vec4 next;
layout(location = 2) callableDataEXT float shade;
hitAttributeEXT vec2 weights;

void main()
{
    next = vec4(weights, gl_HitTEXT, gl_SubgroupInvocationID);
    if (BOUNCES)
        traceRayEXT(scene, 0, 0xff, 0, 0, 0, gl_WorldRayOriginEXT, 0.0, next.xyz, 9.0, 1);
    shade = next.w;
    executeCallableEXT(0, 2);
    color = next * tint * shade;
}
