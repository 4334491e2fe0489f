#include "sim/tracks.h"

#include "frame/width.h"
#include "scene/columns.h"

typedef struct HeldSample {
    Frame *points; /* or null */
    size_t index;
} HeldSample;

typedef struct Track {
    const PointClip *points;
    size_t group;
    HeldSample held[2]; /* an even sample and an odd one */
    Frame *between;     /* or null */
} Track;

Status tracks_init(Tracks *tracks, const Scene *scene, Error *error) {
    size_t count = 0;
    for (size_t i = 0; i < scene->attractor_group_count; i++)
        count += scene->attractor_groups[i].moving != NULL;
    tracks->now = memory_allocate(scene->attractor_group_count, sizeof(const Frame *));
    tracks->items = memory_allocate(count, sizeof *tracks->items);
    if (!tracks->now || !tracks->items)
        return error_memory(error);
    for (size_t i = 0; i < scene->attractor_group_count; i++)
        if (scene->attractor_groups[i].moving)
            tracks->items[tracks->count++] = (Track){scene->attractor_groups[i].moving, i};
    return STATUS_OK;
}

void tracks_release(Tracks *tracks) {
    for (size_t i = 0; i < tracks->count; i++) {
        frame_destroy(tracks->items[i].held[0].points);
        frame_destroy(tracks->items[i].held[1].points);
        frame_destroy(tracks->items[i].between);
    }
    memory_free(tracks->items);
    memory_free(tracks->now);
    *tracks = (Tracks){0};
}

static Status fetch(Track *track, size_t index, const Frame **points, Error *error) {
    HeldSample *held = &track->held[index % 2];
    if (!held->points || held->index != index) {
        frame_destroy(held->points);
        *held = (HeldSample){.index = index};
        TRY(point_clip_read(track->points, index, &held->points, error));
    }
    *points = held->points;
    return STATUS_OK;
}

static void mix_pairs(const Frame *from, const Frame *to, double share, Frame *mixed) {
    const Frame *frames[] = {from, to, mixed};
    float *highs[3], *lows[3];
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        highs[i] = frame_column(frames[i], "P", ATTRIBUTE_VEC3);
        lows[i] = frame_column(frames[i], width_low_name("P"), ATTRIBUTE_VEC3);
    }
    for (size_t i = 0; lows[0] && i < 3 * from->source.info.count; i++) {
        double a = (double)highs[0][i] + lows[0][i], b = (double)highs[1][i] + lows[1][i];
        double position = a + (b - a) * share;
        highs[2][i] = (float)position;
        lows[2][i] = width_remainder(position);
    }
}

static void mix(const Frame *from, const Frame *to, double share, Frame *mixed) {
    const FrameInfo *info = &from->source.info;
    for (size_t column = 0; column < info->attribute_count; column++) {
        const AttributeTypeInfo *type = &ATTRIBUTE_TYPES[info->attributes[column].type];
        const float *a = from->columns[column], *b = to->columns[column];
        float *values = mixed->columns[column];
        if (type->integer)
            memcpy(values, a, info->count * type->components * sizeof *values);
        for (size_t i = 0; !type->integer && i < info->count * type->components; i++)
            values[i] = (float)(a[i] + ((double)b[i] - a[i]) * share);
    }
    mix_pairs(from, to, share, mixed);
}

/* How far the moment is from a sample to the next; 0 where that one holds. */
static double share_after(const Clip *clip, size_t index, double frame) {
    if (index + 1 == clip_sample_count(clip))
        return 0;
    const ClipSample *from = clip_sample(clip, index), *to = clip_sample(clip, index + 1);
    if (from->topology != to->topology || from->vertex_count == 0 || frame <= from->frame)
        return 0;
    return (frame - from->frame) / (to->frame - from->frame);
}

static Status seek(Track *track, const Moment *moment, const Frame **now, Error *error) {
    const Clip *clip = track->points->clip;
    size_t index = clip_find(clip, moment->frame);
    const ClipSample *sample = clip_sample(clip, index);
    if (moment->before_jumps && index > 0 && sample->frame == moment->frame &&
        sample->topology == index)
        index--;
    double share = share_after(clip, index, moment->frame);
    TRY(fetch(track, index, now, error));
    if (share == 0)
        return STATUS_OK;
    const Frame *next;
    TRY(fetch(track, index + 1, &next, error));
    if (!track->between || track->between->source.info.count != next->source.info.count) {
        frame_destroy(track->between);
        TRY(frame_clone(next, &track->between, error));
    }
    mix(*now, next, share, track->between);
    *now = track->between;
    return STATUS_OK;
}

Status tracks_seek(Tracks *tracks, const Moment *moment, Error *error) {
    for (size_t i = 0; i < tracks->count; i++)
        TRY(seek(&tracks->items[i], moment, &tracks->now[tracks->items[i].group], error));
    return STATUS_OK;
}
