#include "frame/views.h"

#include "base/memory.h"
#include "frame/width.h"

#include <assert.h>
#include <string.h>

/* A scan of the inner source, on its way to the view's own visitor. */
typedef struct Relay {
    void *view;            /* begins with its FrameSource */
    AttributeMask changed; /* the attributes that the view works on */
    FrameVisitor *visit;
    void *context;
    void *buffers[FRAME_MAX_ATTRIBUTES]; /* a block for each changed attribute */
    uint64_t rows;
} Relay;

static Status scan_with_buffers(FrameSource *inner, AttributeMask needed, FrameVisitor *visit,
                                Relay *relay, Error *error) {
    const FrameInfo *info = &((const FrameSource *)relay->view)->info;
    Status status = STATUS_OK;
    for (size_t i = 0; i < info->attribute_count && status == STATUS_OK; i++) {
        if (!(relay->changed & frame_mask_of(i)))
            continue;
        relay->buffers[i] =
            memory_resize(NULL, FRAME_BLOCK_ROWS, attribute_row_bytes(info->attributes[i].type));
        status = relay->buffers[i] ? STATUS_OK : error_memory(error);
    }
    if (status == STATUS_OK)
        status = inner->scan(inner, needed, visit, relay, error);
    for (size_t i = 0; i < info->attribute_count; i++)
        memory_free(relay->buffers[i]);
    return status;
}

static AttributeMask mask_of_builtin(const FrameInfo *info, Builtin builtin) {
    int index = frame_find(info, BUILTIN_ATTRIBUTES[builtin].name);
    bool found = index >= 0 && attribute_is_builtin(&info->attributes[index]);
    return found ? frame_mask_of((size_t)index) : 0;
}

static bool has_double_positions(const FrameInfo *info) {
    int position = frame_find(info, "P");
    return position >= 0 && info->attributes[position].type == ATTRIBUTE_DVEC3;
}

static Status measure_block(void *context, const FrameBlock *block, Error *error) {
    (void)error;
    FrameInfo *info = context;
    int position = frame_find(info, "P");
    if (position >= 0 && block->columns[position])
        bounds_include_column(&info->bounds, block->first == 0, info->attributes[position].type,
                              block->columns[position], block->rows);
    info->count += block->rows;
    return STATUS_OK;
}

Status view_measure(FrameSource *source, Error *error) {
    FrameInfo *info = &source->info;
    info->count = 0;
    info->bounds = (Bounds){0};
    return source->scan(source, mask_of_builtin(info, BUILTIN_P), measure_block, info, error);
}

static Status select_block(void *context, const FrameBlock *block, Error *error) {
    const Relay *relay = context;
    const SelectView *view = relay->view;
    FrameBlock selected = {.first = block->first, .rows = block->rows};
    for (size_t i = 0; i < view->source.info.attribute_count; i++)
        selected.columns[i] = block->columns[view->indices[i]];
    return relay->visit(relay->context, &selected, error);
}

static Status scan_selected(FrameSource *source, AttributeMask wanted, FrameVisitor *visit,
                            void *context, Error *error) {
    SelectView *view = (SelectView *)source;
    AttributeMask needed = 0;
    for (size_t i = 0; i < source->info.attribute_count; i++)
        if (wanted & frame_mask_of(i))
            needed |= frame_mask_of((size_t)view->indices[i]);
    Relay relay = {.view = view, .visit = visit, .context = context};
    return view->inner->scan(view->inner, needed, select_block, &relay, error);
}

FrameSource *view_select(SelectView *view, FrameSource *inner, const FrameInfo *layout) {
    *view = (SelectView){.source = {inner->info, scan_selected}, .inner = inner};
    FrameInfo *info = &view->source.info;
    info->attribute_count = layout->attribute_count;
    for (size_t i = 0; i < layout->attribute_count; i++) {
        info->attributes[i] = layout->attributes[i];
        view->indices[i] = frame_find(&inner->info, layout->attributes[i].name);
        assert(view->indices[i] >= 0);
    }
    if (!mask_of_builtin(info, BUILTIN_P))
        info->bounds = (Bounds){0};
    return &view->source;
}

