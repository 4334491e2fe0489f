#include "formats/alembic/properties.h"

#include "formats/alembic/alembic.h"
#include "formats/scalar.h"

static const unsigned NUMBER_BYTES[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 1};

Status catalog_spend(Catalog *catalog, uint64_t bytes, Error *error) {
    catalog->spent += size_min(bytes, ALEMBIC_MAX_INDEX_BYTES + 1);
    if (catalog->spent <= ALEMBIC_MAX_INDEX_BYTES)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "its index is larger than the limit of %s; export fewer objects",
                     text_size_label(ALEMBIC_MAX_INDEX_BYTES).string);
}

Status catalog_load(Catalog *catalog, OgawaGroup parent, uint64_t index, Text *bytes,
                    Error *error) {
    OgawaData data;
    TRY(ogawa_data(catalog->file, parent, index, &data, error));
    TRY(catalog_spend(catalog, data.size, error));
    return ogawa_load(catalog->file, data, bytes, error);
}

Status catalog_keep_name(Catalog *catalog, Span name, const char **copy, Error *error) {
    size_t length = span_length(name);
    TRY(catalog_spend(catalog, length + 1, error));
    char *string = arena_allocate(&catalog->arena, length + 1, 1);
    if (!string)
        return error_memory(error);
    memset(string, '?', length);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)name.at[i] >= ' ')
            string[i] = name.at[i];
    *copy = string;
    return STATUS_OK;
}

Span catalog_take_metadata(const Catalog *catalog, OgawaCursor *cursor, unsigned number,
                           unsigned size_bytes) {
    if (number == METADATA_INLINE)
        return ogawa_take_span(cursor, size_bytes);
    cursor->overrun |= number >= catalog->metadata_count;
    return cursor->overrun ? span_of("", 0) : catalog->metadata[number];
}

Span metadata_value(Span metadata, const char *key) {
    while (!span_empty(metadata)) {
        const char *end = memchr(metadata.at, ';', span_length(metadata));
        Span pair = {metadata.at, end ? end : metadata.end};
        if (span_take_prefix(&pair, key) && span_take_prefix(&pair, "="))
            return pair;
        metadata.at = end ? end + 1 : metadata.end;
    }
    return span_of("", 0);
}

/* False if the header makes no sense. */
static bool take_samples(const Catalog *catalog, OgawaCursor *cursor, uint32_t word, unsigned width,
                         Property *property) {
    uint32_t count = ogawa_take_number(cursor, width), first = 0, last = 0;
    if (word & HEADER_HAS_CHANGES) {
        first = ogawa_take_number(cursor, width);
        last = ogawa_take_number(cursor, width);
    } else if (!(word & HEADER_CONSTANT) && count > 1) {
        first = 1;
        last = count - 1;
    }
    uint32_t sampling = word & HEADER_HAS_SAMPLING ? ogawa_take_number(cursor, width) : 0;
    if (sampling >= catalog->sampling_count)
        return false;
    *property = (Property){.sampling = &catalog->samplings[sampling],
                           .sample_count = count,
                           .first_change = count > 1 ? first : 0,
                           .last_change = count > 1 ? last : 0,
                           .type = (NumberType)(word >> HEADER_TYPE_AT & 0xF),
                           .extent = word >> HEADER_EXTENT_AT & 0xFF,
                           .array = (word & HEADER_KIND) != HEADER_SCALAR};
    if (!property_changes(property))
        return true;
    return first > 0 && first <= last && last < count &&
           (property->sampling->period > 0 || count <= property->sampling->count);
}

static bool take_member(const Catalog *catalog, OgawaCursor *cursor, Member *member) {
    uint32_t word = ogawa_take_number(cursor, 4);
    unsigned width = 1U << (word >> HEADER_WIDTH_AT & 3);
    *member = (Member){.compound = (word & HEADER_KIND) == 0};
    if (width > 4 ||
        (!member->compound && !take_samples(catalog, cursor, word, width, &member->property)))
        return false;
    member->name = ogawa_take_span(cursor, width);
    member->metadata =
        catalog_take_metadata(catalog, cursor, word >> HEADER_METADATA_AT & 0xFF, width);
    return !cursor->overrun;
}

Status compound_read(Catalog *catalog, OgawaGroup group, Compound *compound, Error *error) {
    compound->count = 0;
    if (group.count == 0)
        return STATUS_OK;
    TRY(catalog_load(catalog, group, group.count - 1, &compound->headers, error));
    OgawaCursor cursor = {compound->headers.bytes, compound->headers.length};
    while (cursor.left > 0) {
        Member member;
        if (!take_member(catalog, &cursor, &member))
            return ogawa_damaged(error, "a property's header cannot be read");
        TRY(catalog_spend(catalog, sizeof member, error));
        TRY(ogawa_group(catalog->file, group, compound->count, &member.property.group, error));
        if (!memory_reserve(&compound->members, &compound->capacity, compound->count + 1,
                            sizeof member))
            return error_memory(error);
        compound->members[compound->count++] = member;
    }
    return STATUS_OK;
}

Status compound_enter(Catalog *catalog, const Compound *parent, const char *name,
                      Compound *compound, Error *error) {
    const Member *member = compound_find(parent, name);
    bool found = member && member->compound;
    return compound_read(catalog, found ? member->property.group : (OgawaGroup){0}, compound,
                         error);
}

