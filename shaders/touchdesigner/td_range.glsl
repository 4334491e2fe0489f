// Mapping, wrapping and reflecting a value into a range, for floats and vectors. The bounds of a
// vector may be floats.

#define LS_TD_RANGES(Type, Bound)                                                                  \
    Type ls_td_TDRemap(Type x, Bound old_low, Bound old_high, Bound low, Bound high) {             \
        return low + (x - old_low) / (old_high - old_low) * (high - low);                          \
    }                                                                                              \
    Type ls_td_TDLoop(Type x, Bound low, Bound high) {                                             \
        return low + mod(x - low, high - low);                                                     \
    }                                                                                              \
    Type ls_td_TDZigZag(Type x, Bound low, Bound high) {                                           \
        return high - abs(mod(x - low, 2.0 * (high - low)) - (high - low));                        \
    }

LS_TD_RANGES(float, float)
LS_TD_RANGES(vec2, vec2)
LS_TD_RANGES(vec3, vec3)
LS_TD_RANGES(vec4, vec4)
LS_TD_RANGES(vec2, float)
LS_TD_RANGES(vec3, float)
LS_TD_RANGES(vec4, float)

float ls_td_TDAverage(float a, float b) {
    return 0.5 * (a + b);
}

// Written about the middle, which is then exactly a half. The ends are exact in any math.
float ls_td_TDSineLookup(float x) {
    return x <= 0.0 ? 0.0 : x >= 1.0 ? 1.0 : clamp(0.5 + 0.5 * sin(3.14159265 * (x - 0.5)), 0.0, 1.0);
}
