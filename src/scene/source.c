/* An item of `particles`. */
#include "scene/animation.h"
#include "scene/clips.h"
#include "scene/descriptors.h"
#include "scene/rate.h"
#include "scene/rotation.h"
#include "scene/sections.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct SourceDraft {
    Source source;
    ClipInput input;
} SourceDraft;

enum {
    BURST,
    SPAWNED,
    EMITTER,
    LISTED,
    LOADED,
    SCHEDULED = ONLY(BURST) | ONLY(EMITTER) | ONLY(LISTED) | ONLY(LOADED),
};

static const Variant SOURCES[] = {
    [BURST] = {"count", "a source with a count; an emitter has a \"rate\", and a list \"points\""},
    [SPAWNED] = {"spawn", "a source that spawns"},
    [EMITTER] = {"rate", "a source with a rate"},
    [LISTED] = {"points", "a source of points"},
    [LOADED] = {"file", "a source from a file"},
    {0},
};

static const PointColumn COLUMNS[] = {
    {"P", ATTRIBUTE_VEC3, "points"},
    {"v", ATTRIBUTE_VEC3, "velocities"},
    {"age", ATTRIBUTE_FLOAT},
    {"life", ATTRIBUTE_FLOAT, NULL, "life", &POSITIVE},
    {"mass", ATTRIBUTE_FLOAT, "masses", "mass", &POSITIVE},
    {"pscale", ATTRIBUTE_FLOAT, NULL, "radius"},
    {"Cd", ATTRIBUTE_VEC3, NULL, "color"},
    {"Alpha", ATTRIBUTE_FLOAT},
    {0},
};

static bool read_stop(Reader *reader, const Node *pair, const Key *key, RampStop *stop) {
    if (json_type(pair->json) != JSON_ARRAY || json_count(pair->json) != 2) {
        reader_expected(reader, pair, "[fraction of life, factor]");
        return false;
    }
    Node at = node_first(pair), factor = node_next(&at);
    Form form = {key->flags & KEY_BROADCAST ? 3 : 1, key->flags, &NOT_NEGATIVE};
    numbers_read(reader, &factor, &form, stop->factor);
    if (form.components == 1)
        stop->factor[1] = stop->factor[2] = stop->factor[0];
    return number_read(reader, &at, &(Form){1, 0, &FRACTION}, &stop->at);
}

static void read_ramp(Reader *reader, const Node *node, const Key *key, void *record) {
    if (!reader_container(reader, node, JSON_ARRAY, SCENE_MAX_RAMP_STOPS))
        return;
    size_t before = reader->ramp_stops, count = 0;
    reader->ramp_stops += node_count(node);
    if (before <= SCENE_MAX_RAMP_STOPS && reader->ramp_stops > SCENE_MAX_RAMP_STOPS)
        reader_mistake(reader, node, "all sources together may have at most %d stops over life",
                       SCENE_MAX_RAMP_STOPS);
    RampStop *stops = reader_allocate(reader, node_count(node), sizeof *stops);
    FOR_EACH_NODE (pair, node) {
        if (!stops || !read_stop(reader, &pair, key, &stops[count]))
            continue;
        if (count > 0 && stops[count].at <= stops[count - 1].at)
            reader_mistake(reader, &pair, "must come later in life than the stop before it");
        count++;
    }
    *(Ramp *)key_field(key, record) = (Ramp){stops, count};
}

static uint64_t digest_ramp(const Key *key, const void *record) {
    const Ramp *ramp = key_field(key, record);
    return ramp->count > 0 ? digest_bytes(0, ramp->stops, ramp->count * sizeof(RampStop)) : 0;
}

static const KeyKind KIND_RAMP = {
    .read = read_ramp,
    .digest = digest_ramp,
    .schema = JSON_TEXT({
        "type" : "array",
        "items" : {
            "type" : "array",
            "minItems" : 2,
            "maxItems" : 2,
            "items" : {"anyOf" : [ {"type" : "number"}, {"$ref" : "#/$defs/vector"} ]}
        }
    }),
};

