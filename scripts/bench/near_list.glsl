// The furthest in the list, as three numbers that floats hold.
void main() {
    uint row = TDIn_Nebr(0, TDIndex(), cTDArraySize_Nebr - 1u);
    force[TDIndex()] = vec3(row >> 16, row & 0xFFFFu, TDIn_NumNebrs());
}
