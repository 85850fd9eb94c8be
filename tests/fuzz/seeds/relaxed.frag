#version 460
// Relaxed and precise values that meet on a back edge, in a fall-through and at a doubled label.
layout(constant_id = 0) const int MODE = 1;
layout(location = 0) in vec4 data;
layout(location = 0) out vec4 color;

void main()
{
    mediump vec2 low = data.xy, sum = data.zw;
    vec2 high = data.yz, square = low * low;
    for (int i = 0; i < int(data.w); i++) {
        sum += low;
        high = MODE > 1 ? square : high;
        low = vec2(0.5);
    }
    switch (MODE + 1) {
    case 2:
        square = data.xx;
    case 0:
    case 1:
        low = square;
    default:
        sum *= low;
    }
    color = vec4(sum, high);
}
