#include "compare/difference.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* An attribute that both frames have, in a form that can be compared. */
typedef struct ComparedColumn {
    AttributeDifference *result;
    AttributeType types[SIDE_COUNT]; /* as which each side is read */
    const void *values[SIDE_COUNT];
    Leeway leeway;
} ComparedColumn;

/* Null if there is no room, which takes a bake whose attributes change from frame to frame. */
static AttributeDifference *find_or_add(Difference *difference, const char *name) {
    for (size_t i = 0; i < difference->attribute_count; i++)
        if (strcmp(difference->attributes[i].name, name) == 0)
            return &difference->attributes[i];
    if (difference->attribute_count == DIFFERENCE_MAX_ATTRIBUTES)
        return NULL;
    AttributeDifference *added = &difference->attributes[difference->attribute_count++];
    memcpy(added->name, name, strlen(name) + 1);
    return added;
}

static bool is_real_triple(AttributeType type) {
    return type == ATTRIBUTE_VEC3 || type == ATTRIBUTE_DVEC3;
}

static bool comparable(const AttributeDifference *attribute) {
    AttributeType a = attribute->types[SIDE_A];
    AttributeType b = attribute->types[SIDE_B];
    /* Some formats have no unsigned type, and hold the same bits as a signed one. */
    return attribute->present[SIDE_A] && attribute->present[SIDE_B] &&
           (a == b || (ATTRIBUTE_TYPES[a].integer && ATTRIBUTE_TYPES[b].integer) ||
            (is_real_triple(a) && is_real_triple(b)));
}

void difference_begin(Difference *difference, const FrameInfo *a, const FrameInfo *b) {
    memset(difference, 0, sizeof *difference);
    for (Side side = SIDE_A; side < SIDE_COUNT; side++) {
        const FrameInfo *info = side == SIDE_A ? a : b;
        difference->counts[side] = info->count;
        for (size_t i = 0; i < info->attribute_count; i++) {
            AttributeDifference *attribute = find_or_add(difference, info->attributes[i].name);
            assert(attribute);
            attribute->present[side] = true;
            attribute->types[side] = info->attributes[i].type;
            attribute->incomparable = !comparable(attribute);
        }
    }
}

AttributeType difference_type(const AttributeDifference *attribute) {
    const AttributeType *types = attribute->types;
    if (types[SIDE_A] == types[SIDE_B])
        return types[SIDE_A];
    return is_real_triple(types[SIDE_A]) ? ATTRIBUTE_DVEC3 : ATTRIBUTE_UINT;
}

static size_t choose_columns(const DifferenceOptions *options, Difference *difference,
                             ComparedColumn *columns) {
    size_t count = 0;
    for (size_t i = 0; i < difference->attribute_count; i++) {
        AttributeDifference *attribute = &difference->attributes[i];
        if (attribute->incomparable)
            continue;
        ComparedColumn *column = &columns[count++];
        column->result = attribute;
        column->leeway = tolerance_for(&options->tolerance, attribute->name);
        for (Side side = SIDE_A; side < SIDE_COUNT; side++) {
            AttributeType type = attribute->types[side];
            column->types[side] = ATTRIBUTE_TYPES[type].integer ? difference_type(attribute) : type;
            column->values[side] = frame_column(options->frames[side], attribute->name, type);
        }
    }
    return count;
}

/* Infinite for NaN, and for an infinity against anything but itself. */
static double error_between(double a, double b) {
    double error = a == b ? 0 : fabs(a - b);
    return isnan(error) ? INFINITY : error;
}

static bool within(Leeway leeway, double error, double reference) {
    return error == 0 || error <= leeway_around(leeway, reference);
}

static void keep_worst(AttributeDifference *attribute, const WorstParticle *candidate) {
    if (attribute->differing == 0 || candidate->error > attribute->worst.error)
        attribute->worst = *candidate;
}

