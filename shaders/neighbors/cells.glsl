// Space is cut into cubes a little wider than the radius, so a point's neighbours lie in 27 of them.
// Cells are hashed into a table of buckets, so that only those with points in them cost anything.
//
// Cells in a line along x get buckets in a line. The table has sixteen parts, chosen by y and z modulo
// 4, so the 27 cells never share a bucket. Other cells may, but their points are too far to count. So
// neither the hash nor the size of the table changes which neighbours are met, or in which order.

// Twelve bits, so that its products with the halves of a float are exact.
float ls_cell_density(float radius) {
    return ls_raw_float(ls_raw_bits((255.0 / 256.0) / radius) & 0xFFFFF000u);
}

// Modulo 2^32. Far out, where floats lie more than a cell apart, each one is a cell of its own.
uvec3 ls_cell_of(vec3 position, float density) {
    uvec3 bits = ls_words(position).xyz;
    vec3 upper = ls_vec3(uvec4(bits & 0xFFFFF000u, 0u));
    precise vec3 coarse = upper * density, whole = floor(coarse);
    precise vec3 rest = floor((coarse - whole) + (position - upper) * density);
    bvec3 near = lessThan(abs(coarse), vec3(67108864.0));
    ivec3 cell = ivec3(mix(vec3(0.0), whole, near)) + ivec3(mix(vec3(0.0), rest, near));
    return mix(bits * 5u, uvec3(cell), near);
}

uint ls_buckets_in_a_part(uint bits) {
    return 1u << bits - 4u;
}

uint ls_bucket_of(uvec3 cell, uint bits) {
    uint line = ls_mix((cell.y >> 2) * 0x9E3779B9u + (cell.z >> 2) * 0x85EBCA6Bu);
    uint part = (cell.y & 3u) << 2 | cell.z & 3u, size = ls_buckets_in_a_part(bits);
    return part * size + (cell.x + line & size - 1u);
}

uint ls_grid_word(uint word) {
    return ls_grid(0)[word];
}

// Where each bucket's points begin, and one more. It is kept where the sort had its spares.
#define ls_bucket_starts ls_spare_pairs
