/* Reads STL, binary and ASCII. It lists each triangle's corners on their own, so equal ones are
 * welded, in the order in which they first appear. The facets' normals are passed over. */
#include "formats/stl.h"

#include "base/hash.h"
#include "base/memory.h"
#include "formats/descriptors.h"
#include "formats/mesh.h"
#include "formats/span.h"

#include <inttypes.h>
#include <math.h>

enum {
    TITLE_BYTES = 80,
    HEAD_BYTES = TITLE_BYTES + 4,
    FACET_BYTES = 50, /* a normal, three corners, and two bytes that have no agreed meaning */
    POINT_BYTES = 3 * sizeof(float),
};

typedef struct Welder {
    Text points;
    uint32_t *slots; /* a hash table of vertex numbers plus 1, at most half full */
    size_t slot_count;
    Faces *faces; /* or null */
    Narrowing narrowing;
} Welder;

static uint32_t *find_slot(const Welder *welder, const void *point) {
    size_t mask = welder->slot_count - 1, at = hash_bytes(point, POINT_BYTES) & mask;
    for (; welder->points.bytes && welder->slots[at] != 0; at = (at + 1) & mask)
        if (memcmp(welder->points.bytes + (size_t)(welder->slots[at] - 1) * POINT_BYTES, point,
                   POINT_BYTES) == 0)
            break;
    return &welder->slots[at];
}

static Status make_room(Welder *welder, size_t count, Error *error) {
    if (2 * count < welder->slot_count)
        return STATUS_OK;
    if (count >= MESH_MAX_TRIANGLES)
        return error_set(error, STATUS_INVALID, "more than %d vertices", MESH_MAX_TRIANGLES);
    memory_free(welder->slots);
    welder->slot_count = size_max(4 * welder->slot_count, 64);
    welder->slots = memory_allocate(welder->slot_count, sizeof *welder->slots);
    if (!welder->slots)
        return error_memory(error);
    for (size_t i = 0; i < count; i++)
        *find_slot(welder, welder->points.bytes + i * POINT_BYTES) = (uint32_t)i + 1;
    return STATUS_OK;
}

static Status add_corner(Welder *welder, float point[3], Error *error) {
    for (int axis = 0; axis < 3; axis++) {
        if (!isfinite(point[axis]))
            return error_set(error, STATUS_INVALID, "a corner's position is not a finite float");
        point[axis] += 0; /* -0 is the same place as 0 */
    }
    size_t count = welder->points.length / POINT_BYTES;
    TRY(make_room(welder, count, error));
    uint32_t *slot = find_slot(welder, point);
    if (*slot == 0) {
        text_append_bytes(&welder->points, point, POINT_BYTES);
        TRY(text_check(&welder->points, error));
        *slot = (uint32_t)count + 1;
    }
    if (welder->faces)
        faces_add_corner(welder->faces, *slot - 1);
    return STATUS_OK;
}

static void close_facet(const Welder *welder) {
    if (welder->faces)
        faces_close(welder->faces);
}

static uint64_t promised_facets(const char *bytes) {
    uint32_t count;
    memcpy(&count, bytes + TITLE_BYTES, sizeof count);
    return count;
}

/* Its title may well begin with "solid". */
static bool is_binary(const char *bytes, size_t size) {
    return size >= HEAD_BYTES && size - HEAD_BYTES == promised_facets(bytes) * FACET_BYTES;
}

static bool is_ascii(Span text) {
    Span title = span_take_line(&text), word = span_take_word(&text);
    return span_is_any_case(span_take_word(&title), "solid") &&
           (span_is_any_case(word, "facet") || span_is_any_case(word, "endsolid"));
}

bool stl_recognize(const char *bytes, size_t size) {
    return is_binary(bytes, size) || is_ascii(span_of(bytes, size));
}

static Status read_binary(Welder *welder, const char *bytes, size_t size, const char *path,
                          Error *error) {
    if (!is_binary(bytes, size))
        return error_set(error, STATUS_INVALID,
                         "%s: cut short, or not STL: its header promises %" PRIu64
                         " triangles of %d bytes, and %zu bytes follow",
                         path, size < HEAD_BYTES ? 0 : promised_facets(bytes), FACET_BYTES,
                         size - (size_t)size_min(size, HEAD_BYTES));
    for (size_t facet = 0; facet < promised_facets(bytes); facet++) {
        float points[4][3];
        memcpy(points, bytes + HEAD_BYTES + facet * FACET_BYTES, sizeof points);
        for (int corner = 1; corner <= 3; corner++)
            if (add_corner(welder, points[corner], error) != STATUS_OK)
                return error_prefix(error, "%s: face %zu: ", path, facet + 1);
        close_facet(welder);
    }
    return STATUS_OK;
}

