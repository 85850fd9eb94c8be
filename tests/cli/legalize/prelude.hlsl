// What every case may use. A case defines run().
Texture2D day : register(t0);
Texture2D night : register(t1);
Texture2D layers[4] : register(t2);
SamplerState nearest : register(s3);
SamplerState other : register(s4);
RWTexture2D<uint> counts : register(u5);
StructuredBuffer<float4> table : register(t6);
RWStructuredBuffer<float4> notes : register(u7);
RWStructuredBuffer<float4> result : register(u8);
cbuffer Settings : register(b9) { uint choice; };

#define AT(x) Load(int3((x) & 3, 1, 0))
float4 run(uint x);

[numthreads(8, 1, 1)] void main(uint3 id : SV_DispatchThreadID) { result[id.x] = run(id.x); }