static void read_name(Reader *reader, const Node *node, const Key *key, void *record) {
    const char *name = json_string(node->json);
    if (name && name[0] && strlen(name) < FRAME_NAME_CAPACITY)
        *(const char **)key_field(key, record) = reader_copy(reader, name);
    else
        reader_expected(reader, node, "a name in quotes, of 1 to 63 bytes");
}

static uint64_t digest_name(const Key *key, const void *record) {
    (void)key;
    return ((const Source *)record)->group;
}

static const KeyKind KIND_NAME = {NULL, read_name, digest_name,
                                  .schema = JSON_TEXT({"type" : "string", "minLength" : 1})};

enum {
    DRAWN = KEY_RANGE | KEY_ANIMATED /* for each particle, or by the time of its birth */
};

static const Key SOURCE_KEYS[] = {
    {"name", &KIND_NAME, "What only and spawn.from call it; sources may share one.",
     AT(Source, name)},
    {"spawn", &KIND_SPAWN, "Particles are born at other particles' events.", AT(Source, spawn),
     ONLY(SPAWNED), .section = &SPAWN_SECTION},
    {"count", &KIND_INTEGER, "How many particles are born together, or at each event.",
     AT(Source, count), ONLY(BURST) | ONLY(SPAWNED), KEY_NO_DEFAULT,
     .limit = &(const Limit){0, SCENE_MAX_BIRTHS}},
    {"rate", &KIND_RATE, "Particles a second, in all or from each parent.", AT(Source, rate),
     ONLY(EMITTER) | ONLY(SPAWNED), KEY_NO_DEFAULT | KEY_ANIMATED, .limit = &NOT_NEGATIVE},
    {"min_impact", &KIND_NUMBER, "A slower impact, along the normal, spawns nothing.",
     AT(Source, spawn.min_impact), ONLY(SPAWNED), .limit = &NOT_NEGATIVE},
    {"points", &KIND_POINTS, "A position for each particle.", .offset = offsetof(Source, points),
     .variants = ONLY(LISTED)},
    {"file", &KIND_PATH,
     "A PLY, npy, CSV, XYZ, OBJ, STL, Alembic or classic bgeo file of particles, or a sequence.",
     AT(SourceDraft, input.file), ONLY(LOADED)},
    CLIP_POINT_KEYS(SourceDraft, input, ONLY(LOADED)),
    {"shape", &KIND_OBJECT, "Where particles are born; by default, at the origin.",
     AT(Source, shape), ONLY(BURST) | ONLY(EMITTER), .section = &SHAPE_SECTION},
    {"velocities", &KIND_VECTORS, "A velocity for each of the points.", .variants = ONLY(LISTED)},
    {"masses", &KIND_NUMBERS, "A mass for each of the points.", .variants = ONLY(LISTED)},
    {"at", &KIND_NUMBER, "When they are born; by default, as the pre-roll begins.", AT(Source, at),
     ONLY(BURST) | ONLY(LISTED) | ONLY(LOADED), KEY_INSTANT | KEY_NO_DEFAULT},
    {"from", &KIND_NUMBER, "When emission starts; by default, as the pre-roll begins.",
     AT(Source, from), ONLY(EMITTER) | ONLY(SPAWNED), KEY_INSTANT | KEY_NO_DEFAULT},
    {"until", &KIND_NUMBER, "When emission ends; by default, never.", AT(Source, until),
     ONLY(EMITTER) | ONLY(SPAWNED), KEY_INSTANT | KEY_NO_DEFAULT, .initial = {INFINITY}},
    {"velocity", &KIND_VECTOR, "Units a second at birth.", AT(Source, velocity), .flags = DRAWN},
    {"velocity_spread", &KIND_SCALAR, "Adds a random velocity from a ball of this radius.",
     AT(Source, velocity_spread), .flags = DRAWN, .limit = &NOT_NEGATIVE},
    {"radial_speed", &KIND_SCALAR, "Adds this speed away from the shape's center.",
     AT(Source, radial_speed), .flags = DRAWN},
    {"normal_speed", &KIND_SCALAR, "Adds this speed along the normal of a mesh or of an impact.",
     AT(Source, normal_speed), .flags = DRAWN},
    {"speed", &KIND_SCALAR, "Adds this speed in a random direction within the cone.",
     AT(Source, speed), .flags = DRAWN},
    {"direction", &KIND_VECTOR,
     "The axis of the cone; by default, that of the shape, or the normal of an impact.",
     AT(Source, direction), .flags = KEY_ANIMATED | KEY_NOT_ZERO | KEY_NO_DEFAULT},
    {"cone_angle", &KIND_SCALAR, "Degrees from the cone's axis to its side.",
     AT(Source, cone_angle), .flags = KEY_ANIMATED, .limit = &(const Limit){0, 180}},
    {"spin", &KIND_VECTOR,
     "Adds a rotation about the shape's center, in radians a second: a number turns about the "
     "shape's axis, a vector about itself.",
     AT(Source, spin), SCHEDULED, .flags = DRAWN | KEY_SCALAR_TOO},
    {"circular_orbit", &KIND_SCALAR,
     "Adds the velocity that circles the shape's axis under the field and nbody, times this.",
     AT(Source, circular_orbit), SCHEDULED, .flags = DRAWN | KEY_SWITCH},
    {"inherit_velocity", &KIND_SCALAR,
     "Adds the velocity of the parent, or of the shape as it moves and deforms there, times this.",
     AT(Source, inherit_velocity), .flags = DRAWN | KEY_SWITCH},
    {"inherit", &KIND_HERITAGE,
     "What particles take from their parent, from the mesh that they are born on, or from their "
     "file.",
     AT(Source, inherit)},
    {"mass", &KIND_SCALAR, "Acceleration is force over mass.", AT(Source, mass), .flags = DRAWN,
     .initial = {1}, .limit = &POSITIVE},
    {"total_mass", &KIND_NUMBER, "A mass that the particles share equally.", AT(Source, total_mass),
     ONLY(BURST) | ONLY(LISTED) | ONLY(LOADED), KEY_NO_DEFAULT, .limit = &POSITIVE},
    {"passive", &KIND_BOOL, "They feel nbody's gravity, and exert none.", AT(Source, passive)},
    {"virial", &KIND_BOOL, "Adds velocities that keep a plummer shape in equilibrium under nbody.",
     AT(Source, virial), ONLY(BURST)},
    {"radius", &KIND_SCALAR, "The radius for rendering, written as pscale.", AT(Source, radius),
     .flags = DRAWN | KEY_NOTICED, .initial = {0.01}, .limit = &NOT_NEGATIVE},
    {"color", &KIND_VECTOR, "Linear RGB or one grey, written as Cd.", AT(Source, color),
     .flags = DRAWN | KEY_GRADIENT | KEY_BROADCAST | KEY_NOTICED, .initial = {1, 1, 1},
     .limit = &NOT_NEGATIVE},
    {"life", &KIND_SCALAR, "The age at which a particle dies; by default, never.", AT(Source, life),
     .flags = DRAWN | KEY_DURATION | KEY_NO_DEFAULT, .initial = {FLT_MAX}, .limit = &POSITIVE},
    {"release", &KIND_SCALAR, "A particle is held still until this age.", AT(Source, release),
     .flags = DRAWN | KEY_DURATION, .limit = &NOT_NEGATIVE},
    {"color_over_life", &KIND_RAMP, "[fraction of life, factor] pairs that multiply the colour.",
     AT(Source, color_over_life), .flags = KEY_BROADCAST},
    {"radius_over_life", &KIND_RAMP, "[fraction of life, factor] pairs that multiply the radius.",
     AT(Source, radius_over_life)},
    {"orient", &KIND_OBJECT, "Keeps the quaternion orient along the velocity, or spins it.",
     AT(Source, orient), .section = &ORIENT_SECTION},
    {"attributes", &KIND_ATTRIBUTE_VALUES, "Values at birth for declared attributes."},
};

