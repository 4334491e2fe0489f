/* Reads back the usdc frames that we write, and refuses all others. */
#include "base/memory.h"
#include "formats/descriptors.h"
#include "formats/usd/usd.h"

static const struct {
    CrateType element;
    AttributeType type;
} ELEMENTS[] = {
    {CRATE_FLOAT, ATTRIBUTE_FLOAT}, {CRATE_VEC2F, ATTRIBUTE_VEC2}, {CRATE_VEC3F, ATTRIBUTE_VEC3},
    {CRATE_VEC4F, ATTRIBUTE_VEC4},  {CRATE_INT, ATTRIBUTE_INT},    {CRATE_UINT, ATTRIBUTE_UINT},
    {CRATE_INT64, ATTRIBUTE_INT},   {CRATE_QUATF, ATTRIBUTE_VEC4},
};

static bool add_array(const FileEnds *ends, Span name, const CrateProperty *found, FileMap *map) {
    uint64_t offset = found->value & CRATE_PAYLOAD_MASK;
    for (size_t i = 0; i < COUNT_OF(ELEMENTS); i++) {
        AttributeType type = ELEMENTS[i].type;
        if (found->value != crate_value(CRATE_ARRAY, ELEMENTS[i].element, offset) ||
            !file_map_add(map, name, scalar_of_attribute(type), ATTRIBUTE_TYPES[type].components,
                          usd_role(found->type_name)))
            continue;
        UsdProperty ours = usd_property(&map->info, map->layout.count);
        return ours.element == ELEMENTS[i].element && (offset == 0) == (map->info.count == 0) &&
               file_map_array(map, ends, ours.field, offset + sizeof(uint64_t), map->info.count);
    }
    return false;
}

/* The first array follows the file's header, and begins with the count. */
bool usdc_map(const FileEnds *ends, FileMap *map) {
    CrateProperty properties[CRATE_MAX_SPECS];
    size_t count;
    Span head = ends->head, header;
    if (!span_starts_with(head, CRATE_MAGIC) ||
        !span_take_bytes(&head, CRATE_HEADER_BYTES, &header) ||
        !crate_read(ends, properties, &count))
        return false;
    for (const CrateProperty *each = properties; each < properties + count; each++) {
        Span name = usd_attribute_name(each->name);
        if (span_empty(name))
            continue;
        if ((each->value & CRATE_PAYLOAD_MASK) == CRATE_HEADER_BYTES && map->layout.count == 0)
            span_take_integer(&head, sizeof(uint64_t), false, &map->info.count);
        if (!add_array(ends, name, each, map))
            return false;
    }
    return true;
}

Status usdc_read(const char *bytes, size_t size, const char *path, Frame **frame, Error *error) {
    TRY(file_map_read(&FORMAT_USDC, span_of(bytes, size), path, frame, error));
    if (!*frame)
        return error_set(error, STATUS_INVALID,
                         "%s: cut short, damaged, or not a usdc frame that Lodestone wrote; from "
                         "other programs, export PLY or CSV",
                         path);
    float *widths = frame_column(*frame, "pscale", ATTRIBUTE_FLOAT);
    for (uint64_t row = 0; widths && row < (*frame)->source.info.count; row++)
        widths[row] /= 2;
    return STATUS_OK;
}
