/* Reads back the vtp files that we write. This is no XML parser: it refuses all others. */
#include "formats/table.h"
#include "formats/vtp/vtp.h"

static Status refuse(const Table *table, Error *error) {
    return error_set(error, STATUS_INVALID,
                     "%s: cut short, damaged, or not a vtp frame that Lodestone wrote; from "
                     "ParaView, save CSV or PLY",
                     table->path);
}

/* What lies between the first `opening` and the next `closing`; empty if either is missing. */
static Span between(Span text, const char *opening, const char *closing) {
    Span before, inside;
    if (span_take_until(&text, opening, &before) && span_take_until(&text, closing, &inside))
        return inside;
    return span_of_string("");
}

static bool add_array(Span tag, Span appended, Table *table) {
    TableColumn column = {.name = between(tag, " Name=\"", "\"")};
    for (int type = 0; type < ATTRIBUTE_FRAME_TYPE_COUNT; type++)
        if (span_is(between(tag, " type=\"", "\""), vtp_type_name((AttributeType)type)))
            column.stored = scalar_of_attribute((AttributeType)type);
    Span role = between(tag, VTP_ROLE, "\"");
    Attribute typed = {0};
    if (attribute_parse_type(&typed, role.at, span_length(role)))
        column.role = typed.role;
    uint64_t components, offset, size;
    Span data;
    if (!column.stored.kind ||
        !span_count(between(tag, " NumberOfComponents=\"", "\""), &components) || components == 0 ||
        components > 4 || !span_count(between(tag, " offset=\"", "\""), &offset) ||
        !span_take_bytes(&appended, offset, &data) ||
        !span_take_integer(&appended, sizeof size, false, &size) ||
        !span_take_bytes(&appended, size, &data))
        return false;
    column.data = data.at;
    column.stride = components * column.stored.bytes;
    if (size / column.stride != table->rows)
        return false;
    table_add_vector(table, column, components, column.stored.bytes);
    return true;
}

static bool add_arrays(Span section, Span appended, Table *table) {
    Span before, tag;
    while (span_take_until(&section, "<DataArray", &before))
        if (!span_take_until(&section, ">", &tag) || !add_array(tag, appended, table))
            return false;
    return true;
}

static bool fill_table(Span file, Table *table) {
    static const char ending[] = "</VTKFile>\n";
    Span header, gap;
    if (!span_take_until(&file, "<AppendedData encoding=\"raw\">", &header) ||
        !span_take_until(&file, "_", &gap) || span_length(file) < strlen(ending) ||
        !span_is((Span){file.end - strlen(ending), file.end}, ending))
        return false;
    Span root = between(header, "<VTKFile", ">");
    return span_is(between(root, " byte_order=\"", "\""), "LittleEndian") &&
           span_is(between(root, " header_type=\"", "\""), "UInt64") &&
           span_empty(between(root, " compressor=\"", "\"")) &&
           span_empty(between(header, "</Piece>", "</Piece>")) &&
           span_count(between(header, " NumberOfPoints=\"", "\""), &table->rows) &&
           add_arrays(between(header, "<Points", "</Points>"), file, table) &&
           add_arrays(between(header, "<PointData", "</PointData>"), file, table);
}

Status vtp_read(const char *bytes, size_t size, const char *path, Frame **frame, Error *error) {
    Table table = {.path = path, .literal = true};
    Status status = fill_table(span_of(bytes, size), &table) ? table_finish(&table, frame, error)
                                                             : refuse(&table, error);
    table_free(&table);
    return status;
}
