#include "base/draft.h"
#include "base/stop.h"
#include "cli/commands.h"
#include "cli/describe.h"
#include "job/reads.h"
#include "program/portable.h"

/* The results for one wedge, or for a scene that has none. */
typedef struct Compiled {
    Text glsl;
    Spirv spirv;
    bool fast;
} Compiled;

static void compiled_free(Compiled *compiled) {
    text_free(&compiled->glsl);
    spirv_free(&compiled->spirv);
}

static Status compile_program(const Cli *cli, const Program *program, Compiled *compiled,
                              Error *error) {
    /* The source comes first, since it is most wanted when it does not compile. */
    if (cli_has(cli, "glsl")) {
        TRY(portable_compile(program, &compiled->glsl, NULL, error));
        TRY(text_check(&compiled->glsl, error));
        cli_print(cli, "%s", text_string(&compiled->glsl));
        if (cli->json)
            json_write_string(cli->json, "glsl", text_string(&compiled->glsl));
    }
    compiled->fast = program_scene(program)->math == MATH_FAST;
    return portable_compile(program, NULL, &compiled->spirv, error);
}

static Status check_output(const char *path, const Program *program, Error *error) {
    ReadSet reads = {0};
    Status status = reads_add_program(&reads, program, error);
    if (status == STATUS_OK)
        status = reads_check_output(&reads, path, error);
    readset_free(&reads);
    return status;
}

static Status compile_wedge(const Cli *cli, SceneFile *file, size_t wedge, bool alone,
                            Compiled *compiled, Error *error) {
    Scene *scene = NULL;
    Program *program = NULL;
    Status status = scene_build(file, wedge, cli->reporter, &scene, error);
    if (status == STATUS_OK)
        status = program_create(scene, cli->reporter, &program, error);
    if (status == STATUS_OK && cli_has(cli, "output"))
        status = check_output(cli_string(cli, "output"), program, error);
    if (status == STATUS_OK)
        status = compile_program(cli, program, compiled, error);
    if (status == STATUS_OK && alone && (cli->json || !cli_has(cli, "glsl")))
        describe_schedule(cli, program);
    program_destroy(program);
    scene_destroy(scene);
    return status;
}

static Status deliver(const Cli *cli, const Compiled *compiled, size_t wedges, Error *error) {
    const char *output = cli_string(cli, "output"), *math = compiled->fast ? "fast" : "exact";
    size_t size = compiled->spirv.count * sizeof *compiled->spirv.words;
    if (output)
        TRY(draft_save(&(DraftOptions){.path = output, .follow_link = true}, compiled->spirv.words,
                       size, error));
    if (cli->json) {
        json_write_string(cli->json, "scene", cli->operands[0]);
        json_write_string(cli->json, "math", math);
        json_write_integer(cli->json, "wedges", (int64_t)wedges);
        json_write_integer(cli->json, "spirv_bytes", (int64_t)size);
        json_write_string(cli->json, "output", output);
    }
    if (wedges > 1)
        report(cli->reporter, REPORT_NOTE, "%s: all %zu wedges compile", cli->operands[0], wedges);
    else
        report(cli->reporter, REPORT_NOTE, "%s: compiles in %s math to %s of SPIR-V%s%s",
               cli->operands[0], math, text_size_label(size).string, output ? ", saved as " : "",
               output ? output : "");
    return STATUS_OK;
}

static Status compile_file(const Cli *cli, SceneFile *file, Error *error) {
    size_t wedges = scene_file_wedge_count(file);
    if (wedges == 0 && cli_has(cli, "wedge"))
        return error_set(error, STATUS_INVALID, "--wedge: %s has no wedges", cli->operands[0]);
    int64_t first = 0;
    TRY(cli_integer(cli, "wedge", 0, (int64_t)wedges - 1, &first, error));
    size_t count = cli_has(cli, "wedge") ? 1 : size_max(wedges, 1);
    if (count > 1 && (cli_has(cli, "output") || cli_has(cli, "glsl")))
        return error_set(error, STATUS_INVALID,
                         "%s has %zu wedges, each with its own shader; choose one with --wedge",
                         cli->operands[0], wedges);
    Status status = STATUS_OK;
    for (size_t i = 0; i < count && status == STATUS_OK; i++) {
        Compiled compiled = {0};
        status = compile_wedge(cli, file, (size_t)first + i, count == 1, &compiled, error);
        if (status == STATUS_OK && i + 1 == count)
            status = deliver(cli, &compiled, wedges ? count : 0, error);
        compiled_free(&compiled);
        if (status == STATUS_OK && stop_signal())
            status = stop_error(error);
    }
    return status;
}

static Status run(Cli *cli, Error *error) {
    if (cli_has(cli, "output"))
        TRY(reads_check_replaceable("-o", cli_string(cli, "output"), "\x03\x02\x23\x07", "SPIR-V",
                                    error));
    SceneOverrides overrides = cli_scene_overrides(cli);
    SceneFile *file;
    TRY(scene_file_open(cli->operands[0], &overrides, &file, error));
    Status status = compile_file(cli, file, error);
    scene_file_destroy(file);
    return status;
}

static const Option OPTIONS[] = {
    {"output", "FILE.spv", "Save the SPIR-V of the step as one shader, or else of its last pass",
     'o'},
    {"glsl", NULL, "Print the step shader's generated GLSL"},
    {"wedge", "K", "Only this wedge, counted from 0"},
    {0},
};

const Command COMMAND_COMPILE = {
    .name = "compile",
    .operands = "SCENE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Validate a scene and compile its kernels, without a device",
    .description = "Reads the scene and its input files, and compiles the shader that steps it, "
                   "for every wedge. Mistakes are reported with their file and line. Needs no "
                   "device, so it suits editors and commit hooks. Prints the schedule: the passes "
                   "of a step, their stages, and the device memory that they use.",
    .options = OPTIONS,
    .groups = OPTIONS_SCENE,
    .examples = {{"lodestone compile galaxy.json", "Find the mistakes in a scene and its kernels"},
                 {"lodestone compile galaxy.json --glsl -o step.spv",
                  "See the generated source, and keep the SPIR-V"}},
    .run = run,
};
