#include "cli/arguments.h"

#include "base/suggest.h"
#include "cli/commands.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct GivenOption {
    const Option *option;
    const char *value; /* "" for a switch */
} GivenOption;

static bool is_spelled(const char *name, const char *text, size_t length) {
    return strlen(name) == length && memcmp(name, text, length) == 0;
}

static const Option *find_option(const Command *command, const char *name, size_t length) {
    const Option *option;
    for (size_t i = 0; (option = command_option(command, i)); i++)
        if (is_spelled(option->name, name, length))
            break;
    return option;
}

static const Option *find_letter(const Command *command, char letter) {
    const Option *option;
    for (size_t i = 0; (option = command_option(command, i)); i++)
        if (option->letter == letter)
            break;
    return option;
}

static void describe_unknown(const Command *command, const char *word, Error *error) {
    int length = (int)strcspn(word, "="), dashes = (int)strspn(word, "-");
    char name[64] = "";
    memcpy(name, word + dashes, size_min(length - dashes, sizeof name - 1));
    Suggestion suggestion = {.word = name};
    const char *longer = NULL;
    const Option *option;
    for (size_t i = 0; (option = command_option(command, i)); i++) {
        suggest_offer(&suggestion, option->name);
        if (!longer && strlen(name) >= 3 && strstr(option->name, name))
            longer = option->name;
    }
    if (longer || suggestion.best)
        error_replace(error, STATUS_INVALID, "%.*s: unknown option; did you mean \"--%s\"?", length,
                      word, longer ? longer : suggestion.best);
    else
        error_replace(error, STATUS_INVALID, "%.*s: unknown option; lodestone %s --help lists them",
                      length, word, command->name);
}

/* Finds the option that `word` names, and the value joined to it if there is one. */
static Status identify(const Command *command, const char *word, GivenOption *given, Error *error) {
    size_t length = strcspn(word, "=");
    if (word[1] == '-')
        given->option = find_option(command, word + 2, length - 2);
    else
        given->option = length == 2 ? find_letter(command, word[1]) : NULL;
    given->value = word[length] == '=' ? word + length + 1 : NULL;
    if (given->option)
        return STATUS_OK;
    describe_unknown(command, word, error);
    return STATUS_INVALID;
}

static bool is_choice(const char *choices, const char *value) {
    while (*choices) {
        size_t length = strcspn(choices, "|");
        if (is_spelled(value, choices, length))
            return true;
        choices += length + (choices[length] == '|');
    }
    return false;
}

/* A dash before a digit starts a negative number, as in --frames -5--1. */
static bool looks_like_option(const char *word) {
    return word[0] == '-' && word[1] != '\0' && word[1] != '.' && !isdigit((unsigned char)word[1]);
}

/* Takes the option at `**next`, and moves on to its value if that is a word of its own. */
static Status take_option(Cli *cli, char *const **next, Error *error) {
    GivenOption given;
    TRY(identify(cli->command, **next, &given, error));
    const Option *option = given.option;
    if (!option->value && given.value)
        return error_set(error, STATUS_INVALID, "--%s: takes no value", option->name);
    if (option->value && !given.value && (*next)[1] && !looks_like_option((*next)[1]))
        given.value = *++*next;
    if (!given.value)
        given.value = "";
    if (option->value && given.value[0] == '\0')
        return error_set(error, STATUS_INVALID, "--%s: needs a value: --%s %s", option->name,
                         option->name, option->value);
    if (option->value && option_has_choices(option) && !is_choice(option->value, given.value))
        return error_set(error, STATUS_INVALID, "--%s: \"%s\" is not one of %s", option->name,
                         given.value, option->value);
    if (strcmp(option->name, "set") == 0)
        cli->settings[cli->setting_count++] = given.value;
    cli->given[cli->given_count++] = given;
    return STATUS_OK;
}

static Status check_operands(const Cli *cli, Error *error) {
    const Command *command = cli->command;
    const char *usage = command->operands ? command->operands : "[OPTION...]";
    if (cli->operand_count < command->least_operands)
        return error_set(error, STATUS_INVALID, "too few arguments; usage: lodestone %s %s",
                         command->name, usage);
    if (cli->operand_count > command->most_operands)
        return error_set(error, STATUS_INVALID, "%s: one argument too many; usage: lodestone %s %s",
                         cli->operands[command->most_operands], command->name, usage);
    for (size_t i = 0; i < cli->operand_count; i++)
        if (cli->operands[i][0] == '\0')
            return error_set(error, STATUS_INVALID, "an argument is empty; usage: lodestone %s %s",
                             command->name, usage);
    return STATUS_OK;
}

