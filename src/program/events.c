#include "program/events.h"

#include "program/adaptive.h"
#include "program/colliders.h"
#include "program/generate.h"
#include "program/lister.h"
#include "scene/births.h"
#include "scene/descriptors.h"
#include "scene/pack.h"
#include "shaders/events/event_layout.h"

#include <assert.h>
#include <math.h>

static_assert(LS_EVENTS_TALLIES + SCENE_MAX_SPAWNS <= LS_EVENTS_HEADER, "a tally for each spawn");
static_assert(LS_ON_DEATH == TRIGGER_DEATH && LS_ON_LIFE == TRIGGER_LIFE,
              "they are packed as they are");

enum {
    MOST_CONTACTS = 18,
    SPAWN_COST = 10,
};

static bool counts_hits(const Program *program) {
    return slots_have(program->layout.state.slots, SLOT_SUPPORTS);
}

bool events_follow_paths(const Program *program) {
    return counts_hits(program) || program->features.spawns;
}

void events_lay_out_bequests(const Scene *scene, Columns *bequests) {
    AttributeMask inherited = 0;
    for (size_t i = 0; i < scene->source_count; i++)
        inherited |= scene->sources[i].spawn.inherit;
    columns_lay_out(scene, slots_of_attributes(inherited), bequests);
}

uint32_t events_bequests_taken(const Program *program, const Source *source) {
    SlotSet inherited = slots_of_attributes(source->spawn.inherit);
    uint32_t taken = 0;
    for (uint32_t i = 0; i < program->bequests.count; i++) {
        Slot slot = program->bequests.items[i].slot;
        taken |= (uint32_t)slots_have(inherited, slot) << i;
    }
    return taken;
}

uint32_t events_words(const Program *program) {
    return LS_EVENT_BEQUESTS + program->bequests.words;
}

uint32_t events_vectors(const Scene *scene) {
    return (uint32_t)scene->spawn_count * LS_SPAWN_VECTORS;
}

static bool is_timed(const Scene *scene, const Source *source) {
    return source->from > -scene->time.preroll / scene->time.fps || isfinite(source->until);
}

bool events_vary(const Scene *scene) {
    for (size_t i = 0; i < scene->source_count; i++)
        if (source_spawns(&scene->sources[i]) && is_timed(scene, &scene->sources[i]))
            return true;
    return false;
}

void events_pack(const Scene *scene, const Moment *moment, uint32_t *words) {
    for (size_t i = 0; i < scene->source_count; i++) {
        const Source *source = &scene->sources[i];
        if (!source_spawns(source))
            continue;
        double from =
            is_timed(scene, source) ? births_steps_at(&scene->time, source->from) : -INFINITY;
        double until = births_steps_at(&scene->time, source->until);
        const double when[] = {source->spawn.min_impact, source->spawn.rate, from - moment->step};
        words[4 * LS_SPAWN_WHOSE] = source->spawn.parents;
        words[4 * LS_SPAWN_WHOSE + 1] = source->spawn.on;
        pack_vec4(words + 4 * LS_SPAWN_WHEN, when, until - moment->step);
        words += 4 * LS_SPAWN_VECTORS;
    }
}

static void declare_layout(const Program *program, Glsl *glsl) {
    glsl_define_size(glsl, "EVENT_WORDS", events_words(program));
    generate_columns(program->scene, "BEQUESTS", &program->bequests, program->bequests.slots, glsl);
    glsl_include(glsl, "event_layout.h");
}

void events_declare_births(const Program *program, Glsl *glsl) {
    glsl_define(glsl, "SPAWNS", (int64_t)program->scene->spawn_count);
    if (!program->features.spawns)
        return;
    const Column *color = columns_find(&program->bequests, SLOT_CD);
    glsl_define_size(glsl, "BEQUEST_OF_COLOR", color ? 1U << (color - program->bequests.items) : 0);
    declare_layout(program, glsl);
    glsl_include(glsl, "newborn_of_event.glsl");
}

/* Does all of a step's change of velocity come evenly, with nothing near that a bulge might cross?
 */
