#include "bake/family.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "job/recover.h"
#include "job/template.h"

#define DEFAULT_TEMPLATE "galaxy"

static const char CURE[] = "move it, or choose another place with -o";

static Status list_templates(const Cli *cli, Error *error) {
    if (cli->json)
        json_begin_array(cli->json, "templates", JSON_LINES);
    for (size_t i = 0; i < template_count(); i++) {
        Template description;
        TRY(template_describe(i, &description, error));
        cli_print(cli, "%-16s %s\n", description.name, description.summary);
        if (cli->json) {
            json_begin_object(cli->json, NULL, JSON_INLINE);
            json_write_string(cli->json, "name", description.name);
            json_write_string(cli->json, "summary", description.summary);
            json_end_object(cli->json);
        }
    }
    if (cli->json)
        json_end_array(cli->json);
    return STATUS_OK;
}

static Status save(const Cli *cli, const GeneratedFiles *files, Error *error) {
    TRY(files_save(files, CURE, error));
    for (size_t i = 0; i < files->count; i++)
        cli_print(cli, "%s\n", files->items[i].path);
    if (cli->json)
        files_write_paths(files, cli->json, "files");
    return STATUS_OK;
}

static Status write_schema(const Cli *cli, GeneratedFiles *files, Error *error) {
    const char *output = cli_string(cli, "output");
    if (cli->json && !output)
        return error_set(error, STATUS_INVALID,
                         "--schema and --json both need stdout; name a file with -o");
    Text *schema = files_add(files, memory_copy_string(output ? output : ""));
    scene_write_schema(&(JsonWriter){.text = schema});
    if (output)
        return save(cli, files, error);
    TRY(text_check(schema, error));
    console_write(schema->bytes, schema->length);
    return STATUS_OK;
}

static Status write_template(const Cli *cli, GeneratedFiles *files, Error *error) {
    const char *name = cli->operand_count > 0 ? cli->operands[0] : DEFAULT_TEMPLATE;
    const char *output = cli_string(cli, "output");
    char *path = output ? memory_copy_string(output) : text_format("%s.json", name);
    Status status = path ? template_gather(name, path, files, error) : error_memory(error);
    if (status == STATUS_OK)
        status = save(cli, files, error);
    if (status == STATUS_OK)
        report(cli->reporter, REPORT_NOTE, "next: lodestone run %s", path);
    memory_free(path);
    return status;
}

static Status write_recovered(const Cli *cli, const Bake *bake, GeneratedFiles *files,
                              Error *error) {
    const char *output = cli_string(cli, "output");
    char *path =
        output ? memory_copy_string(output) : text_format("%s.json", bake_description(bake)->name);
    TRY(recover_scene(bake, cli->reporter, files_add(files, path), error));
    TRY(save(cli, files, error));
    bool same;
    TRY(recover_check(bake, path, cli->reporter, &same, error));
    if (cli->json)
        json_write_bool(cli->json, "reproduces", same);
    return STATUS_OK;
}

static Status write_from_bake(const Cli *cli, GeneratedFiles *files, Error *error) {
    Bake *bake;
    TRY(family_require_single(cli_string(cli, "from"), error));
    TRY(bake_open(cli_string(cli, "from"), &bake, error));
    Status status = write_recovered(cli, bake, files, error);
    bake_close(bake);
    return status;
}

static Status run(Cli *cli, Error *error) {
    TRY(cli_exclusive(cli, "list", "schema", error));
    TRY(cli_exclusive(cli, "list", "output", error));
    TRY(cli_exclusive(cli, "from", "list", error));
    TRY(cli_exclusive(cli, "from", "schema", error));
    bool list = cli_has(cli, "list"), schema = cli_has(cli, "schema"), from = cli_has(cli, "from");
    if ((list || schema || from) && cli->operand_count > 0)
        return error_set(error, STATUS_INVALID, "%s: --%s takes no template", cli->operands[0],
                         list     ? "list"
                         : schema ? "schema"
                                  : "from");
    if (list)
        return list_templates(cli, error);
    GeneratedFiles files = {0};
    Status status = schema ? write_schema(cli, &files, error)
                    : from ? write_from_bake(cli, &files, error)
                           : write_template(cli, &files, error);
    files_free(&files);
    return status;
}

static const Option OPTIONS[] = {
    {"output", "FILE", "The scene file to write (default: TEMPLATE.json)", 'o'},
    {"from", "DIR", "Write the scene that this bake was made from"},
    {"list", NULL, "List the templates"},
    {"schema", NULL, "Print the JSON Schema of scenes, which gives editors completion"},
    {0},
};

const Command COMMAND_INIT = {
    .name = "init",
    .operands = "[TEMPLATE]",
    .most_operands = 1,
    .summary = "Write a starter scene",
    .description = "Writes one of the example scenes (default: " DEFAULT_TEMPLATE "), and beside "
                   "it the kernels and meshes that it uses. Never replaces a file.",
    .options = OPTIONS,
    .examples = {{"lodestone init --list", "See what there is"},
                 {"lodestone init fountain -o shots/water.json", "Start from the fountain"},
                 {"lodestone init --from out/sweep/wedge-3 -o chosen.json", "Go on from a wedge"},
                 {"lodestone init --schema -o scene.schema.json",
                  "Save the schema, to name in a scene's \"$schema\""}},
    .run = run,
};
