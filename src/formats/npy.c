/* numpy's array file. A frame is a structured array with a field an attribute. */
#include "formats/npy.h"

#include "base/memory.h"
#include "formats/descriptors.h"
#include "formats/file_map.h"
#include "formats/table.h"

#include <inttypes.h>

#define MAGIC "\x93NUMPY"

enum {
    PREAMBLE_BYTES = 10,
    DATA_ALIGNMENT = 64,
    MAX_DIMENSIONS = 4,
    MAX_ROW_BYTES = 1 << 24,
};

static void append_header(Text *text, const FrameInfo *info) {
    text_append_bytes(text, MAGIC "\1\0\0\0", PREAMBLE_BYTES);
    text_append(text, "{'descr': [");
    for (size_t i = 0; i < info->attribute_count; i++) {
        const Attribute *attribute = &info->attributes[i];
        unsigned components = ATTRIBUTE_TYPES[attribute->type].components;
        Scalar scalar = scalar_of_attribute(attribute->type);
        text_printf(text, "%s('%s', '<%c%u'", i > 0 ? ", " : "", attribute->name, scalar.kind,
                    scalar.bytes);
        if (components > 1)
            text_printf(text, ", (%u,)", components);
        text_append(text, ")");
    }
    /* numpy ends with ", }". The reader knows our files by the difference, and then takes an
     * attribute named "radius" or "x" at its word. */
    text_printf(text, "], 'fortran_order': False, 'shape': (%" PRIu64 ",)}", info->count);
    size_t size = size_round_up(text->length + 1, DATA_ALIGNMENT);
    text_printf(text, "%*s\n", (int)(size - text->length - 1), "");
    uint16_t length = (uint16_t)(size - PREAMBLE_BYTES);
    if (!text->failed)
        memcpy(text->bytes + PREAMBLE_BYTES - sizeof length, &length, sizeof length);
}

static Status write_npy(FrameSource *source, const FormatContext *context, Draft *draft,
                        Error *error) {
    (void)context;
    TRY(format_check(&FORMAT_NPY, &source->info, error));
    Text header = {0};
    append_header(&header, &source->info);
    TRY(output_text(&header, draft, error));
    RowLayout layout = row_layout_plain(&source->info);
    return output_rows(source, &layout, draft, error);
}

static uint64_t estimate_npy(const FrameInfo *info, const FormatContext *context) {
    (void)context;
    return 96 + 20 * info->attribute_count + info->count * frame_row_bytes(info);
}

typedef struct ArrayShape {
    size_t count;
    uint64_t sizes[MAX_DIMENSIONS], product;
} ArrayShape;

/* The header is a Python dictionary, of which numpy uses very little. */
typedef struct Header {
    Span rest;
    Span descr; /* parsed last, once the rows are known */
    ArrayShape shape;
    bool fortran_order;
} Header;

static bool take_mark(Span *text, const char *mark) {
    *text = span_trim(*text);
    return span_take_prefix(text, mark);
}

static bool take_string(Span *text, Span *string) {
    return (take_mark(text, "'") && span_take_until(text, "'", string)) ||
           (take_mark(text, "\"") && span_take_until(text, "\"", string));
}

static bool take_shape(Span *text, ArrayShape *shape) {
    Span sizes, size;
    *shape = (ArrayShape){.product = 1};
    if (!take_mark(text, "(") || !span_take_until(text, ")", &sizes))
        return false;
    while (!span_empty(span_trim(sizes))) {
        if (!span_take_until(&sizes, ",", &size))
            span_take_bytes(&sizes, span_length(sizes), &size);
        if (shape->count == MAX_DIMENSIONS ||
            !span_count(span_trim(size), &shape->sizes[shape->count]) ||
            !size_multiply(shape->product, shape->sizes[shape->count++], &shape->product))
            return false;
    }
    return true;
}

/* A list of fields is left whole: it ends at the last bracket, as nothing else has any. */
static bool take_descr(Span *text, Span *descr) {
    *descr = span_trim(*text);
    Span ignored;
    const char *bracket = memrchr(text->at, ']', span_length(*text));
    if (span_starts_with(*descr, "[") && bracket)
        text->at = bracket + 1;
    else if (!take_string(text, &ignored))
        return false;
    descr->end = text->at;
    return true;
}

static bool take_entry(Header *header) {
    Span key, *text = &header->rest;
    if (!take_string(text, &key) || !take_mark(text, ":"))
        return false;
    if (span_is(key, "descr"))
        return take_descr(text, &header->descr);
    if (span_is(key, "shape"))
        return take_shape(text, &header->shape);
    header->fortran_order = take_mark(text, "True");
    return span_is(key, "fortran_order") && (header->fortran_order || take_mark(text, "False"));
}

