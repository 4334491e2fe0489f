#include "program/constants.h"

#include "program/colliders.h"
#include "program/events.h"
#include "program/flows.h"
#include "program/program.h"
#include "program/shapes.h"
#include "scene/descriptors.h"
#include "scene/pack.h"
#include "shaders/shared.h"

#include <math.h>
#include <string.h>

bool constants_uniform_varies(const Uniform *uniform) {
    for (size_t i = 0; i < uniform->part_count; i++)
        if (value_is_animated(&uniform->parts[i]))
            return true;
    return false;
}

static bool any_varies(const Program *program) {
    const Scene *scene = program->scene;
    const Field *field = &scene->field;
    const Contacts *contacts = &scene->contacts;
    bool varies = VALUE_ANY_ANIMATED(
        &field->strength, &field->falloff, &field->softening, &field->max_radius, &scene->max_speed,
        &scene->neighbors.radius, &contacts->friction, &contacts->bounce, &contacts->cohesion);
    for (size_t i = 0; i < scene->force_count; i++)
        varies |= force_varies(&scene->forces[i]);
    for (size_t i = 0; i < scene->collider_count; i++)
        varies |= collider_varies(&scene->colliders[i]);
    for (size_t i = 0; i < scene->kernel_count; i++)
        for (size_t j = 0; j < program->kernels[i]->uniform_count; j++)
            varies |= constants_uniform_varies(program->kernels[i]->uniforms[j].uniform);
    /* Kernels see the number of rows, which births change. */
    return varies || program->props.vary ||
           (scene->kernel_count > 0 && program->features.late_births);
}

ConstantTable constants_lay_out(const Program *program) {
    const Scene *scene = program->scene;
    ConstantTable table = {.vectors = LS_CONSTANT_FIXED_VECTORS, .varies = any_varies(program)};
    for (size_t i = 0; i < scene->source_count; i++)
        table.ramp_stops += (uint32_t)(scene->sources[i].color_over_life.count +
                                       scene->sources[i].radius_over_life.count);
    for (size_t i = 0; i < scene->force_count; i++) {
        table.force_at[i] = table.vectors;
        table.vectors += force_descriptor(&scene->forces[i])->vectors;
    }
    table.neighbors_at = table.vectors;
    table.contacts_at = table.neighbors_at + scene->neighbors.radius.given;
    table.colliders_at = table.contacts_at + scene->contacts.wanted;
    table.poses_at = table.colliders_at + colliders_vectors(scene);
    table.scopes = scopes_lay_out(scene, table.poses_at + program->props.pose_vectors);
    table.varies |= table.scopes.varies || events_vary(scene);
    table.spawns_at = table.scopes.end;
    table.uniforms_at = table.spawns_at + events_vectors(scene);
    uint64_t uniform_words = 0;
    for (size_t i = 0; i < scene->kernel_count; i++)
        uniform_words += program->kernels[i]->uniform_words;
    table.vectors = table.uniforms_at + (uint32_t)size_divide_up(uniform_words, 4);
    return table;
}

static void pack_forces(const Program *program, const Moment *moment, uint32_t *words) {
    const Scene *scene = program->scene;
    ForceSums sums = {0};
    for (size_t i = 0; i < scene->force_count; i++) {
        const Force *force = &scene->forces[i];
        const ForceDescriptor *descriptor = force_descriptor(force);
        if (descriptor->pack)
            descriptor->pack(scene, force, moment, words + 4 * program->constants.force_at[i]);
        else if (!force_is_limited(force))
            descriptor->sum(force, moment, &sums);
        flows_pack_force(program, i, words + 4 * program->constants.force_at[i]);
        shapes_pack_force(program, i, moment, words + 4 * program->constants.force_at[i]);
    }
    double wind[3];
    for (int axis = 0; axis < 3; axis++)
        wind[axis] = sums.drag > 0 ? sums.wind[axis] / sums.drag : 0;
    pack_vec4(words + 4 * LS_CONSTANT_AIR, wind, sums.drag);
    pack_vec4(words + 4 * LS_CONSTANT_GRAVITY, sums.acceleration, 0);
}

