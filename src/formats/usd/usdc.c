/* One frame as a USD layer: a Points prim whose arrays are its defaults and its one time sample. */
#include "base/memory.h"
#include "formats/descriptors.h"
#include "formats/table.h"
#include "formats/usd/usd.h"
#include "frame/views.h"
#include "frame/width.h"

#include <math.h>

enum {
    EXTENT_ROWS = 4, /* taken together, so that their 12 floats fill whole vectors */
    EXTENT_LANES = 3 * EXTENT_ROWS,
};

typedef struct ElementType {
    CrateType type;
    Scalar scalar;
    unsigned components;
} ElementType;

static const ElementType ELEMENTS[] = {
    {CRATE_FLOAT, {SCALAR_FLOAT, 4}, 1},  {CRATE_VEC2F, {SCALAR_FLOAT, 4}, 2},
    {CRATE_VEC3F, {SCALAR_FLOAT, 4}, 3},  {CRATE_VEC4F, {SCALAR_FLOAT, 4}, 4},
    {CRATE_INT, {SCALAR_SIGNED, 4}, 1},   {CRATE_UINT, {SCALAR_UNSIGNED, 4}, 1},
    {CRATE_INT64, {SCALAR_SIGNED, 8}, 1}, {CRATE_QUATF, {SCALAR_FLOAT, 4}, 4},
};

static RowField plan_array(const FrameInfo *info, size_t attribute) {
    UsdProperty property = usd_property(&info->attributes[attribute]);
    RowField field = row_field_plain(info, attribute);
    field.bytes = property.element == CRATE_INT64 ? sizeof(int64_t) : field.bytes;
    field.encode = property.encode;
    return field;
}

/* With its count and padding. An empty array takes no room. */
static uint64_t array_bytes(const FrameInfo *info, size_t attribute) {
    uint64_t values = info->count * plan_array(info, attribute).bytes;
    return values > 0 ? sizeof(uint64_t) + size_round_up(values, CRATE_ALIGNMENT) : 0;
}

static uint64_t end_of_arrays(const FrameInfo *info, size_t count) {
    uint64_t offset = CRATE_HEADER_BYTES;
    for (size_t i = 0; i < count; i++)
        offset += array_bytes(info, i);
    return offset;
}

uint64_t usdc_estimate_size(const FrameInfo *info) {
    FrameInfo narrow = *info;
    width_narrow_types(&narrow);
    return end_of_arrays(&narrow, info->attribute_count) + 1000 + 180 * info->attribute_count;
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
    crate_add_token_field(crate, "defaultPrim", USD_PRIM);
    crate_add_token_field(crate, "upAxis", context->up_axis == 'Z' ? "Z" : "Y");
    add_double(crate, "metersPerUnit", context->meters_per_unit);
    add_double(crate, "framesPerSecond", context->fps);
    add_double(crate, "timeCodesPerSecond", context->fps);
    crate_add_field(crate, "primChildren", crate_next_value(crate, 0, CRATE_TOKEN_VECTOR));
    append_word(crate, 1);
    append_token(crate, USD_PRIM);
}

static void describe_prim(Crate *crate, const FrameInfo *info) {
    crate_begin_spec(crate, CRATE_PRIM, USD_PRIM);
    crate_add_field(crate, "specifier", crate_value(CRATE_INLINE, CRATE_SPECIFIER, 0));
    crate_add_token_field(crate, "typeName", "Points");
    crate_add_field(crate, "properties", crate_next_value(crate, 0, CRATE_TOKEN_VECTOR));
    append_word(crate, info->attribute_count + 1);
    append_token(crate, "extent");
    for (size_t i = 0; i < info->attribute_count; i++)
        append_token(crate, usd_property(&info->attributes[i]).name);
}

