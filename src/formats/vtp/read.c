/* Reads back the vtp files that we write. This is no XML parser: it refuses all others. */
#include "formats/descriptors.h"
#include "formats/file_map.h"
#include "formats/vtp/vtp.h"

/* What lies between the first `opening` and the next `closing`; empty if either is missing. */
static Span between(Span text, const char *opening, const char *closing) {
    Span before, inside;
    if (span_take_until(&text, opening, &before) && span_take_until(&text, closing, &inside))
        return inside;
    return span_of_string("");
}

/* `start` is where the appended data begins. Each array there follows its size. */
static bool add_array(Span tag, const FileEnds *ends, uint64_t start, FileMap *map) {
    Scalar scalar = {0};
    for (int type = 0; type < ATTRIBUTE_FRAME_TYPE_COUNT; type++)
        if (span_is(between(tag, " type=\"", "\""), vtp_type_name((AttributeType)type)))
            scalar = scalar_of_attribute((AttributeType)type);
    Span role = between(tag, VTP_ROLE, "\"");
    Attribute typed = {0};
    attribute_parse_type(&typed, role.at, span_length(role));
    uint64_t components, offset;
    if (!span_count(between(tag, " NumberOfComponents=\"", "\""), &components) ||
        !span_count(between(tag, " offset=\"", "\""), &offset) ||
        !file_map_add(map, between(tag, " Name=\"", "\""), scalar, components, typed.role))
        return false;
    RowField field = row_field_plain(&map->info, map->layout.count);
    return file_map_array(map, ends, field, start + offset + sizeof(uint64_t),
                          map->info.count * field.bytes);
}

static bool add_arrays(Span section, const FileEnds *ends, uint64_t start, FileMap *map) {
    Span before, tag;
    while (span_take_until(&section, "<DataArray", &before))
        if (!span_take_until(&section, ">", &tag) || !add_array(tag, ends, start, map))
            return false;
    return true;
}

bool vtp_map(const FileEnds *ends, FileMap *map) {
    static const char ending[] = "</VTKFile>\n";
    Span head = ends->head, header, gap, last;
    if (!span_take_until(&head, "<AppendedData encoding=\"raw\">", &header) ||
        !span_take_until(&head, "_", &gap) ||
        !file_ends_from(ends, ends->size - strlen(ending), &last) || !span_is(last, ending))
        return false;
    uint64_t start = (uint64_t)(head.at - ends->head.at);
    Span root = between(header, "<VTKFile", ">");
    return span_is(between(root, " byte_order=\"", "\""), "LittleEndian") &&
           span_is(between(root, " header_type=\"", "\""), "UInt64") &&
           span_empty(between(root, " compressor=\"", "\"")) &&
           span_empty(between(header, "</Piece>", "</Piece>")) &&
           span_count(between(header, " NumberOfPoints=\"", "\""), &map->info.count) &&
           add_arrays(between(header, "<Points", "</Points>"), ends, start, map) &&
           add_arrays(between(header, "<PointData", "</PointData>"), ends, start, map);
}

Status vtp_read(const char *bytes, size_t size, const char *path, Frame **frame, Error *error) {
    TRY(file_map_read(&FORMAT_VTP, span_of(bytes, size), path, frame, error));
    if (*frame)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "%s: cut short, damaged, or not a vtp frame that Lodestone wrote; from "
                     "ParaView, save CSV or PLY",
                     path);
}