static bool flights_are_parabolas(const Program *program) {
    const Scene *scene = program->scene;
    const Features *has = &program->features;
    bool even = scene->integrator != INTEGRATOR_EULER && scene->integrator != INTEGRATOR_DIRECT &&
                scene->integrator != INTEGRATOR_NONE;
    for (size_t i = 0; i < scene->force_count; i++)
        even &= force_flow(&scene->forces[i]) == FLOW_NONE;
    return even && scene->collider_count == 0 && !scene->contacts.wanted &&
           !scene->max_speed.given && !has->drag &&
           !slots_overlap(has->kernel_writes, SLOTS(SLOT_P, SLOT_V));
}

/* `collides` says that the pass is the one that has the colliders' functions. */
static void declare_events(const Program *program, bool collides, Glsl *glsl) {
    const Scene *scene = program->scene;
    if (glsl_has_included(glsl, "events.glsl"))
        return;
    glsl_define(glsl, "COLLIDES", collides);
    glsl_define(glsl, "HITS", counts_hits(program));
    glsl_define(glsl, "SPAWNS", (int64_t)scene->spawn_count);
    glsl_define_size(glsl, "SPAWNS_AT", program->constants.spawns_at);
    glsl_define(glsl, "SWEEPS_MOVING_MESHES", colliders_have_moving_mesh(scene));
    glsl_define(glsl, "FLIGHTS_CURVE", flights_are_parabolas(program));
    glsl_define(glsl, "CHILDREN_ARE_OVERTAKEN",
                !events_let_children_catch_up(program) && colliders_move(scene));
    declare_layout(program, glsl);
    if (collides)
        colliders_stage(program).declare(program, glsl);
    glsl_include(glsl, "contact_log.glsl");
    glsl_include(glsl, "events.glsl");
}

static void declare_path(const Program *program, Glsl *glsl) {
    declare_events(program, program->scene->collider_count > 0, glsl);
}

static void declare_late_death(const Program *program, Glsl *glsl) {
    declare_events(program, false, glsl);
}

static void prepare_to_note(const Program *program, Stage *stage) {
    const Scene *scene = program->scene;
    stage->form = STAGE_NOTE;
    stage->subjects = FOR_EXISTING;
    stage->reads =
        slots_union(slots_union(stage->reads, program->bequests.slots),
                    SLOTS(SLOT_P, SLOT_V, SLOT_ORIGIN, SLOT_START_V, SLOT_H, SLOT_BIRTH_LAG,
                          SLOT_AGE_OFFSET, SLOT_LIFE, SLOT_GROUP, SLOT_HITS));
    slots_add(&stage->writes, SLOT_DOOMED, true);
    stage->notes_events = program->features.spawns;
    stage->iterations += MOST_CONTACTS + 1;
    for (size_t i = 0; i < scene->source_count; i++) {
        const Source *source = &scene->sources[i];
        double events = source->spawn.on == TRIGGER_COLLISION
                            ? MOST_CONTACTS
                            : source->spawn.rate * scene->time.dt + 1;
        stage->iterations +=
            source_spawns(source) ? (uint32_t)(events + 2) * (MOST_CONTACTS + 2) : 0;
        stage->cost +=
            source_spawns(source) * SPAWN_COST * (1 + source->spawn.rate * scene->time.dt);
    }
}

void events_add_path(Lister *lister) {
    const Program *program = lister->program;
    bool collides = program->scene->collider_count > 0;
    Stage stage = collides ? colliders_stage(program) : (Stage){0};
    stage.name = collides ? "collide, note events" : "note events";
    stage.function = "ls_follow_path";
    stage.declare = declare_path;
    prepare_to_note(program, &stage);
    if (counts_hits(program))
        stage.writes =
            slots_union(stage.writes, SLOTS(SLOT_HITS, SLOT_HIT_P, SLOT_HIT_N, SLOT_SUPPORTS));
    lister_add_now(lister, stage);
}

void events_add_late_deaths(Lister *lister) {
    Stage stage = {"note deaths", .function = "ls_note_late_death", .declare = declare_late_death};
    prepare_to_note(lister->program, &stage);
    lister_add_now(lister, stage);
}

bool events_let_children_catch_up(const Program *program) {
    return !pulls_any(program) && !program->features.grids &&
           program->stages.row_reads == ROWS_OWN && !adaptive_shares_division(program);
}

bool events_have_generations(const Scene *scene) {
    Groups parents = 0, children = 0;
    for (size_t i = 0; i < scene->source_count; i++) {
        parents |= scene->sources[i].spawn.parents;
        children |= source_spawns(&scene->sources[i]) ? scene->sources[i].group : 0;
    }
    return parents & children;
}
