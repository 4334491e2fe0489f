#include "sim/crowding.h"

#include "program/grids.h"

static void warn_of_crowd(const Crowding *crowding, const Engine *engine, uint32_t radius_at) {
    char radius[48];
    grids_name_radius(engine->program, radius_at, radius, sizeof radius);
    report(crowding->reporter, REPORT_WARNING,
           "%s: frame %d: a great many particles lie within %s of each other, and each meets all "
           "the rest, so the time grows as the square of their number; make the radius smaller, or "
           "spread them out",
           engine->program->scene->path, engine->state.frame + 1, radius);
}

static void warn_of_squeeze(const Crowding *crowding, const Engine *engine, uint32_t id) {
    report(crowding->reporter, REPORT_WARNING,
           "%s: frame %d: contacts: particle %u is pressed half its radius into another, and "
           "shrinks for a while, because the step is too long for its speed or its load, or it was "
           "born with no room; raise time.substeps or contacts.iterations, or spread the source",
           engine->program->scene->path, engine->state.frame + 1, id);
}

void crowding_warn(Crowding *crowding, const Engine *engine, const uint32_t *status) {
    bool crowded = status[LS_STATUS_CROWDED] != LS_NONE;
    bool squeezed = status[LS_STATUS_SQUEEZED] != LS_NONE;
    if (crowded && !crowding->warned_of_crowd)
        warn_of_crowd(crowding, engine, status[LS_STATUS_CROWDED]);
    if (squeezed && !crowding->warned_of_squeeze)
        warn_of_squeeze(crowding, engine, status[LS_STATUS_SQUEEZED]);
    crowding->warned_of_crowd |= crowded;
    crowding->warned_of_squeeze |= squeezed;
}
