/* From a file's names, axes and colours to ours. */
#include "base/triple.h"
#include "formats/clip/parts.h"
#include "formats/srgb.h"

#include <strings.h>

static bool is_one_of(const char *name, const char *const *names) {
    while (*names && strcasecmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static bool is_normal(const Attribute *attribute) {
    return attribute->type == ATTRIBUTE_VEC3 &&
           is_one_of(attribute->name, (const char *const[]){"N", "normal", "normals", NULL});
}

static bool is_uv(const Attribute *attribute) {
    return attribute->type == ATTRIBUTE_VEC2 &&
           is_one_of(attribute->name, (const char *const[]){"uv", "st", "texcoord", NULL});
}

static void rename_unless_taken(FrameInfo *info, size_t attribute, const char *name) {
    if (frame_find(info, name) < 0)
        memcpy(info->attributes[attribute].name, name, strlen(name) + 1);
}

/* What is painted on a surface is interpolated over it, so whole numbers become floats. */
static void name_for_surface(Frame *frame) {
    FrameInfo *info = &frame->source.info;
    for (size_t i = 0; i < info->attribute_count; i++) {
        Attribute *attribute = &info->attributes[i];
        if (is_normal(attribute) || is_uv(attribute))
            rename_unless_taken(info, i, is_uv(attribute) ? "uv" : "N");
        if (!ATTRIBUTE_TYPES[attribute->type].integer || strcmp(attribute->name, "id") == 0)
            continue;
        for (size_t row = 0; row < info->count; row++) {
            float value = (float)attribute_component(attribute->type, frame->columns[i], row);
            memcpy((float *)frame->columns[i] + row, &value, sizeof value);
        }
        attribute->type = ATTRIBUTE_FLOAT;
    }
}

static void turn_upright(Frame *frame) {
    const FrameInfo *info = &frame->source.info;
    for (size_t i = 0; i < info->attribute_count; i++) {
        const Attribute *attribute = &info->attributes[i];
        frame->z_up[i] = strcmp(attribute->name, "P") != 0 && strcmp(attribute->name, "v") != 0 &&
                         !is_normal(attribute);
        if (frame->z_up[i])
            continue;
        float *floats = frame->columns[i];
        double *doubles = frame->originals[i];
        for (uint64_t row = 0; row < info->count; row++) {
            triple_turn_floats_upright(floats + 3 * row);
            if (doubles)
                triple_turn_upright(doubles + 3 * row);
        }
    }
    frame_measure_bounds(frame);
}

Status convert_frame(Frame *frame, const ClipRequest *request, Error *error) {
    if (request->kind != CLIP_POINTS)
        name_for_surface(frame);
    if (request->up_axis == CLIP_Z_UP)
        turn_upright(frame);
    float *colors = frame_column(frame, "Cd", ATTRIBUTE_VEC3);
    size_t count = colors ? 3 * frame->source.info.count : 0;
    if (request->color_space == CLIP_COLORS_LINEAR && frame->color_white > 0)
        return srgb_undo_decoding(colors, count, frame->color_white) ? STATUS_OK
                                                                     : error_memory(error);
    if (request->color_space == CLIP_COLORS_SRGB && frame->color_white == 0)
        srgb_decode_floats(colors, count);
    return STATUS_OK;
}
