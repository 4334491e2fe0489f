/* An Open Job Description template, revision 2023-09, as JSON.
 *
 * No shell is involved. Arguments are format strings, with no way to escape "{{", so users' text
 * appears only as the default of a job parameter, which is never expanded. The parameters are
 * STRINGs because a PATH's default may not be absolute. */
#include "job/farm_plan.h"

#include "base/path.h"
#include "base/unicode.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define VARIABLE_PREFIX "Env_"

/* The specification's limits. */
enum {
    MAX_RANGE_ITEMS = 1024,
    MAX_STRING_LENGTH = 1024,
    MAX_PARAMETERS = 50,
    MAX_NAME_LENGTH = 64,
    FIXED_PARAMETERS = 3,
    NOTICE_SECONDS = 30,
};

static Status check_string(const char *string, Error *error) {
    size_t left = strlen(string), size = 1;
    uint32_t code_point;
    for (const char *at = string; left > 0 && size > 0; at += size, left -= size)
        size = unicode_decode(at, left, &code_point);
    if (left > 0 || strlen(string) > MAX_STRING_LENGTH)
        return error_set(error, STATUS_INVALID,
                         "%.80s: Open Job Description takes only UTF-8 of at most %d bytes", string,
                         MAX_STRING_LENGTH);
    return STATUS_OK;
}

static Status check_limits(const FarmPlan *plan, Error *error) {
    const FarmOptions *options = plan->options;
    if (options->chunk > 0 && plan->task_count > MAX_RANGE_ITEMS)
        return error_set(
            error, STATUS_INVALID,
            "%zu chunks, but Open Job Description lists at most %d; use a larger --chunk",
            plan->task_count, MAX_RANGE_ITEMS);
    size_t room = MAX_PARAMETERS - FIXED_PARAMETERS - (options->convert != NULL);
    if (options->argument_count > room)
        return error_set(error, STATUS_INVALID,
                         "Open Job Description has room for %zu options; move some into the scene",
                         room);
    TRY(check_string(text_string(&plan->converted), error));
    size_t parameters = options->argument_count;
    for (const SceneVariable *each = plan->variables; each; each = each->next, parameters++) {
        TRY(check_string(each->value, error));
        if (strlen(VARIABLE_PREFIX) + strlen(each->name) > MAX_NAME_LENGTH)
            return error_set(error, STATUS_INVALID,
                             "$%s: Open Job Description needs a shorter name", each->name);
    }
    if (parameters > room)
        return error_set(error, STATUS_INVALID,
                         "Open Job Description has room for %zu options and environment variables; "
                         "write some of the scene's paths out",
                         room);
    TRY(check_string(text_string(&plan->program), error));
    TRY(check_string(text_string(&plan->scene), error));
    TRY(check_string(text_string(&plan->directory), error));
    for (size_t i = 0; i < options->argument_count; i++)
        TRY(check_string(options->arguments[i].value ? options->arguments[i].value : "", error));
    for (size_t i = 0; options->chunk > 0 && i < plan->task_count; i++)
        TRY(check_string(plan->tasks[i].frames, error));
    return STATUS_OK;
}

static void write_parameter(JsonWriter *json, const char *name, const char *description,
                            const char *value) {
    json_begin_object(json, NULL, JSON_INLINE);
    json_write_string(json, "name", name);
    json_write_string(json, "type", "STRING");
    json_write_string(json, "description", description);
    json_write_string(json, "default", value);
    json_end_object(json);
}

static void write_parameters(const FarmPlan *plan, JsonWriter *json) {
    json_begin_array(json, "parameterDefinitions", JSON_LINES);
    write_parameter(json, "Lodestone", "The program", text_string(&plan->program));
    write_parameter(json, "Scene", "The scene file", text_string(&plan->scene));
    write_parameter(json, "Output", "The bake's folder", text_string(&plan->directory));
    if (plan->options->convert)
        write_parameter(json, "Converted", "Where the bake is converted to",
                        text_string(&plan->converted));
    for (size_t i = 0; i < plan->options->argument_count; i++) {
        const FarmArgument *argument = &plan->options->arguments[i];
        char name[32], description[64];
        snprintf(name, sizeof name, "Option%zu", i);
        snprintf(description, sizeof description, "The value of --%s", argument->name);
        if (argument->value)
            write_parameter(json, name, description, argument->value);
    }
    for (const SceneVariable *each = plan->variables; each; each = each->next) {
        char name[MAX_NAME_LENGTH + 1];
        snprintf(name, sizeof name, VARIABLE_PREFIX "%s", each->name);
        write_parameter(json, name, "An environment variable in the scene's paths", each->value);
    }
    json_end_array(json);
}

