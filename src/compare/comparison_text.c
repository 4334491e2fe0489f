#include "compare/comparison.h"

#include <inttypes.h>

static void describe_first(const Comparison *comparison, Text *text) {
    int32_t frame;
    if (comparison->unnumbered || !frame_list_next(&comparison->differing, INT64_MIN, &frame))
        return;
    const Difference *first = &comparison->first;
    text_printf(text, "first difference: frame %d", frame);
    const char *separator = ", in ";
    for (size_t i = 0; i < first->attribute_count; i++) {
        if (difference_in_attribute(&first->attributes[i])) {
            text_printf(text, "%s%s", separator, first->attributes[i].name);
            separator = ", ";
        }
    }
    if (first->counts[SIDE_A] != first->counts[SIDE_B])
        text_printf(text, "; %" PRIu64 " particles in %s, %" PRIu64 " in %s", first->counts[SIDE_A],
                    comparison->labels[SIDE_A], first->counts[SIDE_B], comparison->labels[SIDE_B]);
    text_printf(text, "\n%" PRIu64 " of %" PRIu64 " frames differ: ",
                frame_list_size(&comparison->differing), comparison->compared);
    frame_list_print(&comparison->differing, text);
    text_append(text, "\n");
}

static void describe_lone(const Comparison *comparison, Side side, Text *text) {
    const char *label = comparison->labels[side];
    if (comparison->only[side].count > 0) {
        text_printf(text, "frames only in %s: ", label);
        frame_list_print(&comparison->only[side], text);
        text_append(text, "\n");
    }
    const Unmatched *unmatched = &comparison->total.only[side];
    if (unmatched->count == 0)
        return;
    text_printf(text, "particles only in %s: %" PRIu64 " (%s", label, unmatched->count,
                difference_key_name(&comparison->total));
    for (size_t i = 0; i < unmatched->count && i < DIFFERENCE_EXAMPLES; i++)
        text_printf(text, "%s %" PRId64, i > 0 ? "," : "", unmatched->keys[i]);
    text_append(text, unmatched->count > DIFFERENCE_EXAMPLES ? ", ...)\n" : ")\n");
}

static void describe_incomparable(const Comparison *comparison,
                                  const AttributeDifference *attribute, Text *text) {
    const char *const *labels = comparison->labels;
    if (attribute->present[SIDE_A] && attribute->present[SIDE_B])
        text_printf(text, "%s: %s in %s, %s in %s\n", attribute->name,
                    ATTRIBUTE_TYPES[attribute->types[SIDE_A]].name, labels[SIDE_A],
                    ATTRIBUTE_TYPES[attribute->types[SIDE_B]].name, labels[SIDE_B]);
    else
        text_printf(text, "%s: only in %s\n", attribute->name,
                    labels[attribute->present[SIDE_A] ? SIDE_A : SIDE_B]);
}

static void describe_values(AttributeType type, const double *values, Text *text) {
    const AttributeTypeInfo *info = &ATTRIBUTE_TYPES[type];
    int digits = type == ATTRIBUTE_DVEC3 ? 17 : info->integer ? 10 : 9;
    text_append(text, info->components > 1 ? "(" : "");
    for (unsigned i = 0; i < info->components; i++)
        text_printf(text, "%s%.*g", i > 0 ? ", " : "", digits, values[i]);
    text_append(text, info->components > 1 ? ")" : "");
}

static void describe_errors(const Comparison *comparison, const AttributeDifference *attribute,
                            Text *text) {
    text_printf(text, "%s: %" PRIu64 " differ", attribute->name, attribute->differing);
    if (attribute->not_finite > 0)
        text_printf(text, " (%" PRIu64 " by NaN or infinity)", attribute->not_finite);
    text_printf(text, ", largest error %.3g, RMS %.3g\n", attribute->largest,
                difference_rms(attribute));
    if (attribute->differing == 0)
        return;
    const WorstParticle *worst = &attribute->worst;
    text_printf(text, "  worst is %s %" PRId64, difference_key_name(&comparison->total),
                worst->key);
    if (!comparison->unnumbered)
        text_printf(text, " in frame %d", worst->frame);
    text_append(text, ": ");
    describe_values(difference_type(attribute), worst->values[SIDE_A], text);
    text_append(text, " against ");
    describe_values(difference_type(attribute), worst->values[SIDE_B], text);
    text_append(text, "\n");
}

void comparison_describe(const Comparison *comparison, Text *text) {
    const Difference *total = &comparison->total;
    describe_first(comparison, text);
    if (total->differing > 0)
        text_printf(text, "%" PRIu64 " of %" PRIu64 " particles differ, matched by %s%s\n",
                    total->differing, total->matched, difference_key_name(total),
                    comparison->compared > 1 ? " and counted in every frame" : "");
    describe_lone(comparison, SIDE_A, text);
    describe_lone(comparison, SIDE_B, text);
    for (size_t i = 0; i < total->attribute_count; i++) {
        const AttributeDifference *attribute = &total->attributes[i];
        if (attribute->incomparable)
            describe_incomparable(comparison, attribute, text);
        else if (comparison->measured && (attribute->differing > 0 || attribute->largest > 0))
            describe_errors(comparison, attribute, text);
    }
}
