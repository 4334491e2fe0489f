#include "compare/digests.h"

#include "base/memory.h"
#include "base/stop.h"

#include <stdlib.h>
#include <string.h>

Status digests_add_row(Digests *digests, int32_t number, Error *error) {
    size_t rows = digests->row_count + 1;
    size_t hashes = size_max(rows * digests->layout.attribute_count, 1);
    if (!memory_reserve(&digests->rows, &digests->row_capacity, rows, sizeof(DigestRow)) ||
        !memory_reserve(&digests->hashes, &digests->hash_capacity, hashes, sizeof(uint64_t)))
        return error_memory(error);
    digests->rows[digests->row_count++].number = number;
    return frame_list_add(&digests->frames, (FrameRange){number, number, 1}, error);
}

static int compare_numbers(const void *left, const void *right) {
    int32_t a = ((const DigestRow *)left)->number;
    int32_t b = ((const DigestRow *)right)->number;
    return (a > b) - (a < b);
}

bool digests_find(const Digests *digests, int32_t number, size_t *row) {
    if (digests->row_count == 0)
        return false;
    const DigestRow *found = bsearch(&(DigestRow){number}, digests->rows, digests->row_count,
                                     sizeof(DigestRow), compare_numbers);
    *row = found ? (size_t)(found - digests->rows) : 0;
    return found != NULL;
}

Status digests_add_summaries(Digests *digests, Error *error) {
    digests->summaries =
        memory_allocate(digests->row_count * digests->layout.attribute_count, sizeof(Summary));
    return digests->summaries ? STATUS_OK : error_memory(error);
}

int digests_partner(const Digests *a, size_t attribute, const Digests *b) {
    const Attribute *own = &a->layout.attributes[attribute];
    int partner = frame_find(&b->layout, own->name);
    if (partner < 0)
        return -1;
    const AttributeTypeInfo *type = &ATTRIBUTE_TYPES[own->type],
                            *other = &ATTRIBUTE_TYPES[b->layout.attributes[partner].type];
    return type->components == other->components && type->integer == other->integer ? partner : -1;
}

Status digests_read_bake(Digests *digests, const Bake *bake, Error *error) {
    const BakeDescription *description = bake_description(bake);
    digests->fingerprint = description->fingerprint;
    digests->corrections = description->corrections;
    digests->layout = description->output.layout;
    size_t count;
    const int32_t *numbers = bake_frames(bake, &count);
    for (size_t row = 0; row < count; row++) {
        if (stop_signal() != 0)
            return stop_error(error);
        BakeRecord record;
        TRY(bake_read_record(bake, numbers[row], &record, error));
        for (size_t i = 0; i < description->output.format_count; i++)
            TRY(bake_check_file(bake, &record.files[i], error));
        TRY(digests_add_row(digests, numbers[row], error));
        digests->rows[row].count = record.count;
        memcpy(digests_of_row(digests, row), record.digests,
               digests->layout.attribute_count * sizeof(uint64_t));
    }
    return STATUS_OK;
}

Status digests_compare(const Digests *a, const Digests *b, Comparison *comparison, Error *error) {
    TRY(comparison_add_lone_frames(comparison, &a->frames, &b->frames, error));
    Difference difference;
    difference_begin(&difference, &a->layout, &b->layout);
    for (size_t row = 0; row < a->row_count; row++) {
        size_t other;
        if (!digests_find(b, a->rows[row].number, &other))
            continue;
        difference.counts[SIDE_A] = a->rows[row].count;
        difference.counts[SIDE_B] = b->rows[other].count;
        for (size_t i = 0; i < a->layout.attribute_count; i++) {
            int partner = frame_find(&b->layout, a->layout.attributes[i].name);
            difference.attributes[i].differing =
                partner >= 0 && digests_of_row(a, row)[i] != digests_of_row(b, other)[partner];
        }
        TRY(comparison_add(comparison, a->rows[row].number, &difference, error));
    }
    return STATUS_OK;
}

bool digests_equal(const Digests *a, const Digests *b) {
    size_t attributes = a->layout.attribute_count;
    bool equal = a->row_count == b->row_count && attributes == b->layout.attribute_count &&
                 a->fingerprint.count == b->fingerprint.count;
    for (size_t i = 0; equal && i < a->fingerprint.count; i++)
        equal = a->fingerprint.parts[i].hash == b->fingerprint.parts[i].hash &&
                strcmp(a->fingerprint.parts[i].name, b->fingerprint.parts[i].name) == 0;
    for (size_t i = 0; equal && i < attributes; i++)
        equal = a->layout.attributes[i].type == b->layout.attributes[i].type &&
                a->layout.attributes[i].role == b->layout.attributes[i].role &&
                strcmp(a->layout.attributes[i].name, b->layout.attributes[i].name) == 0;
    for (size_t row = 0; equal && row < a->row_count; row++)
        equal = a->rows[row].number == b->rows[row].number &&
                a->rows[row].count == b->rows[row].count &&
                memcmp(digests_of_row(a, row), digests_of_row(b, row),
                       attributes * sizeof(uint64_t)) == 0;
    return equal;
}

void digests_free(Digests *digests) {
    frame_list_free(&digests->frames);
    memory_free(digests->rows);
    memory_free(digests->hashes);
    memory_free(digests->summaries);
    text_free(&digests->wedge);
    file_digests_free(&digests->files);
    *digests = (Digests){0};
}
