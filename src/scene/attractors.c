/* The key `attractors`. */
#include "scene/clips.h"
#include "scene/descriptors.h"
#include "scene/sections.h"

#include <inttypes.h>

typedef struct AttractorDraft {
    AttractorGroup group;
    ClipInput input;
    uint32_t max_count;
} AttractorDraft;

enum {
    SCATTERED,
    SINGLE,
    LISTED,
    LOADED
};

static const Variant GROUPS[] = {
    [SCATTERED] = {"count", "attractors that have no \"points\""},
    [SINGLE] = {"position", "an attractor with a position"},
    [LISTED] = {"points", "attractors at points"},
    [LOADED] = {"file", "attractors from a file"},
    {0},
};

static const PointColumn COLUMNS[] = {
    {"P", ATTRIBUTE_VEC3, "points"},
    {"weight", ATTRIBUTE_FLOAT, "weights", "weight"},
    {"kill_radius", ATTRIBUTE_FLOAT, NULL, "kill_radius", &NOT_NEGATIVE},
    {0},
};

static const Key ATTRACTOR_KEYS[] = {
    {"position", &KIND_VECTOR, "Where one attractor is.", AT(AttractorGroup, shape.center),
     ONLY(SINGLE), KEY_POSITION | KEY_NO_DEFAULT | KEY_UNHASHED},
    {"count", &KIND_INTEGER, "How many attractors are scattered over the shape.",
     AT(AttractorGroup, count), ONLY(SCATTERED), KEY_NO_DEFAULT,
     .limit = &(const Limit){0, SCENE_MAX_ATTRACTORS}},
    {"shape", &KIND_OBJECT, "Where they are. Only its center may be animated.",
     AT(AttractorGroup, shape), ONLY(SCATTERED), .section = &SHAPE_SECTION},
    {"points", &KIND_POINTS, "A position for each attractor.",
     .offset = offsetof(AttractorGroup, points), .variants = ONLY(LISTED)},
    {"weights", &KIND_NUMBERS, "A weight for each of the points.", .variants = ONLY(LISTED)},
    {"file", &KIND_PATH,
     "A PLY, npy, CSV, XYZ, OBJ, STL, Alembic or classic bgeo file of attractors, or a sequence.",
     AT(AttractorDraft, input.file), ONLY(LOADED)},
    CLIP_POINT_KEYS(AttractorDraft, input, ONLY(LOADED)),
    {"max_count", &KIND_INTEGER, "Room for the largest sample of a sequence, with those to come.",
     AT(AttractorDraft, max_count), ONLY(LOADED), KEY_NO_DEFAULT,
     .limit = &(const Limit){1, SCENE_MAX_ATTRACTORS}},
    {"weight", &KIND_SCALAR, "How hard each one pulls; a negative weight repels.",
     AT(AttractorGroup, weight), .flags = KEY_RANGE | KEY_ANIMATED, .initial = {1}},
    {"kill_radius", &KIND_SCALAR, "Particles that come this near die; 0 kills none.",
     AT(AttractorGroup, kill_radius), .flags = KEY_RANGE | KEY_ANIMATED, .limit = &NOT_NEGATIVE},
    {"attributes", &KIND_ATTRIBUTE_VALUES, "Values for kernels to read."},
};

static void refuse_animated_shape(Reader *reader, const Node *node) {
    FOR_EACH_NODE (member, node)
        if (json_member(member.json, "keys") && member.json != json_member(node->json, "center"))
            reader_mistake(reader, &member,
                           "of the shape of attractors, only center can be animated");
}

static void open_shape(Reader *reader, const Node *node, Shape *shape) {
    Node given = node_member(node, "shape"), file = node_member(&given, "file");
    shape_open_file(reader, node, shape, &(GeometryUse){0});
    if (shape_deforms(shape))
        reader_mistake(reader, &file,
                       "attractors are scattered over a mesh that does not change; for one at each "
                       "vertex of this, make it the attractors' own \"file\"");
}

static void reserve_room(Reader *reader, const Node *node, AttractorGroup *group, uint32_t room) {
    Node given = node_member(node, "max_count");
    if (group->count > room)
        reader_mistake(reader, &given, "is too few for a sample of %" PRIu32 " points",
                       group->count);
    else if (group->moving)
        group->count = room;
}

