#include "job/check_explain.h"

#include "job/corrections.h"

#include <string.h>

enum {
    MOST_EDITS_SHOWN = 12
};

static void describe_changes(const Explanation *explanation, Text *report) {
    const Comparison *comparison = &explanation->comparison;
    const Edits *edits = &explanation->edits;
    if (explanation->changes.length > 0)
        text_printf(report, "changed since the golden: %s", text_string(&explanation->changes));
    else if (comparison->differing.count > 0)
        text_append(report, "unchanged since the golden: scene, kernels and numerics version");
    else
        text_append(report, "the frames that both have agree");
    if (explanation->changes.length == 0 && edits->count > 0)
        text_append(report, "\nthe choice of frames has changed:");
    for (size_t i = 0; i < edits->count && i < MOST_EDITS_SHOWN; i++) {
        text_append(report, "\n  ");
        edit_print(&edits->listed[i], report);
    }
    if (edits->count > MOST_EDITS_SHOWN)
        text_printf(report, "\n  and %zu more", edits->count - MOST_EDITS_SHOWN);
    for (size_t i = 0; i < explanation->file_count; i++)
        text_printf(report, "\n  %s %s", explanation->files[i].path, explanation->files[i].how);
}

static void name_corrections(Explanation *explanation, const CorrectionList *list,
                             const CorrectionList *other) {
    for (size_t i = 0; i < list->count; i++) {
        const char *name = list->names[i];
        if (correction_list_has(other, name))
            continue;
        correction_list_add(&explanation->corrections, name);
        text_printf(&explanation->report,
                    "\nthe correction \"%s\" may be the cause: %s; see docs/upgrading.md", name,
                    corrections_describe(name));
    }
}

/* An attribute that only one side has makes every frame differ, and yet nothing has moved. */
static bool has_moved(const Explanation *explanation) {
    const Difference *total = &explanation->comparison.total;
    bool moved = explanation->movement.recast > 0;
    for (size_t i = 0; i < total->attribute_count; i++)
        moved |= total->attributes[i].differing > 0 && !total->attributes[i].incomparable;
    return moved && explanation->movement.summarized;
}

static void make_headline(Explanation *explanation) {
    Text *headline = &explanation->headline;
    movement_print_headline(&explanation->movement, headline);
    size_t causes = explanation->edits.count + explanation->file_count;
    text_append(headline, causes > 0 ? "; " : "");
    if (explanation->edits.count > 0)
        edit_print(&explanation->edits.listed[0], headline);
    else if (causes > 0)
        text_printf(headline, "%s %s", explanation->files[0].path, explanation->files[0].how);
    if (causes > 1)
        text_printf(headline, ", and %zu more", causes - 1);
}

Status explain_conclude(const Program *program, const CorrectionList *before,
                        Explanation *explanation, Error *error) {
    Text *report = &explanation->report;
    explanation->compared = true;
    comparison_describe(&explanation->comparison, report);
    if (has_moved(explanation)) {
        movement_describe(&explanation->movement, report);
        make_headline(explanation);
    }
    describe_changes(explanation, report);
    if (explanation->comparison.differing.count > 0) {
        CorrectionList now = corrections_of(program);
        name_corrections(explanation, &now, before);
        name_corrections(explanation, before, &now);
    }
    TRY(text_check(&explanation->headline, error));
    return text_check(report, error);
}

static void write_changes(JsonWriter *json, const char *changes) {
    json_begin_array(json, "changed", JSON_INLINE);
    while (*changes) {
        char name[2 * FINGERPRINT_NAME_CAPACITY] = "";
        size_t length = strcspn(changes, ",");
        memcpy(name, changes, size_min(length, sizeof name - 1));
        json_write_string(json, NULL, name);
        changes += length + strspn(changes + length, ", ");
    }
    json_end_array(json);
}

void explain_write(const Explanation *explanation, JsonWriter *json) {
    write_changes(json, text_string(&explanation->changes));
    edits_write(&explanation->edits, json, "changed_keys");
    json_begin_array(json, "changed_files", JSON_INLINE);
    for (size_t i = 0; i < explanation->file_count; i++)
        json_write_string(json, NULL, explanation->files[i].path);
    json_end_array(json);
    CorrectionList corrections = explanation->corrections;
    corrections.recorded = true;
    correction_list_write(&corrections, json);
    if (has_moved(explanation))
        movement_write(&explanation->movement, json, "moved");
    else
        json_write_string(json, "moved", NULL);
    if (explanation->compared)
        comparison_write(&explanation->comparison, json);
}

void explain_free(Explanation *explanation) {
    comparison_free(&explanation->comparison);
    text_free(&explanation->changes);
    edits_free(&explanation->edits);
    for (size_t i = 0; i < explanation->file_count; i++)
        memory_free(explanation->files[i].path);
    text_free(&explanation->report);
    text_free(&explanation->headline);
    memset(explanation, 0, sizeof *explanation);
}
