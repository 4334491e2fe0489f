/* Reads the rows of any PLY file. Binary vertices of a fixed size are used where they lie; all
 * else is read a value at a time. */
#include "base/memory.h"
#include "formats/mesh.h"
#include "formats/ply/ply.h"

#include <inttypes.h>
#include <math.h>

typedef struct PlyReader {
    PlyHeader header;
    PlyNames names;
    Span rest, line; /* `line` is what is left of an ASCII row */
    size_t line_number;
    Table table, face_table;
    double *vertices, *face_values; /* the rows that had to be parsed */
    Text uv;                        /* floats, from the faces' lists */
    Faces *faces;                   /* null if only the vertices are wanted */
} PlyReader;

/* What becomes of an element's rows. */
typedef struct Taking {
    const PlyElement *element;
    const PlyProperty *corners, *uv; /* the lists that are kept, or null */
    const PlyProperty *ends[2];      /* of an edge, or null */
    double *values;                  /* null, or one for each property of each row */
} Taking;

static bool parse_truth(Span word, Scalar scalar, double *value) {
    *value = span_is_any_case(word, "true");
    return scalar.bytes == 1 && (*value == 1 || span_is_any_case(word, "false"));
}

static Status take_value(PlyReader *reader, const PlyProperty *property, Scalar scalar,
                         double *value, Error *error) {
    Span word;
    if (!reader->header.ascii) {
        if (!span_take_bytes(&reader->rest, scalar.bytes, &word))
            return error_set(error, STATUS_INVALID, "the file is cut short");
        *value = scalar_read(scalar, word.at);
        return STATUS_OK;
    }
    word = span_take_word(&reader->line);
    if (span_number(word, value) || span_not_finite(word, value) ||
        parse_truth(word, scalar, value))
        return STATUS_OK;
    if (span_empty(word))
        return error_set(error, STATUS_INVALID, "no value for \"%.*s\"",
                         SPAN_SHOWN(property->name));
    return error_set(error, STATUS_INVALID, "%.*s: \"%.*s\" is not a number",
                     SPAN_SHOWN(property->name), SPAN_SHOWN(word));
}

static Status take_index(PlyReader *reader, const PlyProperty *property, Scalar scalar,
                         uint32_t *index, Error *error) {
    double value;
    TRY(take_value(reader, property, scalar, &value, error));
    if (!(value >= 0 && value <= UINT32_MAX && value == floor(value)))
        return error_set(error, STATUS_INVALID, "%.*s: %g is not a whole number from 0 up",
                         SPAN_SHOWN(property->name), value);
    *index = (uint32_t)value;
    return STATUS_OK;
}

/* Nearly every binary mesh has these, and they need no converting. */
static bool take_plain_corners(PlyReader *reader, Scalar scalar, uint32_t length) {
    Span rest = reader->rest, corners;
    if (reader->header.ascii || scalar.kind == SCALAR_FLOAT || scalar.bytes != sizeof(uint32_t) ||
        scalar.big_endian || !span_take_bytes(&rest, length * sizeof(uint32_t), &corners))
        return false;
    for (size_t top = 3; scalar.kind == SCALAR_SIGNED && top < span_length(corners); top += 4)
        if ((unsigned char)corners.at[top] >= 0x80)
            return false;
    text_append_bytes(&reader->faces->corners, corners.at, span_length(corners));
    reader->rest = rest;
    return true;
}

static Status take_corners(PlyReader *reader, const PlyProperty *property, Error *error) {
    uint32_t length, corner;
    TRY(take_index(reader, property, property->length, &length, error));
    bool taken = take_plain_corners(reader, property->value, length);
    for (uint32_t i = 0; !taken && i < length; i++) {
        TRY(take_index(reader, property, property->value, &corner, error));
        faces_add_corner(reader->faces, corner);
    }
    faces_close(reader->faces);
    return STATUS_OK;
}

/* `floats` may be null. */
static Status take_list(PlyReader *reader, const PlyProperty *property, Text *floats,
                        Error *error) {
    uint32_t length;
    double value;
    TRY(take_index(reader, property, property->length, &length, error));
    for (uint32_t i = 0; i < length; i++) {
        TRY(take_value(reader, property, property->value, &value, error));
        if (floats)
            text_append_bytes(floats, &(float){(float)value}, sizeof(float));
    }
    return STATUS_OK;
}

