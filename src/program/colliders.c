#include "program/colliders.h"

#include "program/collider_bounds.h"
#include "program/glsl.h"
#include "program/program.h"
#include "scene/descriptors.h"
#include "scene/pack.h"
#include "shaders/colliders/collider_layout.h"
#include "shaders/shared.h"

#include <assert.h>

enum {
    /* Room is kept for a multiple of this many, so that adding one seldom changes the shader. */
    COLLIDERS_A_BLOCK = 16,
    MOST_KINDS = 8,
};

static_assert(SCENE_MAX_COLLIDERS <= 4 * 32, "the shader's set of near colliders is a uvec4");

static bool is_flat(const Collider *collider) {
    return !collider_descriptor(collider)->bound;
}

static bool is_hollow(const Collider *collider) {
    return collider->inside && !is_flat(collider);
}

bool colliders_are_one_plane(const Scene *scene) {
    return scene->collider_count == 1 && is_flat(&scene->colliders[0]);
}

uint32_t colliders_vectors(const Scene *scene) {
    size_t room = colliders_are_one_plane(scene)
                      ? 1
                      : size_round_up(scene->collider_count, COLLIDERS_A_BLOCK);
    return (uint32_t)room * LS_COLLIDER_VECTORS;
}

static ColliderPose pose_at(const Collider *collider, const Moment *moment) {
    ColliderPose pose;
    value_evaluate(&collider->center, moment, pose.center);
    collider_descriptor(collider)->measure(collider, moment, pose.shape);
    return pose;
}

static uint32_t rank_of(const Collider *collider, const ColliderPose *start,
                        const ColliderPose *end) {
    if (collider->kill)
        return LS_RANK_KILLS;
    for (int axis = 0; axis < 3; axis++)
        if (start->center[axis] != end->center[axis] || start->shape[axis] != end->shape[axis])
            return LS_RANK_MOVING;
    return collider_moves(collider) ? LS_RANK_PAUSED : LS_RANK_FIXED;
}

static uint32_t traits_of(const Collider *collider, uint32_t rank) {
    uint32_t form = is_flat(collider)  ? LS_TRAIT_FREE_ABOVE
                    : collider->inside ? LS_TRAIT_FREE_WITHIN
                                       : LS_TRAIT_SOLID;
    return (uint32_t)collider->type << LS_TRAIT_KIND | form | rank;
}

static void pack_collider(const Scene *scene, const Collider *collider, const Moment *moment,
                          uint32_t *words) {
    Moment first = timeline_moment(&scene->time, (int64_t)moment->step, moment->step);
    Moment last = timeline_moment(&scene->time, (int64_t)moment->step, moment->step + 1);
    ColliderPose now = pose_at(collider, moment);
    ColliderPose start = pose_at(collider, &first), end = pose_at(collider, &last);
    ColliderBounds bounds = collider_bounds(collider, &start, &end);
    double velocity[3];
    for (int axis = 0; axis < 3; axis++)
        velocity[axis] = (end.center[axis] - start.center[axis]) / moment->dt;
    pack_vec4(words + 4 * LS_COLLIDER_CENTER, now.center, value_scalar(&collider->bounce, moment));
    pack_vec4(words + 4 * LS_COLLIDER_SHAPE, now.shape, value_scalar(&collider->friction, moment));
    pack_vec4(words + 4 * LS_COLLIDER_MOTION, velocity, 1 / moment->dt);
    pack_vec3(words + 4 * LS_COLLIDER_MIDDLE, bounds.middle);
    words[4 * LS_COLLIDER_MIDDLE + 3] = traits_of(collider, rank_of(collider, &start, &end)) |
                                        (pack_float(bounds.thickness) & LS_TRAIT_THICKNESS);
    pack_vec4(words + 4 * LS_COLLIDER_REACH, bounds.reach, bounds.size);
}

void colliders_pack(const Scene *scene, const Moment *moment, uint32_t *words) {
    for (size_t i = 0; i < scene->collider_count; i++)
        pack_collider(scene, &scene->colliders[i], moment, words + i * 4 * LS_COLLIDER_VECTORS);
}

/* The kinds that a scene has, by type number, so that their order in it changes no shader. */
typedef struct Kind {
    const ColliderDescriptor *descriptor; /* or null */
    bool outside, hollow;
} Kind;

static void list_kinds(const Kind kinds[MOST_KINDS], Glsl *glsl) {
    glsl_begin_list(glsl, "COLLIDER_KINDS");
    for (unsigned i = 0; i < MOST_KINDS; i++)
        if (kinds[i].descriptor)
            glsl_add_item(glsl, "%s, %uu", kinds[i].descriptor->function, i);
    glsl_begin_list(glsl, "COLLIDER_SOLIDS");
    for (unsigned i = 0; i < MOST_KINDS; i++)
        if (kinds[i].outside && kinds[i].descriptor->bound)
            glsl_add_item(glsl, "%s, %uu", kinds[i].descriptor->function, i);
    glsl_begin_list(glsl, "COLLIDER_SWEEPS");
    for (unsigned i = 0; i < MOST_KINDS; i++) {
        if (kinds[i].outside)
            glsl_add_item(glsl, "%s, %uu, false", kinds[i].descriptor->function, i);
        if (kinds[i].hollow)
            glsl_add_item(glsl, "%s_inside, %uu, true", kinds[i].descriptor->function, i);
    }
}

