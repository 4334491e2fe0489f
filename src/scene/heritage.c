/* What a source takes from its mesh: `inherit`, `normal_speed` and the surface's motion. */
#include "scene/births.h"
#include "scene/descriptors.h"
#include "scene/sections.h"

#include <math.h>

const Attribute HERITAGES[] = {
    [HERITAGE_CD] = {"Cd", ATTRIBUTE_VEC3, ROLE_NONE},
    [HERITAGE_N] = {"N", ATTRIBUTE_VEC3, ROLE_NORMAL},
    [HERITAGE_UV] = {"uv", ATTRIBUTE_VEC2, ROLE_NONE},
};

static void read_heritage(Reader *reader, const Node *node, const Key *key, void *record) {
    const char *names[HERITAGE_COUNT + 1] = {0};
    for (Heritage heritage = 0; heritage < HERITAGE_COUNT; heritage++)
        names[heritage] = HERITAGES[heritage].name;
    if (!reader_container(reader, node, JSON_ARRAY, SIZE_MAX))
        return;
    if (node_has(node->parent, "spawn")) {
        spawn_read_inherit(reader, node, record);
        return;
    }
    FOR_EACH_NODE (item, node) {
        int heritage = choice_read(reader, &item, "attribute", names);
        *(uint32_t *)key_field(key, record) |= heritage >= 0 ? 1U << heritage : 0;
    }
}

static uint64_t digest_heritage(const Key *key, const void *record) {
    return *(const uint32_t *)key_field(key, record);
}

const KeyKind KIND_HERITAGE = {
    .read = read_heritage,
    .digest = digest_heritage,
    .schema = JSON_TEXT({"type" : "array", "items" : {"type" : "string"}}),
};

/* After the declared ones, whose places choose their random numbers. */
static void imply(Reader *reader, const Node *item, const Attribute *wanted) {
    Scene *scene = &reader->store->scene;
    int index = attributes_find(scene->attributes, scene->attribute_count, wanted->name);
    if (index >= 0) {
        if (scene->attributes[index].size ||
            scene->attributes[index].attribute.type != wanted->type)
            reader_mistake(reader, item,
                           "is a %s, and the scene declares another %s; rename that, or give it "
                           "this type",
                           attribute_type_name(wanted), wanted->name);
        return;
    }
    if (scene->attribute_count == SCENE_MAX_ATTRIBUTES) {
        reader_mistake(reader, item, "is one more custom attribute than the limit of %d",
                       SCENE_MAX_ATTRIBUTES);
        return;
    }
    if (!scene->attributes)
        scene->attributes = reader_allocate(reader, SCENE_MAX_ATTRIBUTES, sizeof(CustomAttribute));
    Value initial = {.components = ATTRIBUTE_TYPES[wanted->type].components};
    initial.numbers[3] = initial.upper[3] = wanted->role == ROLE_QUATERNION;
    if (scene->attributes)
        ((CustomAttribute *)scene->attributes)[scene->attribute_count++] =
            (CustomAttribute){*wanted, initial, .implied = true};
}

void heritage_imply_attributes(Reader *reader, const Node *list) {
    FOR_EACH_NODE (source, list) {
        Node orient = node_member(&source, "orient");
        if (orient.json)
            imply(reader, &orient, &ORIENT_ATTRIBUTE);
    }
    for (Heritage heritage = HERITAGE_N; heritage < HERITAGE_COUNT; heritage++) {
        FOR_EACH_NODE (source, list) {
            Node inherit = node_member(&source, "inherit");
            FOR_EACH_NODE (item, &inherit) {
                const char *name = json_string(item.json);
                if (name && strcmp(name, HERITAGES[heritage].name) == 0)
                    imply(reader, &item, &HERITAGES[heritage]);
            }
        }
    }
}

static void demand_surface(Reader *reader, const Node *node, const char *key, const Shape *shape) {
    Node member = node_member(node, key);
    if (!shape_is_mesh(shape))
        reader_mistake(reader, &member, "needs a shape of type \"mesh\"%s",
                       shape_is_image(shape) ? "; an image gives only Cd" : "");
    else if (shape->fill)
        reader_mistake(reader, &member, "needs the mesh's surface, so it cannot go with \"fill\"");
}

static double frame_at(const Timeline *time, double steps) {
    return timeline_moment(time, 0, steps).frame;
}

static void find_frames(const Timeline *time, const Source *source, GeometryUse *use) {
    uint64_t births = births_before(time, source, births_end_step(time));
    if (births == 0)
        return;
    double last = births_instant(time, source, births - 1);
    use->first_frame = frame_at(time, floor(births_instant(time, source, 0)));
    use->last_frame = frame_at(time, last);
    use->end_frame = frame_at(time, ceil(last));
}

void heritage_settle(Reader *reader, const Node *node, Source *source) {
    const Scene *scene = &reader->store->scene;
    if (source->inherit & ~((unsigned)shape_is_image(&source->shape) << HERITAGE_CD))
        demand_surface(reader, node, "inherit", &source->shape);
    if (!value_is_zero(&source->normal_speed))
        demand_surface(reader, node, "normal_speed", &source->shape);
    for (Heritage heritage = HERITAGE_N; heritage < HERITAGE_COUNT; heritage++) {
        int index =
            attributes_find(scene->attributes, scene->attribute_count, HERITAGES[heritage].name);
        if (source->attributes && index >= 0 && source->attributes[index].given)
            source->inherit &= ~(1U << heritage);
    }
    GeometryUse use = {source->inherit, !value_is_zero(&source->normal_speed),
                       !value_is_zero(&source->inherit_velocity), .last_frame = -INFINITY,
                       .is_source = true};
    if (reader->time_known)
        find_frames(&scene->time, source, &use);
    shape_open_file(reader, node, &source->shape, &use);
}

bool source_follows_mesh(const Scene *scene, const Source *source) {
    const Shape *shape = &source->shape;
    if (!shape_is_mesh(shape) || !shape_moves(shape))
        return false;
    bool collides = false;
    for (size_t i = 0; i < scene->collider_count; i++)
        collides |= collider_is_mesh(&scene->colliders[i]);
    return collides || shape_deforms(shape);
}

void heritage_check(Reader *reader, const Node *root) {
    const Scene *scene = &reader->store->scene;
    Node particles = node_member(root, "particles");
    size_t moving = 0;
    for (size_t i = 0; i < scene->source_count; i++)
        moving += source_follows_mesh(scene, &scene->sources[i]);
    if (moving > SCENE_MAX_MOVING_MESHES)
        reader_mistake(reader, &particles,
                       "%zu sources have a mesh that deforms, or that moves in a scene with a mesh "
                       "collider, and the limit is %d; join some in one file",
                       moving, SCENE_MAX_MOVING_MESHES);
}
