/* The top level of a scene: its table, and the life of a Scene. */
#include "scene/births.h"
#include "scene/descriptors.h"
#include "scene/load.h"
#include "scene/nbody.h"
#include "scene/sections.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const MATH_MODES[] = {[MATH_EXACT] = "exact", [MATH_FAST] = "fast", NULL};

static const char *const PRECISIONS[] = {
    [PRECISION_SINGLE] = "single", [PRECISION_EXTENDED] = "extended", NULL};

const char *const INTEGRATOR_NAMES[] = {
    [INTEGRATOR_LEAPFROG] = "leapfrog",
    [INTEGRATOR_EULER] = "euler",
    [INTEGRATOR_RK4] = "rk4",
    [INTEGRATOR_DIRECT] = "direct",
    [INTEGRATOR_NONE] = "none",
    [INTEGRATOR_ADAPTIVE] = "adaptive",
    NULL,
};

static const KeyKind KIND_VERSION = {.schema = JSON_TEXT({"const" : 1})};

static const KeyKind KIND_WEDGES = {.schema = JSON_TEXT({
                                        "type" : "object",
                                        "properties" : {"comment" : true, "$schema" : true},
                                        "additionalProperties" : {"type" : "array", "minItems" : 1}
                                    })};

/* A key comes after those that it is checked against. */
static const Key SCENE_KEYS[] = {
    {"version", &KIND_VERSION, "The version of the scene format."},
    {"seed", &KIND_INTEGER, "Chooses every random number.", AT(Scene, seed),
     .limit = &(const Limit){0, UINT32_MAX}},
    {"math", &KIND_CHOICE, "exact gives the same bits on every device; fast uses the device's own.",
     AT(Scene, math), .choices = MATH_MODES},
    {"precision", &KIND_CHOICE, "extended keeps P and v as pairs of floats, of about 48 bits.",
     AT(Scene, precision), .choices = PRECISIONS},
    {"integrator", &KIND_CHOICE, "How forces move particles.", AT(Scene, integrator),
     .choices = INTEGRATOR_NAMES},
    {"tolerance", &KIND_NUMBER, "The relative error that the adaptive integrator allows itself.",
     AT(Scene, tolerance), .initial = {1e-6}, .limit = &(const Limit){1e-14, 0.1}},
    {"diagnostics", &KIND_DIAGNOSTICS,
     "Record each frame's energy and momenta, and limit the drift.", AT(Scene, diagnostics)},
    {"time", &KIND_OBJECT, "The frames, and the steps between them.", AT(Scene, time),
     .flags = KEY_REQUIRED, .section = &TIME_SECTION},
    {"attributes", &KIND_DECLARATIONS, "Custom attributes, by name."},
    {"field", &KIND_FIELD, "How attractors pull; false makes them mere data for kernels.",
     AT(Scene, field)},
    {"attractors", &KIND_ATTRACTORS, "Points that pull particles.",
     LIST_AT(Scene, attractor_groups, attractor_group_count), .most = SCENE_MAX_ATTRACTOR_GROUPS,
     .section = &ATTRACTOR_SECTION},
    {"particles", &KIND_SOURCES, "Where particles come from.",
     LIST_AT(Scene, sources, source_count), .most = SCENE_MAX_SOURCES, .section = &SOURCE_SECTION},
    {"forces", &KIND_LIST, "Forces besides the field.", LIST_AT(Scene, forces, force_count),
     .most = SCENE_MAX_FORCES, .section = &FORCE_SECTION},
    {"kernels", &KIND_KERNELS, "GLSL kernels, which run in this order.", .most = SCENE_MAX_KERNELS,
     .section = &KERNEL_SECTION},
    {"colliders", &KIND_LIST, "Surfaces that particles cannot cross.",
     LIST_AT(Scene, colliders, collider_count), .most = SCENE_MAX_COLLIDERS,
     .section = &COLLIDER_SECTION},
    {"neighbors", &KIND_NEIGHBORS, "Lets kernels find the particles near each one.",
     AT(Scene, neighbors), .section = &NEIGHBORS_SECTION},
    {"contacts", &KIND_CONTACTS, "Makes the particles solid spheres, as grains of sand are.",
     AT(Scene, contacts)},
    {"max_speed", &KIND_SCALAR, "No particle goes faster than this.", AT(Scene, max_speed),
     .flags = KEY_ANIMATED | KEY_NO_DEFAULT, .limit = &NOT_NEGATIVE},
    {"max_particles", &KIND_INTEGER, "A run ends with an error if more than this many are alive.",
     AT(Scene, max_particles), .flags = KEY_NO_DEFAULT | KEY_UNHASHED,
     .limit = &(const Limit){1, SCENE_MAX_BIRTHS}},
    {"output", &KIND_OBJECT, "What is written, and where.", AT(Scene, output),
     .section = &OUTPUT_SECTION},
    {"check", &KIND_OBJECT, "How far `lodestone check` lets the frames be from a reference bake.",
     AT(Scene, check), .flags = KEY_UNHASHED, .section = &CHECK_SECTION},
    {"wedges", &KIND_WEDGES, "Paths and lists of values: there is a bake for each combination."},
};