/* Gives the default to a time that was left out, and checks one that was not. */
static void settle_start(Reader *reader, const Node *owner, const char *key, double *seconds) {
    const Timeline *time = &reader->store->scene.time;
    double earliest = -time->preroll / time->fps;
    Node node = node_member(owner, key);
    if (node.json && reader->time_known && *seconds < earliest - time->dt * 1e-7)
        reader_mistake(reader, &node,
                       "is before the simulation begins, at frame %d (%g s); raise time.preroll",
                       time->start - time->preroll, earliest);
    if (!node.json || *seconds < earliest)
        *seconds = earliest;
}

static void turn_spin_about_axis(Reader *reader, const Node *node, Source *source) {
    Value *spin = &source->spin;
    Node given = node_member(node, "spin");
    if (VALUE_ANY_ANIMATED(&source->shape.axis, &source->shape.rotate))
        reader_mistake(reader, &given, "cannot follow an animated axis; give it as a vector");
    double axis[3], least = spin->numbers[0], most = spin->upper[0];
    value_normalize(source->shape.axis.numbers, axis);
    if (!value_is_zero(&source->shape.rotate))
        rotation_apply(&source->shape.rotate, &(Moment){0}, axis);
    spin->components = 3;
    for (int i = 0; i < 3; i++) {
        spin->numbers[i] = least * axis[i] + 0; /* adding 0 turns -0 into 0 */
        spin->upper[i] = most * axis[i] + 0;
    }
    for (size_t i = 0; spin->kind == VALUE_KEYS && i < spin->animation->keyframes.count; i++) {
        double *numbers = (double *)spin->animation->keyframes.keys[i].numbers;
        for (int component = 3; component-- > 0;)
            numbers[component] = numbers[0] * axis[component];
    }
}

