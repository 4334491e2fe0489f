#include "program/colliders.h"

#include "program/collider_bounds.h"
#include "program/events.h"
#include "program/glsl.h"
#include "program/mesh_colliders.h"
#include "program/program.h"
#include "scene/descriptors.h"
#include "scene/pack.h"
#include "scene/rotation.h"
#include "shaders/colliders/collider_layout.h"
#include "shaders/shared.h"

#include <assert.h>

enum {
    /* Room is kept for a multiple of this many, so that adding one seldom changes the shader. */
    COLLIDERS_A_BLOCK = 16,
    MOST_KINDS = 8,
    MESH_ITERATIONS = 400,
    MESH_COST = 2000,
};

static_assert(SCENE_MAX_COLLIDERS <= 4 * 32, "the shader's set of near colliders is a uvec4");
static_assert(SCENE_MAX_COLLIDERS <= LS_FIRST_MESH, "meshes are numbered after the primitives");

static bool is_flat(const Collider *collider) {
    return !collider_descriptor(collider)->bound;
}

static bool is_hollow(const Collider *collider) {
    return collider->inside && !is_flat(collider);
}

static bool is_plane(const Collider *collider) {
    return !collider_is_mesh(collider) && is_flat(collider);
}

static bool is_turned(const Collider *collider) {
    return !collider_is_mesh(collider) && !value_is_zero(&collider->rotate);
}

static bool has_use_radius(const Collider *collider) {
    return collider->use_radius;
}

static bool has_stick(const Collider *collider) {
    return collider->stick;
}

static bool catches(const Collider *collider) {
    return collider->kill || collider->stick;
}

static bool is_moving_mesh(const Collider *collider) {
    return collider_is_mesh(collider) && collider_moves(collider);
}

static bool any(const Scene *scene, bool (*test)(const Collider *)) {
    for (size_t i = 0; i < scene->collider_count; i++)
        if (test(&scene->colliders[i]))
            return true;
    return false;
}

bool colliders_are_one_plane(const Scene *scene) {
    return scene->collider_count == 1 && is_plane(&scene->colliders[0]) &&
           !scope_is_limited(&scene->colliders[0].scope);
}

bool colliders_use_radius(const Scene *scene) {
    return scene->contacts.wanted || any(scene, has_use_radius);
}

bool colliders_stick(const Scene *scene) {
    return any(scene, has_stick);
}

bool colliders_move(const Scene *scene) {
    return any(scene, collider_moves);
}

bool colliders_have_moving_mesh(const Scene *scene) {
    return any(scene, is_moving_mesh);
}

size_t colliders_count_primitives(const Scene *scene) {
    return scene->collider_count - mesh_colliders_count(scene);
}

static uint32_t primitives_room(const Scene *scene) {
    return colliders_are_one_plane(scene)
               ? 1
               : (uint32_t)size_round_up(colliders_count_primitives(scene), COLLIDERS_A_BLOCK);
}

static uint32_t primitives_vectors(const Scene *scene) {
    return primitives_room(scene) * LS_COLLIDER_VECTORS(any(scene, is_turned));
}

uint32_t colliders_vectors(const Scene *scene) {
    return primitives_vectors(scene) + (uint32_t)mesh_colliders_count(scene) * LS_MESH_VECTORS;
}

uint32_t colliders_traits(const Scene *scene, const Collider *collider, bool still) {
    uint32_t rank = catches(collider)          ? LS_RANK_CATCHES
                    : !still                   ? LS_RANK_MOVING
                    : collider_moves(collider) ? LS_RANK_PAUSED
                                               : LS_RANK_FIXED;
    return rank | (collider->stick ? LS_TRAIT_STICKS : 0) |
           (collider->use_radius || scene->contacts.wanted ? LS_TRAIT_SPHERES : 0);
}

static ColliderPose pose_at(const Collider *collider, const Moment *moment) {
    ColliderPose pose = {.turned = is_turned(collider)};
    value_evaluate(&collider->center, moment, pose.center);
    collider_descriptor(collider)->measure(collider, moment, pose.shape);
    if (pose.turned)
        rotation_axes(&collider->rotate, moment, pose.axes);
    return pose;
}

