/* Houdini's classic binary geometry, version 5. Its attribute names are the ones we use. */
#include "formats/descriptors.h"
#include "formats/file_map.h"
#include "formats/table.h"
#include "frame/views.h"
#include "frame/width.h"

#include <inttypes.h>

#define MAGIC "BgeoV"
#define ENDING "\x00\xFF"

/* The format has no unsigned type. We write an int with this default, which only we look at. */
#define UNSIGNED_DEFAULT UINT32_C(0x80000000)

/* Nor has it roles, beyond TYPE_VECTOR. Ours are told by which zero of the default is negative. */
#define MINUS_ZERO UINT32_C(0x80000000)
#define ONE UINT32_C(0x3F800000)

static const uint32_t ROLE_DEFAULTS[ROLE_COUNT][4] = {
    [ROLE_VECTOR] = {MINUS_ZERO, 0, 0},
    [ROLE_NORMAL] = {0, MINUS_ZERO, 0},
    [ROLE_POINT] = {0, 0, MINUS_ZERO},
    [ROLE_QUATERNION] = {MINUS_ZERO, 0, 0, ONE},
};

enum {
    VERSION = 5,
    WORD = 4,
    ENDING_BYTES = 2,
    POSITION_BYTES = 4 * WORD, /* x, y, z, 1 */
};

/* The counts in the header that we use, of eight. */
enum {
    COUNT_POINTS = 0,
    COUNT_POINT_ATTRIBUTES = 4,
    HEADER_COUNTS = 8,
};

enum {
    TYPE_FLOAT = 0,
    TYPE_INT = 1,
    TYPE_STRING_INDEX = 4,
    TYPE_VECTOR = 5,
};

static void encode_position(const void *values, size_t rows, char *out, size_t stride) {
    const float *position = values, one = 1;
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++, position += 3, out += stride) {
        memcpy(out, position, 3 * sizeof(float));
        memcpy(out + 3 * sizeof(float), &one, sizeof one);
    }
}

static RowLayout plan_row(const FrameInfo *info) {
    size_t position = (size_t)frame_find(info, "P");
    RowLayout layout = {1, {{position, POSITION_BYTES, encode_position}}, .big_endian = true};
    for (size_t i = 0; i < info->attribute_count; i++)
        if (i != position)
            layout.fields[layout.count++] = row_field_plain(info, i);
    return layout;
}

static void append_declaration(Text *text, const Attribute *attribute) {
    const AttributeTypeInfo *type = &ATTRIBUTE_TYPES[attribute->type];
    bool turns_with_object = strcmp(attribute->name, "v") == 0 || attribute->role == ROLE_VECTOR ||
                             attribute->role == ROLE_NORMAL;
    append_integer(text, strlen(attribute->name), 2, true);
    text_append(text, attribute->name);
    append_integer(text, type->components, 2, true);
    append_integer(text,
                   type->integer       ? TYPE_INT
                   : turns_with_object ? TYPE_VECTOR
                                       : TYPE_FLOAT,
                   WORD, true);
    for (unsigned i = 0; i < type->components; i++)
        append_integer(text,
                       attribute->type == ATTRIBUTE_UINT ? UNSIGNED_DEFAULT
                                                         : ROLE_DEFAULTS[attribute->role][i],
                       WORD, true);
}

static void append_header(Text *text, const FrameInfo *info, const RowLayout *layout) {
    const uint64_t counts[HEADER_COUNTS] = {
        [COUNT_POINTS] = info->count, [COUNT_POINT_ATTRIBUTES] = layout->count - 1};
    text_append(text, MAGIC);
    append_integer(text, VERSION, WORD, true);
    for (size_t i = 0; i < HEADER_COUNTS; i++)
        append_integer(text, counts[i], WORD, true);
    for (size_t i = 1; i < layout->count; i++)
        append_declaration(text, &info->attributes[layout->fields[i].attribute]);
}

static Status write_bgeo(FrameSource *source, const FormatContext *context, Draft *draft,
                         Error *error) {
    (void)context;
    NarrowView narrow;
    source = view_narrow(&narrow, source);
    const FrameInfo *info = &source->info;
    TRY(format_check(&FORMAT_BGEO, info, error));
    RowLayout layout = plan_row(info);
    Text header = {0};
    append_header(&header, info, &layout);
    TRY(output_text(&header, draft, error));
    TRY(output_rows(source, &layout, draft, error));
    return draft_write(draft, ENDING, ENDING_BYTES, error);
}

