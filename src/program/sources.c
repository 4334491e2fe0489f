#include "program/sources.h"

#include "frame/width.h"
#include "program/attractors.h"
#include "program/events.h"
#include "program/geometry.h"
#include "program/program.h"
#include "scene/animation.h"
#include "scene/births.h"
#include "scene/nbody.h"
#include "scene/pack.h"
#include "shaders/shared.h"

#include <math.h>

enum {
    NO_COLUMN = -1,
    NO_SLOT = SLOT_COUNT,
    NO_KEY = 0,
    FIRST_CUSTOM_STREAM = 76,
    STREAMS_A_PARAMETER = 4,
};

#define KEY(member) offsetof(Source, member)

/* Streams choose the random numbers, so they never change. Those below 16 belong to the shapes and
 * to directions. A new parameter takes the next four from 1064 on, wherever its row is. */
static const struct {
    uint32_t stream;
    size_t key;
    int column;    /* the Builtin whose column in a file may stand in for the key */
    int slot;      /* that takes the value as it is */
    bool together; /* a range draws one number for all components */
    bool low;      /* it is the column's low part */
} PARAMETERS[LS_PARAMETER_CUSTOM] = {
    [LS_PARAMETER_OFFSET] = {16, NO_KEY, BUILTIN_P, NO_SLOT},
    [LS_PARAMETER_VELOCITY] = {20, KEY(velocity), NO_COLUMN, NO_SLOT},
    [LS_PARAMETER_OWN_VELOCITY] = {24, NO_KEY, BUILTIN_V, NO_SLOT},
    [LS_PARAMETER_SPREAD] = {28, KEY(velocity_spread), NO_COLUMN, NO_SLOT},
    [LS_PARAMETER_RADIAL] = {32, KEY(radial_speed), NO_COLUMN, NO_SLOT},
    [LS_PARAMETER_SPIN] = {36, KEY(spin), NO_COLUMN, NO_SLOT, .together = true},
    [LS_PARAMETER_ORBIT] = {40, KEY(circular_orbit), NO_COLUMN, NO_SLOT},
    [LS_PARAMETER_INHERIT] = {44, KEY(inherit_velocity), NO_COLUMN, NO_SLOT},
    [LS_PARAMETER_RELEASE] = {48, KEY(release), NO_COLUMN, SLOT_RELEASE},
    [LS_PARAMETER_AGE] = {52, NO_KEY, BUILTIN_AGE, SLOT_AGE_OFFSET},
    [LS_PARAMETER_LIFE] = {56, KEY(life), BUILTIN_LIFE, SLOT_LIFE},
    [LS_PARAMETER_MASS] = {60, KEY(mass), BUILTIN_MASS, SLOT_MASS},
    [LS_PARAMETER_PSCALE] = {64, KEY(radius), BUILTIN_PSCALE, SLOT_PSCALE},
    [LS_PARAMETER_CD] = {68, KEY(color), BUILTIN_CD, SLOT_CD, .together = true},
    [LS_PARAMETER_ALPHA] = {72, NO_KEY, BUILTIN_ALPHA, SLOT_ALPHA},
    [LS_PARAMETER_OFFSET_LOW] = {0, NO_KEY, BUILTIN_P, NO_SLOT, .low = true},
    [LS_PARAMETER_OWN_VELOCITY_LOW] = {0, NO_KEY, BUILTIN_V, NO_SLOT, .low = true},
    [LS_PARAMETER_NORMAL] = {1032, KEY(normal_speed), NO_COLUMN, NO_SLOT},
    [LS_PARAMETER_SPEED] = {1036, KEY(speed), NO_COLUMN, NO_SLOT},
    [LS_PARAMETER_DIRECTION] = {1040, KEY(direction), NO_COLUMN, NO_SLOT},
    [LS_PARAMETER_CONE] = {1044, KEY(cone_angle), NO_COLUMN, NO_SLOT},
    [LS_PARAMETER_TUMBLE] = {1048, KEY(orient.tumble), NO_COLUMN, NO_SLOT},
};

/* Where one value of a newborn comes from: a column of the source's points, else the scene. */
typedef struct Parameter {
    AttributeType type;
    uint32_t stream;
    const Value *value; /* null for zero */
    const uint32_t *column;
    bool together, from_position;
    bool keyed; /* so that an emitter sends it with each birth */
} Parameter;

static uint32_t parameter_count(const Scene *scene) {
    return LS_PARAMETER_CUSTOM + (uint32_t)scene->attribute_count;
}

