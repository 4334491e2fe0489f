#include "compare/encoding.h"

#include "frame/width.h"

#include <string.h>

typedef struct Rounding {
    Frame *const *frames;
    Side fine; /* the side that is being rounded */
    const Format *format;
    const Tolerance *tolerance;
    Leeway leeway; /* of the attribute in hand */
} Rounding;

/* The value nearest to `goal` that the tolerance allows the fine side's `value`. */
static double move_toward(const Rounding *rounding, double value, double goal) {
    double reach = leeway_around(rounding->leeway, rounding->fine == SIDE_B ? value : goal);
    return fmin(fmax(goal, value - reach), value + reach);
}

/* A double that could have been written as its partner becomes it. Any other keeps its digits, so
 * that its error is measured in full. */
static void match_double(const Rounding *rounding, double *value, float goal) {
    if ((float)*value == goal)
        *value = (float)*value;
    else if (isfinite(*value) && (float)move_toward(rounding, *value, goal) == goal)
        *value = goal;
}

/* Moves each of the fine side's values toward its partner, as far as the tolerance allows. */
static Status approach(const Rounding *rounding, const Attribute *attribute, Error *error) {
    Side fine = rounding->fine;
    Side coarse = fine == SIDE_A ? SIDE_B : SIDE_A;
    bool doubles = attribute->type == ATTRIBUTE_DVEC3;
    void *values = frame_column(rounding->frames[fine], attribute->name, attribute->type);
    const float *goals = frame_column(rounding->frames[coarse], attribute->name,
                                      doubles ? ATTRIBUTE_VEC3 : attribute->type);
    unsigned components = ATTRIBUTE_TYPES[attribute->type].components;
    Pairing pairing;
    Status status =
        pairing_begin(&pairing, rounding->frames[SIDE_A], rounding->frames[SIDE_B], error);
    for (RowPair pair; status == STATUS_OK && goals && pairing_next(&pairing, &pair);) {
        for (unsigned i = 0; i < components && pair.present[SIDE_A] && pair.present[SIDE_B]; i++) {
            size_t at = pair.rows[fine] * components + i;
            float goal = goals[pair.rows[coarse] * components + i];
            if (doubles)
                match_double(rounding, (double *)values + at, goal);
            else
                ((float *)values)[at] = (float)move_toward(rounding, ((float *)values)[at], goal);
        }
    }
    pairing_free(&pairing);
    return status;
}

/* `trial` is an empty frame with as many rows as the fine side. */
static Status round_attribute(const Rounding *rounding, size_t index, Frame *trial, Error *error) {
    const Frame *frame = rounding->frames[rounding->fine];
    const Attribute *attribute = &frame->source.info.attributes[index];
    size_t size = frame->source.info.count * attribute_row_bytes(attribute->type);
    float *values = frame->columns[index];
    void *column;
    TRY(frame_add(trial, attribute->name, attribute->type, &column, error));
    float *rounded = memcpy(column, values, size);
    format_quantize(rounding->format, trial);
    if (memcmp(rounded, values, size) == 0)
        return STATUS_OK;

    bool finite = true;
    for (size_t i = 0; i < size / sizeof(float); i++)
        finite &= isfinite(values[i]) != 0;
    if (finite && rounding->tolerance->given) {
        TRY(approach(rounding, attribute, error));
        memcpy(rounded, values, size);
        format_quantize(rounding->format, trial);
    }
    /* Rounding would make a number of NaN, which must never pass. */
    for (size_t i = 0; i < size / sizeof(float); i++)
        values[i] = isnan(values[i]) ? values[i] : rounded[i];
    return STATUS_OK;
}

static Status round_frame(Rounding *rounding, Error *error) {
    const FrameInfo *info = &rounding->frames[rounding->fine]->source.info;
    for (size_t i = 0; i < info->attribute_count; i++) {
        AttributeType type = info->attributes[i].type;
        rounding->leeway = tolerance_for(rounding->tolerance, info->attributes[i].name);
        if (type == ATTRIBUTE_DVEC3 && rounding->format->float32_only)
            TRY(approach(rounding, &info->attributes[i], error));
        if (type == ATTRIBUTE_DVEC3 || ATTRIBUTE_TYPES[type].integer)
            continue;
        Frame *trial;
        TRY(frame_create(info->count, &trial, error));
        Status status = round_attribute(rounding, i, trial, error);
        frame_destroy(trial);
        TRY(status);
    }
    return STATUS_OK;
}

/* Beside a frame of floats, a point file stands for the floats that a scene would make of it. */
static void align_widths(Frame *a, Frame *b) {
    if (width_has_doubles(&a->source.info) || width_has_doubles(&b->source.info) ||
        (a->stored_as_float64 && b->stored_as_float64)) {
        width_restore(a);
        width_restore(b);
    }
}

Status encoding_align(Frame *const frames[SIDE_COUNT], const Format *const formats[SIDE_COUNT],
                      const Tolerance *tolerance, Error *error) {
    align_widths(frames[SIDE_A], frames[SIDE_B]);
    if (formats[SIDE_A] == formats[SIDE_B])
        return STATUS_OK;
    if (formats[SIDE_B])
        TRY(round_frame(&(Rounding){frames, SIDE_A, formats[SIDE_B], tolerance}, error));
    if (formats[SIDE_A])
        TRY(round_frame(&(Rounding){frames, SIDE_B, formats[SIDE_A], tolerance}, error));
    return STATUS_OK;
}