static uint64_t estimate_bgeo(const FrameInfo *info, const FormatContext *context) {
    (void)context;
    FrameInfo narrow = *info;
    width_narrow_types(&narrow);
    return 24 + 20 * info->attribute_count + info->count * (frame_row_bytes(&narrow) + WORD);
}

static Status cut_short(const Table *table, Error *error) {
    return error_set(error, STATUS_INVALID, "%s: the file is cut short in its bgeo header",
                     table->path);
}

/* A length of 0xFFFF says that a longer one follows. */
static bool take_string(Span *file, Span *string) {
    uint64_t length;
    return span_take_integer(file, 2, true, &length) &&
           (length < UINT16_MAX || span_take_integer(file, WORD, true, &length)) &&
           span_take_bytes(file, length, string);
}

static bool skip_strings(Span *file) {
    uint64_t count;
    Span ignored;
    bool whole = span_take_integer(file, WORD, true, &count);
    for (uint64_t i = 0; whole && i < count; i++)
        whole = take_string(file, &ignored);
    return whole;
}

static AttributeRole find_role(Span defaults) {
    uint32_t words[4] = {0};
    uint64_t word;
    for (size_t i = 0; i < 4 && span_take_integer(&defaults, WORD, true, &word); i++)
        words[i] = (uint32_t)word;
    for (AttributeRole role = ROLE_NONE; role < ROLE_COUNT; role++)
        if (memcmp(words, ROLE_DEFAULTS[role], sizeof words) == 0)
            return role;
    return ROLE_NONE;
}

/* `column` is left with no type for strings, which we pass over. */
static Status take_declaration(Span *file, const Table *table, TableColumn *column,
                               uint64_t *components, Error *error) {
    uint64_t type, first_default = 0;
    Span defaults;
    *column = (TableColumn){0};
    if (!take_string(file, &column->name) || !span_take_integer(file, 2, true, components) ||
        !span_take_integer(file, WORD, true, &type))
        return cut_short(table, error);
    type &= UINT16_MAX; /* the upper half says how the attribute transforms */
    if (type == TYPE_STRING_INDEX)
        return skip_strings(file) ? STATUS_OK : cut_short(table, error);
    if (type != TYPE_FLOAT && type != TYPE_INT && type != TYPE_VECTOR)
        return error_set(error, STATUS_INVALID,
                         "%s: cannot read the type of attribute \"%.*s\"; delete it before saving",
                         table->path, SPAN_SHOWN(column->name));
    if (!span_take_bytes(file, *components * WORD, &defaults))
        return cut_short(table, error);
    column->role = find_role(defaults);
    span_take_integer(&defaults, WORD, true, &first_default);
    ScalarKind integer = first_default == UNSIGNED_DEFAULT ? SCALAR_UNSIGNED : SCALAR_SIGNED;
    column->stored = (Scalar){type == TYPE_INT ? integer : SCALAR_FLOAT, WORD, true};
    return STATUS_OK;
}

/* The points follow the declarations, so those are read twice: first only to measure a row, while
 * `points` is null. */
static Status take_declarations(Span *file, uint64_t count, const char *points, size_t *row_bytes,
                                Table *table, Error *error) {
    TableColumn column = {span_of_string("P"), NULL, 0, {SCALAR_FLOAT, WORD, true}};
    uint64_t components = 3, offset = 0;
    for (uint64_t i = 0; i <= count; i++) {
        if (i > 0)
            TRY(take_declaration(file, table, &column, &components, error));
        if (points && column.stored.kind) {
            column.data = points + (table->rows > 0 ? offset : 0);
            column.stride = *row_bytes;
            table_add_vector(table, column, components, WORD);
        }
        offset += i > 0 ? components * WORD : POSITION_BYTES;
    }
    *row_bytes = offset;
    return STATUS_OK;
}

static bool take_counts(Span *file, uint64_t *version, uint64_t counts[HEADER_COUNTS]) {
    bool whole = span_take_prefix(file, MAGIC) && span_take_integer(file, WORD, true, version);
    for (size_t i = 0; whole && i < HEADER_COUNTS; i++)
        whole = span_take_integer(file, WORD, true, &counts[i]);
    return whole;
}