static uint32_t traits_of(const Scene *scene, const Collider *collider, const ColliderPose *start,
                          const ColliderPose *end) {
    bool still = !collider_pose_turns(start, end);
    for (int axis = 0; axis < 3; axis++)
        still &= start->center[axis] == end->center[axis] && start->shape[axis] == end->shape[axis];
    uint32_t form = is_flat(collider)  ? LS_TRAIT_FREE_ABOVE
                    : collider->inside ? LS_TRAIT_FREE_WITHIN
                                       : LS_TRAIT_SOLID;
    return (uint32_t)collider->type << LS_TRAIT_KIND | form |
           colliders_traits(scene, collider, still);
}

static void pack_primitive(const Scene *scene, const Collider *collider, const Moment *moment,
                           bool turned, uint32_t *words) {
    Moment first = timeline_moment(&scene->time, (int64_t)moment->step, moment->step);
    Moment last = timeline_moment(&scene->time, (int64_t)moment->step, moment->step + 1);
    ColliderPose now = pose_at(collider, moment);
    ColliderPose start = pose_at(collider, &first), end = pose_at(collider, &last);
    ColliderBounds bounds = collider_bounds(collider, &start, &end);
    double velocity[3], spin[3], turn[4];
    for (int axis = 0; axis < 3; axis++)
        velocity[axis] = (end.center[axis] - start.center[axis]) / moment->dt;
    pack_vec4(words + 4 * LS_COLLIDER_CENTER, now.center, value_scalar(&collider->bounce, moment));
    pack_vec4(words + 4 * LS_COLLIDER_SHAPE, now.shape, value_scalar(&collider->friction, moment));
    pack_vec4(words + 4 * LS_COLLIDER_MOTION, velocity, 1 / moment->dt);
    pack_vec3(words + 4 * LS_COLLIDER_MIDDLE, bounds.middle);
    words[4 * LS_COLLIDER_MIDDLE + 3] = traits_of(scene, collider, &start, &end) |
                                        (pack_float(bounds.thickness) & LS_TRAIT_THICKNESS);
    pack_vec4(words + 4 * LS_COLLIDER_REACH, bounds.reach, bounds.size);
    if (!turned)
        return;
    rotation_spin(&collider->rotate, &first, &last, spin);
    rotation_quaternion(&collider->rotate, moment, turn);
    pack_vec3(words + 4 * LS_COLLIDER_SPIN, spin);
    pack_vec4(words + 4 * LS_COLLIDER_TURN, turn, turn[3]);
}

