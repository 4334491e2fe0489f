#include "scene/synopsis.h"

#include "base/hash.h"
#include "scene/keys.h"

#include <string.h>

/* Data gives way first, so that the keys around it are kept. */
enum {
    MOST_DATA_BYTES = 1024,
    MOST_STRUCTURE_BYTES = 32 * 1024,
    MOST_DEPTH = 16,
};

bool synopsis_omits(const char *parent, const char *key) {
    static const char *const IDLE[] = {"version", "wedges", "check", "max_particles", NULL};
    static const char *const PINNED[] = {"attributes", "frames", "keep", NULL};
    if (!*parent)
        return text_is_among(key, IDLE);
    return strcmp(parent, "output") == 0 && !text_is_among(key, PINNED);
}

/* Goldens store these, so they must stay as they are. */
uint64_t synopsis_digest(const Json *value) {
    uint64_t digest = json_type(value);
    double number;
    bool flag;
    if (json_number(value, &number))
        return digest_bytes(digest, &number, sizeof number);
    if (json_bool(value, &flag))
        return digest_bytes(digest, &flag, sizeof flag);
    if (json_string(value))
        return digest_named(json_string(value), digest);
    const Node container = {value};
    FOR_EACH_NODE (item, &container) {
        uint64_t part = synopsis_digest(item.json);
        digest = item.key ? digest + digest_named(item.key, part)
                          : digest_bytes(digest, &part, sizeof part);
    }
    return digest;
}

static void write_stub(JsonWriter *json, const Node *node) {
    json_begin_object(json, node->key, JSON_INLINE);
    json_write_integer(json, SYNOPSIS_ITEMS, (int64_t)node_count(node));
    json_write_string(json, SYNOPSIS_DIGEST, hash_label(synopsis_digest(node->json)).string);
    json_end_object(json);
}

static void write_abridged(JsonWriter *json, const Node *node, size_t most) {
    bool object = json_type(node->json) == JSON_OBJECT;
    if (!object && json_type(json_first(node->json)) != JSON_OBJECT)
        most = MOST_DATA_BYTES;
    const JsonWriter before = *json;
    size_t start = json->text->length;
    bool fits = json->depth < MOST_DEPTH;
    if (object || json_type(node->json) == JSON_ARRAY) {
        (object ? json_begin_object : json_begin_array)(json, node->key, JSON_INLINE);
        for (Node item = node_first(node); item.json && fits; item = node_next(&item)) {
            if (!(before.depth == 1 && object && synopsis_omits(node->key, item.key)))
                write_abridged(json, &item, most);
            fits = json->text->length - start <= most;
        }
        (object ? json_end_object : json_end_array)(json);
    } else {
        json_write_value(json, node->key, node->json);
        fits = json->text->length - start <= MOST_STRUCTURE_BYTES;
    }
    if (fits)
        return;
    *json = before;
    text_truncate(json->text, start);
    write_stub(json, node);
}

static void write_root(const Json *root, size_t most, Text *synopsis) {
    JsonWriter json = {.text = synopsis};
    json_begin_object(&json, NULL, JSON_INLINE);
    const Node node = {root};
    FOR_EACH_NODE (member, &node)
        if (member.key && *member.key && !synopsis_omits("", member.key))
            write_abridged(&json, &member, most);
    json_end_object(&json);
}

void synopsis_scene(const Json *root, Text *synopsis) {
    write_root(root, MOST_STRUCTURE_BYTES, synopsis);
}

Status synopsis_wedge(const SceneFile *file, size_t wedge, Text *synopsis, Error *error) {
    Text whole = {0};
    JsonDocument *document = NULL;
    scene_file_write_wedge(file, wedge, &(JsonWriter){.text = &whole}, NULL);
    Status status = text_check(&whole, error);
    if (status == STATUS_OK)
        status = json_parse(whole.bytes, whole.length, "wedges", &document, error);
    if (status == STATUS_OK)
        write_root(json_root(document), MOST_DATA_BYTES, synopsis);
    json_destroy(document);
    text_free(&whole);
    TRY(status);
    return text_check(synopsis, error);
}