static void check_flocks(Reader *reader, const Node *root) {
    const Scene *scene = &reader->store->scene;
    Node forces = node_member(root, "forces");
    if (scene_meeting_forces(scene) > SCENE_MAX_MEETING_FORCES)
        reader_mistake(reader, &forces, "has %zu flocks, and the limit is %d",
                       scene_meeting_forces(scene), SCENE_MAX_MEETING_FORCES);
}

static void finish_scene(Reader *reader, const Node *node, void *record, bool sound) {
    (void)sound;
    Scene *scene = record;
    Node output = node_member(node, "output"), particles = node_member(node, "particles");
    scene->path = reader_copy(reader, reader->path);
    scene->integrator_given = node_has(node, "integrator");
    output_complete(reader, &output, &scene->output);
    attributes_warn_of_types(reader, node);
    nbody_check(reader, node);
    check_flocks(reader, node);
    heritage_check(reader, node);
    spawn_check(reader, node);
    if (!reader->time_known)
        return;
    uint64_t births = births_total_before(scene, births_end_step(&scene->time));
    if (births > SCENE_MAX_BIRTHS)
        reader_mistake(reader, &particles,
                       "%" PRIu64 " births are more than the limit of %d, as ids are 32-bit",
                       births, SCENE_MAX_BIRTHS);
}

const Section SCENE_SECTION = {"scene", KEYS(SCENE_KEYS), sizeof(Scene), .finish = finish_scene};

/* A newer scene is refused alone, since its other keys would only be reported as unknown. */
static bool check_version(Reader *reader, const Node *root) {
    Node node = node_member(root, "version");
    double version = SCENE_VERSION;
    if (node.json)
        number_read(reader, &node, &(Form){1, KEY_WHOLE, &POSITIVE}, &version);
    if (version > SCENE_VERSION)
        reader_mistake(reader, &node,
                       "this scene is of version %.0f, and Lodestone %s reads up to version %d; "
                       "use a newer Lodestone",
                       version, LODESTONE_VERSION, SCENE_VERSION);
    return version <= SCENE_VERSION;
}

static void warn(Reader *reader, const Node *root) {
    const Scene *scene = &reader->store->scene;
    Node forces = node_member(root, "forces"), tolerance = node_member(root, "tolerance");
    if (scene->integrator != INTEGRATOR_ADAPTIVE && tolerance.json)
        reader_warn(reader, &tolerance,
                    text_format("does nothing unless \"integrator\" is \"adaptive\""));
    if (scene->integrator == INTEGRATOR_NONE && scene->force_count > 0)
        reader_warn(reader, &forces,
                    text_format("forces do nothing while the integrator is \"none\""));
}

Status scene_read(const JsonDocument *document, const char *path, const Reporter *reporter,
                  Scene **scene, Error *error) {
    *scene = NULL;
    SceneStore *store = memory_allocate(1, sizeof *store);
    if (!store)
        return error_memory(error);
    Reader reader = {document, path, &store->arena, store, reporter};
    Node root = {json_root(document)};
    if (check_version(&reader, &root))
        section_read(&reader, &root, &SCENE_SECTION, &store->scene);
    warn(&reader, &root);
    sample_log_close(&store->samples);
    Status status = reader_conclude(&reader, error);
    if (status == STATUS_OK)
        *scene = &store->scene;
    else
        scene_destroy(&store->scene);
    return status;
}

void scene_destroy(Scene *scene) {
    SceneStore *store = (SceneStore *)scene;
    if (!store)
        return;
    frame_list_free(&scene->output.frames);
    inputs_free(store->inputs);
    sample_log_free(&store->samples);
    arena_free(&store->arena);
    memory_free(store);
}

const ScenePath *scene_paths(const Scene *scene) {
    return ((const SceneStore *)scene)->paths;
}

const SampleLog *scene_samples(const Scene *scene) {
    return &((const SceneStore *)scene)->samples;
}

bool scene_has_key(const char *name) {
    return section_find_key(&SCENE_SECTION, ANY_VARIANT, name) != NULL;
}

void scene_fingerprint(const Scene *scene, Fingerprint *fingerprint) {
    for (const Key *key = SCENE_KEYS; key < SCENE_KEYS + COUNT_OF(SCENE_KEYS); key++) {
        char name[FINGERPRINT_NAME_CAPACITY];
        snprintf(name, sizeof name, "scene.%s", key->name);
        uint64_t digest = key_digest(key, scene);
        if (digest != 0)
            fingerprint_add(fingerprint, name, digest);
    }
    uint64_t inputs = inputs_digest(((const SceneStore *)scene)->inputs);
    if (inputs != 0)
        fingerprint_add(fingerprint, "inputs", inputs);
}
