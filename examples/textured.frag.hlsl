// Not valid for Vulkan as glslang emits it: a texture and its sampler travel in a struct.
[[vk::binding(0)]] Texture2D albedo;
[[vk::binding(1)]] SamplerState linear_filter;

struct Map
{
    Texture2D image;
    SamplerState filter;
};

float4 look_up(Map map, float2 uv)
{
    return map.image.Sample(map.filter, uv);
}

float4 main([[vk::location(0)]] float2 uv : TEXCOORD0) : SV_Target
{
    Map map;
    map.image = albedo;
    map.filter = linear_filter;
    return look_up(map, uv);
}