static Parameter parameter_of(const Scene *scene, const Source *source, uint32_t number) {
    static const Value opaque = {VALUE_CONSTANT, 1, false, {1}, {1}};
    Parameter parameter = {ATTRIBUTE_VEC4};
    const Attribute *attribute = NULL;
    if (number >= LS_PARAMETER_CUSTOM) {
        uint32_t index = number - LS_PARAMETER_CUSTOM;
        attribute = &scene->attributes[index].attribute;
        parameter.stream = FIRST_CUSTOM_STREAM + index * STREAMS_A_PARAMETER;
        parameter.value = &source->attributes[index];
        parameter.from_position =
            scene->attributes[index].starts_at_position && !parameter.value->given;
    } else {
        if (PARAMETERS[number].column != NO_COLUMN)
            attribute = &BUILTIN_ATTRIBUTES[PARAMETERS[number].column];
        if (PARAMETERS[number].key != NO_KEY)
            parameter.value = (const Value *)((const char *)source + PARAMETERS[number].key);
        else if (number == LS_PARAMETER_ALPHA)
            parameter.value = &opaque;
        parameter.stream = PARAMETERS[number].stream;
        parameter.together = PARAMETERS[number].together;
    }
    parameter.keyed = source->rate > 0 && parameter.value && value_is_animated(parameter.value);
    if (!attribute)
        return parameter;
    bool low = number < LS_PARAMETER_CUSTOM && PARAMETERS[number].low;
    const char *name = low ? width_low_name(attribute->name) : attribute->name;
    parameter.type = attribute->type;
    if (source->points && !(parameter.value && parameter.value->given))
        parameter.column = frame_column(source->points, name, attribute->type);
    return parameter;
}

static uint32_t payload_words_of(const Parameter *parameter) {
    return parameter->column  ? ATTRIBUTE_TYPES[parameter->type].components
           : parameter->keyed ? parameter->value->components
                              : 0;
}

/* A payload has the shape's moving parts, then the instant if the rate is keyed, then parameters.
 */
static uint32_t instant_at(const Source *source) {
    return 3 * (uint32_t)__builtin_popcount(geometry_moving(source));
}

static uint32_t parameters_at(const Source *source) {
    return instant_at(source) + (source->keyed_rate ? 2 : 0);
}

int sources_parameter_of(Slot slot) {
    for (int number = 0; number < LS_PARAMETER_CUSTOM; number++)
        if (PARAMETERS[number].slot == (int)slot)
            return number;
    return slot >= SLOT_CUSTOM ? LS_PARAMETER_CUSTOM + (int)(slot - SLOT_CUSTOM) : -1;
}

uint32_t sources_parameters_used(const Scene *scene) {
    uint32_t used = 0;
    for (size_t i = 0; i < scene->source_count; i++) {
        for (uint32_t number = 0; number < LS_PARAMETER_CUSTOM; number++) {
            Parameter parameter = parameter_of(scene, &scene->sources[i], number);
            bool given = parameter.column || (parameter.value && !value_is_zero(parameter.value));
            used |= (uint32_t)(given && PARAMETERS[number].slot == NO_SLOT) << number;
        }
    }
    return used;
}

uint32_t sources_payload_words(const Scene *scene, const Source *source) {
    uint32_t words = parameters_at(source);
    for (uint32_t number = 0; number < parameter_count(scene); number++) {
        Parameter parameter = parameter_of(scene, source, number);
        words += payload_words_of(&parameter);
    }
    return words;
}

/* Up to VALUE_MOST_TIMES births of an emitter, whose payloads are `stride` words apart. */
typedef struct BirthBatch {
    double steps[VALUE_MOST_TIMES], times[VALUE_MOST_TIMES];
    size_t count, stride;
} BirthBatch;

static void pack_keyed(const Scene *scene, const Parameter *parameter, const BirthBatch *batch,
                       uint32_t *words) {
    double values[VALUE_MOST_TIMES][4];
    value_evaluate_many(parameter->value, batch->times, batch->count, scene->time.dt, values);
    for (size_t i = 0; i < batch->count; i++)
        for (unsigned j = 0; j < parameter->value->components; j++)
            words[i * batch->stride + j] = pack_number(parameter->type, values[i][j]);
}

static void pack_batch(const Scene *scene, const Source *source, BirthBatch *batch,
                       uint32_t *words) {
    geometry_pack_births(scene, source, batch->steps, batch->count, batch->stride, words);
    for (size_t i = 0; source->keyed_rate && i < batch->count; i++) {
        uint32_t *instant = words + i * batch->stride + instant_at(source);
        instant[0] = pack_number(ATTRIBUTE_INT, floor(batch->steps[i]));
        instant[1] = pack_float(batch->steps[i] - floor(batch->steps[i]));
    }
    if (batch->stride == parameters_at(source))
        return;
    for (size_t i = 0; i < batch->count; i++)
        batch->times[i] = timeline_moment(&scene->time, 0, batch->steps[i]).time;
    words += parameters_at(source);
    for (uint32_t number = 0; number < parameter_count(scene); number++) {
        Parameter parameter = parameter_of(scene, source, number);
        if (parameter.keyed)
            pack_keyed(scene, &parameter, batch, words);
        words += payload_words_of(&parameter);
    }
}

