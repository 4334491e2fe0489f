#include "compare/movement.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DESCRIBED = 8 /* attributes */
};

/* About a hundred times a float's rounding; and what begins to show in a picture. */
static const double SLIGHT = 1e-5, FAR = 1e-2;

static const struct {
    const char *name, *phrase;
} SEVERITIES[] = {
    [SEVERITY_UNKNOWN] = {"unknown", "moved by an unknown amount"},
    [SEVERITY_LAST_DIGITS] = {"last_digits", "moved in the last digits"},
    [SEVERITY_SLIGHT] = {"slight", "moved slightly"},
    [SEVERITY_FAR] = {"far", "MOVED FAR"},
};

static bool keep_most(Shift *shift, int32_t frame, double amount) {
    bool more = !shift->found || amount > shift->amount;
    if (more)
        *shift = (Shift){true, frame, amount};
    return more;
}

static void keep_first(Shift *shift, int32_t frame, double amount) {
    if (!shift->found)
        *shift = (Shift){true, frame, amount};
}

static bool same_particles(const Digests *a, size_t row, const Digests *b, size_t other) {
    int id = frame_find(&a->layout, "id"), partner = frame_find(&b->layout, "id");
    return a->rows[row].count == b->rows[other].count &&
           (id < 0 || partner < 0 ||
            digests_of_row(a, row)[id] == digests_of_row(b, other)[partner]);
}

static void measure_counts(const Digests *a, const Digests *b, Movement *movement) {
    for (size_t other = 0, row; other < b->row_count; other++) {
        uint64_t before = b->rows[other].count;
        movement->most = size_max(movement->most, before);
        if (!digests_find(a, b->rows[other].number, &row) || same_particles(a, row, b, other))
            continue;
        uint64_t now = a->rows[row].count;
        movement->recast++;
        if (now != before && keep_most(&movement->count, b->rows[other].number,
                                       fabs((double)now - (double)before))) {
            movement->counts[SIDE_A] = now;
            movement->counts[SIDE_B] = before;
        }
    }
}

static uint64_t count_unseen(const Digests *b, const FrameList *differing) {
    uint64_t seen = 0;
    for (size_t row = 0; row < b->row_count; row++) {
        bool summarized = false;
        for (size_t i = 0; i < b->layout.attribute_count; i++)
            summarized |= digests_summaries(b, row)[i].known;
        seen += summarized && frame_list_contains(differing, b->rows[row].number);
    }
    return frame_list_size(differing) - seen;
}

static void measure_attribute(const Digests *a, size_t index, const Digests *b, size_t partner,
                              AttributeMovement *moved) {
    double own_size = 0;
    for (size_t other = 0, row; other < b->row_count; other++) {
        const Summary *before = &digests_summaries(b, other)[partner];
        int32_t frame = b->rows[other].number;
        moved->size = fmax(moved->size, before->size);
        if (!before->known || !digests_find(a, frame, &row) ||
            digests_of_row(a, row)[index] == digests_of_row(b, other)[partner])
            continue;
        const Summary *now = &digests_summaries(a, row)[index];
        own_size = fmax(own_size, now->size);
        if (now->known && same_particles(a, row, b, other)) {
            keep_first(&moved->first, frame, summary_distance(now, before));
            keep_most(&moved->most, frame, summary_distance(now, before));
        } else if (now->known) {
            keep_most(&moved->growth, frame, summary_growth(now, before));
        }
    }
    moved->size = moved->size > 0 ? moved->size : own_size;
}

static double share_of(const AttributeMovement *moved) {
    return moved->size > 0 ? fmax(moved->most.amount, moved->growth.amount) / moved->size : 0;
}

static double share_of_count(const Movement *movement) {
    return movement->count.amount / (double)size_max(movement->most, 1);
}

static int compare_movements(const void *left, const void *right) {
    const AttributeMovement *a = left, *b = right;
    return share_of(a) != share_of(b) ? (share_of(a) < share_of(b) ? 1 : -1)
                                      : strcmp(a->name, b->name);
}

void movement_measure(const Digests *a, const Digests *b, const FrameList *differing,
                      Movement *movement) {
    *movement = (Movement){.summarized = b->summaries != NULL};
    if (!b->summaries)
        return;
    measure_counts(a, b, movement);
    movement->unseen = count_unseen(b, differing);
    movement->relative = share_of_count(movement);
    for (size_t i = 0; a->summaries && i < a->layout.attribute_count; i++) {
        int partner = digests_partner(a, i, b);
        AttributeMovement moved = {0};
        if (partner >= 0)
            measure_attribute(a, i, b, (size_t)partner, &moved);
        if (!moved.most.found && !moved.growth.found)
            continue;
        memcpy(moved.name, a->layout.attributes[i].name, sizeof moved.name);
        movement->attributes[movement->attribute_count++] = moved;
        movement->relative = fmax(movement->relative, share_of(&moved));
    }
    qsort(movement->attributes, movement->attribute_count, sizeof *movement->attributes,
          compare_movements);
    if (movement->relative >= FAR)
        movement->severity = SEVERITY_FAR;
    else if (movement->relative >= SLIGHT || movement->recast > 0)
        movement->severity = SEVERITY_SLIGHT;
    else if (movement->attribute_count > 0)
        movement->severity = SEVERITY_LAST_DIGITS;
}

