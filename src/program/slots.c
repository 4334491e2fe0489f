#include "program/slots.h"

#include "program/colliders.h"
#include "program/mesh_colliders.h"
#include "program/pulls.h"
#include "scene/descriptors.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

static_assert((int)SLOT_SCRATCH <= (int)FRAME_MAX_ATTRIBUTES, "a checkpoint holds all the state");

/* Checkpoints hold the names of the state's fields, so those never change. */
static const struct {
    const char *field;
    AttributeType type;
    const char *initial, *shown;
} FIELDS[SLOT_LOW_PARTS] = {
    [SLOT_P] = {"P", ATTRIBUTE_VEC3, "0", "P"},
    [SLOT_V] = {"v", ATTRIBUTE_VEC3, "0", "v"},
    [SLOT_ID] = {"id", ATTRIBUTE_INT, "0", "id"},
    [SLOT_AGE] = {"age", ATTRIBUTE_FLOAT, "0", "age"},
    [SLOT_LIFE] = {"life", ATTRIBUTE_FLOAT, "3.4028234e38", "life"},
    [SLOT_MASS] = {"mass", ATTRIBUTE_FLOAT, "1", "mass"},
    [SLOT_PSCALE] = {"pscale", ATTRIBUTE_FLOAT, "0.01", "pscale"},
    [SLOT_CD] = {"Cd", ATTRIBUTE_VEC3, "1", "Cd"},
    [SLOT_ALPHA] = {"Alpha", ATTRIBUTE_FLOAT, "1", "Alpha"},
    [SLOT_BIRTH_STEP] = {"birth_step", ATTRIBUTE_INT, "0"},
    [SLOT_BIRTH_LAG] = {"birth_lag", ATTRIBUTE_FLOAT, "0"},
    [SLOT_AGE_OFFSET] = {"age_offset", ATTRIBUTE_FLOAT, "0", "age"},
    [SLOT_RELEASE] = {"release", ATTRIBUTE_FLOAT, "0"},
    [SLOT_LAUNCH] = {"launch", ATTRIBUTE_VEC3, "0"},
    [SLOT_RAMPS] = {"ramps", ATTRIBUTE_UINT, "0"},
    [SLOT_BIRTH_CD] = {"birth_Cd", ATTRIBUTE_VEC3, "1"},
    [SLOT_BIRTH_PSCALE] = {"birth_pscale", ATTRIBUTE_FLOAT, "1"},
    [SLOT_MOTION] = {"motion", ATTRIBUTE_VEC3, "0", "v"},
    [SLOT_PASSIVE] = {"passive", ATTRIBUTE_UINT, "0"},
    [SLOT_DRAG] = {"drag", ATTRIBUTE_FLOAT, "0", "PartDrag"},
    [SLOT_P_LOW] = {"P_low", ATTRIBUTE_VEC3, "0"},
    [SLOT_V_LOW] = {"v_low", ATTRIBUTE_VEC3, "0"},
    [SLOT_GROUP] = {"group", ATTRIBUTE_UINT, "0x80000000u"},
    [SLOT_TURNING] = {"turning", ATTRIBUTE_VEC4, "0"},
    [SLOT_SOURCE] = {"source", ATTRIBUTE_INT, "0", "source"},
    [SLOT_PARENT] = {"parent", ATTRIBUTE_INT, "-1", "parent"},
    [SLOT_HITS] = {"hits", ATTRIBUTE_INT, "0", "hits"},
    [SLOT_HIT_P] = {"hit_P", ATTRIBUTE_VEC3, "0", "hit_P"},
    [SLOT_HIT_N] = {"hit_N", ATTRIBUTE_VEC3, "0", "hit_N"},
    [SLOT_SUPPORTS] = {"supports", ATTRIBUTE_UINT, "0"},
    [SLOT_FIT] = {"fit", ATTRIBUTE_FLOAT, "0"},
    [SLOT_SHIFT] = {"shift", ATTRIBUTE_VEC3, "0"},
    [SLOT_TOUCHES] = {"touches", ATTRIBUTE_FLOAT, "0"},
    [SLOT_HOST] = {"host", ATTRIBUTE_UINT, "0"},
    [SLOT_ANCHOR] = {"anchor", ATTRIBUTE_VEC3, "0"},
    [SLOT_STANCE] = {"stance", ATTRIBUTE_VEC3, "0"},
    [SLOT_H] = {"h", ATTRIBUTE_FLOAT, "ls_dt()"},
    [SLOT_ORIGIN] = {"origin", ATTRIBUTE_VEC3, "0"},
    [SLOT_START_P] = {"start_P", ATTRIBUTE_VEC3, "0"},
    [SLOT_START_V] = {"start_v", ATTRIBUTE_VEC3, "0"},
    [SLOT_FORCE] = {"force", ATTRIBUTE_VEC3, "0"},
    [SLOT_HELD_FORCE] = {"held_force", ATTRIBUTE_VEC3, "0"},
    [SLOT_WEIGHT_SUM] = {"weight_sum", ATTRIBUTE_FLOAT, "0"},
    [SLOT_SUM_V] = {"sum_v", ATTRIBUTE_VEC3, "0"},
    [SLOT_SUM_A] = {"sum_a", ATTRIBUTE_VEC3, "0"},
    [SLOT_DOOMED] = {"doomed", ATTRIBUTE_UINT, "0"},
    [SLOT_PULL_LOW] = {"pull_low", ATTRIBUTE_VEC3, "0"},
    [SLOT_POTENTIAL] = {"potential", ATTRIBUTE_VEC3, "0"},
    [SLOT_NEAR_OFFSET] = {"near_offset", ATTRIBUTE_VEC3, "0"},
    [SLOT_NEAR_VELOCITY] = {"near_velocity", ATTRIBUTE_VEC3, "0"},
    [SLOT_NEAR_WEIGHT] = {"near_weight", ATTRIBUTE_FLOAT, "0"},
    [SLOT_NEAR_PUSH] = {"near_push", ATTRIBUTE_VEC3, "0"},
    [SLOT_NEAR_OVERLAP] = {"near_overlap", ATTRIBUTE_FLOAT, "0"},
    [SLOT_GRAIN_P] = {"grain_P", ATTRIBUTE_VEC3, "0"},
    [SLOT_GRAIN_V] = {"grain_v", ATTRIBUTE_VEC3, "0"},
    [SLOT_GIVE] = {"give", ATTRIBUTE_FLOAT, "0"},
    [SLOT_ROUNDS] = {"rounds", ATTRIBUTE_UINT, "0"},
    [SLOT_TOUCHED] = {"touched", ATTRIBUTE_UINT, "0"},
    [SLOT_TICKS] = {"ticks", ATTRIBUTE_UINT, "0"},
    [SLOT_DEPTH] = {"depth", ATTRIBUTE_UINT, "0"},
    [SLOT_ATTEMPTS] = {"attempts", ATTRIBUTE_UINT, "0"},
    [SLOT_COLUMN] = {"column", ATTRIBUTE_UINT, "0"},
    [SLOT_STRIDES] = {"strides", ATTRIBUTE_UINT, "0"},
    [SLOT_FASTEST] = {"fastest", ATTRIBUTE_FLOAT, "0"},
    [SLOT_INSTANT] = {"instant", ATTRIBUTE_FLOAT, "0"},
    [SLOT_BASE_P] = {"base_P", ATTRIBUTE_VEC3, "0"},
    [SLOT_BASE_V] = {"base_v", ATTRIBUTE_VEC3, "0"},
    [SLOT_SLOPE] = {"slope", ATTRIBUTE_VEC3, "0"},
    [SLOT_STRAY] = {"stray", ATTRIBUTE_VEC3, "0"},
    [SLOT_GAIN] = {"gain", ATTRIBUTE_VEC3, "0"},
    [SLOT_OLD_STRAY] = {"old_stray", ATTRIBUTE_VEC3, "0"},
    [SLOT_OLD_GAIN] = {"old_gain", ATTRIBUTE_VEC3, "0"},
    [SLOT_ALL_STRAY] = {"all_stray", ATTRIBUTE_VEC3, "0"},
    [SLOT_ALL_GAIN] = {"all_gain", ATTRIBUTE_VEC3, "0"},
    [SLOT_BAD_STRAY] = {"bad_stray", ATTRIBUTE_VEC3, "0"},
    [SLOT_BAD_GAIN] = {"bad_gain", ATTRIBUTE_VEC3, "0"},
    [SLOT_PASSED_P] = {"passed_P", ATTRIBUTE_VEC3, "0"},
    [SLOT_PASSED_INSTANT] = {"passed_instant", ATTRIBUTE_FLOAT, "0"},
    [SLOT_PASSED_SECONDS] = {"passed_seconds", ATTRIBUTE_FLOAT, "0"},
    [SLOT_LAST_FORCE] = {"last_force", ATTRIBUTE_VEC3, "0"},
};

