/* Reads the vertices, vertex colours, faces and lines of a Wavefront OBJ file, with the normals and
 * texture coordinates of the faces' corners, and passes over the rest. */
#include "base/memory.h"
#include "formats/descriptors.h"
#include "formats/mesh.h"
#include "formats/table.h"

#include <inttypes.h>
#include <math.h>

/* The "vt" or the "vn" lines, and the corners that use them. */
typedef struct CornerValues {
    Attribute attribute;
    const char *noun;
    Text values; /* floats */
    Text uses;   /* for each corner up to the last that has one, its number from 1, or else 0 */
    uint64_t count, highest;
    size_t highest_line;
} CornerValues;

typedef struct ObjReader {
    Span rest, line;
    size_t line_number;
    uint64_t vertex_count, color_count;
    Text positions, colors; /* doubles */
    bool skips_invalid;
    Faces *faces; /* null if only the vertices are wanted */
    bool wants_values;
    CornerValues uv, normals;
    bool has_others; /* lines that an export of nothing would not have */
    /* A face may use a vertex that comes later, so the highest is checked at the end. */
    uint64_t highest_vertex;
    size_t highest_line;
} ObjReader;

/* Takes the marker too; without one, takes all. */
static Span take_before(Span *span, char marker) {
    Span before = {span->at, span->at};
    while (before.end < span->end && *before.end != marker)
        before.end++;
    span->at = before.end + (before.end < span->end);
    return before;
}

static void next_line(ObjReader *reader) {
    reader->line = span_take_line(&reader->rest);
    reader->line_number++;
    const char *comment = memchr(reader->line.at, '#', span_length(reader->line));
    /* Windows prints NaN as 1.#QNAN. */
    while (comment && comment - reader->line.at >= 2 && memcmp(comment - 2, "1.#", 3) == 0 &&
           comment + 1 < reader->line.end && strchr("QSI", comment[1]))
        comment = memchr(comment + 1, '#', (size_t)(reader->line.end - comment - 1));
    reader->line.end = comment ? comment : reader->line.end;
    reader->line = span_trim(reader->line);
}

/* A backslash at the end of a line continues it. */
static Span next_word(ObjReader *reader) {
    Span word = span_take_word(&reader->line);
    while (span_empty(reader->line) && span_is(word, "\\")) {
        next_line(reader);
        word = span_take_word(&reader->line);
    }
    if (span_empty(reader->line) && !span_empty(word) && word.end[-1] == '\\')
        reader->line.at = --word.end;
    return word;
}

/* x y z, and then perhaps a weight, or r g b and perhaps an alpha. */
static Status parse_vertex(ObjReader *reader, Error *error) {
    double values[7];
    size_t count = 0;
    for (Span word = next_word(reader); !span_empty(word); word = next_word(reader)) {
        if (count == 7)
            return error_set(error, STATUS_INVALID, "a vertex has more than 7 numbers");
        double *value = &values[count++];
        if (span_number(word, value))
            continue;
        if (!span_not_finite(word, value) || (count <= 3 && !reader->skips_invalid))
            return error_set(error, STATUS_INVALID, "\"%.*s\" is not a number", SPAN_SHOWN(word));
    }
    if (count < 3)
        return error_set(error, STATUS_INVALID,
                         "a vertex needs x, y and z, and this has %zu of them", count);
    text_append_bytes(&reader->positions, values, 3 * sizeof(double));
    reader->vertex_count++;
    if (count >= 6) {
        text_append_bytes(&reader->colors, values + 3, 3 * sizeof(double));
        reader->color_count++;
    }
    return STATUS_OK;
}

/* Exporters write "nan" for the normal of a face that has no area, which is as good as none. */
static Status parse_values(ObjReader *reader, CornerValues *list, Error *error) {
    float values[3] = {0};
    unsigned components = ATTRIBUTE_TYPES[list->attribute.type].components;
    for (unsigned i = 0; i < components; i++) {
        Span word = next_word(reader);
        double number = 0;
        bool good = span_number(word, &number) && isfinite((float)number);
        if (!good && list == &reader->normals) {
            memset(values, 0, sizeof values);
            break;
        }
        if (!good && (i == 0 || !span_empty(word)) && !span_not_finite(word, &number))
            return error_set(error, STATUS_INVALID, "\"%.*s\" is not a number", SPAN_SHOWN(word));
        values[i] = good || !span_empty(word) ? (float)number : 0;
    }
    text_append_bytes(&list->values, values, components * sizeof(float));
    list->count++;
    return STATUS_OK;
}

/* Numbers count from 1, or back from the latest of the `count` so far. 0 for one that is neither.
 */
static uint32_t parse_number(Span digits, uint64_t count) {
    bool relative = span_take_prefix(&digits, "-");
    uint64_t number;
    if (!span_count(digits, &number) || number == 0 || number > (relative ? count : UINT32_MAX))
        return 0;
    return (uint32_t)(relative ? count + 1 - number : number);
}

