/* The generated part of a step's pass: the calls of its stages. */
#include "program/generate.h"

#include "program/adaptive.h"
#include "program/program.h"

#include <string.h>

void generate_copies(const PassSource *source, Glsl *glsl) {
    const Schedule *schedule = source->schedule;
    const Pass *pass = source->pass;
    bool reads = pass->reads_copy != NO_COPY;
    glsl_define(glsl, "ONE_GROUP", schedule->options.one_group);
    bool in_group = schedule->options.one_group && schedule->coupled;
    glsl_define(glsl, "COPY_IN_GROUP", in_group);
    glsl_define(glsl, "PUBLISHES", pass->publishes_copy != NO_COPY);
    glsl_define(glsl, "READS_COPY", reads || in_group);
    glsl_define(glsl, "ADDRESSES_COPY", pass_addresses_copy(schedule, pass));
    glsl_define(glsl, "PUBLISHES_ALL", schedule_publishes_all(schedule));
    glsl_define(glsl, "CHECKS_ROWS",
                !schedule->coupled && source->program->stages.row_reads != ROWS_OWN);
    glsl_define_size(glsl, "COPY_VECTORS",
                     size_divide_up(size_max(schedule->published.words, 1), 4));
    glsl_define_size(glsl, "COPY_SLICES", reads ? schedule->options.slice_count : 1);
    glsl_begin_list(glsl, "COPIES");
    for (uint32_t i = 0; reads && i < schedule->options.slice_count; i++)
        glsl_add_item(glsl, "%u", i);
    glsl_include(glsl, "others.glsl");
}

static void call_for_attractors(const PassSource *source, const Stage *stage, Text *text) {
    if (source->pass->piece_attractors > 0)
        text_printf(text, "LS_FOR_PIECE_OF_ATTRACTORS(%s)", stage->function);
    else if (stage->end_attractor - stage->first_attractor == source->schedule->options.unroll)
        text_printf(text, "LS_FOR_BLOCK_OF_ATTRACTORS(%uu, %s)", stage->first_attractor,
                    stage->function);
    else
        text_printf(text, "LS_FOR_ATTRACTORS(%uu, %uu, %s)", stage->first_attractor,
                    stage->end_attractor, stage->function);
}

static void call_for_each(const PassSource *source, const Stage *stage, Text *text) {
    static const char *const SUBJECTS[] = {[FOR_ALL] = "",
                                           [FOR_EXISTING] = "if (ls_exists(LS_THIS)) ",
                                           [FOR_MOVING] = "if (ls_moves(LS_THIS)) "};
    bool in_floats = stage->in_floats && scene_keeps_pairs(source->program->scene);
    text_append(text, in_floats ? "LS_EACH LS_IN_FLOATS(" : "LS_EACH ");
    if (stage->form == STAGE_KERNEL && stage->scope_at != 0)
        text_printf(text, "if (ls_is_in_scope(LS_THIS.group, %uu)) ", stage->scope_at);
    if (stage->form == STAGE_MOVE && stage->scope_at != 0)
        text_printf(text, "if (ls_scope_weight(LS_THIS, LS_THIS.start_P, %uu) >= 0.5) ",
                    stage->scope_at);
    if (stage->form == STAGE_KERNEL)
        text_printf(text, "LS_RUN_KERNEL(ls_kernel_%u)", stage->argument);
    else if (stage->form == STAGE_FORCE && stage->scope_at != 0)
        text_printf(text, "LS_ADD_SCOPED_FORCE(%s, %uu, %uu)", stage->function, stage->argument,
                    stage->scope_at);
    else if (stage->form == STAGE_FORCE)
        text_printf(text, "LS_THIS.force += %s(LS_THIS, %uu);", stage->function, stage->argument);
    else if (stage->form == STAGE_MOVE || stage->form == STAGE_MEET)
        text_printf(text, "%s(LS_THIS, %uu);", stage->function, stage->argument);
    else if (stage->form == STAGE_PLAIN)
        text_printf(text, "%s%s(LS_THIS);", SUBJECTS[stage->subjects], stage->function);
    else
        text_printf(text, "%s(LS_THIS, ls_each);", stage->function);
    text_append(text, in_floats ? ")" : "");
}

