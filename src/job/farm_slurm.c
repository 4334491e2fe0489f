/* Slurm: a job array, a job that depends on it, and a script that submits both.
 *
 * Users' text appears only inside single quotes, and never on an #SBATCH line, which has rules of
 * its own. */
#include "job/farm_plan.h"

#include "base/path.h"
#include "base/shell.h"

#include <string.h>

/* Within Slurm's defaults. */
enum {
    ARRAY_SIZE = 1000,            /* MaxArraySize is 1,001 */
    MAX_JOBS = 5000,              /* MaxJobCount is 10,000, for all of a cluster's users */
    MAX_SCRIPT_SIZE = 4000 * 1000 /* max_script_size is 4 MiB; users add lines of their own */
};

static void append_assignment(Text *script, const char *name, const char *value) {
    text_printf(script, "%s=", name);
    shell_append_word(script, value);
    text_append(script, "\n");
}

static void append_opening(const FarmPlan *plan, Text *script, const char *suffix,
                           const char *directives) {
    text_printf(script,
                "#!/bin/sh\n"
                "#SBATCH --job-name=%s%s\n"
                "#SBATCH --requeue\n"
                "#SBATCH --open-mode=append\n"
                "%s"
                "set -eu\n",
                plan->name, suffix, directives);
    append_assignment(script, "lodestone", text_string(&plan->program));
    append_assignment(script, "output", text_string(&plan->directory));
}

/* Terse, so that the most tasks there can be fit in one script. */
static void append_task_table(const FarmPlan *plan, Text *script) {
    text_append(script, "case $1 in\n");
    for (size_t i = 0; i < plan->task_count; i++) {
        text_printf(script, "%zu)", i);
        if (plan->wedge_count > 0)
            text_printf(script, " w=%zu", plan->tasks[i].wedge);
        if (plan->tasks[i].frames)
            text_printf(script, " f=%s", plan->tasks[i].frames);
        text_append(script, ";;\n");
    }
    text_append(script, "*) echo 'there is no such task' >&2 && exit 2;;\nesac\n");
}

static void append_task_command(const FarmPlan *plan, Text *script) {
    const FarmOptions *options = plan->options;
    /* In front of the command, so that none can clash with the script's own. */
    for (const SceneVariable *each = plan->variables; each; each = each->next) {
        text_printf(script, "%s=", each->name);
        shell_append_word(script, each->value);
        text_append(script, " ");
    }
    text_printf(script,
                "exec \"$lodestone\" run \"$scene\" --resume --progress plain -o \"$output%s\"",
                farm_task_folder(plan));
    if (options->shards > 0)
        text_printf(script, " --shard \"$1/%u\"", options->shards);
    if (plan->wedge_count > 0)
        text_append(script, " --wedge \"$w\"");
    if (options->chunk > 0)
        text_append(script, " --frames=\"$f\"");
    for (size_t i = 0; i < options->argument_count; i++) {
        text_printf(script, " \\\n    --%s", options->arguments[i].name);
        if (options->arguments[i].value) {
            text_append(script, "=");
            shell_append_word(script, options->arguments[i].value);
        }
    }
    text_append(script, "\n");
}

static const char TASK_LOOP[] =
    "\n"
    "# The arguments are the number of the array's first job, and the tasks in each job.\n"
    "task=$(((SLURM_ARRAY_TASK_ID + ${1:-0}) * ${2:-1}))\n"
    "end=$((task + ${2:-1} < tasks ? task + ${2:-1} : tasks))\n"
    "# On Slurm's SIGTERM the program saves a checkpoint. The trap makes the shell wait for that.\n"
    "trap 'exit 143' TERM\n"
    "while [ $((task + 1)) -lt $end ]; do\n"
    "    (become_task $task)\n"
    "    task=$((task + 1))\n"
    "done\n"
    "become_task $task\n";

static Status write_task(const FarmPlan *plan, Text *script, Error *error) {
    append_opening(plan, script, "", plan->options->needs_gpu ? "#SBATCH --gres=gpu:1\n" : "");
    append_assignment(script, "scene", text_string(&plan->scene));
    text_printf(script, "tasks=%zu\n\nbecome_task() {\n", plan->task_count);
    append_task_table(plan, script);
    append_task_command(plan, script);
    text_printf(script, "}\n%s", TASK_LOOP);
    if (script->length > MAX_SCRIPT_SIZE)
        return error_set(error, STATUS_INVALID,
                         "%s: the tasks' script would have %zu bytes, and Slurm takes 4 MB; use a "
                         "larger --chunk, fewer wedges or a shorter list of frames",
                         plan->options->scene, script->length);
    return STATUS_OK;
}