static Status parse_use(ObjReader *reader, CornerValues *list, Span digits, Error *error) {
    if (span_empty(digits) || span_is(digits, "0"))
        return STATUS_OK;
    uint32_t number = parse_number(digits, list->count);
    if (number == 0)
        return error_set(error, STATUS_INVALID, "\"%.*s\" is not the number of a %s",
                         SPAN_SHOWN(digits), list->noun);
    if (number > list->highest) {
        list->highest = number;
        list->highest_line = reader->line_number;
    }
    while (list->uses.length < reader->faces->corners.length && !list->uses.failed)
        text_append_bytes(&list->uses, &(uint32_t){0}, sizeof number);
    text_append_bytes(&list->uses, &number, sizeof number);
    return STATUS_OK;
}

/* Takes the vertex off the front of "vertex/texture/normal". */
static Status take_vertex(ObjReader *reader, Span *word, uint32_t *vertex, Error *error) {
    Span whole = *word;
    uint32_t number = parse_number(take_before(word, '/'), reader->vertex_count);
    if (number == 0)
        return error_set(error, STATUS_INVALID,
                         "\"%.*s\" is not the number of a vertex; they count from 1",
                         SPAN_SHOWN(whole));
    if (number > reader->highest_vertex) {
        reader->highest_vertex = number;
        reader->highest_line = reader->line_number;
    }
    *vertex = number - 1;
    return STATUS_OK;
}

/* Most of a mesh is corners that name an earlier vertex, which need none of the general way. */
static bool take_plain_corner(ObjReader *reader) {
    const char *at = reader->line.at, *end = reader->line.end;
    uint64_t number = 0;
    if (at == end || *at != ' ')
        return false;
    for (at++; at < end && *at >= '0' && *at <= '9' && number <= UINT32_MAX; at++)
        number = 10 * number + (uint64_t)(*at - '0');
    while (!reader->wants_values && at < end && *at >= '/' && *at <= '9')
        at++;
    if (number == 0 || number > size_min(reader->vertex_count, UINT32_MAX) ||
        (at < end && *at != ' '))
        return false;
    reader->line.at = at;
    faces_add_corner(reader->faces, (uint32_t)number - 1);
    return true;
}

static Status parse_face(ObjReader *reader, Error *error) {
    size_t count = 0;
    while (take_plain_corner(reader))
        count++;
    for (Span word = next_word(reader); !span_empty(word); word = next_word(reader), count++) {
        uint32_t vertex;
        TRY(take_vertex(reader, &word, &vertex, error));
        if (reader->wants_values) {
            TRY(parse_use(reader, &reader->uv, take_before(&word, '/'), error));
            TRY(parse_use(reader, &reader->normals, take_before(&word, '/'), error));
        }
        faces_add_corner(reader->faces, vertex);
    }
    faces_close(reader->faces);
    if (count < 3)
        return error_set(error, STATUS_INVALID, "a face needs 3 corners, and this has %zu", count);
    return STATUS_OK;
}

static Status parse_polyline(ObjReader *reader, Error *error) {
    size_t count = 0;
    uint32_t before = 0, vertex;
    for (Span word = next_word(reader); !span_empty(word); word = next_word(reader), count++) {
        TRY(take_vertex(reader, &word, &vertex, error));
        if (count > 0)
            faces_add_line(reader->faces, before, vertex);
        before = vertex;
    }
    if (count < 2)
        return error_set(error, STATUS_INVALID, "a line needs 2 vertices, and this has %zu", count);
    return STATUS_OK;
}

