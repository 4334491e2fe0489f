#include "scene/forces/force.h"

#include "shaders/shared.h"

#include <math.h>

enum {
    STRENGTH,
    DAMPING
};

static const Key KEY_TABLE[] = {
    {"shape", &KIND_OBJECT, "Each particle is drawn to a point of its own on this.",
     AT(Force, shape), .section = &SHAPE_SECTION},
    {"strength", &KIND_SCALAR, "The acceleration for each unit of distance from that point.",
     VALUE_AT(STRENGTH), .flags = KEY_ANIMATED, .initial = {16}, .limit = &NOT_NEGATIVE},
    {"damping", &KIND_SCALAR, "The rate, per second, at which it takes on that point's velocity.",
     VALUE_AT(DAMPING), .flags = KEY_ANIMATED, .initial = {8}, .limit = &NOT_NEGATIVE},
};

/* Beyond this step, leapfrog and euler swing wider each time. rk4 can go a little further. */
static double longest_step(const Scene *scene, const Force *force) {
    double strength = value_greatest(&force->values[STRENGTH]),
           damping = value_greatest(&force->values[DAMPING]);
    if (scene->integrator == INTEGRATOR_DIRECT)
        return 2 / strength;
    return 4 / (damping + sqrt(damping * damping + 4 * strength));
}

static void warn_of_stiffness(Reader *reader, const Node *node, const Force *force) {
    const Scene *scene = &reader->store->scene;
    if (scene->integrator == INTEGRATOR_ADAPTIVE || scene->integrator == INTEGRATOR_NONE)
        return;
    double longest = longest_step(scene, force);
    if (scene->time.dt >= longest)
        reader_warn(reader, node,
                    text_format("the spring is too stiff for the step, so particles may swing ever "
                                "wider; lower its strength or damping, or raise time.substeps to "
                                "%.0f",
                                ceil(2 / (longest * scene->time.fps))));
}

static void finish(Reader *reader, const Node *node, void *record, bool sound) {
    Force *force = record;
    const GeometryUse always = {
        .may_vanish = true, .first_frame = -INFINITY, .last_frame = INFINITY};
    shape_demand_resolution(reader, node, &force->shape);
    shape_open_file(reader, node, &force->shape, &always);
    if (sound && reader->time_known)
        warn_of_stiffness(reader, node, force);
}

static void pack(const Scene *scene, const Force *force, const Moment *moment, uint32_t *words) {
    bool inertia = scene->integrator != INTEGRATOR_DIRECT;
    words[0] = pack_float(value_scalar(&force->values[STRENGTH], moment));
    words[1] = pack_float(inertia ? value_scalar(&force->values[DAMPING], moment) : 0);
}

static bool evolves(const Force *force) {
    return shape_moves(&force->shape);
}

const ForceDescriptor FORCE_GOAL = {
    .variant = {"goal", "a goal", KEYS(KEY_TABLE), .finish = finish},
    .function = "ls_goal",
    .shader = "goal.glsl",
    .vectors = LS_GOAL_VECTORS,
    .pack = pack,
    .evolves = evolves,
    .iterations = 40,
    .shape = FORCE_SEEKS_POINT,
    .ignores_mass = true,
};