static Status parse_vertex(Welder *welder, Span line, Error *error) {
    float point[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        Span word = span_take_word(&line);
        double number;
        if (!span_number(word, &number))
            return error_set(error, STATUS_INVALID,
                             "a vertex needs x, y and z, and \"%.*s\" is not a number",
                             SPAN_SHOWN(word));
        narrowing_note(&welder->narrowing, axis, number);
        point[axis] = (float)number;
    }
    if (!span_empty(span_trim(line)))
        return error_set(error, STATUS_INVALID, "a vertex has more than 3 numbers");
    return add_corner(welder, point, error);
}

typedef struct AsciiState {
    size_t corners; /* of the open facet */
    bool ended;     /* the last line was "endsolid" */
} AsciiState;

static Status parse_line(Welder *welder, Span line, AsciiState *state, Error *error) {
    Span keyword = span_take_word(&line);
    if (span_empty(keyword))
        return STATUS_OK;
    state->ended = span_is_any_case(keyword, "endsolid");
    if (span_is_any_case(keyword, "vertex")) {
        state->corners++;
        return parse_vertex(welder, line, error);
    }
    if (span_is_any_case(keyword, "endloop") && state->corners >= 3) {
        close_facet(welder);
        state->corners = 0;
        return STATUS_OK;
    }
    if (state->corners > 0 || span_is_any_case(keyword, "endloop"))
        return error_set(error, STATUS_INVALID,
                         "a facet needs 3 vertices and then \"endloop\", and this has %zu",
                         state->corners);
    static const char *const others[] = {"solid",    "facet",    "outer",
                                         "endfacet", "endsolid", "color"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (span_is_any_case(keyword, others[i]))
            return STATUS_OK;
    return error_set(error, STATUS_INVALID, "\"%.*s\" does not belong in an STL file",
                     SPAN_SHOWN(keyword));
}

static Status read_ascii(Welder *welder, Span text, const char *path, Error *error) {
    AsciiState state = {0};
    for (size_t number = 1; !span_empty(text); number++)
        if (parse_line(welder, span_take_line(&text), &state, error) != STATUS_OK)
            return error_prefix(error, "%s:%zu: ", path, number);
    if (!state.ended)
        return error_set(error, STATUS_INVALID, "%s: the file is cut short before \"endsolid\"",
                         path);
    return STATUS_OK;
}

static Status make_frame(const Welder *welder, Frame **frame, Error *error) {
    void *positions;
    TRY(frame_create(welder->points.length / POINT_BYTES, frame, error));
    TRY(frame_add(*frame, "P", ATTRIBUTE_VEC3, &positions, error));
    memcpy(positions, text_string(&welder->points), welder->points.length);
    (*frame)->narrowing = welder->narrowing;
    frame_measure_bounds(*frame);
    return STATUS_OK;
}

static Status read_mesh(const char *bytes, size_t size, const char *path, Frame **frame,
                        Faces *faces, Error *error) {
    Welder welder = {.faces = faces && faces->wanted != FACES_NONE ? faces : NULL};
    Span text = span_of(bytes, size);
    *frame = NULL;
    Status status = !is_binary(bytes, size) && is_ascii(text)
                        ? read_ascii(&welder, text, path, error)
                        : read_binary(&welder, bytes, size, path, error);
    memory_free(welder.slots);
    if (status == STATUS_OK)
        status = make_frame(&welder, frame, error);
    text_free(&welder.points);
    if (status != STATUS_OK) {
        frame_destroy(*frame);
        *frame = NULL;
    }
    return status;
}

static Status read_points(const char *bytes, size_t size, const char *path, Frame **frame,
                          Error *error) {
    return read_mesh(bytes, size, path, frame, NULL, error);
}

const Format FORMAT_STL = {.name = "stl", .read = read_points, .read_mesh = read_mesh};
