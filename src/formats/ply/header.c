/* Parses the header of any PLY file. */
#include "base/memory.h"
#include "formats/ply/ply.h"

static const struct {
    const char *name, *sized_name;
    Scalar scalar;
} TYPES[] = {
    {"char", "int8", {SCALAR_SIGNED, 1}},    {"uchar", "uint8", {SCALAR_UNSIGNED, 1}},
    {"short", "int16", {SCALAR_SIGNED, 2}},  {"ushort", "uint16", {SCALAR_UNSIGNED, 2}},
    {"int", "int32", {SCALAR_SIGNED, 4}},    {"uint", "uint32", {SCALAR_UNSIGNED, 4}},
    {"long", "int64", {SCALAR_SIGNED, 8}},   {"ulong", "uint64", {SCALAR_UNSIGNED, 8}},
    {"float", "float32", {SCALAR_FLOAT, 4}}, {"double", "float64", {SCALAR_FLOAT, 8}},
    {"half", "float16", {SCALAR_FLOAT, 2}},  {"bool", "boolean", {SCALAR_UNSIGNED, 1}},
};

static Status parse_format(PlyHeader *header, Span line, Error *error) {
    Span encoding = span_take_word(&line);
    header->ascii = span_is_any_case(encoding, "ascii");
    header->big_endian = span_is_any_case(encoding, "binary_big_endian");
    if (header->ascii || header->big_endian || span_is_any_case(encoding, "binary_little_endian"))
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "unknown format \"%.*s\"; PLY is ascii, binary_little_endian or "
                     "binary_big_endian",
                     SPAN_SHOWN(encoding));
}

static Status parse_element(PlyHeader *header, Span line, Error *error) {
    if (header->element_count == PLY_MAX_ELEMENTS)
        return error_set(error, STATUS_INVALID, "more than %d elements", PLY_MAX_ELEMENTS);
    PlyElement *element = &header->elements[header->element_count++];
    element->name = span_take_word(&line);
    element->properties = header->properties + header->property_count;
    line = span_trim(line);
    if (!span_count(line, &element->rows))
        return error_set(error, STATUS_INVALID, "\"%.*s\" is not a count of rows",
                         SPAN_SHOWN(line));
    return STATUS_OK;
}

static Status parse_type(const PlyHeader *header, Span word, Scalar *scalar, Error *error) {
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (span_is_any_case(word, TYPES[i].name) || span_is_any_case(word, TYPES[i].sized_name)) {
            *scalar = TYPES[i].scalar;
            scalar->big_endian = header->big_endian;
            return STATUS_OK;
        }
    }
    return error_set(error, STATUS_INVALID, "unknown property type \"%.*s\"", SPAN_SHOWN(word));
}

static Status parse_property(PlyHeader *header, Span line, Error *error) {
    if (header->element_count == 0)
        return error_set(error, STATUS_INVALID, "a property comes before any element");
    if (header->property_count == TABLE_MAX_COLUMNS)
        return error_set(error, STATUS_INVALID, "more than %d properties", TABLE_MAX_COLUMNS);
    PlyProperty *property = &header->properties[header->property_count++];
    header->elements[header->element_count - 1].count++;
    Span word = span_take_word(&line);
    if (span_is_any_case(word, "list")) {
        TRY(parse_type(header, span_take_word(&line), &property->length, error));
        word = span_take_word(&line);
    }
    TRY(parse_type(header, word, &property->value, error));
    property->name = span_trim(line);
    if (span_empty(property->name))
        return error_set(error, STATUS_INVALID, "the property has no name");
    return STATUS_OK;
}

static void parse_comment(PlyHeader *header, Span line) {
    FrameInfo *declared = &header->declared;
    Span author = span_take_word(&line), type = span_take_word(&line), name = span_trim(line);
    if (!span_is(author, PLY_COMMENT_WORD) || span_length(name) >= FRAME_NAME_CAPACITY ||
        declared->attribute_count == FRAME_MAX_ATTRIBUTES)
        return;
    Attribute *attribute = &declared->attributes[declared->attribute_count];
    if (attribute_parse_type(attribute, type.at, span_length(type))) {
        memcpy(attribute->name, name.at, span_length(name));
        declared->attribute_count++;
    }
}

/* Exporters have left the word "comment" off their remarks. A misspelt keyword, or the data of a
 * file that lacks end_header, is another matter. */
static bool is_remark(const PlyHeader *header, Span keyword, Span line) {
    for (const char *at = keyword.at; at < line.end; at++)
        if ((unsigned char)*at < ' ' && *at != '\t')
            return false;
    if (span_starts_with(keyword, "property") || span_starts_with(keyword, "element"))
        return false;
    Span second = span_take_word(&line);
    Scalar scalar;
    double number;
    return !span_number(keyword, &number) && !span_not_finite(keyword, &number) &&
           !span_is_any_case(second, "list") && !span_is_any_case(second, "vertex") &&
           !span_is_any_case(second, "face") &&
           parse_type(header, second, &scalar, &(Error){0}) != STATUS_OK;
}

static Status parse_line(PlyHeader *header, Span line, bool *has_format, Error *error) {
    Span keyword = span_take_word(&line);
    if (span_is_any_case(keyword, "comment"))
        parse_comment(header, line);
    if (span_empty(keyword) || span_is_any_case(keyword, "comment") ||
        span_is_any_case(keyword, "obj_info") || span_starts_with(keyword, "#"))
        return STATUS_OK;
    if (span_is_any_case(keyword, "format") && !*has_format) {
        *has_format = true;
        return parse_format(header, line, error);
    }
    bool declares = span_is_any_case(keyword, "element") || span_is_any_case(keyword, "property");
    if (!declares && !span_is_any_case(keyword, "format") && is_remark(header, keyword, line))
        return STATUS_OK;
    if (!*has_format)
        return error_set(error, STATUS_INVALID, "expected a line such as \"format ascii 1.0\"");
    if (span_is_any_case(keyword, "element"))
        return parse_element(header, line, error);
    if (span_is_any_case(keyword, "property"))
        return parse_property(header, line, error);
    return error_set(
        error, STATUS_INVALID,
        "\"%.*s\" does not belong in a PLY header; is it misspelt, or end_header missing?",
        SPAN_SHOWN(keyword));
}

Status ply_take_header(Span *file, const char *path, PlyHeader *header, Error *error) {
    if (!span_is(span_trim(span_take_line(file)), "ply"))
        return error_set(error, STATUS_INVALID, "%s:1: a PLY file begins with the line \"ply\"",
                         path);
    bool has_format = false, bare_returns = file->at[-1] == '\r';
    for (header->lines = 2; !span_empty(*file); header->lines++) {
        Span line = span_take_line(file);
        if (line.end == file->end)
            break;
        if (span_is_any_case(span_trim(line), "end_header")) {
            if (!has_format)
                return error_set(error, STATUS_INVALID,
                                 "%s: the header lacks a line such as \"format ascii 1.0\"", path);
            /* The first byte of binary data may happen to be an LF. */
            file->at = bare_returns ? line.end + 1 : file->at;
            return STATUS_OK;
        }
        if (parse_line(header, line, &has_format, error) != STATUS_OK)
            return error_prefix(error, "%s:%zu: ", path, header->lines);
    }
    return error_set(error, STATUS_INVALID, "%s: the file is cut short before end_header", path);
}