static void write_environment(const FarmPlan *plan, JsonWriter *json) {
    if (!plan->variables)
        return;
    json_begin_array(json, "jobEnvironments", JSON_LINES);
    json_begin_object(json, NULL, JSON_LINES);
    json_write_string(json, "name", "Paths");
    json_begin_object(json, "variables", JSON_LINES);
    for (const SceneVariable *each = plan->variables; each; each = each->next) {
        char value[2 * MAX_NAME_LENGTH];
        snprintf(value, sizeof value, "{{Param." VARIABLE_PREFIX "%s}}", each->name);
        json_write_string(json, each->name, value);
    }
    json_end_object(json);
    json_end_object(json);
    json_end_array(json);
}

/* The caller adds the range and closes the object. */
static void begin_task_parameter(JsonWriter *json, const char *name, const char *type) {
    json_begin_object(json, NULL, JSON_INLINE);
    json_write_string(json, "name", name);
    json_write_string(json, "type", type);
}

static void write_counter(JsonWriter *json, const char *name, size_t count) {
    char range[32];
    snprintf(range, sizeof range, count > 1 ? "0-%zu" : "%zu", count - 1);
    begin_task_parameter(json, name, "INT");
    json_write_string(json, "range", range);
    json_end_object(json);
}

static void write_chunks(const FarmPlan *plan, JsonWriter *json) {
    begin_task_parameter(json, "Frames", "STRING");
    json_begin_array(json, "range", JSON_INLINE);
    for (size_t i = 0; i < plan->task_count; i++)
        json_write_string(json, NULL, plan->tasks[i].frames);
    json_end_array(json);
    json_end_object(json);
    if (plan->wedge_count == 0)
        return;
    begin_task_parameter(json, "Wedge", "INT");
    json_begin_array(json, "range", JSON_INLINE);
    for (size_t i = 0; i < plan->task_count; i++)
        json_write_integer(json, NULL, (int64_t)plan->tasks[i].wedge);
    json_end_array(json);
    json_end_object(json);
}

static void write_task_space(const FarmPlan *plan, JsonWriter *json) {
    const FarmOptions *options = plan->options;
    if (options->chunk == 0 && options->shards == 0 && plan->wedge_count == 0)
        return;
    json_begin_object(json, "parameterSpace", JSON_LINES);
    json_begin_array(json, "taskParameterDefinitions", JSON_LINES);
    if (options->chunk > 0)
        write_chunks(plan, json);
    else
        write_counter(json, options->shards > 0 ? "Shard" : "Wedge", plan->task_count);
    json_end_array(json);
    /* In pairs, since wedges may differ in their frames. */
    if (options->chunk > 0 && plan->wedge_count > 0)
        json_write_string(json, "combination", "(Wedge, Frames)");
    json_end_object(json);
}

static void write_gpu_requirement(JsonWriter *json) {
    json_begin_object(json, "hostRequirements", JSON_INLINE);
    json_begin_array(json, "amounts", JSON_INLINE);
    json_begin_object(json, NULL, JSON_INLINE);
    json_write_string(json, "name", "amount.worker.gpu");
    json_write_integer(json, "min", 1);
    json_end_object(json);
    json_end_array(json);
    json_end_object(json);
}

static void begin_step(JsonWriter *json, const char *name, const char *after) {
    json_begin_object(json, NULL, JSON_LINES);
    json_write_string(json, "name", name);
    if (!after)
        return;
    json_begin_array(json, "dependencies", JSON_INLINE);
    json_begin_object(json, NULL, JSON_INLINE);
    json_write_string(json, "dependsOn", after);
    json_end_object(json);
    json_end_array(json);
}