static void print_amount(double amount, double size, Text *text) {
    if (amount < SUMMARY_RESOLUTION * size || size == 0)
        text_printf(text, "under %.1g", fmax(SUMMARY_RESOLUTION * size, 1e-45));
    else
        text_printf(text, "about %.2g", amount);
}

void movement_print_headline(const Movement *movement, Text *text) {
    const AttributeMovement *furthest = movement->attributes;
    bool by_attribute = movement->attribute_count > 0 && share_of(furthest) >= movement->relative;
    bool at_least = movement->severity == SEVERITY_SLIGHT && movement->recast > 0;
    text_printf(text, "%s%s: ", SEVERITIES[movement->severity].phrase, at_least ? " or more" : "");
    if (by_attribute && (movement->recast == 0 || movement->relative >= SLIGHT)) {
        text_printf(text, "%s by ", furthest->name);
        print_amount(movement->relative, 1, text);
        text_append(text, " of its size");
    } else if (movement->count.found) {
        text_printf(text, "%" PRIu64 " particles for the golden's %" PRIu64 " in frame %d",
                    movement->counts[SIDE_A], movement->counts[SIDE_B], movement->count.frame);
    } else {
        text_append(text, movement->recast > 0 ? "other particles are alive"
                                               : "the golden has no summary of what differs");
    }
}

static void describe_attribute(const AttributeMovement *moved, Text *text) {
    text_printf(text, "  %s, of size %.2g", moved->name, moved->size);
    if (moved->most.found) {
        text_append(text, ": off by ");
        print_amount(moved->first.amount, moved->size, text);
        text_printf(text, " in frame %d", moved->first.frame);
    }
    if (moved->most.found && moved->most.frame != moved->first.frame) {
        text_append(text, ", and at most by ");
        print_amount(moved->most.amount, moved->size, text);
        text_printf(text, " in frame %d", moved->most.frame);
    }
    if (moved->growth.found)
        text_printf(text, "%s with other particles, the size is off by %.2g in frame %d",
                    moved->most.found ? ";" : ":", moved->growth.amount, moved->growth.frame);
    text_append(text, "\n");
}

void movement_describe(const Movement *movement, Text *text) {
    movement_print_headline(movement, text);
    text_append(text, "\n");
    if (movement->recast > 0) {
        text_printf(text, "  other particles in %" PRIu64 " frame%s", movement->recast,
                    text_plural(movement->recast));
        if (movement->count.found)
            text_printf(text, ": the count is off by at most %.0f, in frame %d",
                        movement->count.amount, movement->count.frame);
        text_append(text, "\n");
    }
    for (size_t i = 0; i < movement->attribute_count && i < MOST_DESCRIBED; i++)
        describe_attribute(&movement->attributes[i], text);
    if (movement->attribute_count > MOST_DESCRIBED)
        text_printf(text, "  and %zu more, by less\n", movement->attribute_count - MOST_DESCRIBED);
    if (movement->unseen > 0)
        text_printf(text, "  %" PRIu64 " of the frames that differ have no summary\n",
                    movement->unseen);
    if (movement->severity != SEVERITY_FAR && movement->attribute_count > 0)
        text_append(
            text,
            "  these estimate the RMS over all particles, which can hide a few that moved far\n");
}

static void write_shift(const Shift *shift, JsonWriter *json, const char *key) {
    if (!shift->found) {
        json_write_string(json, key, NULL);
        return;
    }
    json_begin_object(json, key, JSON_INLINE);
    json_write_integer(json, "frame", shift->frame);
    json_write_number(json, "by", shift->amount);
    json_end_object(json);
}

void movement_write(const Movement *movement, JsonWriter *json, const char *key) {
    json_begin_object(json, key, JSON_LINES);
    json_write_string(json, "extent", SEVERITIES[movement->severity].name);
    json_write_number(json, "relative",
                      movement->severity == SEVERITY_UNKNOWN ? NAN : movement->relative);
    json_write_integer(json, "frames_with_other_particles", (int64_t)movement->recast);
    json_write_integer(json, "frames_without_summaries", (int64_t)movement->unseen);
    write_shift(&movement->count, json, "count");
    json_begin_object(json, "attributes", JSON_LINES);
    for (size_t i = 0; i < movement->attribute_count; i++) {
        const AttributeMovement *moved = &movement->attributes[i];
        json_begin_object(json, moved->name, JSON_LINES);
        json_write_number(json, "size", moved->size);
        json_write_number(json, "relative", share_of(moved));
        write_shift(&moved->first, json, "first");
        write_shift(&moved->most, json, "most");
        write_shift(&moved->growth, json, "size_change");
        json_end_object(json);
    }
    json_end_object(json);
    json_end_object(json);
}
