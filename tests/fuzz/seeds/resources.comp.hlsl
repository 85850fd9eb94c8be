Texture2D day, night, layers[4];
SamplerState nearest;
RWStructuredBuffer<float4> results;
cbuffer Choice { uint choice; };

struct Map { Texture2D image; float gain; };

float4 read(Map map, int2 offset)
{
    return map.gain * map.image.SampleLevel(nearest, 0.5, 0, offset);
}

Texture2D pick(bool is_day)
{
    if (is_day)
        return day;
    return night;
}

[numthreads(4, 1, 1)]
void main(uint x : SV_GroupIndex)
{
    Texture2D copy[4] = layers;
    Map maps[2];
    maps[0].image = pick(true);
    maps[1].image = copy[choice & 3];
    float4 sum = 0;
    [unroll] for (int i = 0; i < 2; i++) {
        maps[i].gain = x + i;
        sum += read(maps[i], int2(i, 1));
    }
    results[x] = sum;
}