static Status join_block(void *context, const FrameBlock *block, Error *error) {
    const Relay *relay = context;
    const JoinView *view = relay->view;
    FrameBlock joined = {.first = block->first, .rows = block->rows};
    for (size_t i = 0; i < view->source.info.attribute_count; i++) {
        double *sums = relay->buffers[i];
        joined.columns[i] = sums ? sums : block->columns[view->highs[i]];
        if (!sums)
            continue;
        const float *highs = block->columns[view->highs[i]], *lows = block->columns[view->lows[i]];
        for (size_t at = 0; at < 3 * block->rows; at++)
            sums[at] = (double)highs[at] + lows[at];
    }
    return relay->visit(relay->context, &joined, error);
}

static Status scan_joined(FrameSource *source, AttributeMask wanted, FrameVisitor *visit,
                          void *context, Error *error) {
    JoinView *view = (JoinView *)source;
    Relay relay = {.view = view, .visit = visit, .context = context};
    AttributeMask needed = 0;
    for (size_t i = 0; i < source->info.attribute_count; i++) {
        if (!(wanted & frame_mask_of(i)))
            continue;
        needed |= frame_mask_of((size_t)view->highs[i]);
        if (view->lows[i] >= 0) {
            needed |= frame_mask_of((size_t)view->lows[i]);
            relay.changed |= frame_mask_of(i);
        }
    }
    return scan_with_buffers(view->inner, needed, join_block, &relay, error);
}

/* The column that holds the rest of attribute `high`, or -1. */
static int find_low(const FrameInfo *info, size_t high) {
    const char *name = width_low_name(info->attributes[high].name);
    int low = name ? frame_find(info, name) : -1;
    assert(low < 0 || (info->attributes[high].type == ATTRIBUTE_VEC3 &&
                       info->attributes[low].type == ATTRIBUTE_VEC3));
    return low;
}

static AttributeMask mask_of_lows(const FrameInfo *info) {
    AttributeMask lows = 0;
    for (size_t i = 0; i < info->attribute_count; i++) {
        int low = find_low(info, i);
        lows |= low >= 0 ? frame_mask_of((size_t)low) : 0;
    }
    return lows;
}

Status view_join(JoinView *view, FrameSource *inner, FrameSource **joined, Error *error) {
    *joined = inner;
    AttributeMask lows = mask_of_lows(&inner->info);
    if (!lows)
        return STATUS_OK;
    *view = (JoinView){.source = {inner->info, scan_joined}, .inner = inner};
    FrameInfo *info = &view->source.info;
    info->attribute_count = 0;
    for (size_t i = 0; i < inner->info.attribute_count; i++) {
        if (lows & frame_mask_of(i))
            continue;
        size_t place = info->attribute_count++;
        view->highs[place] = (int)i;
        view->lows[place] = find_low(&inner->info, i);
        info->attributes[place] = inner->info.attributes[i];
        if (view->lows[place] >= 0)
            info->attributes[place].type = ATTRIBUTE_DVEC3;
    }
    *joined = &view->source;
    return has_double_positions(info) ? view_measure(*joined, error) : STATUS_OK;
}

static Status narrow_block(void *context, const FrameBlock *block, Error *error) {
    const Relay *relay = context;
    const NarrowView *view = relay->view;
    FrameBlock narrowed = *block;
    for (size_t i = 0; i < view->source.info.attribute_count; i++) {
        float *floats = relay->buffers[i];
        if (!floats)
            continue;
        const double *doubles = block->columns[i];
        for (size_t at = 0; at < 3 * block->rows; at++)
            floats[at] = (float)doubles[at];
        narrowed.columns[i] = floats;
    }
    return relay->visit(relay->context, &narrowed, error);
}

static Status scan_narrowed(FrameSource *source, AttributeMask wanted, FrameVisitor *visit,
                            void *context, Error *error) {
    NarrowView *view = (NarrowView *)source;
    Relay relay = {.view = view, .visit = visit, .context = context};
    for (size_t i = 0; i < source->info.attribute_count; i++)
        if (view->inner->info.attributes[i].type == ATTRIBUTE_DVEC3)
            relay.changed |= wanted & frame_mask_of(i);
    return scan_with_buffers(view->inner, wanted, narrow_block, &relay, error);
}

FrameSource *view_narrow(NarrowView *view, FrameSource *inner) {
    if (!width_has_doubles(&inner->info))
        return inner;
    *view = (NarrowView){{inner->info, scan_narrowed}, inner};
    width_narrow_types(&view->source.info);
    return &view->source;
}

/* Steps of the golden ratio would keep every Nth id and show a grid's rows as stripes, so the
 * product is mixed again. Stored bakes depend on these constants. */
