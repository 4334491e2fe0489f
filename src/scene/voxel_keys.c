#include "scene/voxel_keys.h"

static void read_grid_name(Reader *reader, const Node *node, const Key *key, void *record) {
    const char *name = json_string(node->json);
    if (!name)
        reader_expected(reader, node, "a grid's name, such as \"density\"");
    else
        *(const char **)key_field(key, record) = reader_copy(reader, name);
}

const KeyKind KIND_GRID_NAME = {.read = read_grid_name, .schema = JSON_TEXT({"type" : "string"})};
