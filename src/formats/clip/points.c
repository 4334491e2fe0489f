/* What a scene asks of a file of points: its columns, its colour, and only its valid rows. */
#include "base/hash.h"
#include "base/memory.h"
#include "formats/clip/parts.h"
#include "formats/spelling.h"
#include "formats/srgb.h"

#include <math.h>
#include <strings.h>

/* The spherical harmonic of degree 0, by which a Gaussian splat's colour is stored. */
static const double HARMONIC = 0.28209479177387814;

/* A spreadsheet's "Weight" is the weight, unless a column has the very name. */
static int find_in_any_case(const FrameInfo *info, const char *name) {
    int found = frame_find(info, name);
    for (size_t i = 0; found < 0 && i < info->attribute_count; i++)
        if (strcasecmp(info->attributes[i].name, name) == 0 &&
            attribute_find_builtin(info->attributes[i].name) < 0 &&
            attribute_find_builtin(name) < 0)
            found = (int)i;
    return found;
}

/* The file's reader takes "vel" for v, not knowing that the scene declares a vel. */
int clip_find_column(const Frame *file, const char *name) {
    int found = find_in_any_case(&file->source.info, name);
    for (size_t i = 0; found < 0 && i < BUILTIN_COUNT; i++)
        if (strcasecmp(file->spellings[i], name) == 0 && attribute_find_builtin(name) < 0)
            found = frame_find(&file->source.info, BUILTIN_ATTRIBUTES[i].name);
    return found;
}

static AttributeMask find_used(const Frame *frame, const ClipRequest *request) {
    AttributeMask used = 0;
    for (size_t i = 0; i <= request->used_count; i++) {
        int found = clip_find_column(frame, i < request->used_count ? request->used[i] : "P");
        used |= found >= 0 ? frame_mask_of((size_t)found) : 0;
    }
    return used;
}

/* Changes places with a custom attribute that is not used, if the frame is full. */
static void bring(Frame *frame, Frame *spare, size_t from, const ClipRequest *request) {
    FrameInfo *info = &frame->source.info;
    AttributeMask used = find_used(frame, request);
    for (size_t i = info->attribute_count;
         info->attribute_count == FRAME_MAX_ATTRIBUTES && i-- > 0;)
        if (!(used & frame_mask_of(i)) && !attribute_is_builtin(&info->attributes[i]))
            frame_remove(frame, i);
    if (info->attribute_count == FRAME_MAX_ATTRIBUTES)
        return;
    info->attributes[info->attribute_count] = spare->source.info.attributes[from];
    frame->columns[info->attribute_count++] = spare->columns[from];
    spare->columns[from] = NULL;
    frame_remove(spare, from);
}

void points_gather(Frame *frame, const ClipRequest *request) {
    for (size_t i = 0; i < request->used_count; i++)
        for (Frame *spare = frame->spare; spare; spare = spare->spare) {
            int found = find_in_any_case(&spare->source.info, request->used[i]);
            if (found >= 0 && clip_find_column(frame, request->used[i]) < 0)
                bring(frame, spare, (size_t)found, request);
        }
    frame_destroy(frame->spare);
    frame->spare = NULL;
}

void points_adopt_aliases(Frame *frame) {
    FrameInfo *info = &frame->source.info;
    for (Attribute *each = info->attributes; each < info->attributes + info->attribute_count;
         each++) {
        int builtin = spelling_builtin(span_of_string(each->name));
        if (builtin < 0 || each->type != BUILTIN_ATTRIBUTES[builtin].type ||
            frame_find(info, BUILTIN_ATTRIBUTES[builtin].name) >= 0)
            continue;
        memcpy(frame->spellings[builtin], each->name, sizeof each->name);
        *each = BUILTIN_ATTRIBUTES[builtin];
        frame->remarks.corrected = true;
    }
}

static Status color_splats(Frame *frame, const float *harmonics, ClipColors space, Error *error) {
    void *column;
    TRY(frame_add(frame, "Cd", ATTRIBUTE_VEC3, &column, error));
    float *colors = column;
    size_t count = 3 * frame->source.info.count;
    for (size_t i = 0; i < count; i++) {
        double level = 0.5 + HARMONIC * harmonics[i];
        colors[i] = level < 0 ? 0 : (float)level;
    }
    if (space == CLIP_COLORS_AUTO)
        srgb_decode_floats(colors, count);
    return STATUS_OK;
}

Status points_find_color(Frame *frame, const ClipRequest *request, const char *path, Error *error) {
    const float *harmonics = frame_column(frame, "f_dc", ATTRIBUTE_VEC3);
    if (!harmonics || frame_find(&frame->source.info, "Cd") >= 0)
        return STATUS_OK;
    if (request->hints.wants_color)
        return color_splats(frame, harmonics, request->color_space, error);
    remarks_doubt(&frame->remarks, "Cd",
                  "%s: holds the colours of Gaussian splats, which are not read unless asked for; "
                  "give the source \"inherit\": [\"Cd\"], or a \"color\"",
                  path);
    return remarks_check(&frame->remarks, error);
}

static void mark_invalid(const Frame *frame, size_t attribute, bool *invalid) {
    const FrameInfo *info = &frame->source.info;
    const AttributeTypeInfo *type = &ATTRIBUTE_TYPES[info->attributes[attribute].type];
    const float *values = frame->columns[attribute];
    for (size_t i = 0; !type->integer && i < info->count * type->components; i++)
        invalid[i / type->components] |= !isfinite(values[i]);
}

static void close_up(void *column, size_t row_bytes, const bool *invalid, uint64_t rows) {
    char *to = column;
    for (uint64_t row = 0; column && row < rows; row++) {
        if (invalid[row])
            continue;
        memmove(to, (char *)column + row * row_bytes, row_bytes);
        to += row_bytes;
    }
}

static void drop_rows(Frame *frame, const bool *invalid, uint64_t dropped) {
    FrameInfo *info = &frame->source.info;
    for (size_t i = 0; i < info->attribute_count; i++) {
        close_up(frame->columns[i], attribute_row_bytes(info->attributes[i].type), invalid,
                 info->count);
        close_up(frame->originals[i], attribute_row_bytes(ATTRIBUTE_DVEC3), invalid, info->count);
    }
    info->count -= dropped;
    frame_measure_bounds(frame);
}

Status points_skip_invalid(RawSample *raw, const ClipRequest *request, Error *error) {
    Frame *frame = raw->vertices;
    const FrameInfo *info = &frame->source.info;
    bool *invalid = memory_allocate(info->count, sizeof *invalid);
    if (!invalid)
        return error_memory(error);
    AttributeMask used = find_used(frame, request);
    for (size_t i = 0; i < info->attribute_count; i++) {
        if (!(used & frame_mask_of(i)))
            continue;
        mark_invalid(frame, i, invalid);
        remarks_forget(&frame->remarks, REMARK_GAPS, info->attributes[i].name);
    }
    for (uint64_t row = 0; row < info->count; row++)
        raw->skipped += invalid[row];
    /* Samples that keep as many rows, but not the same ones, are not interpolated. */
    if (raw->skipped > 0 && !frame_column(frame, "id", ATTRIBUTE_INT))
        raw->faces.objects += hash_bytes(invalid, info->count);
    if (raw->skipped > 0)
        drop_rows(frame, invalid, raw->skipped);
    memory_free(invalid);
    return STATUS_OK;
}