void colliders_pack(const Program *program, const Moment *moment, uint32_t *words) {
    const Scene *scene = program->scene;
    bool turned = any(scene, is_turned);
    for (size_t i = 0, packed = 0; i < scene->collider_count; i++)
        if (!collider_is_mesh(&scene->colliders[i]))
            pack_primitive(scene, &scene->colliders[i], moment, turned,
                           words + packed++ * 4 * LS_COLLIDER_VECTORS(turned));
    mesh_colliders_pack(program, moment, words + 4 * (size_t)primitives_vectors(scene));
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

static void declare_primitives(const Program *program, Glsl *glsl) {
    const Scene *scene = program->scene;
    Kind kinds[MOST_KINDS] = {0};
    bool containers = false;
    for (size_t i = 0; i < scene->collider_count; i++) {
        const Collider *collider = &scene->colliders[i];
        if (collider_is_mesh(collider))
            continue;
        assert(collider->type < MOST_KINDS);
        Kind *kind = &kinds[collider->type];
        kind->descriptor = collider_descriptor(collider);
        kind->hollow |= is_hollow(collider);
        containers |= is_hollow(collider);
        kind->outside |= !is_hollow(collider);
    }
    glsl_define(glsl, "PRIMITIVES", colliders_count_primitives(scene) > 0);
    glsl_define(glsl, "TURNED", any(scene, is_turned));
    glsl_define_size(glsl, "COLLIDERS_AT", program->constants.colliders_at);
    glsl_define(glsl, "COLLIDER_ROOM", primitives_room(scene));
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

void colliders_declare_surfaces(const Program *program, Glsl *glsl) {
    const Scene *scene = program->scene;
    glsl_define(glsl, "PARTICLES_ARE_SPHERES", colliders_use_radius(scene));
    glsl_define(glsl, "COLLIDERS_SCOPED", program->constants.scopes.of_colliders != 0);
    glsl_define_size(glsl, "COLLIDER_SCOPES_AT", program->constants.scopes.of_colliders);
    glsl_define(glsl, "CATCHES", any(scene, catches));
    glsl_define(glsl, "MESHES", (int64_t)mesh_colliders_count(scene));
    declare_primitives(program, glsl);
    glsl_include(glsl, "collider_response.glsl");
    if (mesh_colliders_count(scene) == 0)
        return;
    glsl_define_size(glsl, "MESHES_AT",
                     program->constants.colliders_at + primitives_vectors(scene));
    glsl_define(glsl, "MESHES_MOVE", colliders_have_moving_mesh(scene));
    glsl_include(glsl, "mesh_table.glsl");
    glsl_include(glsl, "triangle_sweep.glsl");
    glsl_include(glsl, "mesh_walk.glsl");
    glsl_include(glsl, "mesh_sweep.glsl");
}

static void declare(const Program *program, Glsl *glsl) {
    const Scene *scene = program->scene;
    bool one_plane = colliders_are_one_plane(scene), meshes = mesh_colliders_count(scene) > 0;
    const struct {
        const char *file;
        bool wanted;
    } files[] = {
        {"contact_log.glsl", events_follow_paths(program)},
        {"collider_propose.glsl", !meshes},
        {"collider_corner.glsl", !one_plane},
        {"collider_crease.glsl", !one_plane},
        {"collider_witness.glsl", !one_plane},
        {"collider_check.glsl", !one_plane && !meshes},
        {"collider_slide.glsl", !one_plane && !meshes},
        {"collider_escape.glsl", !one_plane},
        {"mesh_calm.glsl", meshes},
        {meshes ? "mesh_solver.glsl" : "collider_solver.glsl", true},
        {"collider_stick.glsl", colliders_stick(scene)},
        {"colliders.glsl", true},
    };
    colliders_declare_surfaces(program, glsl);
    glsl_define(glsl, "LOGS_CONTACTS", events_follow_paths(program));
    glsl_define(glsl, "LONE_PLANE", one_plane);
    glsl_define(glsl, "STICKS", colliders_stick(scene));
    glsl_define(glsl, "COLLIDERS_MOVE", colliders_move(scene));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        glsl_include(glsl, files[i].wanted ? files[i].file : NULL);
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

uint32_t colliders_mesh_iterations(const Scene *scene) {
    size_t meshes = mesh_colliders_count(scene);
    return meshes > 0 ? MESH_ITERATIONS + (uint32_t)meshes : 0;
}

/* If every collider is near, and every loop runs to its limit. With meshes that is a guess, and the
 * shader reports a spent budget. */
static uint32_t most_iterations(const Scene *scene) {
    if (colliders_are_one_plane(scene))
        return LS_COLLISION_ROUNDS + 2;
    uint32_t walk = loop((uint32_t)scene->collider_count, 0);
    if (mesh_colliders_count(scene) > 0)
        return loop(LS_MESH_CONTACTS, colliders_mesh_iterations(scene) + 3 * walk);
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

static double cost_of(const Scene *scene) {
    if (colliders_are_one_plane(scene))
        return 10;
    return 100 + 4.0 * (double)scene->collider_count +
           (mesh_colliders_count(scene) > 0 ? MESH_COST : 0);
}

Stage colliders_stage(const Program *program) {
    const Scene *scene = program->scene;
    SlotSet reads = SLOTS(SLOT_ORIGIN, SLOT_START_V, SLOT_GROUP),
            writes = SLOTS(SLOT_P, SLOT_V, SLOT_DOOMED);
    slots_add(&reads, SLOT_PSCALE, colliders_use_radius(scene));
    if (colliders_stick(scene))
        writes = slots_union(writes, SLOTS(SLOT_HOST, SLOT_ANCHOR));
    slots_add(&writes, SLOT_STANCE, slot_exists(scene, SLOT_STANCE));
    return (Stage){.name = "collide",
                   .function = "ls_collide",
                   .declare = declare,
                   .subjects = FOR_MOVING,
                   .in_floats = true,
                   .moment = LS_END,
                   .moments = 1 << LS_START | 1 << LS_END,
                   .reads = reads,
                   .writes = writes,
                   .reads_props = mesh_colliders_count(scene) > 0,
                   .iterations = most_iterations(scene),
                   .cost = cost_of(scene)};
}