static void add_stage(const PassSource *source, const Stage *stage, int indent, Text *text) {
    if (pass_skips(source->pass, stage))
        return;
    if (source->schedule->options.one_group && schedule_publishes_for(source->schedule, stage))
        text_printf(text, "%*sls_publish_to_group();\n", indent, "");
    text_printf(text, "%*s", indent, "");
    if (stage->form == STAGE_ATTRACTORS)
        call_for_attractors(source, stage, text);
    else
        call_for_each(source, stage, text);
    text_append(text, "\n");
}

static bool is_like(const Stage *stage, const Stage *other) {
    return strcmp(stage->function, other->function) == 0;
}

static uint32_t count_like(const Stage *stage, const Stage *first, const Stage *end) {
    uint32_t count = 0;
    for (const Stage *other = first; other < end; other++)
        count += is_like(stage, other);
    return count;
}

/* Sets forces[i] for each stage i that is like `like`. */
static void add_force_loop(const Stage *first, const Stage *end, const Stage *like, Text *text) {
    uint32_t turns = 0;
    text_append(text, "    turn = 0u;\n    [[dont_unroll]] do {\n        uint at = 0u;\n");
    for (const Stage *stage = like; stage < end; stage++)
        if (is_like(stage, like))
            text_printf(text, "        if (turn == %uu) at = %uu;\n", turns++, stage->argument);
    text_printf(text, "        LS_EACH {\n            vec3 force = %s(LS_THIS, at);\n",
                like->function);
    for (const Stage *stage = like; stage < end; stage++)
        if (is_like(stage, like))
            text_printf(text, "            if (at == %uu) force_%td[ls_each] = force;\n",
                        stage->argument, stage - first);
    text_printf(text, "        }\n    } while (++turn < %uu);\n", turns);
}

/* lavapipe is slow to compile each call of a force, so there the forces of one type, among those
 * that begin at `first`, share a loop. They are still added in order. Returns the stage after
 * them, or `first` if there are no two alike. */
static const Stage *add_force_loops(const PassSource *source, const Stage *first,
                                    const Stage *limit, Text *text) {
    const Stage *end = first;
    bool repeats = false;
    for (; end < limit && end->form == STAGE_FORCE && end->scope_at == 0; end++)
        repeats |= end->shader && count_like(end, first, end) > 0;
    if (!repeats || source->schedule->options.loop_budget == 0)
        return first;
    text_append(text, "    {\n    uint turn;\n");
    for (const Stage *stage = first; stage < end; stage++)
        text_printf(text, "    vec3 force_%td[LS_PARTICLES];\n", stage - first);
    for (const Stage *stage = first; stage < end; stage++) {
        if (!stage->shader || count_like(stage, first, end) == 1)
            text_printf(text, "    LS_EACH force_%td[ls_each] = %s(LS_THIS, %uu);\n", stage - first,
                        stage->function, stage->argument);
        else if (count_like(stage, first, stage) == 0)
            add_force_loop(first, end, stage, text);
        text_printf(text, "    LS_EACH LS_THIS.force += force_%td[ls_each];\n", stage - first);
    }
    text_append(text, "    }\n");
    return end;
}

/* Returns the stage after those that it added, which are `first` and perhaps more up to `limit`. */
static const Stage *add_next(const PassSource *source, const Stage *first, const Stage *limit,
                             int indent, Text *text) {
    const Stage *next = add_force_loops(source, first, limit, text);
    if (next == first)
        add_stage(source, next++, indent, text);
    return next;
}

/* If the pass holds all the evaluations, which begin at `first`, a loop saves compiling each.
 * Returns the stage after them, or `first` if it does not. */
static const Stage *add_evaluation_loop(const PassSource *source, const Stage *first, Text *text) {
    const Stages *stages = &source->program->stages;
    uint32_t evaluations = source->program->features.evaluations, length = 0, moments = 0;
    if (first->evaluation != 0 || first[-1].evaluation != NO_EVALUATION)
        return first;
    while (first[length].evaluation == 0)
        length++;
    if (first + (size_t)evaluations * length > stages->items + source->pass->end_stage)
        return first;
    /* Two bits an evaluation, as a number: exact math would guard the index into an array. */
    for (uint32_t i = 0; i < evaluations * length; i++)
        moments |= (uint32_t)first[i].moment << 2 * first[i].evaluation;
    text_printf(text,
                "    for (ls_evaluation = 0; ls_evaluation < %u; ls_evaluation++) {\n"
                "        ls_look_at(%u >> 2 * ls_evaluation & 3);\n",
                evaluations, moments);
    for (const Stage *stage = first; stage < first + length;)
        stage = add_next(source, stage, first + length, 8, text);
    text_append(text, "    }\n");
    return first + (size_t)evaluations * length;
}

