/* A field of vectors from a file. program/flows.h runs it. */
#include "scene/forces/force.h"

#include "scene/rotation.h"
#include "scene/voxel_keys.h"
#include "shaders/shared.h"

enum {
    STRENGTH,
    SCALE
};

static const char *const MODES[] = {"wind", "velocity", "force", NULL};

static const Key KEY_TABLE[] = {
    VOXEL_KEY_FILE(Force, shape.input, "An OpenVDB, FGA or npy file, or a sequence of them."),
    VOXEL_KEY_GRID(Force, shape.input),
    {"up_axis", &KIND_CHOICE, "Which way is up in the file.", AT(Force, shape.input.up_axis),
     .choices = CLIP_AXIS_NAMES},
    {"mode", &KIND_CHOICE, "The field is the air's velocity, the particles' own, or a force.",
     AT(Force, integers[0]), .choices = MODES},
    {"strength", &KIND_SCALAR,
     "Of wind, the rate per second at which particles take on its velocity; else a factor.",
     VALUE_AT(STRENGTH), .flags = KEY_ANIMATED, .initial = {1}, .limit = &NOT_NEGATIVE},
    {"scale", &KIND_SCALAR, "Multiplies the field's vectors.", VALUE_AT(SCALE),
     .flags = KEY_ANIMATED, .initial = {1}},
    {"center", &KIND_VECTOR, "Moves the field.", AT(Force, shape.center), .flags = KEY_POSITION},
    ROTATE_KEY(Force, shape.rotate),
    {"size", &KIND_VECTOR, "Stretches the field, but not its vectors.", AT(Force, shape.size),
     .flags = KEY_ANIMATED | KEY_BROADCAST, .initial = {1, 1, 1}, .limit = &POSITIVE},
};

FlowMode force_flow(const Force *force) {
    return force_descriptor(force) == &FORCE_ADVECT ? FLOW_WIND + force->integers[0] : FLOW_NONE;
}

static void check_integrator(Reader *reader, const Node *node, FlowMode mode) {
    Integrator integrator = reader->store->scene.integrator;
    if (mode == FLOW_WIND && integrator == INTEGRATOR_DIRECT)
        reader_mistake(reader, node,
                       "wind needs inertia, which the direct integrator lacks; choose another, or "
                       "the mode \"velocity\"");
    if (mode == FLOW_VELOCITY &&
        (integrator == INTEGRATOR_ADAPTIVE || integrator == INTEGRATOR_NONE))
        reader_mistake(reader, node,
                       "the mode \"velocity\" cannot go with the integrator \"%s\"; use rk4",
                       INTEGRATOR_NAMES[integrator]);
}

static void finish(Reader *reader, const Node *node, void *record, bool sound) {
    Force *force = record;
    ClipInput *input = &force->shape.input;
    check_integrator(reader, node, force_flow(force));
    input->voxels.use = VOXELS_FLOW;
    if (sound)
        clip_input_open(reader, node, input, CLIP_VOXELS);
    bool empty = input->clip != NULL;
    for (size_t i = 0; empty && i < clip_sample_count(input->clip); i++)
        empty = clip_sample(input->clip, i)->voxels.empty;
    Node file = node_member(node, "file");
    if (empty)
        reader_warn(reader, &file, text_format("no voxel is active, so it does nothing"));
}

static void pack(const Scene *scene, const Force *force, const Moment *moment, uint32_t *words) {
    (void)scene;
    for (int i = STRENGTH; i <= SCALE; i++)
        words[i] = pack_float(value_scalar(&force->values[i], moment));
}

const ForceDescriptor FORCE_ADVECT = {
    .variant = {"advect", "advect", KEYS(KEY_TABLE), .finish = finish},
    .shader = "advect.glsl",
    .vectors = LS_FLOW_VECTORS,
    .pack = pack,
    .iterations = 40,
};