bool slot_has_low_part(const Scene *scene, Slot slot) {
    bool adaptive = scene->integrator == INTEGRATOR_ADAPTIVE;
    if (slot == SLOT_P || slot == SLOT_V || slot == SLOT_START_P || slot == SLOT_START_V)
        return scene_keeps_pairs(scene);
    if (slot >= SLOT_SLOPE && slot <= SLOT_BAD_GAIN)
        return adaptive && pulls_have_few_bodies(scene);
    return slot == SLOT_POTENTIAL ? scene->diagnostics.recorded
                                  : adaptive && (slot == SLOT_BASE_P || slot == SLOT_BASE_V);
}

Slot slot_low_part(Slot slot) {
    if (slot < SLOT_SCRATCH)
        return slot == SLOT_P ? SLOT_P_LOW : SLOT_V_LOW;
    return (Slot)(slot - SLOT_SCRATCH + SLOT_LOW_PARTS);
}

static Slot high_part(Slot slot) {
    return (Slot)(slot - SLOT_LOW_PARTS + SLOT_SCRATCH);
}

bool slot_exists(const Scene *scene, Slot slot) {
    if (slot >= SLOT_LOW_PARTS)
        return slot_has_low_part(scene, high_part(slot));
    if (slot >= SLOT_TICKS)
        return scene->integrator == INTEGRATOR_ADAPTIVE;
    if (slot >= SLOT_NEAR_OFFSET)
        return (slot >= SLOT_NEAR_WEIGHT && scene->contacts.wanted) ||
               (slot <= SLOT_NEAR_PUSH && scene_meeting_forces(scene) > 0);
    if (slot >= SLOT_FIT && slot <= SLOT_TOUCHES)
        return scene->contacts.wanted;
    if (slot >= SLOT_HOST && slot <= SLOT_STANCE)
        return colliders_stick(scene) && (slot != SLOT_STANCE || mesh_colliders_count(scene) > 0);
    if (slot == SLOT_P_LOW || slot == SLOT_V_LOW || slot == SLOT_PULL_LOW)
        return scene_keeps_pairs(scene);
    if (slot == SLOT_POTENTIAL)
        return scene->diagnostics.recorded;
    return slot < SLOT_CUSTOM + scene->attribute_count || slot >= SLOT_SCRATCH;
}