/* Leaves the list of arguments open. */
static void begin_action(JsonWriter *json, const char *command) {
    json_begin_object(json, "script", JSON_LINES);
    json_begin_object(json, "actions", JSON_LINES);
    json_begin_object(json, "onRun", JSON_LINES);
    json_write_string(json, "command", "{{Param.Lodestone}}");
    json_begin_object(json, "cancelation", JSON_INLINE);
    json_write_string(json, "mode", "NOTIFY_THEN_TERMINATE");
    json_write_integer(json, "notifyPeriodInSeconds", NOTICE_SECONDS);
    json_end_object(json);
    json_begin_array(json, "args", JSON_LINES);
    json_write_string(json, NULL, command);
    json_write_string(json, NULL, "--progress=openjd");
}

/* One argument, which holds none of the user's text. */
PRINTF_LIKE(2) static void write_word(JsonWriter *json, const char *format, ...) {
    char word[96];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word, sizeof word, format, arguments);
    va_end(arguments);
    json_write_string(json, NULL, word);
}

static void end_step(JsonWriter *json) {
    json_end_array(json);
    for (int open = 0; open < 4; open++)
        json_end_object(json);
}

static void write_bake_step(const FarmPlan *plan, JsonWriter *json) {
    const FarmOptions *options = plan->options;
    begin_step(json, "Bake", NULL);
    write_task_space(plan, json);
    if (options->needs_gpu)
        write_gpu_requirement(json);
    begin_action(json, "run");
    json_write_string(json, NULL, "{{Param.Scene}}");
    json_write_string(json, NULL, "--resume");
    write_word(json, "--output={{Param.Output}}%s", farm_task_folder(plan));
    if (options->shards > 0)
        write_word(json, "--shard={{Task.Param.Shard}}/%u", options->shards);
    if (plan->wedge_count > 0)
        json_write_string(json, NULL, "--wedge={{Task.Param.Wedge}}");
    if (options->chunk > 0)
        json_write_string(json, NULL, "--frames={{Task.Param.Frames}}");
    for (size_t i = 0; i < options->argument_count; i++) {
        const FarmArgument *argument = &options->arguments[i];
        if (argument->value)
            write_word(json, "--%s={{Param.Option%zu}}", argument->name, i);
        else
            write_word(json, "--%s", argument->name);
    }
    end_step(json);
}

static void write_merge_step(const FarmPlan *plan, JsonWriter *json) {
    begin_step(json, "Merge", "Bake");
    begin_action(json, "merge");
    json_write_string(json, NULL, "--resume");
    json_write_string(json, NULL, "--output={{Param.Output}}");
    write_word(json, "{{Param.Output}}%s", farm_task_folder(plan));
    end_step(json);
}

/* The formats have been checked, so they are our words and not the user's. */
static void write_convert_step(const FarmPlan *plan, JsonWriter *json) {
    begin_step(json, "Convert", "Verify");
    begin_action(json, "convert");
    json_write_string(json, NULL, "--resume");
    json_write_string(json, NULL, "--output={{Param.Converted}}");
    if (plan->options->convert_formats)
        write_word(json, "--format=%s", plan->options->convert_formats);
    json_write_string(json, NULL, "{{Param.Output}}");
    end_step(json);
}

Status farm_write_openjd(const FarmPlan *plan, const char *folder, GeneratedFiles *files,
                         Error *error) {
    TRY(check_limits(plan, error));
    JsonWriter json = {.text = files_add(files, path_join(folder, "template.json"))};
    json_begin_object(&json, NULL, JSON_LINES);
    json_write_string(&json, "specificationVersion", "jobtemplate-2023-09");
    json_write_string(&json, "name", plan->name);
    write_parameters(plan, &json);
    write_environment(plan, &json);
    json_begin_array(&json, "steps", JSON_LINES);
    write_bake_step(plan, &json);
    if (plan->options->shards > 0)
        write_merge_step(plan, &json);
    begin_step(&json, "Verify", plan->options->shards > 0 ? "Merge" : "Bake");
    begin_action(&json, "verify");
    json_write_string(&json, NULL, "{{Param.Output}}");
    end_step(&json);
    if (plan->options->convert)
        write_convert_step(plan, &json);
    json_end_array(&json);
    json_end_object(&json);
    return text_check(json.text, error);
}