static void freeze(Value *value, const Moment *moment) {
    if (!value_is_animated(value))
        return;
    Value frozen = {VALUE_CONSTANT, value->components, true};
    value_evaluate(value, moment, frozen.numbers);
    memcpy(frozen.upper, frozen.numbers, sizeof frozen.upper);
    *value = frozen;
}

/* A burst has the values of its instant. */
static void freeze_values(const Scene *scene, Source *source) {
    Moment birth = {.time = source->at, .dt = scene->time.dt};
    for (const Key *key = SOURCE_KEYS; key < SOURCE_KEYS + COUNT_OF(SOURCE_KEYS); key++)
        if (key->kind == &KIND_SCALAR || key->kind == &KIND_VECTOR)
            freeze(key_field(key, source), &birth);
    for (size_t i = 0; source->attributes && i < scene->attribute_count; i++)
        freeze((Value *)&source->attributes[i], &birth);
}

/* Scenes with one fingerprint must be one scene to the engine, which stores what is given. */
static void forget_defaults(Source *source) {
    for (const Key *key = SOURCE_KEYS; key < SOURCE_KEYS + COUNT_OF(SOURCE_KEYS); key++)
        if ((key->kind == &KIND_SCALAR || key->kind == &KIND_VECTOR) &&
            key_digest(key, source) == 0)
            ((Value *)key_field(key, source))->given = false;
}

static void share_mass(Reader *reader, const Node *node, Source *source) {
    Node total = node_member(node, "total_mass");
    double share = source->total_mass / (double)size_max(source->count, 1);
    if (node_has(node, "mass") || node_has(node, "masses"))
        reader_mistake(reader, &total, "cannot go with \"%s\"; give one of them",
                       node_has(node, "mass") ? "mass" : "masses");
    else if (share < FLT_MIN)
        reader_mistake(reader, &total, "leaves each particle %g, which is too little for a float",
                       share);
    source->mass = (Value){VALUE_CONSTANT, 1, true, {share}, {share}};
}

static void check_needs(Reader *reader, const Node *node, const Source *source) {
    Node virial = node_member(node, "virial"), until = node_member(node, "until");
    if (source->virial && !shape_is_plummer(&source->shape))
        reader_mistake(reader, &virial, "needs a shape of type \"plummer\"");
    Node cone = node_member(node, node_has(node, "direction") ? "direction" : "cone_angle");
    if (cone.json && reader_lacks(reader, node, "speed"))
        reader_mistake(reader, &cone, "needs the source to have a \"speed\"");
    if (source->until < source->from && reader->time_known)
        reader_mistake(reader, &until, "is before the emission starts");
    bool has_life = !reader_lacks(reader, node, "life") ||
                    (source->points ? frame_column(source->points, "life", ATTRIBUTE_FLOAT) != NULL
                                    : node_has(node, "file"));
    Node ramp =
        node_member(node, source->color_over_life.count ? "color_over_life" : "radius_over_life");
    if (!has_life && source->color_over_life.count + source->radius_over_life.count > 0)
        reader_mistake(reader, &ramp, "needs the source to have a \"life\"");
}

