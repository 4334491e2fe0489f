#include "job/farm_plan.h"

#include "base/absolute.h"
#include "base/path.h"
#include "base/stop.h"
#include "job/reads.h"
#include "program/portable.h"

#include <ctype.h>
#include <string.h>

static Status add_task(FarmPlan *plan, FarmTask task, Error *error) {
    if (plan->task_count == FARM_MAX_TASKS)
        return error_set(error, STATUS_INVALID, "%s: more than %d tasks; use a larger --chunk",
                         plan->options->scene, FARM_MAX_TASKS);
    if (!memory_reserve(&plan->tasks, &plan->task_capacity, plan->task_count + 1, sizeof task))
        return error_memory(error);
    plan->tasks[plan->task_count++] = task;
    return STATUS_OK;
}

/* Adds a task for the next chunk of `frames` after `*last`, and moves `*last` to its end. */
static Status add_chunk(FarmPlan *plan, size_t wedge, const FrameList *frames, int64_t *last,
                        Error *error) {
    FrameList chunk = {0};
    Status status = STATUS_OK;
    int32_t frame;
    for (uint32_t taken = 0; status == STATUS_OK && taken < plan->options->chunk &&
                             frame_list_next(frames, *last, &frame);
         taken++) {
        status = frame_list_add(&chunk, (FrameRange){frame, frame, 1}, error);
        *last = frame;
    }
    Text spelling = {0};
    frame_list_print(&chunk, &spelling);
    FarmTask task = {wedge, arena_copy_string(&plan->strings, text_string(&spelling))};
    if (status == STATUS_OK)
        status =
            task.frames && !spelling.failed ? add_task(plan, task, error) : error_memory(error);
    text_free(&spelling);
    frame_list_free(&chunk);
    return status;
}

static Status add_tasks(FarmPlan *plan, size_t wedge, const FrameList *frames, Error *error) {
    if (plan->options->chunk == 0) {
        for (uint32_t i = 0; i < size_max(plan->options->shards, 1); i++)
            TRY(add_task(plan, (FarmTask){.wedge = wedge}, error));
        return STATUS_OK;
    }
    int32_t next;
    for (int64_t last = INT64_MIN; frame_list_next(frames, last, &next);)
        TRY(add_chunk(plan, wedge, frames, &last, error));
    return STATUS_OK;
}

/* A kernel that does not compile should fail here, not in the queue. */
static Status check_program(const FarmOptions *options, const Scene *scene, Error *error) {
    Program *program;
    TRY(program_create(scene, options->reporter, &program, error));
    Spirv spirv = {0};
    Status status = portable_compile(program, NULL, &spirv, error);
    if (status == STATUS_OK && options->shards > 0)
        status = program_check_shardable(program, 0, options->reporter, error);
    spirv_free(&spirv);
    program_destroy(program);
    return status;
}

static Status describe_job(FarmPlan *plan, const Scene *scene, Error *error) {
    const FarmOptions *options = plan->options;
    TRY(check_program(options, scene, error));
    if (scene->math == MATH_FAST && (options->chunk > 0 || options->shards > 0))
        report(options->reporter, REPORT_WARNING,
               "in fast math, every task must run on the same model of device and driver");
    const char *name = scene->output.name;
    for (size_t i = 0; name[i] && i + 1 < sizeof plan->name; i++)
        plan->name[i] =
            (char)(isalnum((unsigned char)name[i]) || strchr(".-", name[i]) ? name[i] : '_');
    TRY(absolute_path(options->scene, &plan->scene, error));
    TRY(absolute_path(options->directory ? options->directory : scene->output.directory,
                      &plan->directory, error));
    if (options->convert)
        TRY(absolute_path(options->convert, &plan->converted, error));
    if (!options->program)
        return absolute_program(&plan->program, error);
    if (strchr(options->program, '/'))
        return absolute_path(options->program, &plan->program, error);
    text_append(&plan->program, options->program);
    return text_check(&plan->program, error);
}

/* A node's own environment might lead the scene's paths to other files. */
static Status pin_variables(FarmPlan *plan, const Scene *scene, Error *error) {
    for (const SceneVariable *each = scene->variables; each; each = each->next) {
        const SceneVariable *known = plan->variables;
        while (known && strcmp(known->name, each->name) != 0)
            known = known->next;
        if (known)
            continue;
        SceneVariable *copy = arena_allocate(&plan->strings, 1, sizeof *copy);
        if (copy)
            *copy =
                (SceneVariable){arena_copy_string(&plan->strings, each->name),
                                arena_copy_string(&plan->strings, each->value), plan->variables};
        if (!copy || !copy->name || !copy->value)
            return error_memory(error);
        plan->variables = copy;
    }
    return STATUS_OK;
}

static Status plan_wedge(FarmPlan *plan, SceneFile *file, size_t wedge, Error *error) {
    if (stop_signal())
        return stop_error(error);
    Scene *scene;
    TRY(scene_build(file, wedge, wedge == 0 ? plan->options->reporter : NULL, &scene, error));
    Status status = wedge == 0 ? describe_job(plan, scene, error) : STATUS_OK;
    if (status == STATUS_OK)
        status = farm_guard_wedge(plan, file, wedge, scene, error);
    if (status == STATUS_OK)
        status = add_tasks(plan, wedge, &scene->output.frames, error);
    if (status == STATUS_OK)
        status = pin_variables(plan, scene, error);
    scene_destroy(scene);
    return status;
}

static Status plan_job(FarmPlan *plan, SceneFile *file, Error *error) {
    plan->wedge_count = scene_file_wedge_count(file);
    if (plan->wedge_count > 0 && plan->options->shards > 0)
        return error_set(error, STATUS_INVALID,
                         "--shards: %s has wedges, which are split by --chunk or not at all",
                         plan->options->scene);
    for (size_t wedge = 0; wedge < size_max(plan->wedge_count, 1); wedge++)
        TRY(plan_wedge(plan, file, wedge, error));
    return STATUS_OK;
}

static Status write_job(const FarmPlan *plan, GeneratedFiles *files, Error *error) {
    char *folder = path_join(text_string(&plan->directory), "farm");
    if (!folder)
        return error_memory(error);
    Status status = plan->options->manager == FARM_SLURM
                        ? farm_write_slurm(plan, folder, files, error)
                        : farm_write_openjd(plan, folder, files, error);
    memory_free(folder);
    for (size_t i = 0; i < files->count && status == STATUS_OK; i++)
        if (files->items[i].path)
            status = reads_check_output(&plan->reads, files->items[i].path, error);
    return status;
}

Status farm_prepare(const FarmOptions *options, GeneratedFiles *files, size_t *task_count,
                    Error *error) {
    SceneFile *file;
    TRY(scene_file_open(options->scene, &options->overrides, &file, error));
    FarmPlan plan = {.options = options};
    Status status = plan_job(&plan, file, error);
    if (status == STATUS_OK)
        status = write_job(&plan, files, error);
    *task_count = plan.task_count;
    readset_free(&plan.reads);
    arena_free(&plan.strings);
    memory_free(plan.tasks);
    text_free(&plan.directory);
    text_free(&plan.converted);
    text_free(&plan.scene);
    text_free(&plan.program);
    scene_file_destroy(file);
    return status;
}
