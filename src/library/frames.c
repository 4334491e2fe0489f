/* Frames as callers see them, and bakes. */
#include "library/call.h"

#include "base/absolute.h"
#include "base/memory.h"
#include "compare/sequence.h"
#include "formats/alembic/alembic.h"
#include "formats/strangers.h"

typedef struct PublishedFrame {
    LodestoneFrame outside;
    Frame *frame;
    LodestoneDiagnostics diagnostics;
    LodestoneAttribute attributes[];
} PublishedFrame;

static LodestoneScalar scalar_of(AttributeType type) {
    if (ATTRIBUTE_TYPES[type].integer)
        return type == ATTRIBUTE_INT ? LODESTONE_INT32 : LODESTONE_UINT32;
    return type == ATTRIBUTE_DVEC3 ? LODESTONE_FLOAT64 : LODESTONE_FLOAT32;
}

Status frame_publish(Frame *frame, LodestoneFrame **published, Error *error) {
    const FrameInfo *info = &frame->source.info;
    PublishedFrame *made =
        memory_allocate(1, sizeof *made + info->attribute_count * sizeof(LodestoneAttribute));
    if (!made) {
        frame_destroy(frame);
        return error_memory(error);
    }
    made->frame = frame;
    for (size_t i = 0; i < info->attribute_count; i++) {
        const Attribute *attribute = &info->attributes[i];
        made->attributes[i] = (LodestoneAttribute){
            attribute->name, attribute_type_name(attribute), scalar_of(attribute->type),
            ATTRIBUTE_TYPES[attribute->type].components, frame->columns[i]};
    }
    const Diagnostics *sums = &info->diagnostics;
    made->diagnostics = (LodestoneDiagnostics){sums->kinetic, sums->potential};
    memcpy(made->diagnostics.momentum, sums->momentum, sizeof sums->momentum);
    memcpy(made->diagnostics.angular_momentum, sums->angular_momentum,
           sizeof sums->angular_momentum);
    made->outside = (LodestoneFrame){info->number,     info->time,
                                     info->count,      info->attribute_count,
                                     made->attributes, sums->present ? &made->diagnostics : NULL};
    *published = &made->outside;
    return STATUS_OK;
}

const LodestoneAttribute *lodestone_frame_find(const LodestoneFrame *frame, const char *name) {
    int index = frame_find(&((const PublishedFrame *)frame)->frame->source.info, name);
    return index >= 0 ? &frame->attributes[index] : NULL;
}

void lodestone_frame_free(LodestoneFrame *frame) {
    if (frame)
        frame_destroy(((PublishedFrame *)frame)->frame);
    memory_free(frame);
}

struct LodestoneBake {
    Text path; /* from the root, so that the caller may change folders */
    FrameSequence sequence;
};

static Status open_bake(const char *path, LodestoneBake **bake, Error *error) {
    *bake = memory_allocate(1, sizeof(LodestoneBake));
    if (!*bake)
        return error_memory(error);
    TRY(absolute_path(path, &(*bake)->path, error));
    path = (*bake)->path.bytes;
    bool alembic; /* which would pass for one frame, until that was read */
    if (alembic_recognize(path, &alembic, &(Error){0}) == STATUS_OK && alembic)
        return strangers_refuse_alembic(path, error);
    return sequence_open(path, &(*bake)->sequence, error);
}

LodestoneStatus lodestone_bake_open(const char *path, LodestoneBake **bake, LodestoneCall *call) {
    Call inside;
    call_begin(&inside, call);
    Status status = open_bake(path, bake, &inside.error);
    if (status != STATUS_OK) {
        lodestone_bake_close(*bake);
        *bake = NULL;
    }
    return call_end(&inside, status, NULL);
}

const int32_t *lodestone_bake_frames(const LodestoneBake *bake, size_t *count) {
    *count = 1;
    return bake->sequence.bake ? bake_frames(bake->sequence.bake, count)
                               : &bake->sequence.frames.ranges[0].first;
}

static Status read_frame(const FrameSequence *sequence, int32_t number, LodestoneFrame **published,
                         Error *error) {
    if (!sequence->bake && number != 0)
        return error_set(error, STATUS_DIFFERENT, "%s: a file has only frame 0", sequence->path);
    Frame *frame;
    const Format *format;
    TRY(sequence_load(sequence, number, &frame, &format, error));
    return frame_publish(frame, published, error);
}

LodestoneStatus lodestone_bake_read(const LodestoneBake *bake, int32_t number,
                                    LodestoneFrame **frame, LodestoneCall *call) {
    Call inside;
    call_begin(&inside, call);
    *frame = NULL;
    return call_end(&inside, read_frame(&bake->sequence, number, frame, &inside.error), NULL);
}

void lodestone_bake_close(LodestoneBake *bake) {
    if (!bake)
        return;
    sequence_close(&bake->sequence);
    text_free(&bake->path);
    memory_free(bake);
}
