#include "base/memory.h"
#include "formats/voxels/parts.h"

static Status check_room(uint64_t count, Error *error) {
    if (count > (uint64_t)4 * VOXELS_MAX_VECTORS)
        return error_set(error, STATUS_INVALID,
                         "it needs %s or more, and the limit for one frame is %s; resample it",
                         text_size_label(count * sizeof(uint32_t)).string,
                         text_size_label((uint64_t)16 * VOXELS_MAX_VECTORS).string);
    return STATUS_OK;
}

Status words_reserve(Text *words, uint64_t count, Error *error) {
    TRY(check_room(count, error));
    text_extend(words, (count + count / 8) * sizeof(uint32_t));
    text_truncate(words, 0);
    return text_check(words, error);
}

Status words_add(Text *words, uint64_t count, uint32_t *place, Error *error) {
    *place = (uint32_t)(words->length / sizeof(uint32_t));
    count = size_round_up(count, 4);
    TRY(check_room(*place + count, error));
    char *added = text_extend(words, count * sizeof(uint32_t));
    if (!added)
        return error_memory(error);
    memset(added, 0, count * sizeof(uint32_t));
    return STATUS_OK;
}

/* The last item whose share is at most a number below 2^32 - 1 always has a weight. */
double words_share_out(const double *weights, size_t count, uint32_t *shares, size_t stride) {
    double total = 0, before = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    for (size_t i = 0; i < count && total > 0; i++) {
        shares[i * stride] = (uint32_t)(before / total * UINT32_MAX);
        before += weights[i];
    }
    return total;
}