void sources_pack_payloads(const Scene *scene, const Source *source, uint64_t first_place,
                           uint32_t place_stride, uint32_t count, uint32_t *words) {
    size_t stride = sources_payload_words(scene, source);
    BirthBatch batch = {.stride = stride};
    for (size_t done = 0; !source->points && done < count; done += batch.count) {
        batch.count = size_min(VALUE_MOST_TIMES, count - done);
        for (size_t i = 0; i < batch.count; i++)
            batch.steps[i] =
                births_instant(&scene->time, source, first_place + (done + i) * place_stride);
        pack_batch(scene, source, &batch, words + done * stride);
    }
    for (uint32_t number = 0; source->points && number < parameter_count(scene); number++) {
        Parameter parameter = parameter_of(scene, source, number);
        size_t components = payload_words_of(&parameter);
        for (uint64_t i = 0; parameter.column && i < count; i++)
            pack_column(words + i * stride, parameter.type,
                        parameter.column + (first_place + i * place_stride) * components,
                        components);
        words += components;
    }
}

static void pack_draw(const Parameter *parameter, const Moment *moment, uint32_t *words) {
    const Value *value = parameter->value;
    double lower[4];
    value_evaluate(value, moment, lower);
    words[LS_PARAMETER_MODE] = value->kind != VALUE_RANGE ? LS_MODE_CONSTANT
                               : parameter->together      ? LS_MODE_GRADIENT
                                                          : LS_MODE_RANGE;
    words[LS_PARAMETER_STREAM] = parameter->stream;
    for (unsigned i = 0; i < value->components; i++) {
        words[LS_PARAMETER_LOWER + i] = pack_number(parameter->type, lower[i]);
        words[LS_PARAMETER_UPPER + i] = pack_number(parameter->type, value->upper[i]);
    }
}

bool sources_parameters_vary(const Scene *scene, const Source *source) {
    for (uint32_t number = 0; number < parameter_count(scene); number++) {
        const Value *value = parameter_of(scene, source, number).value;
        if (value && value_is_animated(value))
            return true;
    }
    return false;
}

void sources_pack_parameters(const Scene *scene, const Source *source, const Moment *moment,
                             uint32_t *words) {
    uint32_t payload = parameters_at(source);
    for (uint32_t number = 0; number < parameter_count(scene);
         number++, words += LS_PARAMETER_WORDS) {
        Parameter parameter = parameter_of(scene, source, number);
        if (payload_words_of(&parameter) > 0) {
            words[LS_PARAMETER_MODE] = LS_MODE_PAYLOAD;
            words[LS_PARAMETER_LOWER] = payload;
            payload += payload_words_of(&parameter);
        } else if (parameter.from_position) {
            words[LS_PARAMETER_MODE] = LS_MODE_POSITION;
        } else if (parameter.value) {
            pack_draw(&parameter, moment, words);
        }
    }
}

static size_t owner_count(const Scene *scene) {
    return scene->source_count + scene->attractor_group_count;
}

/* Of a source, or after those of an attractor group; null if the group is not sampled. */
static const Shape *shape_of(const Scene *scene, size_t owner) {
    if (owner < scene->source_count)
        return &scene->sources[owner].shape;
    const AttractorGroup *group = &scene->attractor_groups[owner - scene->source_count];
    return attractors_are_sampled(group) ? &group->shape : NULL;
}

ShapeUses sources_shape_uses(const Program *program) {
    ShapeUses uses = {0};
    for (size_t i = 0; i < owner_count(program->scene); i++)
        if (shape_of(program->scene, i))
            shapes_note(program, shape_of(program->scene, i), &uses);
    return uses;
}

uint32_t sources_record_words(const Scene *scene) {
    return LS_SOURCE_PARAMETERS + parameter_count(scene) * LS_PARAMETER_WORDS;
}

size_t sources_record_count(const Scene *scene) {
    size_t count = 0;
    for (size_t i = 0; i < owner_count(scene); i++)
        count += shape_of(scene, i) != NULL;
    return count;
}

static double virial_depth(const Scene *scene, const Source *source, double steps) {
    Nbody nbody;
    if (!source->virial || !nbody_find(scene, &nbody))
        return 0;
    Moment birth = timeline_moment(&scene->time, 0, steps);
    double mean_mass = (source->mass.numbers[0] + source->mass.upper[0]) / 2;
    return 2 * value_scalar(nbody.constant, &birth) * mean_mass * (double)source->count;
}