/* False at the end of the file. Empty lines and comments are no rows. */
static bool next_line(PlyReader *reader) {
    while (!span_empty(reader->rest)) {
        reader->line = span_trim(span_take_line(&reader->rest));
        reader->line_number++;
        if (!span_empty(reader->line) && *reader->line.at != '#' &&
            !span_starts_with(reader->line, "comment"))
            return true;
    }
    return false;
}

/* `values` gets one a property, and may be null. */
static Status take_row(PlyReader *reader, const Taking *taking, double *values, Error *error) {
    if (reader->header.ascii && !next_line(reader))
        return error_set(error, STATUS_INVALID, "the file is cut short");
    uint32_t ends[2] = {0};
    for (size_t i = 0; i < taking->element->count; i++) {
        const PlyProperty *property = &taking->element->properties[i];
        double ignored;
        if (taking->corners && property == taking->corners)
            TRY(take_corners(reader, property, error));
        else if (property->length.kind)
            TRY(take_list(reader, property, property == taking->uv ? &reader->uv : NULL, error));
        else if (property == taking->ends[0] || property == taking->ends[1])
            TRY(take_index(reader, property, property->value, &ends[property == taking->ends[1]],
                           error));
        else
            TRY(take_value(reader, property, property->value, values ? &values[i] : &ignored,
                           error));
    }
    if (reader->header.ascii && !span_empty(reader->line))
        return error_set(error, STATUS_INVALID, "more values than the header lists");
    if (taking->ends[0])
        faces_add_line(reader->faces, ends[0], ends[1]);
    return STATUS_OK;
}

static Status take_rows(PlyReader *reader, const Taking *taking, Error *error) {
    const PlyElement *element = taking->element;
    for (uint64_t row = 0; row < element->rows; row++) {
        double *values = taking->values ? taking->values + row * element->count : NULL;
        if (take_row(reader, taking, values, error) == STATUS_OK)
            continue;
        error_prefix(error, "%.*s %" PRIu64 " of %" PRIu64 ": ", SPAN_SHOWN(element->name), row + 1,
                     element->rows);
        return reader->header.ascii
                   ? error_prefix(error, "%s:%zu: ", reader->table.path, reader->line_number)
                   : error_prefix(error, "%s: ", reader->table.path);
    }
    return STATUS_OK;
}

/* The fewest bytes that a row can take, and whether every row takes just that. */
static size_t least_row_bytes(const PlyHeader *header, const PlyElement *element, bool *fixed) {
    size_t bytes = 0;
    *fixed = !header->ascii;
    for (size_t i = 0; i < element->count; i++) {
        const PlyProperty *property = &element->properties[i];
        *fixed = *fixed && !property->length.kind;
        bytes += header->ascii           ? 1
                 : property->length.kind ? property->length.bytes
                                         : property->value.bytes;
    }
    return bytes;
}

/* The rows are those parsed, or else those that follow in the file. */
static void add_columns(const PlyReader *reader, const Taking *taking, size_t row_bytes,
                        Table *table) {
    const PlyElement *element = taking->element;
    bool parsed = taking->values != NULL;
    const char *data = parsed ? (const char *)taking->values : reader->rest.at;
    table->rows = element->rows;
    for (size_t i = 0, offset = 0; i < element->count; i++) {
        const PlyProperty *property = &element->properties[i];
        TableColumn column = {
            .name = property->name,
            .data = data + (element->rows > 0 ? offset : 0),
            .stride = parsed ? element->count * sizeof(double) : row_bytes,
            .stored = parsed ? SCALAR_DOUBLE : property->value,
            .declared = property->value,
        };
        if (!property->length.kind)
            table_add(table, column);
        offset += column.stored.bytes;
    }
}

static const PlyProperty *find_property(const PlyElement *element, const char *name, bool list) {
    for (size_t i = 0; i < element->count; i++)
        if (span_is_any_case(element->properties[i].name, name) &&
            (element->properties[i].length.kind != 0) == list)
            return &element->properties[i];
    return NULL;
}

static Status plan_taking(const PlyReader *reader, Taking *taking, Error *error) {
    const PlyElement *element = taking->element;
    if (reader->faces && span_is_any_case(element->name, "face")) {
        const PlyProperty *plural = find_property(element, "vertex_indices", true);
        taking->corners = plural ? plural : find_property(element, "vertex_index", true);
        if (faces_want_values(reader->faces))
            taking->uv = find_property(element, "texcoord", true);
    }
    if (!reader->faces || reader->faces->wanted != FACES_LINES ||
        !span_is_any_case(element->name, "edge"))
        return STATUS_OK;
    taking->ends[0] = find_property(element, "vertex1", false);
    taking->ends[1] = find_property(element, "vertex2", false);
    if (!taking->ends[0] || !taking->ends[1])
        return error_set(error, STATUS_INVALID,
                         "%s: an edge needs the properties \"vertex1\" and \"vertex2\"",
                         reader->table.path);
    return STATUS_OK;
}

