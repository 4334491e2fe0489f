/* What src/parallel and its shaders must agree on, in the common subset of C and GLSL.
 *
 * Places in buffers are counted in words. The host adds a main that calls one function of
 * the shader, and defines COMPONENTS as the words in a row of the column that it reads. */
#ifndef PARALLEL_SHARED_H
#define PARALLEL_SHARED_H

#ifdef __STDC__
#include <stdint.h>
#else
#define uint32_t uint

/* Where push constants alone decide a branch or a loop, lavapipe may compile the shader anew for
 * every dispatch. Adding the group's y, which is always zero, keeps a word from looking constant.
 */
#define VARYING(word) ((word) + gl_WorkGroupID.y)

/* Work with more groups than the device allows is cut into several dispatches. */
#define THIS_GROUP (push.first_group + gl_WorkGroupID.x)
#define THIS_INVOCATION (THIS_GROUP * gl_WorkGroupSize.x + gl_LocalInvocationID.x)
#endif

/* Invocations in a group, for all but the sort. Every device allows this many. */
#define PARALLEL_GROUP 128

#define COMPACT_MASK_ROWS 32
#define COMPACT_COLUMNS 20 /* moved by one dispatch */
#define COMPACT_MARK 0
#define COMPACT_SCAN_MASKS 1
#define COMPACT_SCAN_BLOCKS 2
#define COMPACT_MOVE 3

struct CompactPush {
    uint32_t first_group, pass;
    uint32_t count;              /* of the rows, masks or blocks that the pass reads */
    uint32_t from;               /* where the marks, masks or blocks' counts are */
    uint32_t starts, sums;       /* where a scan writes */
    uint32_t block_bits;         /* a block is 2^this masks */
    uint32_t block_starts;       /* the second scan's `starts`, for the move */
    uint32_t first_kept, to_row; /* the move takes kept rows from that one on, to this row on */
    uint32_t room;               /* and at most so many */
    uint32_t column_count;
    uint32_t columns[COMPACT_COLUMNS]; /* four times its first word, plus its components less one */
};

#define PACK_GATHER 0
#define PACK_NUMBER 1
#define PACK_SUM 2
#define PACK_CODE 3
#define PACK_INTERLEAVE 4
#define PACK_ITEMS(pass) ((pass) == PACK_SUM ? 1U : 8U) /* for one invocation */

/* To interleave, `from` has two words for each byte of a row: where the first row's word is, and
 * then 256 times the words between rows plus the byte's shift. */
struct PackPush {
    uint32_t first_group, pass;
    uint32_t count;  /* of the words to write; for sums, of fours of them */
    uint32_t from;   /* the words to read, the first number, the codes or the bytes' origins */
    uint32_t to;     /* in the work buffer, or for sums and rows in the result */
    uint32_t stride; /* between numbers, or the bytes in a row */
};

#define REDUCE_ROWS 64 /* for one invocation */
#define REDUCE_WORDS 8 /* in a result */

struct ReducePush {
    uint32_t first_group;
    uint32_t first, rows;
};

#define SORT_DIGIT_BITS 8
#define SORT_DIGITS 256
#define SORT_TILE 4096 /* pairs */
#define SORT_SERIAL_GROUP 8
#define SORT_SHARED_BYTES (4 * (SORT_TILE + 3 * SORT_DIGITS)) /* enough for the group sort */

/* The sort's work buffer. The first two sections have a word for each digit. */
#define SORT_TOTALS 0                /* pairs in all slices */
#define SORT_SO_FAR SORT_DIGITS      /* pairs in the slices that have been moved */
#define SORT_TILES (2 * SORT_DIGITS) /* for each digit, a word for each tile of one slice */

struct SortPush {
    uint32_t first_group;
    uint32_t keys, values; /* the columns' first words */
    uint32_t rows, tiles;  /* in the slice that is read */
    uint32_t shift, digit_mask;
    uint32_t carry, continues; /* the section that a scan ends in, and whether it starts from it */
    uint32_t first_row, target_rows; /* of the slice that is written */
};

#endif
