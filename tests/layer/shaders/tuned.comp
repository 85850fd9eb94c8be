#version 450
layout(constant_id = 0) const bool IS_COSTLY = true;
layout(binding = 0) buffer Data { vec4 value; };

void main()
{
    vec4 unused = tanh(value);
    value = IS_COSTLY ? sinh(cosh(value) * value.yzwx) : value.wzyx;
}