static void write_finish(const FarmPlan *plan, Text *script) {
    append_opening(plan, script, "-finish", "");
    text_append(script, "\n");
    if (plan->options->shards > 0)
        text_printf(script, "\"$lodestone\" merge \"$output%s\" -o \"$output\" --resume\n",
                    farm_task_folder(plan));
    text_printf(script, "%s\"$lodestone\" verify \"$output\"\n",
                plan->options->convert ? "" : "exec ");
    if (!plan->options->convert)
        return;
    text_append(script, "exec \"$lodestone\" convert \"$output\" --resume --progress plain -o ");
    shell_append_word(script, text_string(&plan->converted));
    if (plan->options->convert_formats) {
        text_append(script, " --format=");
        shell_append_word(script, plan->options->convert_formats);
    }
    text_append(script, "\n");
}

static const char SUBMIT_OPENING[] =
    "#!/bin/bash\n"
    "# Usage: bash submit.sh [SBATCH-OPTION...] [-- SBATCH-OPTION...]\n"
    "# Options before -- are for every job, and those after it for the tasks alone.\n"
    "# Prints the job ids, the finishing job's last. Submitting again makes only what is missing.\n"
    "# If any job is refused, those already queued are cancelled.\n"
    "set -eo pipefail\n";

static const char SUBMIT_BODY[] =
    "\n"
    "common=()\n"
    "while [ $# -gt 0 ] && [ \"$1\" != -- ]; do common+=(\"$1\") && shift; done\n"
    "[ $# = 0 ] || shift\n"
    "cd \"$folder\"\n"
    "mkdir -p logs\n"
    "logs=${folder//%/%%}/logs # Slurm expands % anywhere in a log's path\n"
    "\n"
    "queued=() # as sbatch prints them: ID, or ID;CLUSTER\n"
    "submit() {\n"
    "    queued+=(\"$(sbatch --parsable \"$@\")\")\n"
    "}\n"
    "withdraw() {\n"
    "    trap '' HUP INT TERM\n"
    "    for job in \"${queued[@]}\"; do\n"
    "        [ -n \"$job\" ] || continue\n"
    "        [[ $job == *';'* ]] && cluster=--clusters=${job#*;} || cluster=\n"
    "        scancel $cluster \"${job%%;*}\" && outcome=cancelled || outcome='COULD NOT CANCEL'\n"
    "        echo \"$0: the submission is incomplete; $outcome job $job\" >&2 || true\n"
    "    done\n"
    "}\n"
    "trap withdraw EXIT\n"
    "trap 'exit 129' HUP && trap 'exit 130' INT && trap 'exit 143' TERM\n"
    "\n"
    "each=$(((tasks + max_jobs - 1) / max_jobs))\n"
    "jobs=$(((tasks + each - 1) / each))\n"
    "for ((first = 0; first < jobs; first += array_size)); do\n"
    "    last=$((jobs - first < array_size ? jobs - first - 1 : array_size - 1))\n"
    "    submit --array=\"0-$last\" --output=\"$logs/task-%A_%a.log\" \"${common[@]}\" \"$@\" \\\n"
    "        task.sbatch \"$first\" \"$each\"\n"
    "done\n"
    "# If a task fails, the finishing job is cancelled: it might otherwise pass an older bake.\n"
    "submit --output=\"$logs/finish-%j.log\" \"${common[@]}\" --kill-on-invalid-dep=yes \\\n"
    "    --dependency=\"afterok$(printf ':%s' \"${queued[@]%%;*}\")\" finish.sbatch\n"
    "trap - EXIT\n"
    "printf '%s\\n' \"${queued[@]%%;*}\"\n";

Status farm_write_slurm(const FarmPlan *plan, const char *folder, GeneratedFiles *files,
                        Error *error) {
    if (strchr(folder, '\\'))
        return error_set(
            error, STATUS_INVALID,
            "%s: Slurm cannot name logs in a path with a backslash; choose another with -o",
            folder);
    Text *submit = files_add(files, path_join(folder, "submit.sh"));
    text_append(submit, SUBMIT_OPENING);
    append_assignment(submit, "folder", folder);
    text_printf(submit, "tasks=%zu\nmax_jobs=%d\narray_size=%d\n%s", plan->task_count, MAX_JOBS,
                ARRAY_SIZE, SUBMIT_BODY);
    TRY(write_task(plan, files_add(files, path_join(folder, "task.sbatch")), error));
    if (plan->task_count > MAX_JOBS)
        report(plan->options->reporter, REPORT_NOTE,
               "to stay within Slurm's limit on jobs, each makes up to %zu tasks in turn",
               (plan->task_count + MAX_JOBS - 1) / MAX_JOBS);
    write_finish(plan, files_add(files, path_join(folder, "finish.sbatch")));
    return text_check(submit, error);
}