/* Primitives and groups come after the points, and are passed over. */
static Status fill_table(Span file, Table *table, Error *error) {
    uint64_t version, counts[HEADER_COUNTS];
    if (!take_counts(&file, &version, counts))
        return cut_short(table, error);
    if (version != VERSION)
        return error_set(error, STATUS_INVALID,
                         "%s: classic bgeo of version %" PRIu64 "; only version %d is read",
                         table->path, version, VERSION);
    Span points = file;
    size_t row_bytes = 0;
    TRY(take_declarations(&points, counts[COUNT_POINT_ATTRIBUTES], NULL, &row_bytes, table, error));
    table->rows = counts[COUNT_POINTS];
    if (span_length(points) < 2 || table->rows > (span_length(points) - 2) / row_bytes)
        return error_set(error, STATUS_INVALID,
                         "%s: the file is cut short: its header promises %" PRIu64
                         " points of %zu bytes, and %zu bytes follow",
                         table->path, table->rows, row_bytes, span_length(points));
    if (points.end[-1] != '\xFF')
        return error_set(error, STATUS_INVALID, "%s: the file is cut short after its points",
                         table->path);
    return take_declarations(&file, counts[COUNT_POINT_ATTRIBUTES], points.at, &row_bytes, table,
                             error);
}

/* Houdini's old particles keep their age and their lifespan together, as `life`. */
static void split_life(Table *table) {
    bool has_age = false;
    for (size_t i = 0; i < table->count; i++)
        has_age |= span_is(table->columns[i].name, "age");
    for (TableColumn *column = table->columns; column < table->columns + table->count; column++) {
        if (!span_is(column->name, "life") || column->components != 2)
            continue;
        column[0].name = span_of_string(has_age ? "" : "age");
        column[0].components = column[1].components = 1;
    }
}

static Status read_bgeo(const char *bytes, size_t size, const char *path, Frame **frame,
                        Error *error) {
    Table table = {.path = path, .literal = true};
    Status status = fill_table(span_of(bytes, size), &table, error);
    if (status == STATUS_OK && !table.too_wide && !table.failed)
        split_life(&table);
    if (status == STATUS_OK)
        status = table_finish(&table, frame, error);
    if (status == STATUS_OK)
        (*frame)->may_have_aliases = true;
    table_free(&table);
    return status;
}

static bool map_bgeo(const FileEnds *ends, FileMap *map) {
    Span head = ends->head, ending;
    uint64_t version, counts[HEADER_COUNTS], components = 3;
    bool ours = take_counts(&head, &version, counts);
    TableColumn column = {span_of_string("P"), NULL, 0, {SCALAR_FLOAT, WORD}};
    for (uint64_t i = 0; ours && i <= counts[COUNT_POINT_ATTRIBUTES]; i++)
        ours = (i == 0 || take_declaration(&head, &(Table){""}, &column, &components,
                                           &(Error){0}) == STATUS_OK) &&
               file_map_add(map, column.name, column.stored, components, column.role);
    if (!ours || !file_ends_from(ends, ends->size - ENDING_BYTES, &ending) ||
        memcmp(ending.at, ENDING, ENDING_BYTES) != 0)
        return false;
    map->info.count = counts[COUNT_POINTS];
    RowLayout layout = plan_row(&map->info);
    Text header = {0};
    append_header(&header, &map->info, &layout);
    return file_map_rows(map, ends, &header, layout, ENDING_BYTES);
}

#define CLASSIC_FORMAT(extension)                                                                  \
    {                                                                                              \
        .name = (extension), .magic = MAGIC, .needs_position = true, .float32_only = true,         \
        .max_rows = INT32_MAX, .write = write_bgeo, .estimate_size = estimate_bgeo,                \
        .read = read_bgeo, .map = map_bgeo,                                                        \
    }

const Format FORMAT_BGEO = CLASSIC_FORMAT("bgeo");
/* The same bytes, under the extension that TouchDesigner and current Houdini expect. */
const Format FORMAT_BHCLASSIC = CLASSIC_FORMAT("bhclassic");
