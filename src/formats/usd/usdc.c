/* One frame as a USD layer: a Points prim whose arrays are its defaults and its one time sample. */
#include "base/memory.h"
#include "formats/descriptors.h"
#include "formats/usd/usd.h"
#include "frame/views.h"
#include "frame/width.h"

#include <math.h>

enum {
    EXTENT_ROWS = 4, /* taken together, so that their 12 floats fill whole vectors */
    EXTENT_LANES = 3 * EXTENT_ROWS,
};

/* Where each property's array goes. */
typedef struct ArrayPlan {
    UsdProperties list;
    uint64_t offsets[CRATE_MAX_PROPERTIES], end;
} ArrayPlan;

/* An array has its count before it, and padding after. An empty one takes no room. */
static void plan_arrays(const FrameInfo *info, const FormatContext *context, ArrayPlan *plan) {
    usd_list_properties(info, context->instance != NULL, &plan->list);
    plan->end = CRATE_HEADER_BYTES;
    for (size_t i = 0; i < plan->list.count; i++) {
        const UsdProperty *property = &plan->list.items[i];
        plan->offsets[i] = info->count == 0   ? 0
                           : property->shares ? plan->offsets[property->field.attribute]
                                              : plan->end;
        if (info->count > 0 && !property->shares)
            plan->end += sizeof(uint64_t) +
                         size_round_up(info->count * property->field.bytes, CRATE_ALIGNMENT);
    }
}

uint64_t usdc_estimate_size(const FrameInfo *info, const FormatContext *context) {
    FrameInfo narrow = *info;
    width_narrow_types(&narrow);
    ArrayPlan plan;
    plan_arrays(&narrow, context, &plan);
    return plan.end + 1000 + 180 * plan.list.count;
}

static void append_word(Crate *crate, uint64_t word) {
    text_append_bytes(&crate->tail, &word, sizeof word);
}

static void add_double(Crate *crate, const char *name, double value) {
    crate_add_field(crate, name, crate_next_value(crate, 0, CRATE_DOUBLE));
    text_append_bytes(&crate->tail, &value, sizeof value);
}

static void append_token(Crate *crate, const char *token) {
    append_integer(&crate->tail, (uint64_t)crate_token(crate, token), sizeof(uint32_t), false);
}

/* The time range is left to NAME.usda, or a frame would depend on the length of the run. */
static void describe_root(Crate *crate, const FormatContext *context) {
    crate_begin_spec(crate, CRATE_ROOT, "");
    crate_add_token_field(crate, "defaultPrim", context->prim);
    crate_add_token_field(crate, "upAxis", context->up_axis == 'Z' ? "Z" : "Y");
    add_double(crate, "metersPerUnit", context->meters_per_unit);
    add_double(crate, "framesPerSecond", context->fps);
    add_double(crate, "timeCodesPerSecond", context->fps);
    crate_add_field(crate, "primChildren", crate_next_value(crate, 0, CRATE_TOKEN_VECTOR));
    append_word(crate, 1);
    append_token(crate, context->prim);
}

static void describe_prim(Crate *crate, const UsdProperties *list, const FormatContext *context) {
    crate_begin_spec(crate, CRATE_PRIM, context->prim);
    crate_add_field(crate, "specifier", crate_value(CRATE_INLINE, CRATE_SPECIFIER, 0));
    crate_add_token_field(crate, "typeName", "Points");
    crate_add_field(crate, "properties", crate_next_value(crate, 0, CRATE_TOKEN_VECTOR));
    append_word(crate, list->count + 1);
    append_token(crate, "extent");
    for (size_t i = 0; i < list->count; i++)
        append_token(crate, list->items[i].name);
}

static void describe_attribute(Crate *crate, const UsdProperty *property, CrateValue times,
                               CrateValue array) {
    crate_begin_spec(crate, CRATE_ATTRIBUTE, property->name);
    crate_add_field(crate, "custom", crate_value(CRATE_INLINE, CRATE_BOOL, property->foreign));
    crate_add_field(crate, "variability", crate_value(CRATE_INLINE, CRATE_VARIABILITY, 0));
    crate_add_token_field(crate, "typeName", property->type_name);
    if (property->interpolated)
        crate_add_token_field(crate, "interpolation", "vertex");
    crate_add_field(crate, "default", array);
    crate_add_field(crate, "timeSamples", crate_next_value(crate, 0, CRATE_TIME_SAMPLES));
    /* Each 8 is the distance to what follows it. */
    const uint64_t samples[] = {8, times, 8, 1, array};
    text_append_bytes(&crate->tail, samples, sizeof samples);
}

