#include "frame/copy.h"

#include <string.h>

static Status copy_block(void *context, const FrameBlock *block, Error *error) {
    (void)error;
    const Frame *copy = context;
    const FrameInfo *info = &copy->source.info;
    for (size_t i = 0; i < info->attribute_count; i++) {
        size_t size = attribute_row_bytes(info->attributes[i].type);
        memcpy((char *)copy->columns[i] + block->first * size, block->columns[i],
               block->rows * size);
    }
    return STATUS_OK;
}

Status frame_copy(FrameSource *source, Frame **copy, Error *error) {
    const FrameInfo *info = &source->info;
    TRY(frame_create_like(info, info->count, copy, error));
    return source->scan(source, frame_mask_all(info), copy_block, *copy, error);
}
