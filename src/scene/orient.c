/* The key `orient` of a source. */
#include "scene/sections.h"

const Attribute ORIENT_ATTRIBUTE = {"orient", ATTRIBUTE_VEC4, ROLE_QUATERNION};

static const char *const ALIGNMENTS[] = {"v", NULL};

static void read_alignment(Reader *reader, const Node *node, const Key *key, void *record) {
    *(bool *)key_field(key, record) = choice_read(reader, node, "vector", key->choices) >= 0;
}

static uint64_t digest_alignment(const Key *key, const void *record) {
    return *(const bool *)key_field(key, record);
}

static const KeyKind KIND_ALIGNMENT = {NULL, read_alignment, digest_alignment,
                                       schema_describe_choice};

enum {
    ALIGNED,
    TUMBLING
};

static const Variant ORIENTS[] = {
    [ALIGNED] = {"align", "an alignment"},
    [TUMBLING] = {"tumble", "a tumble"},
    {0},
};

static const Key ORIENT_KEYS[] = {
    {"align", &KIND_ALIGNMENT, "What +Z follows.", AT(Orientation, aligned), ONLY(ALIGNED),
     KEY_REQUIRED, .choices = ALIGNMENTS},
    {"up", &KIND_VECTOR, "+Y is as near to this as it can be.", AT(Orientation, up), ONLY(ALIGNED),
     KEY_NOT_ZERO, .initial = {0, 1, 0}},
    {"tumble", &KIND_SCALAR, "Radians a second, about a random axis, from a random start.",
     AT(Orientation, tumble), ONLY(TUMBLING), KEY_RANGE | KEY_NO_DEFAULT},
};

const Section ORIENT_SECTION = {"orient", KEYS(ORIENT_KEYS), sizeof(Orientation),
                                .variants = ORIENTS};