static Status take_header(Span *file, Header *header, Error *error) {
    uint64_t version, length;
    if (!span_take_prefix(file, MAGIC) || !span_take_integer(file, 2, false, &version) ||
        !span_take_integer(file, version == 1 ? 2 : 4, false, &length) ||
        !span_take_bytes(file, length, &header->rest))
        return error_set(error, STATUS_INVALID, "the file is cut short in its npy header");
    bool valid = version >= 1 && version <= 3 && take_mark(&header->rest, "{");
    for (int entry = 0; valid && entry < 3; entry++)
        valid = (entry == 0 || take_mark(&header->rest, ",")) && take_entry(header);
    if (!valid || !header->descr.at)
        return error_set(error, STATUS_INVALID, "the npy header is damaged");
    return STATUS_OK;
}

/* Gives the size of a type such as "<f4". `scalar` is set only for numbers that we read. */
static bool parse_type(Span type, Scalar *scalar, uint64_t *bytes) {
    *scalar = (Scalar){0};
    if (span_length(type) < 3)
        return false;
    Span digits = {type.at + 2, type.end};
    span_take_until(&(Span){digits.at, digits.end}, "[", &digits); /* the unit of a date */
    if (!span_count(digits, bytes) || *bytes > MAX_ROW_BYTES)
        return false;
    char kind = (char)(type.at[1] == 'b' ? 'u' : type.at[1]);
    bool wide = *bytes == 4 || *bytes == 8, narrow = *bytes == 1 || *bytes == 2;
    if (kind == SCALAR_FLOAT
            ? wide || *bytes == 2
            : (kind == SCALAR_SIGNED || kind == SCALAR_UNSIGNED) && (wide || narrow))
        *scalar = (Scalar){(ScalarKind)kind, (unsigned)*bytes, type.at[0] == '>'};
    *bytes *= kind == 'U' ? 4 : 1;
    /* Strings, dates and padding are passed over, but other numbers must not be lost silently. */
    return scalar->kind || (kind != '\0' && strchr("SUVMm", kind));
}

static Status refuse_type(const Table *table, Span type, Error *error) {
    return error_set(error, STATUS_INVALID,
                     "%s: cannot read the numpy type %.*s; save float32, float64 or integers",
                     table->path, SPAN_SHOWN(type));
}

static Status check_size(const Table *table, uint64_t row_bytes, Span data, Error *error) {
    uint64_t size;
    if (!size_multiply(table->rows, row_bytes, &size) || size > span_length(data))
        return error_set(error, STATUS_INVALID,
                         "%s: the file is cut short: its header promises %" PRIu64
                         " rows of %" PRIu64 " bytes, and %zu bytes follow",
                         table->path, table->rows, row_bytes, span_length(data));
    return STATUS_OK;
}

static Status add_plain(const Header *header, Span data, Table *table, Error *error) {
    Span descr = header->descr, type;
    TableColumn column = {.name = span_of_string("P"), .data = data.at};
    uint64_t bytes;
    if (!take_string(&descr, &type) || !parse_type(type, &column.stored, &bytes) ||
        !column.stored.kind)
        return refuse_type(table, header->descr, error);
    const ArrayShape *shape = &header->shape;
    if (shape->count != 2 || shape->sizes[1] != 3)
        return error_set(error, STATUS_INVALID, "%s: a plain array must have the shape (n, 3); %s",
                         table->path,
                         shape->count == 2 && shape->sizes[0] == 3
                             ? "save its transpose"
                             : "for more than positions, save a structured array");
    table->rows = shape->sizes[0];
    TRY(check_size(table, 3 * bytes, data, error));
    column.stride = header->fortran_order ? bytes : 3 * bytes;
    table_add_vector(table, column, 3, header->fortran_order ? table->rows * bytes : bytes);
    return STATUS_OK;
}

/* Takes ('name', 'type') or ('name', 'type', (shape)). */
static bool take_field(Span *fields, TableColumn *column, ArrayShape *shape, uint64_t *bytes) {
    Span type;
    *shape = (ArrayShape){.product = 1};
    return take_mark(fields, "(") && take_string(fields, &column->name) && take_mark(fields, ",") &&
           take_string(fields, &type) && (!take_mark(fields, ",") || take_shape(fields, shape)) &&
           take_mark(fields, ")") && parse_type(type, &column->stored, bytes) &&
           shape->product <= MAX_ROW_BYTES;
}

