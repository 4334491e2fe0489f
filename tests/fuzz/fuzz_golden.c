#include "compare/golden.h"
#include "compare/movement.h"
#include "scene/edits.h"

#include <stdlib.h>

static bool any_key(const void *context, const char *key) {
    (void)context;
    (void)key;
    return true;
}

static void find_edits(const char *old, const char *new, const Digests *first, const Digests *last,
                       Text *text) {
    Edits edits = {0};
    EditsRequest request = {
        {old, new}, {first->wedge.bytes, last->wedge.bytes}, .matters = any_key};
    if (edits_find(&request, &edits, &(Error){0}) != STATUS_OK)
        abort();
    for (size_t i = 0; i < edits.count && i < EDITS_MAX_LISTED; i++)
        edit_print(&edits.listed[i], text);
    edits_write(&edits, &(JsonWriter){.text = text}, NULL);
    edits_free(&edits);
}

/* The first run stands for a scene, and the last for its golden. */
static void explain(const Golden *golden) {
    const Digests *first = &golden->runs[0], *last = &golden->runs[golden->run_count - 1];
    Comparison comparison = {.labels = {"first", "last"}};
    Movement movement;
    Text text = {0};
    digests_compare(first, last, &comparison, &(Error){0});
    comparison_describe(&comparison, &text);
    movement_measure(first, last, &comparison.differing, &movement);
    movement_describe(&movement, &text);
    movement_write(&movement, &(JsonWriter){.text = &text}, NULL);
    for (size_t i = 0; i < last->files.count; i++)
        if (file_digests_contradict(&last->files, last->files.items[i].name,
                                    last->files.items[i].digest))
            abort();
    if (golden->scene.bytes) {
        find_edits(golden->scene.bytes, golden->scene.bytes, first, last, &text);
        find_edits("{}", golden->scene.bytes, first, last, &text);
    }
    comparison_free(&comparison);
    text_free(&text);
}

static void read_back(const Golden *golden) {
    Text text = {0};
    JsonDocument *document = NULL;
    Golden again = {0};
    golden_print(golden, &text);
    if (json_parse(text.bytes, text.length, "again", &document, &(Error){0}) != STATUS_OK ||
        golden_read(json_root(document), "again", &again, &(Error){0}) != STATUS_OK ||
        !golden_agree(golden, &again))
        abort();
    golden_free(&again);
    json_destroy(document);
    text_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error = {0};
    JsonDocument *document;
    if (json_parse((const char *)data, size, "fuzz", &document, &error) != STATUS_OK)
        return 0;
    Golden golden = {0};
    if (golden_read(json_root(document), "fuzz", &golden, &error) == STATUS_OK) {
        read_back(&golden);
        explain(&golden);
    }
    golden_free(&golden);
    json_destroy(document);
    return 0;
}
