#include "program/diagnostics.h"

#include "program/generate.h"
#include "program/lister.h"
#include "scene/descriptors.h"
#include "shaders/shared.h"

#include <math.h>

static void add_field(Lister *lister) {
    uint32_t count = lister->program->scene->attractor_count;
    Stage stage = {"field",
                   STAGE_ATTRACTORS,
                   "ls_add_attractor_potential",
                   .declare = generate_field_potential,
                   .reads = SLOTS(SLOT_P, SLOT_MASS),
                   .writes = SLOTS(SLOT_POTENTIAL, SLOT_WEIGHT_SUM),
                   .reads_attractors = true};
    Stage sum = stage;
    sum.end_attractor = count;
    sum.cost = 4.0 * count;
    if (lister->program->pulls[PULL_FIELD].used)
        pulls_add_stages(lister, PULL_FIELD);
    else
        lister_add_now(lister, sum);
    stage.name = "scale field";
    stage.form = STAGE_PLAIN;
    stage.function = "ls_scale_potential";
    lister_add_now(lister, stage);
}

void diagnostics_add_stages(Lister *lister) {
    SlotSet terms =
        SLOTS(SLOT_P, SLOT_V, SLOT_MASS, SLOT_POTENTIAL, SLOT_PASSIVE, SLOT_ID, SLOT_BIRTH_STEP);
    lister_add(lister, (Stage){"clear potential", .function = "ls_clear_potential",
                               .sets = SLOTS(SLOT_POTENTIAL, SLOT_WEIGHT_SUM)});
    if (lister->has->field)
        add_field(lister);
    if (lister->has->nbody)
        pulls_add_stages(lister, PULL_NBODY);
    if (lister->has->gravity)
        lister_add_now(lister, (Stage){"gravity", .function = "ls_add_height",
                                       .reads = SLOTS(SLOT_P), .writes = SLOTS(SLOT_POTENTIAL)});
    lister_add(lister, (Stage){"find largest", STAGE_REDUCE, "ls_find_largest_terms",
                               .reads = terms, .cost = 40});
    lister_add(lister, (Stage){"sum", STAGE_REDUCE, "ls_sum_terms", .reads = terms,
                               .awaits_all = true, .cost = 100});
}

static double sum_of(const uint32_t *words, size_t term) {
    uint32_t exponent = words[LS_SUMS_EXPONENTS + term];
    const uint32_t *limbs = words + LS_SUMS_LIMBS + 2 * term * LS_LIMBS;
    double sum = 0;
    for (size_t i = LS_LIMBS; i-- > 0;)
        sum = ldexp(sum, LS_LIMB_BITS) +
              (double)(int64_t)((uint64_t)limbs[2 * i + 1] << 32 | limbs[2 * i]);
    /* The exponent has two biases, and its term just fills the limbs. */
    return exponent == LS_NOT_A_SUM
               ? NAN
               : ldexp(sum, (int)exponent - 2 * 127 + 1 - (int)LS_LIMBS * LS_LIMB_BITS);
}

Diagnostics diagnostics_from_sums(const uint32_t *words) {
    Diagnostics sums = {
        .present = true, .kinetic = sum_of(words, 0), .potential = sum_of(words, 1)};
    for (size_t axis = 0; axis < 3; axis++) {
        sums.momentum[axis] = sum_of(words, 2 + axis);
        sums.angular_momentum[axis] = sum_of(words, 5 + axis);
    }
    return sums;
}

static const char *force_that_does_work(const Scene *scene) {
    for (size_t i = 0; i < scene->force_count; i++) {
        const Force *force = &scene->forces[i];
        ForceEffect effect = force_descriptor(force)->effect;
        if (effect == FORCE_PUSHES || effect == FORCE_DRAGS)
            return force_descriptor(force)->variant.name;
        if (force_is_limited(force))
            return "a force with only, from, until or region";
        if (force_varies(force))
            return "an animated force";
    }
    return NULL;
}

/* The first thing that adds or takes energy, or null. */
static const char *find_spoiler(const Program *program) {
    const Scene *scene = program->scene;
    const Features *has = &program->features;
    const Field *field = &scene->field;
    const struct {
        bool present;
        const char *name;
    } spoilers[] = {
        {scene->integrator == INTEGRATOR_DIRECT, "an integrator without inertia"},
        {features_kernels_push(has) ||
             slots_overlap(has->kernel_writes, SLOTS(SLOT_P, SLOT_V, SLOT_MASS)),
         "kernels"},
        {has->field && program->attractors.varies, "animated attractors"},
        {has->field && VALUE_ANY_ANIMATED(&field->strength, &field->falloff, &field->softening,
                                          &field->max_radius),
         "an animated field"},
        {has->field && field->normalize && field->max_radius.given, "normalize with max_radius"},
        {scene->collider_count > 0, "colliders"},
        {scene->contacts.wanted, "contacts"},
        {slots_have(has->kernel_writes, SLOT_DRAG), "PartDrag"},
        {scene->max_speed.given, "max_speed"},
        {has->late_births || has->deaths || has->release, "births, deaths or a release"},
    };
    for (size_t i = 0; i < COUNT_OF(spoilers); i++)
        if (spoilers[i].present)
            return spoilers[i].name;
    return force_that_does_work(scene);
}

void diagnostics_advise(const Program *program, const Reporter *reporter) {
    bool limited = program->scene->diagnostics.max_energy_drift > 0;
    const char *spoiler = limited ? find_spoiler(program) : NULL;
    if (spoiler)
        report(reporter, REPORT_WARNING,
               "%s: diagnostics.max_energy_drift: energy is not meant to be conserved with %s, so "
               "the limit may end a sound run; to record without one, set \"diagnostics\" to true",
               program->scene->path, spoiler);
}
