/* What a bake stores as JSON: a manifest, which holds a description and records, or its scene. */
#include "bake/kept.h"
#include "bake/record.h"

#include <stdlib.h>
#include <string.h>

/* A name that was accepted stays in the folder, and leads back to its frame. */
static void check_name(const BakeDescription *description, const BakeRecord *record, Error *error) {
    const char *name = record->files[0].name.string;
    bool matches;
    int32_t frame;
    if (strchr(name, '/') || name[0] == '.' ||
        description_match_file(description, name, &matches, &frame, error) != STATUS_OK ||
        !matches || frame != record->number)
        abort();
}

static void read_records(const Json *root, const BakeDescription *description, Error *error) {
    Text text = {0};
    JsonWriter json = {.text = &text};
    description_write(description, &json);
    for (const Json *item = json_first(json_member(root, "frames")); item; item = json_next(item)) {
        BakeRecord record;
        if (record_read(item, "fuzz", description, &record, error) != STATUS_OK)
            continue;
        check_name(description, &record, error);
        record_write(&record, description, &json);
    }
    text_free(&text);
}

static void read_kept_scene(const uint8_t *bytes, size_t size, Error *error) {
    Text text = {0};
    text_append_bytes(&text, bytes, size);
    JsonDocument *kept;
    if (kept_parse(&text, ".", 1, &kept, error) == STATUS_OK) {
        kept_write_members(kept, &(JsonWriter){.text = &text});
        json_destroy(kept);
    }
    text_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Error error = {0};
    JsonDocument *document;
    if (json_parse((const char *)bytes, size, "fuzz", &document, &error) != STATUS_OK)
        return 0;
    read_kept_scene(bytes, size, &error);
    BakeDescription description;
    if (description_read(json_root(document), "fuzz", &description, &error) == STATUS_OK)
        read_records(json_root(document), &description, &error);
    frame_list_free(&description.frames);
    json_destroy(document);
    return 0;
}
