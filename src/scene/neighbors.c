/* The key `neighbors`. */
#include "scene/sections.h"

const Limit SEARCH_RADII = {1e-15, 1e15};

static const Key KEY_TABLE[] = {
    {"radius", &KIND_SCALAR, "Particles closer than this are neighbours.", AT(Neighbors, radius),
     .flags = KEY_REQUIRED | KEY_ANIMATED | KEY_NO_DEFAULT, .limit = &SEARCH_RADII},
    {"max", &KIND_INTEGER, "The length of the array Nebr, which holds the nearest.",
     AT(Neighbors, most), .initial = {32}, .limit = &(const Limit){1, SCENE_MAX_NEIGHBORS}},
};

const Section NEIGHBORS_SECTION = {"neighbors", KEYS(KEY_TABLE), sizeof(Neighbors)};

static void read_neighbors(Reader *reader, const Node *node, const Key *key, void *record) {
    section_read(reader, node, &NEIGHBORS_SECTION, key_field(key, record));
}

static uint64_t digest_neighbors(const Key *key, const void *record) {
    const Neighbors *neighbors = key_field(key, record);
    return neighbors->radius.given ? section_digest(&NEIGHBORS_SECTION, neighbors) : 0;
}

const KeyKind KIND_NEIGHBORS = {NULL, read_neighbors, digest_neighbors, schema_describe_object};