static void pack_field(const Program *program, const Moment *moment, uint32_t *vector) {
    const Field *field = &program->scene->field;
    double strength = value_scalar(&field->strength, moment);
    if (program->scene->math == MATH_EXACT && program->features.falloff == 2)
        strength *= LS_INVERSE_CUBE_SCALE;
    double softening = value_scalar(&field->softening, moment);
    double reach = field->max_radius.given ? value_scalar(&field->max_radius, moment) : 0;
    const double law[] = {strength, -(fmax(value_scalar(&field->falloff, moment), 0) + 1) / 2,
                          softening * softening + (program->features.bare_field ? 0 : 1e-9)};
    pack_vec4(vector, law, reach * reach);
}

static void pack_meetings(const Program *program, const Moment *moment, uint32_t *words) {
    const Scene *scene = program->scene;
    const Contacts *contacts = &scene->contacts;
    if (scene->neighbors.radius.given)
        words[4 * program->constants.neighbors_at] =
            pack_float(value_scalar(&scene->neighbors.radius, moment));
    if (contacts->wanted)
        pack_vec3(words + 4 * program->constants.contacts_at,
                  (const double[]){value_scalar(&contacts->friction, moment),
                                   value_scalar(&contacts->bounce, moment),
                                   value_scalar(&contacts->cohesion, moment)});
}

void constants_pack_uniform(const DialectUniform *uniform, const Moment *moment, uint32_t *words) {
    static const AttributeType types[] = {[UNIFORM_FLOAT] = ATTRIBUTE_FLOAT,
                                          [UNIFORM_INT] = ATTRIBUTE_INT,
                                          [UNIFORM_UINT] = ATTRIBUTE_UINT,
                                          [UNIFORM_BOOL] = ATTRIBUTE_UINT};
    size_t filled = 0;
    for (size_t i = 0; i < uniform->uniform->part_count; i++) {
        const Value *part = &uniform->uniform->parts[i];
        double numbers[4];
        value_evaluate(part, moment, numbers);
        for (unsigned j = 0; j < part->components && filled < uniform->words; j++)
            words[filled++] = uniform->scalar == UNIFORM_BOOL
                                  ? numbers[j] != 0
                                  : pack_number(types[uniform->scalar], numbers[j]);
    }
}

Moment constants_moment_for_forces(const Program *program, const Moment *moment) {
    Moment result = *moment;
    result.before_jumps =
        moment_ends_step(moment) && program->scene->integrator == INTEGRATOR_ADAPTIVE;
    return result;
}

void constants_pack(const Program *program, const Moment *moment, uint32_t rows, uint32_t *words) {
    const Scene *scene = program->scene;
    const ConstantTable *table = &program->constants;
    memset(words, 0, sizeof *words * 4 * table->vectors);
    words[4 * LS_CONSTANT_HEADER] = rows;
    if (scene->max_speed.given)
        words[4 * LS_CONSTANT_HEADER + 1] = pack_float(value_scalar(&scene->max_speed, moment));
    words[4 * LS_CONSTANT_HEADER + 2] = (uint32_t)colliders_count_primitives(scene);
    Moment for_forces = constants_moment_for_forces(program, moment);
    if (program->features.field)
        pack_field(program, &for_forces, words + 4 * LS_CONSTANT_FIELD);
    pack_forces(program, &for_forces, words);
    scopes_pack(program, &for_forces, words);
    events_pack(scene, moment, words + 4 * table->spawns_at);
    pack_meetings(program, moment, words);
    colliders_pack(program, moment, words + 4 * table->colliders_at);
    for (size_t i = 0; i < scene->kernel_count; i++) {
        bool late = features_kernel_role(program, i) >= KERNEL_LATE;
        for (size_t j = 0; j < program->kernels[i]->uniform_count; j++) {
            const DialectUniform *uniform = &program->kernels[i]->uniforms[j];
            constants_pack_uniform(uniform, late ? moment : &for_forces,
                                   words + 4 * table->uniforms_at + uniform->first_word);
        }
    }
}

void constants_pack_ramps(const Scene *scene, uint32_t *words) {
    for (size_t i = 0; i < scene->source_count; i++) {
        const Ramp ramps[] = {scene->sources[i].color_over_life,
                              scene->sources[i].radius_over_life};
        for (size_t j = 0; j < COUNT_OF(ramps); j++)
            for (size_t stop = 0; stop < ramps[j].count; stop++, words += 4)
                pack_vec4(words, ramps[j].stops[stop].factor, ramps[j].stops[stop].at);
    }
}