void colliders_declare_surfaces(const Program *program, Glsl *glsl) {
    const Scene *scene = program->scene;
    Kind kinds[MOST_KINDS] = {0};
    bool containers = false;
    for (size_t i = 0; i < scene->collider_count; i++) {
        const Collider *collider = &scene->colliders[i];
        assert(collider->type < MOST_KINDS);
        Kind *kind = &kinds[collider->type];
        kind->descriptor = collider_descriptor(collider);
        kind->hollow |= is_hollow(collider);
        containers |= is_hollow(collider);
        kind->outside |= !is_hollow(collider);
    }
    glsl_define(glsl, "PARTICLES_ARE_SPHERES", scene->contacts.wanted);
    glsl_define_size(glsl, "COLLIDERS_AT", program->constants.colliders_at);
    glsl_define(glsl, "COLLIDER_ROOM", colliders_vectors(scene) / LS_COLLIDER_VECTORS);
    glsl_define(glsl, "CONTAINERS", containers);
    list_kinds(kinds, glsl);
    glsl_include(glsl, "collider_layout.h");
    glsl_include(glsl, "collider_kind.glsl");
    for (size_t i = 0; i < MOST_KINDS; i++)
        glsl_include(glsl, kinds[i].descriptor ? kinds[i].descriptor->shader : NULL);
    glsl_include(glsl, "collider_table.glsl");
    glsl_include(glsl, "collider_set.glsl");
    glsl_include(glsl, "collider_near.glsl");
}

static void declare(const Program *program, Glsl *glsl) {
    static const char *const REPAIR[] = {"collider_corner.glsl", "collider_witness.glsl",
                                         "collider_check.glsl", "collider_slide.glsl",
                                         "collider_escape.glsl"};
    bool one_plane = colliders_are_one_plane(program->scene);
    colliders_declare_surfaces(program, glsl);
    glsl_define(glsl, "LONE_PLANE", one_plane);
    glsl_include(glsl, "collider_response.glsl");
    glsl_include(glsl, "collider_propose.glsl");
    for (size_t i = 0; i < COUNT_OF(REPAIR) && !one_plane; i++)
        glsl_include(glsl, REPAIR[i]);
    glsl_include(glsl, "colliders.glsl");
}

/* Of a loop whose every turn takes `body`. The test that ends it is a turn too, in which lavapipe
 * goes through the body once more with no lane active; that costs at most one for each loop in it.
 */
static uint32_t loop(uint32_t turns, uint32_t body) {
    enum {
        MOST_INNER_LOOPS = 8
    };
    return turns * (body + 1) + 1 + (body > 0 ? MOST_INNER_LOOPS : 0);
}

/* If every collider is near, and every loop runs to its limit. */
static uint32_t most_iterations(const Scene *scene) {
    if (colliders_are_one_plane(scene))
        return LS_COLLISION_ROUNDS + 2;
    uint32_t walk = loop((uint32_t)scene->collider_count, 0);
    uint32_t blocker = walk + 1; /* it may take one collider twice */
    uint32_t advance = loop(LS_SETTLE_PUSHES + 1, walk) + blocker;
    uint32_t propose = loop(LS_COLLISION_ROUNDS + 1, 2 * walk);
    uint32_t check =
        loop(LS_COLLISION_ROUNDS + 1, walk) + 3 * walk + loop(LS_COLLISION_ROUNDS + 3, advance);
    uint32_t slide = loop(LS_SLIDE_TURNS + LS_WAIT_TURNS, advance + 2 * walk);
    uint32_t attempt = loop(LS_ESCAPE_PUSHES + 1, walk) + blocker;
    uint32_t escape = loop(LS_ESCAPE_TRIES(scene->collider_count), attempt) + walk;
    return propose + check + slide + escape;
}

Stage colliders_stage(const Program *program) {
    const Scene *scene = program->scene;
    SlotSet reads = SLOTS(SLOT_ORIGIN, SLOT_START_V);
    slots_add(&reads, SLOT_PSCALE, scene->contacts.wanted);
    return (Stage){
        .name = "collide",
        .function = "ls_collide",
        .declare = declare,
        .subjects = FOR_MOVING,
        .in_floats = true,
        .moment = LS_END,
        .moments = 1 << LS_START | 1 << LS_END,
        .reads = reads,
        .writes = SLOTS(SLOT_P, SLOT_V, SLOT_DOOMED),
        .iterations = most_iterations(scene),
        .cost = colliders_are_one_plane(scene) ? 10 : 100 + 4.0 * (double)scene->collider_count};
}
