/* Grids that hold every voxel of a box: npy and FGA. */
#include "base/memory.h"
#include "formats/npy.h"
#include "formats/span.h"
#include "formats/voxels/parts.h"

#include <inttypes.h>

static float narrow(double number) {
    return fabs(number) <= FLT_MAX ? (float)number : INFINITY;
}

static float read_number(Scalar scalar, const char *bytes) {
    float number;
    if (scalar.kind == SCALAR_FLOAT && scalar.bytes == sizeof number && !scalar.big_endian) {
        memcpy(&number, bytes, sizeof number);
        return number;
    }
    return narrow(scalar_read(scalar, bytes));
}

static void fill_leaf(const NpyArray *array, unsigned channels, GridBlock *block) {
    for (int i = 0; i < LEAF_VOXELS; i++) {
        uint64_t offset = 0;
        bool inside = true;
        for (int axis = 0; axis < 3; axis++) {
            uint64_t index = (uint64_t)block->corner[axis] + (uint64_t)(i >> 3 * axis & 7);
            inside &= index < array->sizes[axis];
            offset += index * array->strides[axis];
        }
        block->active[i] = inside;
        for (unsigned channel = 0; channel < channels; channel++, offset += array->strides[3])
            block->values[i][channel] =
                inside ? read_number(array->scalar, array->data + offset) : 0;
    }
}

/* The voxels fill the box from `low` to `high`. */
static Status pour(const NpyArray *array, const double low[3], const double high[3], GridSink *sink,
                   Error *error) {
    GridFacts facts = {array->dimensions == 4 ? (unsigned)array->sizes[3] : 1, .boxed = true,
                       .leaves = 1};
    for (int axis = 0; axis < 3; axis++) {
        uint64_t size = array->sizes[axis];
        if (size == 0 || size > VOXELS_MAX_INDEX)
            return error_set(error, STATUS_INVALID,
                             "it has %" PRIu64 " voxels along %c, and may have from 1 to %d", size,
                             'X' + axis, VOXELS_MAX_INDEX);
        facts.axes[axis][axis] = (high[axis] - low[axis]) / (double)size;
        facts.origin[axis] = low[axis] + facts.axes[axis][axis] / 2;
        facts.last[axis] = facts.last_stored[axis] = (int32_t)size - 1;
        facts.leaves *= size_divide_up(size, LEAF_SIDE);
    }
    if (!sink->begin(sink, &facts))
        return error->status;
    GridBlock block = {.side = LEAF_SIDE};
    for (int32_t z = 0; z <= facts.last[2]; z += LEAF_SIDE)
        for (int32_t y = 0; y <= facts.last[1]; y += LEAF_SIDE)
            for (int32_t x = 0; x <= facts.last[0]; x += LEAF_SIDE) {
                memcpy(block.corner, (const int32_t[]){x, y, z}, sizeof block.corner);
                fill_leaf(array, facts.channels, &block);
                if (!sink->add(sink, &block))
                    return error->status;
            }
    return STATUS_OK;
}

Status dense_read_npy(const char *bytes, size_t size, GridSink *sink, Error *error) {
    NpyArray array;
    TRY(npy_parse_array(bytes, size, &array, error));
    if (array.dimensions < 3 || (array.dimensions == 4 && array.sizes[3] - 1 > 3))
        return error_set(error, STATUS_INVALID,
                         "a grid has the shape (nx, ny, nz), or (nx, ny, nz, c) with c up to 4%s",
                         array.sizes[0] == 3 ? "; move the components to the last axis" : "");
    return pour(&array, (const double[]){-0.5, -0.5, -0.5}, (const double[]){0.5, 0.5, 0.5}, sink,
                error);
}

static bool is_separator(char c) {
    return c == ',' || c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static Span take_item(Span *text) {
    while (!span_empty(*text) && is_separator(*text->at))
        text->at++;
    Span item = {text->at, text->at};
    while (item.end < text->end && !is_separator(*item.end))
        item.end++;
    text->at = item.end;
    return item;
}

/* Three counts and two corners. */
static Status take_fga_header(Span *text, double header[9], Error *error) {
    for (int i = 0; i < 9; i++)
        if (!span_number(take_item(text), &header[i]) ||
            (i < 3 &&
             (header[i] < 1 || header[i] > VOXELS_MAX_INDEX || header[i] != floor(header[i]))))
            return error_set(error, STATUS_INVALID,
                             "an FGA file begins with three counts and the two corners of its box");
    for (int axis = 0; axis < 3; axis++)
        if (header[6 + axis] <= header[3 + axis])
            return error_set(error, STATUS_INVALID, "its box goes from %g to %g along %c",
                             header[3 + axis], header[6 + axis], 'X' + axis);
    return STATUS_OK;
}

static Status take_fga_vectors(Span text, double promised, Text *floats, Error *error) {
    uint64_t count = 0;
    for (Span item = take_item(&text); !span_empty(item); item = take_item(&text), count++) {
        double number;
        if (!span_number(item, &number))
            return error_set(error, STATUS_INVALID,
                             "vector %" PRIu64 ": \"%.*s\" is not a finite number", count / 3 + 1,
                             SPAN_SHOWN(item));
        text_append_bytes(floats, &(float){narrow(number)}, sizeof(float));
    }
    if ((double)count != promised)
        return error_set(
            error, STATUS_INVALID, "%sits header promises %.0f numbers, and %" PRIu64 " follow",
            (double)count < promised ? "the file is cut short: " : "", promised, count);
    return text_check(floats, error);
}

Status dense_read_fga(const char *bytes, size_t size, GridSink *sink, Error *error) {
    Span text = span_of(bytes, size);
    double header[9];
    span_take_prefix(&text, "\xEF\xBB\xBF");
    TRY(take_fga_header(&text, header, error));
    Text floats = {0};
    Status status = take_fga_vectors(text, 3 * header[0] * header[1] * header[2], &floats, error);
    uint64_t x = (uint64_t)header[0], y = (uint64_t)header[1], z = (uint64_t)header[2];
    const NpyArray array = {{SCALAR_FLOAT, sizeof(float)},
                            4,
                            {x, y, z, 3},
                            {12, 12 * x, 12 * x * y, 4},
                            text_string(&floats)};
    if (status == STATUS_OK)
        status = pour(&array, header + 3, header + 6, sink, error);
    text_free(&floats);
    return status;
}