static Status add_structured(const Header *header, Span data, Table *table, Error *error) {
    if (header->shape.count != 1)
        return error_set(error, STATUS_INVALID,
                         "%s: a structured array must have one dimension; save its ravel()",
                         table->path);
    table->rows = header->shape.sizes[0];
    Span fields = {header->descr.at + 1, header->descr.end - 1};
    uint64_t offset = 0, bytes;
    for (; !span_empty(span_trim(fields)); take_mark(&fields, ",")) {
        Span field = span_trim(fields);
        TableColumn column = {.data = data.at + (table->rows > 0 ? offset : 0)};
        ArrayShape shape;
        if (!take_field(&fields, &column, &shape, &bytes))
            return refuse_type(table, field, error);
        offset += shape.product * bytes;
        if (offset > MAX_ROW_BYTES)
            return refuse_type(table, field, error);
        if (table->rows > 0 && offset > span_length(data))
            break;
        if (column.stored.kind)
            table_add_vector(table, column, shape.product, bytes);
    }
    for (size_t i = 0; i < table->count; i++)
        table->columns[i].stride = offset;
    return check_size(table, offset, data, error);
}

static Status read_npy(const char *bytes, size_t size, const char *path, Frame **frame,
                       Error *error) {
    Span file = span_of(bytes, size);
    Header header = {0};
    Table table = {.path = path};
    if (take_header(&file, &header, error) != STATUS_OK)
        return error_prefix(error, "%s: ", path);
    table.literal = take_mark(&header.rest, "}");
    Status status = span_starts_with(header.descr, "[")
                        ? add_structured(&header, file, &table, error)
                        : add_plain(&header, file, &table, error);
    if (status == STATUS_OK)
        status = table_finish(&table, frame, error);
    table_free(&table);
    return status;
}

static bool map_npy(const FileEnds *ends, FileMap *map) {
    Span head = ends->head;
    Header header = {0};
    if (take_header(&head, &header, &(Error){0}) != STATUS_OK ||
        !span_take_prefix(&header.descr, "["))
        return false;
    map->info.count = header.shape.sizes[0];
    TableColumn column;
    ArrayShape shape;
    for (uint64_t bytes; take_field(&header.descr, &column, &shape, &bytes);
         take_mark(&header.descr, ","))
        if (!file_map_add(map, column.name, column.stored, shape.product, ROLE_NONE))
            return false;
    Text ours = {0};
    append_header(&ours, &map->info);
    return file_map_rows(map, ends, &ours, row_layout_plain(&map->info), 0);
}

bool npy_has_grid_shape(const char *bytes, size_t size) {
    Span file = span_of(bytes, size);
    Header header = {0};
    return take_header(&file, &header, &(Error){0}) == STATUS_OK && header.shape.count > 2 &&
           !span_starts_with(header.descr, "[");
}

static bool parse_plain_type(Span descr, Scalar *scalar) {
    Span type;
    uint64_t bytes;
    return take_string(&descr, &type) && parse_type(type, scalar, &bytes) && scalar->kind;
}

Status npy_parse_array(const char *bytes, size_t size, NpyArray *array, Error *error) {
    Span file = span_of(bytes, size);
    Header header = {0};
    TRY(take_header(&file, &header, error));
    *array = (NpyArray){.dimensions = header.shape.count, .data = file.at};
    if (!parse_plain_type(header.descr, &array->scalar))
        return error_set(error, STATUS_INVALID,
                         "cannot read the numpy type %.*s; save a plain array of floats",
                         SPAN_SHOWN(header.descr));
    if (header.shape.product > span_length(file) / array->scalar.bytes)
        return error_set(error, STATUS_INVALID,
                         "the file is cut short: its header promises %" PRIu64
                         " numbers, and %zu bytes follow",
                         header.shape.product, span_length(file));
    for (uint64_t i = 0, stride = array->scalar.bytes; i < array->dimensions; i++) {
        size_t axis = header.fortran_order ? i : array->dimensions - 1 - i;
        array->sizes[axis] = header.shape.sizes[axis];
        array->strides[axis] = stride;
        stride *= array->sizes[axis];
    }
    return STATUS_OK;
}

const Format FORMAT_NPY = {
    .name = "npy",
    .magic = MAGIC,
    .write = write_npy,
    .plan_rows = row_layout_plain,
    .estimate_size = estimate_npy,
    .read = read_npy,
    .map = map_npy,
};