static void describe_attribute(Crate *crate, const UsdProperty *property, CrateValue times,
                               CrateValue array) {
    crate_begin_spec(crate, CRATE_ATTRIBUTE, property->name);
    crate_add_field(crate, "custom", crate_value(CRATE_INLINE, CRATE_BOOL, 0));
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
static void describe_frame(Crate *crate, const FrameInfo *info, const FormatContext *context) {
    static const UsdProperty extent_property = {"extent", "float3[]", CRATE_VEC3F};
    CrateValue extent = crate_next_value(crate, CRATE_ARRAY, CRATE_VEC3F);
    append_word(crate, 2);
    text_append_bytes(&crate->tail, &info->bounds, sizeof info->bounds);
    CrateValue times = crate_next_value(crate, 0, CRATE_DOUBLE_VECTOR);
    append_word(crate, 1);
    text_append_bytes(&crate->tail, &(double){info->number}, sizeof(double));
    describe_root(crate, context);
    describe_prim(crate, info);
    describe_attribute(crate, &extent_property, times, extent);
    uint64_t offset = CRATE_HEADER_BYTES;
    for (size_t i = 0; i < info->attribute_count; offset += array_bytes(info, i++)) {
        UsdProperty property = usd_property(&info->attributes[i]);
        describe_attribute(crate, &property, times,
                           crate_value(CRATE_ARRAY, property.element, info->count ? offset : 0));
    }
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

static Status write_arrays(FrameSource *source, Bounds *extent, Draft *draft, Error *error) {
    static const char padding[CRATE_ALIGNMENT];
    const FrameInfo *info = &source->info;
    for (size_t i = 0; info->count > 0 && i < info->attribute_count; i++) {
        RowField field = plan_array(info, i);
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
    Crate crate = {.start = end_of_arrays(info, info->attribute_count)};
    Text header = {0};
    Bounds extent = info->bounds;
    describe_frame(&crate, info, context);
    crate_finish(&crate, &header);
    Status status = output_text(&header, draft, error);
    if (status == STATUS_OK)
        status = write_arrays(source, &extent, draft, error);
    if (status == STATUS_OK) {
        memcpy(crate.tail.bytes + sizeof(uint64_t), &extent, sizeof extent);
        status = output_text(&crate.tail, draft, error);
    }
    crate_free(&crate);
    return status;
}

static bool add_array(Span file, Span name, const CrateProperty *property, Table *table) {
    CrateValue value = property->value;
    const ElementType *element = NULL;
    for (size_t i = 0; i < COUNT_OF(ELEMENTS); i++)
        if ((value & ~CRATE_PAYLOAD_MASK) == crate_value(CRATE_ARRAY, ELEMENTS[i].type, 0))
            element = &ELEMENTS[i];
    uint64_t offset = value & CRATE_PAYLOAD_MASK, rows = 0;
    Span before;
    if (!element || !span_take_bytes(&file, offset, &before) ||
        (offset > 0 && !span_take_integer(&file, sizeof rows, false, &rows)))
        return false;
    size_t stride = (size_t)element->components * element->scalar.bytes;
    if (rows > span_length(file) / stride || (table->count > 0 && rows != table->rows))
        return false;
    table->rows = rows;
    TableColumn first = {name, file.at, stride, element->scalar,
                         .role = usd_role(property->type_name)};
    table_add_vector(table, first, element->components, element->scalar.bytes);
    return true;
}

static bool fill_table(Span file, Table *table) {
    CrateProperty properties[CRATE_MAX_SPECS];
    size_t count;
    if (!crate_read(file, properties, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        Span name = usd_attribute_name(properties[i].name);
        if (!span_empty(name) && !add_array(file, name, &properties[i], table))
            return false;
    }
    return true;
}

Status usdc_read(const char *bytes, size_t size, const char *path, Frame **frame, Error *error) {
    Table table = {.path = path, .literal = true};
    Status status = fill_table(span_of(bytes, size), &table)
                        ? table_finish(&table, frame, error)
                        : error_set(error, STATUS_INVALID,
                                    "%s: cut short, damaged, or not a usdc frame that Lodestone "
                                    "wrote; from other programs, export Alembic, PLY or CSV",
                                    path);
    table_free(&table);
    TRY(status);
    float *widths = frame_column(*frame, "pscale", ATTRIBUTE_FLOAT);
    for (uint64_t row = 0; widths && row < (*frame)->source.info.count; row++)
        widths[row] /= 2;
    return STATUS_OK;
}