static void finish_group(Reader *reader, const Node *node, void *record, bool sound) {
    (void)sound;
    AttractorDraft *draft = record;
    AttractorGroup *group = &draft->group;
    if (node_has(node, "position")) {
        group->count = 1;
        return;
    }
    Node shape = node_member(node, "shape");
    if (reader_lacks(reader, node, "position") && reader_lacks(reader, node, "count") &&
        reader_lacks(reader, node, "points") && reader_lacks(reader, node, "file") &&
        reader_lacks(reader, &shape, "resolution"))
        reader_mistake(reader, node, "needs \"position\", \"count\", \"points\" or \"file\"");
    refuse_animated_shape(reader, &shape);
    open_shape(reader, node, &group->shape);
    uint64_t count = group->count;
    shape_settle_count(reader, node, &group->shape, &count);
    group->count = (uint32_t)size_min(count, UINT32_MAX);
    if (draft->input.file || node_has(node, "points"))
        points_read_attractors(reader, node, &draft->input, COLUMNS, group);
    if (draft->max_count > 0 && group->points)
        reserve_room(reader, node, group, draft->max_count);
}

const Section ATTRACTOR_SECTION = {
    "attractor",
    KEYS(ATTRACTOR_KEYS),
    sizeof(AttractorGroup),
    sizeof(AttractorDraft),
    GROUPS,
    .finish = finish_group,
    .schema = JSON_TEXT({
        "anyOf" : [
            {"required" : ["position"]}, {"required" : ["count"]}, {"required" : ["points"]},
            {"required" : ["file"]},
            {"required" : ["shape"], "properties" : {"shape" : {"required" : ["resolution"]}}}
        ]
    }),
};

static void gather_attributes(Reader *reader, const Node *list) {
    FOR_EACH_NODE (item, list) {
        Node attributes = node_member(&item, "attributes");
        FOR_EACH_NODE (member, &attributes)
            if (member.key && !reader_is_spent(reader))
                attributes_offer_on_attractors(reader, &member, member.key, member.json);
    }
}

/* Any group may bring an attribute, and then all have it: so the names are gathered first, and the
 * values are read last, when files have added theirs. */
static void read_attractors(Reader *reader, const Node *node, const Key *key, void *record) {
    Scene *scene = record;
    gather_attributes(reader, node);
    section_read_list(reader, node, key, record);
    attributes_sort(reader->store->attractor_attributes, scene->attractor_attribute_count);
    const CustomAttribute *attributes = scene->attractor_attributes;
    size_t attribute_count = scene->attractor_attribute_count;
    const Value *defaults = attributes_read_values(reader, &(Node){.parent = node}, attributes,
                                                   attribute_count, 0, false);
    uint64_t total = 0;
    Node item = node_first(node);
    for (size_t i = 0; i < scene->attractor_group_count; i++, item = node_next(&item)) {
        AttractorGroup *group = (AttractorGroup *)&scene->attractor_groups[i];
        Node values = node_member(&item, "attributes");
        group->attributes =
            values.json ? attributes_read_values(reader, &values, attributes, attribute_count,
                                                 KEY_RANGE | KEY_POSITION, false)
                        : defaults;
        total += group->count;
    }
    if (total > SCENE_MAX_ATTRACTORS)
        reader_mistake(reader, node, "%" PRIu64 " attractors are more than the limit of %d", total,
                       SCENE_MAX_ATTRACTORS);
    scene->attractor_count = (uint32_t)total;
}

static uint64_t digest_attractors(const Key *key, const void *record) {
    const Scene *scene = record;
    size_t count = scene->attractor_attribute_count;
    uint64_t digest =
        section_digest_list(key, record) + attributes_digest(scene->attractor_attributes, count);
    for (size_t i = 0; i < scene->attractor_group_count; i++) {
        uint64_t values = attributes_digest_values(scene->attractor_attributes, count,
                                                   scene->attractor_groups[i].attributes);
        digest = digest_bytes(digest, &values, sizeof values);
    }
    return digest;
}

const KeyKind KIND_ATTRACTORS = {NULL, read_attractors, digest_attractors, schema_describe_list};
