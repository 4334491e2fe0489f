#include "scene/shapes/shape.h"

#include "scene/animation.h"

static bool has_edge(const Shape *shape, int axis) {
    if (shape->size.kind != VALUE_KEYS)
        return shape->size.numbers[axis] != 0;
    const Keyframes *curve = &shape->size.animation->keyframes;
    for (size_t i = 0; i < curve->count; i++)
        if (curve->keys[i].numbers[axis] != 0)
            return true;
    return false;
}

static void reset_resolution(const Key *key, void *record) {
    uint32_t *resolution = key_field(key, record);
    resolution[0] = resolution[1] = resolution[2] = 1;
}

static uint64_t digest_resolution(const Key *key, const void *record) {
    return digest_bytes(0, key_field(key, record), key->size);
}

/* One number leaves a flat grid flat. */
static void read_resolution(Reader *reader, const Node *node, const Key *key, void *record) {
    Shape *shape = record;
    double numbers[3];
    if (!numbers_read(reader, node, &(Form){3, KEY_BROADCAST | KEY_WHOLE, key->limit}, numbers))
        return;
    bool single = json_type(node->json) == JSON_NUMBER;
    for (int i = 0; i < 3; i++)
        shape->resolution[i] = single && !has_edge(shape, i) ? 1 : (uint32_t)numbers[i];
}

static const KeyKind KIND_RESOLUTION = {
    .reset = reset_resolution,
    .read = read_resolution,
    .digest = digest_resolution,
    .schema = JSON_TEXT({
        "type" : [ "integer", "array" ],
        "minimum" : 1,
        "minItems" : 3,
        "maxItems" : 3,
        "items" : {"type" : "integer", "minimum" : 1}
    }),
};

static const Key KEY_TABLE[] = {
    SHAPE_KEY_EDGES,
    {"resolution", &KIND_RESOLUTION, "Points along each edge; by default it follows from count.",
     AT(Shape, resolution), .limit = &(const Limit){1, INT32_MAX}},
};

/* The same number along each edge, and no more layers along the last than the count fills. */
static void derive_resolution(Shape *shape, uint64_t count) {
    int edges = has_edge(shape, 0) + has_edge(shape, 1) + has_edge(shape, 2);
    uint64_t side = 1, left = size_max(count, 1);
    while (edges > 1 && side * side * (edges == 3 ? side : 1) < count)
        side++;
    for (int i = 0; i < 3; i++) {
        if (!has_edge(shape, i))
            continue;
        shape->resolution[i] = (uint32_t)(--edges > 0 ? size_min(side, left) : left);
        left = size_divide_up(left, side);
    }
}

void shape_settle_count(Reader *reader, const Node *owner, Shape *shape, uint64_t *count) {
    Node node = node_member(owner, "shape"), resolution = node_member(&node, "resolution");
    const uint32_t *sides = shape->resolution;
    double points = (double)sides[0] * sides[1] * sides[2];
    if (points > INT32_MAX)
        reader_mistake(reader, &resolution, "%.0f points are more than the limit of %d", points,
                       INT32_MAX);
    else if (resolution.json && !node_has(owner, "count") && !node_has(owner, "rate"))
        *count = (uint64_t)points;
    if (shape_descriptor(shape) != &SHAPE_GRID || !reader_lacks(reader, &node, "resolution"))
        return;
    if (node_has(owner, "rate"))
        reader_mistake(reader, &node, "a grid that emits at a rate needs a \"resolution\"");
    derive_resolution(shape, *count);
}

void shape_demand_resolution(Reader *reader, const Node *owner, Shape *shape) {
    Node node = node_member(owner, "shape");
    if (shape_descriptor(shape) == &SHAPE_GRID && reader_lacks(reader, &node, "resolution"))
        reader_mistake(reader, &node, "a grid that is a goal needs a \"resolution\"");
    else
        shape_settle_count(reader, owner, shape, &(uint64_t){0});
}

static void pack(const Shape *shape, uint32_t words[SHAPE_OWN_WORDS]) {
    memcpy(words, shape->resolution, sizeof shape->resolution);
}

const ShapeDescriptor SHAPE_GRID = {
    .variant = {"grid", "a grid", KEYS(KEY_TABLE)},
    .function = "ls_shape_grid",
    .shader = "shape_grid.glsl",
    .pack = pack,
};
