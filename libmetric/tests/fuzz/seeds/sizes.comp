#version 450
//! shape 64 8 8 0
//! shape 32 4 4 1 software
//! constant N 1 3
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const int T = 1;
layout(constant_id = 4) const bool S = true;
layout(constant_id = 5) const uint N = 1;
layout(push_constant) uniform p { uvec2 slots; mat2 m; uint a[N]; };
shared uint s[(T * 3 + 7) / 2 % 999 - 1 << (N >> 1) | (T & 4)];
void main()
{
    uint own[(S ? 1 : 2) + (T < 3 ? 1 : 2) + (N > 1u ? 1 : 2) + (T == 2 ? 4 : 5)];
    own[a[0]] = atomicAdd(s[a[0]], 1u);
    barrier();
    s[0] = own[1] + uint(m[0].x);
}
