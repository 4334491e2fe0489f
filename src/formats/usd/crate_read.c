/* Undoes crate.c. */
#include "base/memory.h"
#include "formats/usd/crate.h"

typedef struct Layer {
    Span tokens[CRATE_MAX_ITEMS], field_values;
    size_t token_count;
    CrateList field_names, field_sets, path_names, spec_paths, spec_starts;
} Layer;

static bool take_count(Span *span, uint64_t *count) {
    return span_take_integer(span, sizeof *count, false, count);
}

/* True only if the block is one run of literals. */
static bool take_blob(Span *section, Span *content) {
    uint64_t size, chunks, token, more = 255;
    if (!take_count(section, &size) || !span_take_bytes(section, size, content) ||
        !span_take_integer(content, 1, false, &chunks) || chunks != 0 ||
        !span_take_integer(content, 1, false, &token))
        return false;
    for (size = token >> 4; token >> 4 == 15 && more == 255; size += more)
        if (!span_take_integer(content, 1, false, &more))
            return false;
    return size == span_length(*content);
}

static bool take_list(Span *section, uint64_t count, CrateList *list) {
    Span content, codes;
    if (count > CRATE_MAX_ITEMS || !take_blob(section, &content) ||
        !span_take_bytes(&content, sizeof(int32_t) + size_divide_up(count, 4), &codes))
        return false;
    uint64_t sum = 0, difference;
    for (list->count = 0; list->count < count; list->count++) {
        if (!span_take_integer(&content, sizeof(int32_t), false, &difference))
            return false;
        sum += difference;
        list->items[list->count] = (int32_t)(uint32_t)sum;
    }
    return true;
}

/* Gives the section after the count that it begins with. */
static bool open_section(const FileEnds *ends, const char *name, Span *section, uint64_t *count) {
    Span header = ends->head, contents, label;
    uint64_t place, sections, start, size;
    if (!span_take_bytes(&header, 16, &label) || !take_count(&header, &place) ||
        !file_ends_from(ends, place, &contents) || !take_count(&contents, &sections))
        return false;
    while (sections-- > 0 && span_take_bytes(&contents, CRATE_SECTION_NAME_BYTES, &label) &&
           take_count(&contents, &start) && take_count(&contents, &size))
        if (strncmp(label.at, name, CRATE_SECTION_NAME_BYTES) == 0)
            return file_ends_from(ends, start, &contents) &&
                   span_take_bytes(&contents, size, section) && take_count(section, count);
    return false;
}

static bool read_tokens(const FileEnds *ends, Layer *layer) {
    Span section, strings;
    uint64_t count, size;
    if (!open_section(ends, "TOKENS", &section, &count) || count > CRATE_MAX_ITEMS ||
        !take_count(&section, &size) || !take_blob(&section, &strings))
        return false;
    while (layer->token_count < count) {
        const char *end = memchr(strings.at, '\0', span_length(strings));
        if (!end)
            return false;
        layer->tokens[layer->token_count++] = (Span){strings.at, end};
        strings.at = end + 1;
    }
    return true;
}

static bool read_layer(const FileEnds *ends, Layer *layer) {
    Span section;
    uint64_t count;
    return read_tokens(ends, layer) && open_section(ends, "FIELDS", &section, &count) &&
           take_list(&section, count, &layer->field_names) &&
           take_blob(&section, &layer->field_values) &&
           span_length(layer->field_values) == count * sizeof(CrateValue) &&
           open_section(ends, "FIELDSETS", &section, &count) &&
           take_list(&section, count, &layer->field_sets) &&
           open_section(ends, "PATHS", &section, &count) && take_count(&section, &count) &&
           take_list(&section, count, &layer->spec_paths) &&
           take_list(&section, count, &layer->path_names) &&
           open_section(ends, "SPECS", &section, &count) && count == layer->path_names.count &&
           count <= CRATE_MAX_SPECS && take_list(&section, count, &layer->spec_paths) &&
           take_list(&section, count, &layer->spec_starts);
}

static bool find_field(const Layer *layer, size_t spec, const char *name, CrateValue *value) {
    for (size_t at = (size_t)layer->spec_starts.items[spec]; at < layer->field_sets.count; at++) {
        size_t field = (size_t)layer->field_sets.items[at];
        if (field >= layer->field_names.count)
            return false;
        size_t token = (size_t)layer->field_names.items[field];
        if (token < layer->token_count && span_is(layer->tokens[token], name)) {
            memcpy(value, layer->field_values.at + field * sizeof *value, sizeof *value);
            return true;
        }
    }
    return false;
}

/* Empty if it has none. */
static Span find_type_name(const Layer *layer, size_t spec) {
    CrateValue value;
    if (!find_field(layer, spec, "typeName", &value) ||
        (value & CRATE_PAYLOAD_MASK) >= layer->token_count)
        return span_of_string("");
    return layer->tokens[value & CRATE_PAYLOAD_MASK];
}

bool crate_read(const FileEnds *ends, CrateProperty properties[CRATE_MAX_SPECS], size_t *count) {
    Layer layer = {0};
    if (!read_layer(ends, &layer))
        return false;
    *count = 0;
    for (size_t spec = 0; spec < layer.spec_starts.count; spec++) {
        int64_t token = -(int64_t)layer.path_names.items[spec];
        if (token <= 0)
            continue;
        if ((size_t)token >= layer.token_count ||
            !find_field(&layer, spec, "default", &properties[*count].value))
            return false;
        properties[*count].type_name = find_type_name(&layer, spec);
        properties[(*count)++].name = layer.tokens[token];
    }
    return true;
}