void compound_free(Compound *compound) {
    text_free(&compound->headers);
    memory_free(compound->members);
    *compound = (Compound){0};
}

const Member *compound_find(const Compound *compound, const char *name) {
    for (size_t i = 0; i < compound->count; i++)
        if (span_is(compound->members[i].name, name))
            return &compound->members[i];
    return NULL;
}

Property member_numbers(const Member *member) {
    bool numbers = member && member->property.sample_count > 0 && member->property.extent > 0 &&
                   member->property.type < NUMBER_STRING;
    return numbers ? member->property : (Property){0};
}

Property compound_numbers(const Compound *compound, const char *name) {
    return member_numbers(compound_find(compound, name));
}

static uint32_t stored_sample(const Property *property, uint32_t sample) {
    if (!property_changes(property) || sample < property->first_change)
        return 0;
    return (uint32_t)size_min(sample, property->last_change) - property->first_change + 1;
}

SamplePlace property_locate(const Property *property, double time) {
    if (!property_changes(property))
        return (SamplePlace){0};
    SamplePlace place = sampling_locate(property->sampling, property->sample_count, time);
    if (stored_sample(property, place.sample) == stored_sample(property, place.sample + 1))
        place.share = 0;
    return place;
}

static Status find_sample(FileReader *file, const Property *property, uint32_t sample,
                          OgawaData *data, Error *error) {
    *data = (OgawaData){0};
    if (property->sample_count == 0)
        return STATUS_OK;
    uint64_t child = (uint64_t)stored_sample(property, sample) * (property->array ? 2 : 1);
    TRY(ogawa_data(file, property->group, child, data, error));
    if (data->size == 0)
        return STATUS_OK;
    if (data->size < SAMPLE_KEY_BYTES ||
        (data->size - SAMPLE_KEY_BYTES) % NUMBER_BYTES[property->type])
        return ogawa_damaged(error, "a sample has the wrong size");
    *data = (OgawaData){data->offset + SAMPLE_KEY_BYTES, data->size - SAMPLE_KEY_BYTES};
    return STATUS_OK;
}

Status property_count(FileReader *file, const Property *property, uint32_t sample, uint64_t *count,
                      Error *error) {
    OgawaData data;
    TRY(find_sample(file, property, sample, &data, error));
    *count = data.size / NUMBER_BYTES[property->type];
    return STATUS_OK;
}

Status property_read(FileReader *file, const Property *property, uint32_t sample, Numbers *numbers,
                     Error *error) {
    OgawaData data;
    numbers->count = 0;
    if (property->sample_count == 0)
        return STATUS_OK;
    TRY(find_sample(file, property, sample, &data, error));
    TRY(ogawa_load(file, data, &numbers->bytes, error));
    numbers->type = property->type;
    numbers->count = data.size / NUMBER_BYTES[property->type];
    return STATUS_OK;
}

Status property_hold(FileReader *file, const Property *property, double time, Numbers *numbers,
                     bool *steady, Error *error) {
    SamplePlace place = property_locate(property, time);
    TRY(property_read(file, property, place.sample, numbers, error));
    if (!steady || !*steady || place.share == 0)
        return STATUS_OK;
    Numbers next = {0};
    Status status = property_read(file, property, place.sample + 1, &next, error);
    *steady = next.count == numbers->count &&
              memcmp(text_string(&next.bytes), numbers->bytes.bytes, next.bytes.length) == 0;
    numbers_free(&next);
    return status;
}

double numbers_at(const Numbers *numbers, size_t index) {
    const void *values = numbers->bytes.bytes;
    switch (numbers->type) {
    case NUMBER_INT8:
        return ((const int8_t *)values)[index];
    case NUMBER_UINT16:
        return ((const uint16_t *)values)[index];
    case NUMBER_INT16:
        return ((const int16_t *)values)[index];
    case NUMBER_UINT32:
        return ((const uint32_t *)values)[index];
    case NUMBER_INT32:
        return ((const int32_t *)values)[index];
    case NUMBER_UINT64:
        return (double)((const uint64_t *)values)[index];
    case NUMBER_INT64:
        return (double)((const int64_t *)values)[index];
    case NUMBER_FLOAT16:
        return scalar_read((Scalar){SCALAR_FLOAT, 2}, numbers->bytes.bytes + 2 * index);
    case NUMBER_FLOAT32:
        return ((const float *)values)[index];
    case NUMBER_FLOAT64:
        return ((const double *)values)[index];
    default:
        return ((const uint8_t *)values)[index];
    }
}

void numbers_free(Numbers *numbers) {
    text_free(&numbers->bytes);
    numbers->count = 0;
}

Status property_blend(FileReader *file, const Property *property, double time, bool steady,
                      Blend *blend, Error *error) {
    SamplePlace place = property_locate(property, time);
    blend->share = 0;
    TRY(property_read(file, property, place.sample, &blend->before, error));
    if (!steady || place.share == 0 || property->type < NUMBER_FLOAT16)
        return STATUS_OK;
    TRY(property_read(file, property, place.sample + 1, &blend->after, error));
    blend->share = blend->after.count == blend->before.count ? place.share : 0;
    return STATUS_OK;
}

void blend_free(Blend *blend) {
    numbers_free(&blend->before);
    numbers_free(&blend->after);
}