SlotInfo slot_info(const Scene *scene, Slot slot) {
    SlotInfo info;
    if (slot >= SLOT_CUSTOM && slot < SLOT_SCRATCH) {
        unsigned char index = (unsigned char)(slot - SLOT_CUSTOM);
        const Attribute *attribute = &scene->attributes[index].attribute;
        info = (SlotInfo){"", "0", *attribute, attribute->name};
        snprintf(info.field, sizeof info.field, "custom_%d", index);
        return info;
    }
    Slot whole = slot >= SLOT_LOW_PARTS ? high_part(slot) : slot;
    info = (SlotInfo){"", FIELDS[whole].initial, {"", FIELDS[whole].type}, FIELDS[whole].shown};
    snprintf(info.field, sizeof info.field, "%s%s", FIELDS[whole].field,
             whole == slot ? "" : "_low");
    /* The dot keeps the engine's own columns apart from any name that a scene can declare. */
    snprintf(info.attribute.name, sizeof info.attribute.name, "%s%s",
             (int)slot < BUILTIN_COUNT ? "" : ".", info.field);
    if (slot >= SLOT_SOURCE && slot < SLOT_SOURCE + OFFERED_COUNT)
        info.attribute = OFFERED_ATTRIBUTES[slot - SLOT_SOURCE];
    return info;
}

Slot slot_named(const Scene *scene, const char *name) {
    for (size_t i = 0; i < scene->attribute_count; i++)
        if (strcmp(scene->attributes[i].attribute.name, name) == 0)
            return (Slot)(SLOT_CUSTOM + i);
    if (scene_find_offered(name) >= 0)
        return (Slot)(SLOT_SOURCE + scene_find_offered(name));
    assert(attribute_find_builtin(name) >= 0);
    return (Slot)attribute_find_builtin(name);
}

SlotSet slots_of(const Slot *slots, size_t count) {
    SlotSet set = {0};
    for (size_t i = 0; i < count; i++)
        slots_add(&set, slots[i], true);
    return set;
}

SlotSet slots_of_attributes(AttributeMask attributes) {
    SlotSet set = {0};
    for (size_t i = 0; i < BUILTIN_COUNT + SCENE_MAX_ATTRIBUTES; i++) {
        Slot slot = (Slot)(i < BUILTIN_COUNT ? i : SLOT_CUSTOM + i - BUILTIN_COUNT);
        slots_add(&set, slot, attributes >> i & 1);
    }
    for (int i = 0; i < OFFERED_COUNT; i++)
        slots_add(&set, (Slot)(SLOT_SOURCE + i), attributes >> (OFFERED_FIRST_BIT + i) & 1);
    return set;
}

SlotSet slots_union(SlotSet a, SlotSet b) {
    for (size_t i = 0; i < COUNT_OF(a.words); i++)
        a.words[i] |= b.words[i];
    return a;
}

SlotSet slots_common(SlotSet a, SlotSet b) {
    for (size_t i = 0; i < COUNT_OF(a.words); i++)
        a.words[i] &= b.words[i];
    return a;
}

SlotSet slots_without(SlotSet set, SlotSet removed) {
    for (size_t i = 0; i < COUNT_OF(set.words); i++)
        set.words[i] &= ~removed.words[i];
    return set;
}

bool slots_any(SlotSet set) {
    return memcmp(&set, &NO_SLOTS, sizeof set) != 0;
}

void columns_lay_out(const Scene *scene, SlotSet slots, Columns *columns) {
    *columns = (Columns){.slots = slots};
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        if (!slots_have(slots, slot))
            continue;
        uint32_t components = ATTRIBUTE_TYPES[slot_info(scene, slot).attribute.type].components;
        columns->items[columns->count++] = (Column){slot, columns->words, components};
        columns->words += components;
    }
}

const Column *columns_find(const Columns *columns, Slot slot) {
    for (uint32_t i = 0; i < columns->count; i++)
        if (columns->items[i].slot == slot)
            return &columns->items[i];
    return NULL;
}
