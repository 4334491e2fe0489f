#include "program/layout.h"

#include "program/colliders.h"

static void add_output(const Scene *scene, const Features *has, Slot slot, Layout *layout) {
    size_t index = layout->output.attribute_count++;
    layout->output.attributes[index] = slot_info(scene, slot).attribute;
    layout->output_slots[index] = slot == SLOT_V && has->motion ? SLOT_MOTION : slot;
    if (scene->precision == PRECISION_EXTENDED && layout->output_slots[index] <= SLOT_V)
        layout->output.attributes[index].type = ATTRIBUTE_DVEC3;
}

static bool turns_instances(const Scene *scene, const Attribute *attribute) {
    return scene->output.instance && attribute->role == ROLE_QUATERNION &&
           strcmp(attribute->name, "orient") == 0;
}

static void decide_output(const Scene *scene, const Features *has, Layout *layout) {
    for (size_t i = 0; i < scene->output.attribute_count; i++)
        add_output(scene, has, slot_named(scene, scene->output.attributes[i]), layout);
    if (scene->output.attribute_count > 0)
        return;
    static const Slot usual[] = {SLOT_P, SLOT_V, SLOT_ID, SLOT_CD, SLOT_PSCALE};
    SlotSet set = slots_union(has->from_sources, has->kernel_writes);
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (usual[i] <= SLOT_ID || slots_have(set, usual[i]))
            add_output(scene, has, usual[i], layout);
    for (size_t i = 0; i < scene->attribute_count; i++)
        if (scene->attributes[i].implied || turns_instances(scene, &scene->attributes[i].attribute))
            add_output(scene, has, (Slot)(SLOT_CUSTOM + i), layout);
}

static SlotSet needed_by_users(const Features *has, const Layout *layout) {
    SlotSet wanted = slots_of(layout->output_slots, layout->output.attribute_count);
    SlotSet stored = {0};
    for (Slot slot = 0; slot < SLOT_SCRATCH; slot++) {
        bool varies = slot >= SLOT_CUSTOM || slot == SLOT_V || slot == SLOT_AGE ||
                      (slot >= SLOT_SOURCE && slot <= SLOT_HIT_N) ||
                      slots_have(has->from_sources, slot);
        bool used = slots_have(wanted, slot) || slots_have(has->kernel_writes, slot) ||
                    (varies && slots_have(has->kernel_reads, slot));
        /* Where nothing dies, an id is a row's number; but a probe's rows must keep their goals. */
        slots_add(&stored, slot, slot == SLOT_ID ? has->deaths || has->goals : used);
    }
    return stored;
}

void layout_decide(const Scene *scene, const Features *has, Layout *layout) {
    decide_output(scene, has, layout);
    SlotSet stored = needed_by_users(has, layout);
    slots_add(&stored, SLOT_PSCALE,
              colliders_use_radius(scene) && slots_have(has->from_sources, SLOT_PSCALE));
    bool color = has->color_ramps && slots_have(stored, SLOT_CD);
    bool radius = has->radius_ramps && slots_have(stored, SLOT_PSCALE);
    bool age_is_set = slots_have(slots_union(has->from_sources, has->kernel_writes), SLOT_AGE);
    slots_add(&stored, SLOT_P, true);
    slots_add(&stored, SLOT_V,
              scene->integrator != INTEGRATOR_NONE || scene->collider_count > 0 ||
                  scene->diagnostics.recorded);
    slots_add(&stored, SLOT_P_LOW, scene_keeps_pairs(scene));
    slots_add(&stored, SLOT_V_LOW, scene_keeps_pairs(scene) && slots_have(stored, SLOT_V));
    slots_add(&stored, SLOT_LIFE, slots_have(has->from_sources, SLOT_LIFE));
    slots_add(&stored, SLOT_MASS, slots_have(has->from_sources, SLOT_MASS));
    slots_add(&stored, SLOT_BIRTH_STEP, has->clock);
    slots_add(&stored, SLOT_BIRTH_LAG, has->late_births);
    slots_add(&stored, SLOT_AGE_OFFSET, has->clock && age_is_set);
    slots_add(&stored, SLOT_RELEASE, has->release);
    slots_add(&stored, SLOT_LAUNCH, has->release);
    slots_add(&stored, SLOT_RAMPS, color || radius);
    slots_add(&stored, SLOT_BIRTH_CD, color);
    slots_add(&stored, SLOT_BIRTH_PSCALE, radius);
    slots_add(&stored, SLOT_PASSIVE, has->passive && has->nbody);
    slots_add(&stored, SLOT_GROUP, scene->group_count > 0);
    slots_add(&stored, SLOT_TURNING,
              has->orients && slots_have(stored, slot_named(scene, "orient")));
    slots_add(&stored, SLOT_MOTION, slots_have(stored, SLOT_TURNING) && has->motion);
    slots_add(&stored, SLOT_V, slots_have(stored, SLOT_TURNING) || has->spawns);
    slots_add(&stored, SLOT_HITS, has->spawns_on_hits);
    bool hits = slots_overlap(stored, SLOTS(SLOT_HITS, SLOT_HIT_P, SLOT_HIT_N));
    slots_add(&stored, SLOT_SUPPORTS, hits && scene->collider_count > 0);
    for (Slot slot = SLOT_FIT; slot <= SLOT_STANCE; slot++)
        slots_add(&stored, slot, slot_exists(scene, slot));
    columns_lay_out(scene, stored, &layout->state);
}
