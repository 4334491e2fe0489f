#include "program/portable.h"

#include "program/generate.h"
#include "shaders/shared.h"

static const ShaderOptions PORTABLE = {.group_size = 128,
                                       .particles = 1,
                                       .unroll = 4,
                                       .attractor_store = LS_STORE_STORAGE,
                                       .table_steps = 1,
                                       .sorts_rows = true,
                                       .slice_count = 1,
                                       .birth_runs = 1,
                                       .pulls = {{128, 1, 1, 1}, {128, 1, 1, 1}}};

void portable_schedule(const Program *program, bool sharded, Schedule *schedule) {
    ShaderOptions options = PORTABLE;
    options.sharded = sharded;
    schedule_make(program, &options, schedule);
}

static Status compile_pass(const PassSource *source, Text *glsl, Spirv *spirv, Error *error) {
    if (glsl) {
        generate_pass(source, glsl);
        TRY(text_check(glsl, error));
    }
    if (!spirv)
        return STATUS_OK;
    spirv_free(spirv);
    return generate_spirv(source, spirv, error);
}

Status portable_compile(const Program *program, Text *glsl, Spirv *spirv, Error *error) {
    ShaderOptions options = PORTABLE;
    options.one_group = true;
    Schedule schedule;
    schedule_make(program, &options, &schedule);
    Resources resources = resources_list(program, &schedule);
    for (const Pass *pass = schedule.passes; pass < schedule.passes + schedule.pass_count; pass++)
        TRY(compile_pass(&(PassSource){program, &schedule, &resources, pass}, glsl, spirv, error));
    return STATUS_OK;
}