static uint32_t scramble(uint32_t id) {
    const uint64_t golden = 0x9E3779B97F4A7C15U;
    uint64_t bits = ((uint64_t)id + 1) * golden;
    bits = (bits ^ (bits >> 32)) * golden;
    bits = (bits ^ (bits >> 29)) * golden;
    return (uint32_t)(bits >> 32);
}

static Status keep_block(void *context, const FrameBlock *block, Error *error) {
    Relay *relay = context;
    const KeepView *view = relay->view;
    const uint32_t *ids = block->columns[view->id];
    uint16_t picked[FRAME_BLOCK_ROWS];
    FrameBlock kept = {.first = relay->rows};
    for (size_t row = 0; row < block->rows; row++) {
        picked[kept.rows] = (uint16_t)row;
        kept.rows += scramble(ids[row]) < view->threshold;
    }
    for (size_t i = 0; i < view->source.info.attribute_count; i++) {
        if (!relay->buffers[i])
            continue;
        size_t size = attribute_row_bytes(view->source.info.attributes[i].type);
        for (size_t row = 0; row < kept.rows; row++)
            memcpy((char *)relay->buffers[i] + row * size,
                   (const char *)block->columns[i] + picked[row] * size, size);
        kept.columns[i] = relay->buffers[i];
    }
    relay->rows += kept.rows;
    return kept.rows > 0 ? relay->visit(relay->context, &kept, error) : STATUS_OK;
}

static Status scan_kept(FrameSource *source, AttributeMask wanted, FrameVisitor *visit,
                        void *context, Error *error) {
    KeepView *view = (KeepView *)source;
    Relay relay = {.view = view, .changed = wanted, .visit = visit, .context = context};
    return scan_with_buffers(view->inner, wanted | frame_mask_of((size_t)view->id), keep_block,
                             &relay, error);
}

Status view_keep(KeepView *view, FrameSource *inner, double fraction, FrameSource **kept,
                 Error *error) {
    *kept = inner;
    if (fraction >= 1)
        return STATUS_OK;
    *view = (KeepView){.source = {inner->info, scan_kept},
                       .inner = inner,
                       .id = frame_find(&inner->info, "id"),
                       .threshold = (uint64_t)(fraction * 0x1p32)};
    assert(view->id >= 0);
    *kept = &view->source;
    return view_measure(*kept, error);
}

static void turn_quaternions(const float *restrict from, float *restrict to, size_t rows) {
    for (size_t i = 0; i < 4 * rows; i += 4) {
        to[i] = from[i];
        to[i + 1] = 0 - from[i + 2];
        to[i + 2] = from[i + 1];
        to[i + 3] = from[i + 3];
    }
}

static void convert_floats(const ConvertView *view, const Attribute *attribute,
                           const float *restrict from, float *restrict to, size_t rows) {
    const AttributeType type = attribute->type;
    const float scale = attribute->role == ROLE_NORMAL ? 1 : (float)view->scale;
    if (view->z_up && type == ATTRIBUTE_VEC3) {
        for (size_t i = 0; i < 3 * rows; i += 3) {
            to[i] = from[i] * scale;
            to[i + 1] = 0 - from[i + 2] * scale; /* unlike negation, makes no -0 of a flat scene */
            to[i + 2] = from[i + 1] * scale;
        }
        return;
    }
    for (size_t i = 0; i < rows * ATTRIBUTE_TYPES[type].components; i++)
        to[i] = from[i] * scale;
}

static void convert_doubles(const ConvertView *view, const double *restrict from,
                            double *restrict to, size_t rows) {
    const double scale = view->scale;
    for (size_t i = 0; i < 3 * rows; i += 3) {
        double y = from[i + 1] * scale, z = from[i + 2] * scale;
        to[i] = from[i] * scale;
        to[i + 1] = view->z_up ? 0 - z : y;
        to[i + 2] = view->z_up ? y : z;
    }
}

static void convert_values(const ConvertView *view, const Attribute *attribute, const void *from,
                           void *to, size_t rows) {
    if (attribute->type == ATTRIBUTE_DVEC3)
        convert_doubles(view, from, to, rows);
    else if (attribute->role == ROLE_QUATERNION)
        turn_quaternions(from, to, rows);
    else
        convert_floats(view, attribute, from, to, rows);
}

