#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_ray_query : require
layout(local_size_x_id = 1) in;
layout(constant_id = 0) const bool TRACES = true;
layout(binding = 0) buffer Data { uint total; vec4 values[]; };
layout(binding = 1) uniform accelerationStructureEXT scene;
layout(binding = 2) uniform Table { vec4 weights[4]; };
shared vec4 partial[gl_WorkGroupSize.x];

bool is_hidden(vec3 from)
{
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0, 0xff, from, 0.0, vec3(0, 1, 0), 9.0);
    while (rayQueryProceedEXT(query)) {}
    return rayQueryGetIntersectionTypeEXT(query, true) != 0;
}

void main()
{
    uint own = gl_LocalInvocationIndex;
    vec4 copy[4] = weights;
    partial[own] = subgroupAdd(values[own]) * copy[own & 3];
    for (uint step = gl_WorkGroupSize.x / 2; step > 0; step /= 2) {
        barrier();
        if (own < step)
            partial[own] += partial[own + step];
    }
    if (TRACES && is_hidden(partial[0].xyz))
        atomicAdd(total, 1);
}