/* The tail begins with the extent's array, which is filled in once the points have gone by. */
static void describe_frame(Crate *crate, const FrameInfo *info, const ArrayPlan *plan,
                           const FormatContext *context) {
    static const UsdProperty extent_property = {"extent", "float3[]", CRATE_VEC3F};
    CrateValue extent = crate_next_value(crate, CRATE_ARRAY, CRATE_VEC3F);
    append_word(crate, 2);
    text_append_bytes(&crate->tail, &info->bounds, sizeof info->bounds);
    CrateValue times = crate_next_value(crate, 0, CRATE_DOUBLE_VECTOR);
    append_word(crate, 1);
    text_append_bytes(&crate->tail, &(double){info->number}, sizeof(double));
    describe_root(crate, context);
    describe_prim(crate, &plan->list, context);
    describe_attribute(crate, &extent_property, times, extent);
    for (size_t i = 0; i < plan->list.count; i++)
        describe_attribute(crate, &plan->list.items[i], times,
                           crate_value(CRATE_ARRAY, plan->list.items[i].element, plan->offsets[i]));
}

typedef struct Spheres {
    Draft *draft;
    size_t position, radius;
    float low[EXTENT_LANES], high[EXTENT_LANES];
} Spheres;

static inline void widen(float *restrict low, float *restrict high, const float *restrict centers,
                         const float *restrict radii, size_t rows) {
    float reach[EXTENT_LANES];
    for (size_t row = 0; row < rows; row++)
        reach[3 * row] = reach[3 * row + 1] = reach[3 * row + 2] = fabsf(radii[row]);
#pragma GCC unroll 1 /* unrolled first, it would not be vectorised */
    for (size_t lane = 0; lane < 3 * rows; lane++) {
        float least = centers[lane] - reach[lane], most = centers[lane] + reach[lane];
        low[lane] = low[lane] < least ? low[lane] : least;
        high[lane] = high[lane] > most ? high[lane] : most;
    }
}

static Status write_spheres(void *context, const FrameBlock *block, Error *error) {
    Spheres *spheres = context;
    const float *centers = block->columns[spheres->position];
    const float *radii = block->columns[spheres->radius];
    size_t row = 0;
    for (; row + EXTENT_ROWS <= block->rows; row += EXTENT_ROWS)
        widen(spheres->low, spheres->high, centers + 3 * row, radii + row, EXTENT_ROWS);
    widen(spheres->low, spheres->high, centers + 3 * row, radii + row, block->rows - row);
    return draft_write(spheres->draft, centers, block->rows * 3 * sizeof *centers, error);
}

/* Writes the positions, and finds the box around the particles' spheres on the way. */
static Status write_points(FrameSource *source, Bounds *extent, Draft *draft, Error *error) {
    Spheres spheres = {.draft = draft,
                       .position = (size_t)frame_find(&source->info, "P"),
                       .radius = (size_t)frame_find(&source->info, "pscale")};
    for (size_t lane = 0; lane < EXTENT_LANES; lane++) {
        spheres.low[lane] = INFINITY;
        spheres.high[lane] = -INFINITY;
    }
    AttributeMask wanted = frame_mask_of(spheres.position) | frame_mask_of(spheres.radius);
    TRY(source->scan(source, wanted, write_spheres, &spheres, error));
    /* Adding 0 turns -0 into 0: which of them wins would depend on how the rows came in blocks. */
    for (size_t lane = 0; lane < EXTENT_LANES; lane++) {
        size_t axis = lane % 3;
        extent->min[axis] = fminf(lane < 3 ? INFINITY : extent->min[axis], spheres.low[lane]) + 0;
        extent->max[axis] = fmaxf(lane < 3 ? -INFINITY : extent->max[axis], spheres.high[lane]) + 0;
    }
    return STATUS_OK;
}

static Status write_arrays(FrameSource *source, const UsdProperties *list, Bounds *extent,
                           Draft *draft, Error *error) {
    static const char padding[CRATE_ALIGNMENT];
    const FrameInfo *info = &source->info;
    for (size_t i = 0; info->count > 0 && i < list->count; i++) {
        if (list->items[i].shares)
            continue;
        RowField field = list->items[i].field;
        TRY(draft_write(draft, &info->count, sizeof info->count, error));
        if ((int)i == frame_find(info, "P") && frame_find(info, "pscale") >= 0)
            TRY(write_points(source, extent, draft, error));
        else
            TRY(output_array(source, field, draft, error));
        TRY(draft_write(draft, padding, -(info->count * field.bytes) % CRATE_ALIGNMENT, error));
    }
    return STATUS_OK;
}

Status usdc_write(FrameSource *source, const FormatContext *context, Draft *draft, Error *error) {
    NarrowView narrow;
    source = view_narrow(&narrow, source);
    const FrameInfo *info = &source->info;
    TRY(format_check(&FORMAT_USDC, info, error));
    ArrayPlan plan;
    plan_arrays(info, context, &plan);
    Crate crate = {.start = plan.end};
    Text header = {0};
    Bounds extent = info->bounds;
    describe_frame(&crate, info, &plan, context);
    crate_finish(&crate, &header);
    draft_expect(draft, plan.end);
    Status status = output_text(&header, draft, error);
    if (status == STATUS_OK)
        status = write_arrays(source, &plan.list, &extent, draft, error);
    if (status == STATUS_OK) {
        memcpy(crate.tail.bytes + sizeof(uint64_t), &extent, sizeof extent);
        status = output_text(&crate.tail, draft, error);
    }
    crate_free(&crate);
    return status;
}
