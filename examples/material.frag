#version 450
// An alpha-tested, lit material that also writes its normal to a second attachment.

layout(constant_id = 0) const float cutoff = 0.2;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tint;

layout(location = 0) out vec4 color;
layout(location = 1) out vec4 packed_normal;

void main()
{
    float alpha = tint.a * (0.6 + 0.4 * sin(2.0 * uv.x) * sin(2.0 * uv.y));
    if (alpha < cutoff)
        discard;

    vec3 n = normalize(normal);
    vec3 light = normalize(vec3(0.3, 0.5, 0.8));
    float diffuse = max(dot(n, light), 0.0);
    float specular = pow(max(reflect(-light, n).z, 0.001), 24.0);

    color = vec4(tint.rgb * (0.1 + diffuse) + specular, alpha);
    packed_normal = vec4(0.5 * n + 0.5, 1.0);
}