static void add_stages(const PassSource *source, Stretch stretch, int indent, Text *text) {
    static const char *const LOOKS[] = {"ls_look_at(LS_START)", "ls_look_at(LS_MIDDLE)",
                                        "ls_look_at(LS_END)", "ls_look_within(LS_THIS.instant)"};
    const Stage *stages = source->program->stages.items, *end = stages + stretch.end;
    int moment = -1, evaluation = NO_EVALUATION;
    for (const Stage *stage = stages + stretch.first, *next; stage < end; stage = next) {
        next = add_evaluation_loop(source, stage, text);
        if (next > stage) {
            moment = -1;
            continue;
        }
        if (stage->evaluation != NO_EVALUATION && stage->evaluation != evaluation)
            text_printf(text, "    ls_evaluation = %d;\n", evaluation = stage->evaluation);
        if (stage->moments != 0 && stage->moment != moment)
            text_printf(text, "%*s%s;\n", indent, "", LOOKS[moment = stage->moment]);
        next = add_next(source, stage, end, indent, text);
    }
}

static void add_adaptive_loop(const PassSource *source, Text *text) {
    if (source->pass->turns > 0)
        text_printf(text,
                    "    for (uint turn = 0u; turn < %uu && ls_is_unfinished(LS_THIS); turn++) {\n",
                    source->pass->turns);
    else
        text_append(text, "    while (ls_is_unfinished(LS_THIS)) {\n");
    add_stages(source, source->program->stages.loop, 8, text);
    text_append(text, "    }\n");
}

static void add_calls(const PassSource *source, Text *text) {
    const Pass *pass = source->pass;
    Stretch loop = source->program->stages.loop;
    text_append(text, "void ls_take_step() {\n");
    add_stages(source, (Stretch){pass->first_stage, pass->loops ? loop.first : pass->end_stage}, 4,
               text);
    if (pass->loops) {
        add_adaptive_loop(source, text);
        add_stages(source, (Stretch){loop.end, pass->end_stage}, 4, text);
    }
    if (stretch_length(source->schedule->loop) > 0 && pass->end_stage == loop.end)
        text_printf(text, "    ls_report_division(LS_THIS, %s);\n", pass->loops ? "true" : "false");
    text_append(text, "}\n");
}

static void add_function(const PassSource *source, const char *name, Stretch stages, Text *text) {
    text_printf(text, "void %s() {\n", name);
    add_stages(source, stages, 4, text);
    text_append(text, "}\n");
}

static void add_queued_calls(const PassSource *source, Text *text) {
    Stretch loop = source->program->stages.loop;
    add_function(source, "ls_enter_loop", (Stretch){source->pass->first_stage, loop.first}, text);
    add_function(source, "ls_take_turn", loop, text);
    add_function(source, "ls_leave_loop", (Stretch){loop.end, source->pass->end_stage}, text);
}

void generate_step(const PassSource *source, Glsl *glsl) {
    const Pass *pass = source->pass;
    glsl_define(glsl, "RUNS_KERNELS", pass->runs_kernels);
    generate_copies(source, glsl);
    generate_search(source, glsl);
    if (pass->runs_kernels)
        generate_kernels(source, glsl);
    scopes_declare(source->program, glsl);
    glsl_include(glsl, "step.comp");
    if (pass->routine == ROUTINE_MEASURE)
        glsl_include(glsl, "diagnostics.glsl");
    else if (source->program->scene->integrator == INTEGRATOR_ADAPTIVE)
        adaptive_declare(source->program, glsl);
    generate_pull_stages(source, glsl);
    for (uint32_t i = pass->first_stage; i < pass->end_stage; i++) {
        const Stage *stage = &source->program->stages.items[i];
        if (stage->declare)
            stage->declare(source->program, glsl);
        glsl_include(glsl, stage->shader);
    }
    text_append(glsl->text, "\n#line 1 \"generated\"\n");
    (pass->queues ? add_queued_calls : add_calls)(source, glsl->text);
    glsl_include(glsl, pass->queues ? "pass_queued.glsl" : "pass.glsl");
}