/* A center that moves while particles are born is sent as floats. */
static void pack_low_parts(const Scene *scene, const Source *source, double steps,
                           uint32_t *record) {
    Moment birth = timeline_moment(&scene->time, 0, steps);
    double center[4] = {0};
    if (!(geometry_moving(source) & 1U << LS_GEOMETRY_CENTER))
        value_evaluate(&source->shape.center, &birth, center);
    for (int axis = 0; axis < 3; axis++) {
        record[LS_SOURCE_CENTER_LOW + axis] = pack_low_part(center[axis]);
        if (source->velocity.kind == VALUE_CONSTANT)
            record[LS_SOURCE_VELOCITY_LOW + axis] = pack_low_part(source->velocity.numbers[axis]);
    }
}

static bool opens_run(const Timeline *time, const Source *source) {
    int64_t first_step = births_first_step(time);
    return source->rate <= 0 && births_before(time, source, first_step) > 0;
}

static void pack_identity(const Program *program, size_t index, uint32_t *record) {
    const Source *source = &program->scene->sources[index];
    record[LS_SOURCE_INDEX] = (uint32_t)index;
    record[LS_SOURCE_GROUP] = source->group ? source->group : LS_GROUP_OTHERS;
    record[LS_SOURCE_CHILDREN] = source->spawn.count;
    record[LS_SOURCE_BEQUESTS] = events_bequests_taken(program, source);
    double up[3];
    value_normalize(source->orient.up.numbers, up);
    if (source_orients(source))
        pack_vec4(record + LS_SOURCE_TURNING, up,
                  source->orient.aligned ? LS_TURNING_ALIGNS : LS_TURNING_TUMBLES);
}

/* `ramp_stops` counts those of the sources so far. */
static void pack_source(const Program *program, size_t index, size_t *ramp_stops,
                        uint32_t *record) {
    const Scene *scene = program->scene;
    const Source *source = &scene->sources[index];
    double steps = source->rate > 0 ? 0 : births_instant(&scene->time, source, 0);
    size_t colors = source->color_over_life.count, radii = source->radius_over_life.count;
    uint32_t key = ls_hash(ls_hash(scene->seed, LS_KEY_SOURCES), (uint32_t)index);
    shapes_pack_record(program, &source->shape, key, record + LS_SOURCE_SHAPE);
    record[LS_SOURCE_RAMPS] =
        (uint32_t)(*ramp_stops | colors << LS_RAMP_BITS | radii << 2 * LS_RAMP_BITS);
    record[LS_SOURCE_PAYLOAD_WORDS] = sources_payload_words(scene, source);
    record[LS_SOURCE_MOVES] = geometry_moving(source);
    record[LS_SOURCE_INSTANT] = source->keyed_rate ? instant_at(source) + 1 : 0;
    record[LS_SOURCE_PASSIVE] = source->passive;
    record[LS_SOURCE_DEPTH] = pack_float(virial_depth(scene, source, steps));
    record[LS_SOURCE_INHERITS] = shape_is_mesh(&source->shape) ? source->inherit : 0;
    record[LS_SOURCE_OPENS_RUN] = opens_run(&scene->time, source);
    geometry_pack(scene, &source->shape, geometry_of_source(source), steps,
                  record + LS_SOURCE_GEOMETRY);
    pack_low_parts(scene, source, steps, record);
    pack_identity(program, index, record);
    sources_pack_parameters(scene, source, &(Moment){.dt = scene->time.dt},
                            record + LS_SOURCE_PARAMETERS);
    *ramp_stops += colors + radii;
}

static void pack_group(const Program *program, size_t group, uint32_t *record) {
    const Scene *scene = program->scene;
    const Shape *shape = &scene->attractor_groups[group].shape;
    shapes_pack_record(program, shape, attractors_group_key(scene, group),
                       record + LS_SOURCE_SHAPE);
    /* The center is added at each moment, since it may move. */
    geometry_pack(scene, shape, geometry_of_shape() & ~(1U << LS_GEOMETRY_CENTER), 0,
                  record + LS_SOURCE_GEOMETRY);
}

void sources_pack_records(const Program *program, uint32_t *words) {
    const Scene *scene = program->scene;
    size_t ramp_stops = 0;
    for (size_t i = 0; i < owner_count(scene); i++) {
        if (!shape_of(scene, i))
            continue;
        if (i < scene->source_count)
            pack_source(program, i, &ramp_stops, words);
        else
            pack_group(program, i - scene->source_count, words);
        words += sources_record_words(scene);
    }
}