static Status take_element(PlyReader *reader, const PlyElement *element, bool vertex,
                           Error *error) {
    bool fixed;
    size_t row_bytes = least_row_bytes(&reader->header, element, &fixed);
    if (row_bytes == 0)
        return STATUS_OK;
    if (element->rows > span_length(reader->rest) / row_bytes)
        return error_set(error, STATUS_INVALID,
                         "%s: the file is cut short: its header promises %" PRIu64
                         " rows of \"%.*s\", and only %zu bytes follow",
                         reader->table.path, element->rows, SPAN_SHOWN(element->name),
                         span_length(reader->rest));
    Taking taking = {element};
    TRY(plan_taking(reader, &taking, error));
    bool valued = taking.corners && faces_want_values(reader->faces) && !reader->face_values &&
                  element->count > (taking.uv ? 2 : 1);
    if ((vertex || valued) && !fixed) {
        taking.values = memory_allocate(element->rows, element->count * sizeof(double));
        *(vertex ? &reader->vertices : &reader->face_values) = taking.values;
        if (!taking.values)
            return error_memory(error);
    }
    if (vertex || valued)
        add_columns(reader, &taking, row_bytes, vertex ? &reader->table : &reader->face_table);
    if (!fixed || taking.ends[0])
        return take_rows(reader, &taking, error);
    reader->rest.at += element->rows * row_bytes;
    return STATUS_OK;
}

/* Another program may have kept our comments and changed the properties: then they do not count. */
static void apply_declared_names(PlyReader *reader) {
    const FrameInfo *declared = &reader->header.declared;
    Table *table = &reader->table;
    ply_name_properties(declared, &reader->names);
    if (reader->names.count != table->count)
        return;
    for (size_t i = 0; i < table->count; i++)
        if (!span_is(table->columns[i].name, reader->names.names[i]))
            return;
    table->literal = true;
    for (size_t i = 0, column = 0; i < declared->attribute_count; i++) {
        unsigned components = ATTRIBUTE_TYPES[declared->attributes[i].type].components;
        for (unsigned c = 0; c < components; c++, column++) {
            table->columns[column].name = span_of_string(declared->attributes[i].name);
            table->columns[column].components = components;
            table->columns[column].role = declared->attributes[i].role;
        }
    }
}

static Status read_all(PlyReader *reader, Frame **frame, Error *error) {
    PlyHeader *header = &reader->header;
    const char *path = reader->table.path;
    TRY(ply_take_header(&reader->rest, path, header, error));
    reader->line_number = header->lines;
    bool has_vertices = false;
    for (size_t i = 0; i < header->element_count; i++) {
        bool vertex = !has_vertices && span_is_any_case(header->elements[i].name, "vertex");
        TRY(take_element(reader, &header->elements[i], vertex, error));
        has_vertices |= vertex;
        reader->table.rows = vertex ? header->elements[i].rows : reader->table.rows;
    }
    if (!has_vertices)
        return error_set(error, STATUS_INVALID, "%s: the header has no \"element vertex\"", path);
    if (header->ascii ? next_line(reader) : !span_empty(span_trim(reader->rest)))
        return error_set(error, STATUS_INVALID,
                         "%s: holds more than its header lists; correct the counts of its elements",
                         path);
    apply_declared_names(reader);
    if (reader->faces && faces_want_values(reader->faces)) {
        ply_name_uv(&reader->table);
        TRY(ply_give_corners(&reader->face_table, &reader->uv, reader->faces, error));
    }
    return table_finish(&reader->table, frame, error);
}

Status ply_read(const char *bytes, size_t size, const char *path, Frame **frame, Faces *faces,
                Error *error) {
    PlyReader *reader = memory_allocate(1, sizeof *reader);
    if (!reader)
        return error_memory(error);
    reader->rest = span_of(bytes, size);
    reader->table.path = reader->face_table.path = path;
    reader->faces = faces && faces->wanted != FACES_NONE ? faces : NULL;
    Status status = read_all(reader, frame, error);
    table_free(&reader->table);
    table_free(&reader->face_table);
    memory_free(reader->vertices);
    memory_free(reader->face_values);
    text_free(&reader->uv);
    memory_free(reader);
    return status;
}