static bool is_heading(Span keyword) {
    static const char *const headings[] = {"", "o", "g", "s", "mtllib", "usemtl"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        if (span_is_any_case(keyword, headings[i]))
            return true;
    return false;
}

static bool is_keyword(Span keyword, const char *name) {
    return !span_empty(keyword) && (*keyword.at | 0x20) == name[0] &&
           span_is_any_case(keyword, name);
}

static Status parse_line(ObjReader *reader, Error *error) {
    Span keyword = span_take_word(&reader->line);
    bool curves = reader->faces && reader->faces->wanted == FACES_LINES;
    reader->has_others = reader->has_others || !is_heading(keyword);
    if (is_keyword(keyword, "v"))
        return parse_vertex(reader, error);
    if (reader->faces && is_keyword(keyword, "f"))
        return parse_face(reader, error);
    if (reader->wants_values && is_keyword(keyword, "vt"))
        return parse_values(reader, &reader->uv, error);
    if (reader->wants_values && is_keyword(keyword, "vn"))
        return parse_values(reader, &reader->normals, error);
    if (curves && is_keyword(keyword, "l"))
        return parse_polyline(reader, error);
    if (curves && is_keyword(keyword, "curv"))
        return error_set(error, STATUS_INVALID,
                         "free-form curves are not read; export them as lines, or as Alembic");
    return STATUS_OK;
}

/* An export of nothing is refused unless it may be a sample. */
static Status parse_lines(ObjReader *reader, const char *path, bool may_be_empty, Error *error) {
    while (!span_empty(reader->rest)) {
        next_line(reader);
        if (parse_line(reader, error) != STATUS_OK)
            return error_prefix(error, "%s:%zu: ", path, reader->line_number);
    }
    bool is_mesh = reader->faces && reader->faces->wanted == FACES_POLYGONS;
    if (reader->vertex_count == 0 && (reader->has_others || !may_be_empty))
        return error_set(error, STATUS_INVALID, "%s: has no lines such as \"v 1 2 3\"; %s", path,
                         is_mesh || !reader->has_others
                             ? "export it again, with the objects selected"
                             : "if it is a table of numbers, rename it to .csv");
    if (reader->highest_vertex > reader->vertex_count)
        return error_set(error, STATUS_INVALID,
                         "%s:%zu: the %s uses vertex %" PRIu64 ", and there are %" PRIu64, path,
                         reader->highest_line,
                         reader->faces && reader->faces->lines.length > 0 ? "line" : "face",
                         reader->highest_vertex, reader->vertex_count);
    TRY(text_check(&reader->positions, error));
    return text_check(&reader->colors, error);
}

/* Some files keep the numbers of lines that were stripped from them. */
static Status give_corners(const CornerValues *list, const char *path, Faces *faces, Error *error) {
    if (list->values.failed || list->uses.failed || faces->corners.failed)
        return error_memory(error);
    if (list->count == 0 || list->highest == 0)
        return STATUS_OK;
    if (list->highest > list->count)
        return error_set(error, STATUS_INVALID,
                         "%s:%zu: the face uses %s %" PRIu64 ", and there are %" PRIu64, path,
                         list->highest_line, list->noun, list->highest, list->count);
    if (!faces->values)
        TRY(frame_create(faces_corner_count(faces), &faces->values, error));
    void *column;
    TRY(frame_add(faces->values, list->attribute.name, list->attribute.type, &column, error));
    const uint32_t *uses = (const void *)list->uses.bytes;
    size_t bytes = attribute_row_bytes(list->attribute.type);
    for (size_t i = 0; i < list->uses.length / sizeof *uses; i++)
        if (uses[i] > 0)
            memcpy((char *)column + i * bytes, list->values.bytes + (uses[i] - 1) * bytes, bytes);
    return STATUS_OK;
}

static void add_triples(Table *table, const char *name, const Text *values) {
    TableColumn column = {span_of_string(name), text_string(values), 3 * sizeof(double),
                          SCALAR_DOUBLE};
    table_add_vector(table, column, 3, sizeof(double));
}

static Status read_all(ObjReader *reader, const char *path, bool may_be_empty, Frame **frame,
                       Error *error) {
    bool from_blender = span_starts_with(reader->rest, "# Blender ");
    TRY(parse_lines(reader, path, may_be_empty, error));
    if (reader->wants_values) {
        TRY(give_corners(&reader->uv, path, reader->faces, error));
        TRY(give_corners(&reader->normals, path, reader->faces, error));
    }
    Table table = {.path = path, .rows = reader->vertex_count, .untyped = true};
    add_triples(&table, "P", &reader->positions);
    if (reader->color_count == reader->vertex_count && reader->color_count > 0)
        add_triples(&table, "color", &reader->colors);
    if (reader->color_count > 0 && reader->color_count < reader->vertex_count)
        remarks_doubt(&table.remarks, "Cd",
                      "%s: only %" PRIu64 " of its %" PRIu64
                      " vertices have a colour, so none is read; "
                      "give them all one",
                      path, reader->color_count, reader->vertex_count);
    else if (reader->color_count > 0 && from_blender)
        remarks_doubt(
            &table.remarks, "Cd",
            "%s: Blender writes an OBJ's colours in sRGB, and they are read as linear, which "
            "is too pale; set \"color_space\": \"srgb\"",
            path);
    Status status = table_finish(&table, frame, error);
    table_free(&table);
    return status;
}

static Status read_mesh(const char *bytes, size_t size, const char *path, Frame **frame,
                        Faces *faces, Error *error) {
    ObjReader reader = {.rest = span_of(bytes, size),
                        .faces = faces && faces->wanted != FACES_NONE ? faces : NULL,
                        .skips_invalid = faces && faces->hints.skips_invalid,
                        .wants_values = faces && faces_want_values(faces),
                        .uv = {{"uv", ATTRIBUTE_VEC2, ROLE_NONE}, "texture coordinate"},
                        .normals = {{"N", ATTRIBUTE_VEC3, ROLE_NONE}, "normal"}};
    Status status = read_all(&reader, path, faces && faces->may_be_empty, frame, error);
    Text *texts[] = {&reader.positions, &reader.colors,         &reader.uv.values,
                     &reader.uv.uses,   &reader.normals.values, &reader.normals.uses};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_free(texts[i]);
    return status;
}

static Status read_points(const char *bytes, size_t size, const char *path, Frame **frame,
                          Error *error) {
    return read_mesh(bytes, size, path, frame, NULL, error);
}

const Format FORMAT_OBJ = {.name = "obj", .read = read_points, .read_mesh = read_mesh};
