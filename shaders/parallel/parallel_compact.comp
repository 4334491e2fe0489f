// Copies the rows that a slice keeps to another slice, in order. Kept rows are marked
// in masks of 32, the masks are scanned in blocks, and one invocation scans the blocks. All passes
// are one shader, because every bake waits for it to compile.

layout(local_size_x = PARALLEL_GROUP) in;

layout(push_constant) uniform Push {
    CompactPush push;
};

layout(binding = 0) restrict readonly buffer Slice {
    uint slice[];
};

// The masks come first.
layout(binding = 1) restrict buffer Work {
    uint work[];
};

layout(binding = 2) restrict writeonly buffer Target {
    uint target[];
};

void mark(uint mask) {
    uint first = mask * COMPACT_MASK_ROWS, kept = 0u;
    if (first >= push.count)
        return;
    uint marks = push.from + first, rows = min(COMPACT_MASK_ROWS, push.count - first);
    for (uint i = 0u; i < rows; i++)
        kept |= (~slice[marks + i] >> 31) << i;
    work[mask] = kept;
}

// SCAN_WORDS are fetched before any is stored, so that a GPU waits once for them all.
void scan(uint block, bool of_masks) {
    uint first = block << push.block_bits, sum = 0u;
    uint end = min((block + 1u) << push.block_bits, push.count);
    for (uint at = first; at < end; at += SCAN_WORDS) {
        uint words[SCAN_WORDS];
        [[unroll]] for (uint i = 0u; i < SCAN_WORDS; i++)
            words[i] = work[push.from + min(at + i, end - 1u)];
        [[unroll]] for (uint i = 0u; i < SCAN_WORDS; i++) {
            if (at + i < end) {
                work[push.starts + at + i] = sum;
                sum += of_masks ? uint(bitCount(words[i])) : words[i];
            }
        }
    }
    if (first < end)
        work[push.sums + block] = sum;
}

void move(uint row) {
    uint mask = row / COMPACT_MASK_ROWS, bit = 1u << (row % COMPACT_MASK_ROWS);
    if (row >= push.count)
        return;
    uint kept = work[mask];
    if ((kept & bit) == 0u)
        return;
    uint place = work[push.block_starts + (mask >> push.block_bits)] + work[push.starts + mask] +
                 uint(bitCount(kept & (bit - 1u))) - push.first_kept;
    if (place >= push.room)
        return;
    uint new_row = push.to_row + place;
    for (uint i = 0u; i < VARYING(push.column_count); i++) {
        uint column = push.columns[i];
        uint first = column / 4u, components = VARYING(column % 4u + 1u);
        for (uint j = 0u; j < components; j++)
            target[first + new_row * components + j] = slice[first + row * components + j];
    }
}

void compact() {
    uint item = THIS_INVOCATION, pass = VARYING(push.pass);
    if (pass == COMPACT_MARK)
        mark(item);
    else if (pass == COMPACT_MOVE)
        move(item);
    else
        scan(item, pass == COMPACT_SCAN_MASKS);
}