/* A file's colour is read anyway where it is named as one. `inherit` asks for one that is not, and
 * leaves the engine nothing to do. */
static void take_points(Reader *reader, const Node *node, SourceDraft *draft) {
    Source *source = &draft->source;
    ClipInput *input = &draft->input;
    bool inherits = input->file && (source->inherit & 1U << HERITAGE_CD);
    source->inherit &= ~((uint32_t)inherits << HERITAGE_CD);
    input->hints.wants_color = inherits || input->color_space != CLIP_COLORS_AUTO;
    source->points = points_read(reader, node, input, source->at, COLUMNS);
    if (!source->points)
        return;
    source->count = source->points->source.info.count;
    Node inherit = node_member(node, "inherit");
    if (inherits && source->count > 0 && !node_has(node, "color") &&
        !frame_column(source->points, "Cd", ATTRIBUTE_VEC3))
        reader_mistake(
            reader, &inherit,
            "the file has no colour; name three of its columns r, g and b, as \"columns\" "
            "can for a table of text, or remove \"inherit\"");
}

static void finish_source(Reader *reader, const Node *node, void *record, bool sound) {
    SourceDraft *draft = record;
    Source *source = &draft->source;
    const Scene *scene = &reader->store->scene;
    Node shape = node_member(node, "shape"), attributes = node_member(node, "attributes");
    bool spawns = node_has(node, "spawn");
    if (reader_lacks(reader, node, "spawn") && reader_lacks(reader, node, "count") &&
        reader_lacks(reader, node, "rate") && reader_lacks(reader, node, "points") &&
        reader_lacks(reader, node, "file") && reader_lacks(reader, &shape, "resolution"))
        reader_mistake(reader, node, "needs \"count\", \"rate\", \"points\" or \"file\"");
    shape_settle_count(reader, node, &source->shape, &source->count);
    settle_start(reader, node, "at", &source->at);
    if (draft->input.file || node_has(node, "points"))
        take_points(reader, node, draft);
    settle_start(reader, node, "from", &source->from);
    if (source->spin.components == 1)
        turn_spin_about_axis(reader, node, source);
    source->attributes = attributes_read_values(reader, &attributes, scene->attributes,
                                                scene->attribute_count, DRAWN, true);
    if (spawns)
        spawn_settle(reader, node, source, sound);
    else if (source->rate <= 0)
        freeze_values(scene, source);
    forget_defaults(source);
    if (source->total_mass > 0)
        share_mass(reader, node, source);
    if (!spawns)
        heritage_settle(reader, node, source);
    check_needs(reader, node, source);
}

const Section SOURCE_SECTION = {
    "source",
    KEYS(SOURCE_KEYS),
    sizeof(Source),
    sizeof(SourceDraft),
    SOURCES,
    .finish = finish_source,
    .schema = JSON_TEXT({
        "anyOf" : [
            {"required" : ["count"]}, {"required" : ["rate"]}, {"required" : ["points"]},
            {"required" : ["file"]}, {"required" : ["spawn"]},
            {"required" : ["shape"], "properties" : {"shape" : {"required" : ["resolution"]}}}
        ]
    }),
};

static uint64_t digest_sources(const Key *key, const void *record) {
    const Scene *scene = record;
    uint64_t digest = section_digest_list(key, record);
    for (size_t i = 0; i < scene->source_count; i++) {
        uint64_t values = attributes_digest_values(scene->attributes, scene->attribute_count,
                                                   scene->sources[i].attributes);
        digest = digest_bytes(digest, &values, sizeof values);
    }
    return digest;
}

static void read_sources(Reader *reader, const Node *node, const Key *key, void *record) {
    heritage_imply_attributes(reader, node);
    section_read_list(reader, node, key, record);
    spawn_find_parents(reader, node);
}

const KeyKind KIND_SOURCES = {NULL, read_sources, digest_sources, schema_describe_list};