/* The corners go through the same arithmetic as the points, so they still hold them. */
static void convert_bounds(const ConvertView *view, Bounds *bounds) {
    float floats[6], converted_floats[6];
    double doubles[6], converted_doubles[6];
    for (int axis = 0; axis < 3; axis++) {
        doubles[axis] = floats[axis] = bounds->min[axis];
        doubles[3 + axis] = floats[3 + axis] = bounds->max[axis];
    }
    if (has_double_positions(&view->source.info)) {
        convert_doubles(view, doubles, converted_doubles, 2);
        bounds_include_column(bounds, true, ATTRIBUTE_DVEC3, converted_doubles, 2);
    } else {
        convert_floats(view, &BUILTIN_ATTRIBUTES[BUILTIN_P], floats, converted_floats, 2);
        bounds_include(bounds, true, converted_floats, 2);
    }
}

static Status convert_block(void *context, const FrameBlock *block, Error *error) {
    const Relay *relay = context;
    const ConvertView *view = relay->view;
    FrameBlock converted = *block;
    for (size_t i = 0; i < view->source.info.attribute_count; i++) {
        if (!relay->buffers[i])
            continue;
        convert_values(view, &view->source.info.attributes[i], block->columns[i], relay->buffers[i],
                       block->rows);
        converted.columns[i] = relay->buffers[i];
    }
    return relay->visit(relay->context, &converted, error);
}

static Status scan_converted(FrameSource *source, AttributeMask wanted, FrameVisitor *visit,
                             void *context, Error *error) {
    ConvertView *view = (ConvertView *)source;
    const FrameInfo *info = &source->info;
    AttributeMask changed = mask_of_builtin(info, BUILTIN_P) | mask_of_builtin(info, BUILTIN_V) |
                            mask_of_builtin(info, BUILTIN_PSCALE);
    for (size_t i = 0; i < info->attribute_count; i++) {
        AttributeRole role = info->attributes[i].role;
        if (role == ROLE_VECTOR || role == ROLE_POINT || (role != ROLE_NONE && view->z_up))
            changed |= frame_mask_of(i);
    }
    Relay relay = {.view = view, .changed = wanted & changed, .visit = visit, .context = context};
    return scan_with_buffers(view->inner, wanted, convert_block, &relay, error);
}

FrameSource *view_convert(ConvertView *view, FrameSource *inner, double scale, char up_axis) {
    if (!view_converts(scale, up_axis))
        return inner;
    *view = (ConvertView){.source = {inner->info, scan_converted},
                          .inner = inner,
                          .scale = scale,
                          .z_up = up_axis == 'Z'};
    convert_bounds(view, &view->source.info.bounds);
    return &view->source;
}

static Status digest_block(void *context, const FrameBlock *block, Error *error) {
    const Relay *relay = context;
    DigestView *view = relay->view;
    const FrameInfo *info = &view->source.info;
    for (size_t i = 0; i < info->attribute_count; i++)
        if (relay->changed & frame_mask_of(i))
            hash_update(&view->hashers[i], block->columns[i],
                        block->rows * attribute_row_bytes(info->attributes[i].type));
    return relay->visit ? relay->visit(relay->context, block, error) : STATUS_OK;
}

static Status scan_digested(FrameSource *source, AttributeMask wanted, FrameVisitor *visit,
                            void *context, Error *error) {
    DigestView *view = (DigestView *)source;
    Relay relay = {
        .view = view, .changed = wanted & ~view->hashed, .visit = visit, .context = context};
    for (size_t i = 0; i < source->info.attribute_count; i++)
        if (relay.changed & frame_mask_of(i))
            hash_begin(&view->hashers[i]);
    TRY(view->inner->scan(view->inner, wanted, digest_block, &relay, error));
    view->hashed |= wanted;
    return STATUS_OK;
}

FrameSource *view_digest(DigestView *view, FrameSource *inner) {
    view->source = (FrameSource){inner->info, scan_digested};
    view->inner = inner;
    view->hashed = 0;
    return &view->source;
}

Status view_digest_finish(DigestView *view, uint64_t digests[FRAME_MAX_ATTRIBUTES], Error *error) {
    AttributeMask left = frame_mask_all(&view->source.info) & ~view->hashed;
    if (left)
        TRY(scan_digested(&view->source, left, NULL, NULL, error));
    for (size_t i = 0; i < view->source.info.attribute_count; i++)
        digests[i] = hash_end(&view->hashers[i]);
    return STATUS_OK;
}
