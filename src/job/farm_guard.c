/* A job whose tasks would all be refused is refused here, not in the queue. */
#include "job/farm_plan.h"

#include "bake/family.h"
#include "job/convert.h"
#include "job/reads.h"
#include "job/run_parts.h"

/* Looks as a task with --resume would, but asks for no frames, and so reads none. */
static Status check_bake(const char *directory, const BakeDescription *description, Error *error) {
    bool exists;
    TRY(bake_exists(directory, &exists, error));
    if (!exists)
        return STATUS_OK;
    Task *task;
    Status status = task_create(
        &(TaskOptions){directory, description, &(FrameList){0}, TASK_RESUME, .threads = 1}, &task,
        error);
    task_destroy(task);
    return status;
}

static Status check_shards(const char *root, const BakeDescription *whole, uint32_t count,
                           Error *error) {
    FolderPath folder = folder_path(root, "shards");
    for (uint32_t i = 0; i < count; i++) {
        BakeDescription shard = *whole;
        description_make_shard(&shard, i, count);
        TRY(check_bake(folder_path(folder.string, family_shard_name(i, count).string).string,
                       &shard, error));
    }
    return STATUS_OK;
}

static Status check_conversion(const FarmPlan *plan, const BakeDescription *description,
                               Error *error) {
    if (!plan->options->convert)
        return STATUS_OK;
    ConvertOptions options = {.source = plan->directory.bytes,
                              .output = plan->converted.bytes,
                              .changes.formats = plan->options->convert_formats};
    return convert_foresee(&options, description, error) == STATUS_OK
               ? STATUS_OK
               : error_prefix(error, "--convert: ");
}

static Status check_folder(const FarmPlan *plan, SceneFile *file, size_t wedge,
                           const Program *program, Error *error) {
    const RunOptions options = {.scene = plan->options->scene, .mode = TASK_RESUME, .wedge = -1};
    Run run = {.options = &options, .file = file, .root = plan->directory.bytes};
    Status status = wedge == 0 ? run_prepare_index(&run, error) : STATUS_OK;
    text_free(&run.index);
    TRY(status);
    BakeDescription description;
    FolderPath folder = run_bake_folder(&run, wedge);
    TRY(run_describe(&options, program, folder.string, &description, error));
    TRY(check_conversion(plan, &description, error));
    TRY(check_bake(folder.string, &description, error));
    return check_shards(run.root, &description, plan->options->shards, error);
}

Status farm_guard_wedge(FarmPlan *plan, SceneFile *file, size_t wedge, const Scene *scene,
                        Error *error) {
    Program *program;
    TRY(program_create(scene, NULL, &program, error));
    Status status = reads_add_program(&plan->reads, program, error);
    if (status == STATUS_OK)
        status = check_folder(plan, file, wedge, program, error);
    program_destroy(program);
    return status;
}
