#include "formats/file_map.h"

#include "base/memory.h"
#include "formats/table.h"

bool file_ends_from(const FileEnds *ends, uint64_t offset, Span *rest) {
    if (offset > ends->size || ends->size - offset > span_length(ends->tail))
        return false;
    *rest = (Span){ends->tail.end - (ends->size - offset), ends->tail.end};
    return true;
}

static bool find_type(Scalar scalar, uint64_t components, AttributeType *type) {
    for (*type = 0; *type < ATTRIBUTE_FRAME_TYPE_COUNT; ++*type) {
        Scalar own = scalar_of_attribute(*type);
        if (own.kind == scalar.kind && own.bytes == scalar.bytes &&
            ATTRIBUTE_TYPES[*type].components == components)
            return true;
    }
    return false;
}

bool file_map_add(FileMap *map, Span name, Scalar scalar, uint64_t components, AttributeRole role) {
    FrameInfo *info = &map->info;
    Attribute attribute = {0};
    if (span_empty(name) || span_length(name) >= sizeof attribute.name ||
        info->attribute_count == FRAME_MAX_ATTRIBUTES ||
        !find_type(scalar, components, &attribute.type))
        return false;
    memcpy(attribute.name, name.at, span_length(name));
    bool must_be_builtin =
        attribute_find_builtin(attribute.name) >= 0 || attribute.type == ATTRIBUTE_DVEC3;
    if (!span_is(name, attribute.name) || frame_find(info, attribute.name) >= 0 ||
        (must_be_builtin && !attribute_is_builtin(&attribute)))
        return false;
    attribute_offer_role(&attribute, role);
    info->attributes[info->attribute_count++] = attribute;
    return true;
}

bool file_map_rows(FileMap *map, const FileEnds *ends, Text *header, RowLayout layout,
                   size_t trailer) {
    uint64_t offset = header->length, bytes;
    bool same = !header->failed && header->length <= span_length(ends->head) &&
                memcmp(text_string(header), ends->head.at, header->length) == 0;
    map->starved = header->failed;
    text_free(header);
    if (!same || !size_multiply(map->info.count, row_layout_bytes(&layout), &bytes) ||
        bytes > ends->size || offset + bytes + trailer != ends->size)
        return false;
    map->layout = layout;
    map->in_rows = true;
    for (size_t i = 0; i < layout.count; offset += layout.fields[i++].bytes)
        map->offsets[i] = offset;
    return true;
}

bool file_map_array(FileMap *map, const FileEnds *ends, RowField field, uint64_t offset,
                    uint64_t lead) {
    if (offset < sizeof lead || offset > ends->size ||
        map->info.count > (ends->size - offset) / field.bytes)
        return false;
    map->offsets[map->layout.count] = offset;
    map->leads[map->layout.count] = lead;
    map->layout.fields[map->layout.count++] = field;
    return true;
}

static bool add_columns(const FileMap *map, Span file, Table *table) {
    for (size_t i = 0; i < map->layout.count; i++) {
        const Attribute *attribute = &map->info.attributes[i];
        unsigned components = ATTRIBUTE_TYPES[attribute->type].components;
        TableColumn first = {span_of_string(attribute->name), file.at + map->offsets[i],
                             map->layout.fields[i].bytes, scalar_of_attribute(attribute->type),
                             .role = attribute->role};
        first.stored.bytes = (unsigned)first.stride / components;
        if (table->rows > 0 &&
            memcmp(first.data - sizeof map->leads[i], &map->leads[i], sizeof map->leads[i]) != 0)
            return false;
        table_add_vector(table, first, components, first.stored.bytes);
    }
    return true;
}

Status file_map_read(const Format *format, Span file, const char *path, Frame **frame,
                     Error *error) {
    *frame = NULL;
    FileEnds ends = {file, file, span_length(file)};
    FileMap map = {0};
    if (!format->map(&ends, &map))
        return STATUS_OK;
    Table table = {.path = path, .rows = map.info.count, .literal = true};
    Status status =
        add_columns(&map, file, &table) ? table_finish(&table, frame, error) : STATUS_OK;
    table_free(&table);
    return status;
}