Status arguments_parse(Cli *cli, char *const *words, Error *error) {
    size_t count = 0;
    while (words[count])
        count++;
    cli->operands = memory_allocate(count, sizeof(const char *));
    cli->settings = memory_allocate(count, sizeof(const char *));
    cli->given = memory_allocate(count, sizeof(GivenOption));
    if (!cli->operands || !cli->settings || !cli->given)
        return error_memory(error);
    bool options_ended = false;
    for (char *const *next = words; *next; next++) {
        if (options_ended || !looks_like_option(*next))
            cli->operands[cli->operand_count++] = *next;
        else if (strcmp(*next, "--") == 0)
            options_ended = true;
        else
            TRY(take_option(cli, &next, error));
    }
    return check_operands(cli, error);
}

void arguments_free(Cli *cli) {
    memory_free(cli->given);
    memory_free(cli->settings);
    memory_free(cli->operands);
}

bool arguments_mention(char *const *words, const char *word) {
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, word) == 0)
            return true;
    return false;
}

const char *cli_string(const Cli *cli, const char *name) {
    const Option *option = find_option(cli->command, name, strlen(name));
    assert(option);
    for (size_t i = cli->given_count; i-- > 0;)
        if (cli->given[i].option == option)
            return cli->given[i].value;
    return NULL;
}

bool cli_has(const Cli *cli, const char *name) {
    return cli_string(cli, name) != NULL;
}

/* NaN unless the whole text is a finite decimal number. */
static double read_number(const char *text) {
    char *end;
    double number = strtod(text, &end);
    bool decimal = text[strspn(text, "0123456789+-.eE")] == '\0';
    return decimal && *end == '\0' && isfinite(number) ? number : NAN;
}

Status cli_integer(const Cli *cli, const char *name, int64_t least, int64_t most, int64_t *value,
                   Error *error) {
    const char *text = cli_string(cli, name);
    if (!text)
        return STATUS_OK;
    double number = read_number(text);
    bool whole = number == floor(number) && fabs(number) <= 0x1p53;
    if (!whole || (int64_t)number < least || (int64_t)number > most)
        return error_set(error, STATUS_INVALID,
                         "--%s: \"%s\" is not a whole number from %" PRId64 " to %" PRId64, name,
                         text, least, most);
    *value = (int64_t)number;
    return STATUS_OK;
}

Status cli_number(const Cli *cli, const char *name, double least, double most, double *value,
                  Error *error) {
    const char *text = cli_string(cli, name);
    return text ? cli_parse_number(name, text, least, most, value, error) : STATUS_OK;
}

Status cli_parse_number(const char *name, const char *text, double least, double most,
                        double *value, Error *error) {
    double number = read_number(text);
    if (isnan(number))
        return error_set(error, STATUS_INVALID, "--%s: \"%s\" is not a number", name, text);
    if (number < least || number > most)
        return error_set(error, STATUS_INVALID, "--%s: must be at %s %g, not %s", name,
                         number < least ? "least" : "most", number < least ? least : most, text);
    *value = number;
    return STATUS_OK;
}

Status cli_exclusive(const Cli *cli, const char *name, const char *other, Error *error) {
    if (cli_has(cli, name) && cli_has(cli, other))
        return error_set(error, STATUS_INVALID, "--%s and --%s do not go together; choose one",
                         name, other);
    return STATUS_OK;
}

Status cli_require(const Cli *cli, const char *name, Error *error) {
    if (!cli_has(cli, name))
        return error_set(error, STATUS_INVALID, "--%s is needed; usage: lodestone %s %s", name,
                         cli->command->name, cli->command->operands);
    return STATUS_OK;
}

SceneOverrides cli_scene_overrides(const Cli *cli) {
    SceneOverrides overrides = {
        .settings = cli->settings,
        .setting_count = cli->setting_count,
        .setter = "--set",
        .math = cli_string(cli, "math"),
    };
    if (cli->command->groups & OPTIONS_BAKE) {
        overrides.steps = cli_string(cli, "steps");
        overrides.substeps = cli_string(cli, "substeps");
        overrides.format = cli_string(cli, "format");
    }
    return overrides;
}

Status cli_gpu_options(const Cli *cli, GpuOptions *options, Error *error) {
    *options = (GpuOptions){
        .device = cli_string(cli, "device"),
        .device_source = "--device",
        .require_gpu = cli_has(cli, "require-gpu"),
        .reporter = cli->reporter,
    };
    return cli_number(cli, "timeout", 0.001, 1e9, &options->timeout, error);
}