/* True if the particle differs in this attribute. */
static bool measure_row(const DifferenceOptions *options, const ComparedColumn *column,
                        const RowPair *pair) {
    AttributeDifference *result = column->result;
    unsigned components = ATTRIBUTE_TYPES[column->types[SIDE_A]].components;
    WorstParticle particle = {.frame = options->number, .key = pair->key};
    bool differs = false;
    for (unsigned i = 0; i < components; i++) {
        for (Side side = SIDE_A; side < SIDE_COUNT; side++)
            particle.values[side][i] = attribute_component(
                column->types[side], column->values[side], pair->rows[side] * components + i);
        double value = particle.values[SIDE_A][i], reference = particle.values[SIDE_B][i];
        double error = error_between(value, reference);
        particle.error = error > particle.error ? error : particle.error;
        if (isinf(error)) {
            differs = true;
            continue;
        }
        differs |= options->tolerance.given ? !within(column->leeway, error, reference)
                                            : error > 0 || !signbit(value) != !signbit(reference);
        result->components++;
        result->sum_of_squares += error * error;
        result->largest = error > result->largest ? error : result->largest;
    }
    if (differs) {
        keep_worst(result, &particle);
        result->differing++;
        result->not_finite += isinf(particle.error) != 0;
    }
    return differs;
}

static void count_unmatched(Unmatched *unmatched, int64_t key) {
    if (unmatched->count < DIFFERENCE_EXAMPLES)
        unmatched->keys[unmatched->count] = key;
    unmatched->count++;
}

static void measure_pair(const DifferenceOptions *options, const ComparedColumn *columns,
                         size_t count, const RowPair *pair, Difference *difference) {
    bool matched = pair->present[SIDE_A] && pair->present[SIDE_B];
    bool differs = !matched;
    if (matched) {
        for (size_t i = 0; i < count; i++)
            differs |= measure_row(options, &columns[i], pair);
        difference->matched++;
        difference->differing += differs;
    } else {
        count_unmatched(&difference->only[pair->present[SIDE_A] ? SIDE_A : SIDE_B], pair->key);
    }
    for (Side side = SIDE_A; side < SIDE_COUNT; side++)
        if (options->marks[side] && pair->present[side])
            options->marks[side][pair->rows[side]] = differs;
}

Status difference_measure(const DifferenceOptions *options, Difference *difference, Error *error) {
    difference_begin(difference, &options->frames[SIDE_A]->source.info,
                     &options->frames[SIDE_B]->source.info);
    ComparedColumn columns[FRAME_MAX_ATTRIBUTES];
    size_t count = choose_columns(options, difference, columns);

    Pairing pairing;
    Status status =
        pairing_begin(&pairing, options->frames[SIDE_A], options->frames[SIDE_B], error);
    difference->by_row = !pairing.by_id;
    for (RowPair pair; status == STATUS_OK && pairing_next(&pairing, &pair);)
        measure_pair(options, columns, count, &pair, difference);
    pairing_free(&pairing);
    return status;
}

static void add_attribute(AttributeDifference *total, const AttributeDifference *part) {
    if (!total->incomparable) {
        memcpy(total->present, part->present, sizeof total->present);
        memcpy(total->types, part->types, sizeof total->types);
        total->incomparable = part->incomparable;
    }
    if (part->differing > 0)
        keep_worst(total, &part->worst);
    total->differing += part->differing;
    total->not_finite += part->not_finite;
    total->components += part->components;
    total->sum_of_squares += part->sum_of_squares;
    total->largest = fmax(total->largest, part->largest);
}

void difference_add(Difference *total, const Difference *part) {
    total->by_row |= part->by_row;
    total->matched += part->matched;
    total->differing += part->differing;
    for (Side side = SIDE_A; side < SIDE_COUNT; side++) {
        total->counts[side] += part->counts[side];
        uint64_t count = total->only[side].count + part->only[side].count;
        for (size_t i = 0; i < part->only[side].count && i < DIFFERENCE_EXAMPLES; i++)
            count_unmatched(&total->only[side], part->only[side].keys[i]);
        total->only[side].count = count;
    }
    for (size_t i = 0; i < part->attribute_count; i++) {
        AttributeDifference *attribute = find_or_add(total, part->attributes[i].name);
        if (attribute)
            add_attribute(attribute, &part->attributes[i]);
    }
}

bool difference_found(const Difference *difference) {
    bool found = difference->counts[SIDE_A] != difference->counts[SIDE_B] ||
                 difference->only[SIDE_A].count > 0;
    for (size_t i = 0; i < difference->attribute_count; i++)
        found |= difference_in_attribute(&difference->attributes[i]);
    return found;
}

double difference_rms(const AttributeDifference *attribute) {
    if (attribute->components == 0)
        return 0;
    return sqrt(attribute->sum_of_squares / (double)attribute->components);
}
