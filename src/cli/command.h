/* What a command is, and what it may ask of the program around it.
 *
 * To add one: write commands/NAME.c with a `const Command COMMAND_NAME`, and give it a row in
 * commands.h and meson.build. Its help, manual entry and completion follow from that data. */
#pragma once

#include "base/progress.h"
#include "base/report.h"
#include "gpu/gpu.h"
#include "scene/load.h"
#include "json/writer.h"

/* A table of these ends with a null name. */
typedef struct Option {
    const char *name; /* without dashes */
    /* Null for a switch. Otherwise what help calls the value: FILE, DIR and PATH complete as such,
     * and "a|b|c" in lower case lists the only values allowed. */
    const char *value;
    const char *help; /* a sentence without its full stop */
    char letter;      /* the short form, or 0 */
} Option;

/* Options that several commands share. All take --json, --quiet, --progress and --help. */
enum {
    OPTIONS_SCENE = 1 << 0,  /* --set, --math */
    OPTIONS_BAKE = 1 << 1,   /* --steps, --substeps, --format */
    OPTIONS_DEVICE = 1 << 2, /* --device, --require-gpu, --timeout */
};

enum {
    OPERANDS_UNLIMITED = 1 << 30,
    COMMAND_MAX_EXAMPLES = 4,
};

typedef struct Example {
    const char *line; /* starts with "lodestone" */
    const char *purpose;
} Example;

typedef struct Cli Cli;

typedef struct Command {
    const char *name;
    const char *operands; /* as the usage line shows them: "SCENE...", "DIR -o FILE"; may be null */
    size_t least_operands, most_operands;
    const char *summary;     /* a short line without its full stop */
    const char *description; /* whole sentences; "\n" starts a paragraph */
    const Option *options;   /* may be null */
    unsigned groups;         /* OPTIONS_* */
    Example examples[COMMAND_MAX_EXAMPLES];
    /* The status becomes the exit code, and the error is printed and added to the JSON document.
     * A command that has already shown its failures may leave the message empty. */
    Status (*run)(Cli *cli, Error *error);
} Command;

/* One invocation. Its strings last as long as the process. */
struct Cli {
    const Command *command;
    const char **operands; /* their count is within the command's bounds */
    size_t operand_count;
    /* Null without --json. Otherwise the document's root object is open: add members, also before
     * failing. "command", "ok", "exit_code", "warnings" and "error" are added for you. */
    JsonWriter *json;
    const Reporter *reporter;      /* to stderr, on any thread; --quiet drops notes */
    const ProgressMeter *progress; /* in the style that --progress asks for */

    /* For arguments.c. */
    struct GivenOption *given;
    size_t given_count;
    const char **settings;
    size_t setting_count;
};

/* `name` must be among the command's options. Of an option given twice, the last counts. */
bool cli_has(const Cli *cli, const char *name);

/* Null if the option was not given. */
const char *cli_string(const Cli *cli, const char *name);

/* These leave `*value` alone if the option was not given. Bounds are inclusive, and a whole number
 * may be written 1e6. */
Status cli_integer(const Cli *cli, const char *name, int64_t least, int64_t most, int64_t *value,
                   Error *error);
Status cli_number(const Cli *cli, const char *name, double least, double most, double *value,
                  Error *error);

/* Of a part of the value of the option `name`. */
Status cli_parse_number(const char *name, const char *text, double least, double most,
                        double *value, Error *error);

/* Fails if both options were given. */
Status cli_exclusive(const Cli *cli, const char *name, const char *other, Error *error);

/* Fails if the option was not given. */
Status cli_require(const Cli *cli, const char *name, Error *error);

/* From OPTIONS_SCENE, and from OPTIONS_BAKE if the command has it. */
SceneOverrides cli_scene_overrides(const Cli *cli);

/* From OPTIONS_DEVICE, with the reporter. */
Status cli_gpu_options(const Cli *cli, GpuOptions *options, Error *error);

/* The command's result, for people: to stdout, unless --json is using it. Adds no newline. */
void cli_print(const Cli *cli, const char *format, ...) PRINTF_LIKE(2);

/* Shows, on stderr, a failure that does not end the command: one scene's among several. */
void cli_show_error(const Error *error);

int cli_exit_code(Status status);

/* What JSON documents call a status: "ok", "different", "invalid"... */
const char *cli_status_name(Status status);
