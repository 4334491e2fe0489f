/* The locale is never set, so numbers are read and printed the same way everywhere. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/help.h"
#include "cli/meter.h"
#include "cli/outcome.h"
#include "cli/signals.h"

#include <stdlib.h>

/* Removes the first word that is no option from `words`, and returns it. Null if there is none. */
static const char *take_command_name(char **words) {
    while (*words && (*words)[0] == '-')
        words++;
    const char *name = *words;
    for (; *words; words++)
        words[0] = words[1];
    return name;
}

static Status show_version(const Cli *cli) {
    cli_print(cli, "lodestone %s\n", LODESTONE_VERSION);
    if (cli->json)
        json_write_string(cli->json, "version", LODESTONE_VERSION);
    return STATUS_OK;
}

static Status dispatch(Cli *cli, Outcome *outcome, char **words, Error *error) {
    if (arguments_mention(words, "--version"))
        return show_version(cli);
    const char *name = take_command_name(words);
    if (name)
        TRY(command_find(name, &cli->command, error));
    if (arguments_mention(words, "--help") || arguments_mention(words, "-h"))
        return help_show(cli, cli->command, error);
    if (!name)
        return error_set(error, STATUS_INVALID,
                         "no command given; start with lodestone init, or see lodestone --help");
    TRY(arguments_parse(cli, words, error));
    TRY(meter_attach(cli, error));
    outcome->quiet = cli_has(cli, "quiet");
    signals_install(cli->command->groups & OPTIONS_DEVICE);
    return cli->command->run(cli, error);
}

int main(int count, char **arguments) {
    char **words = count > 0 ? arguments + 1 : arguments;
    /* Mesa's device-select layer looks for a display, and prints errors where there is none;
     * gpu/choice.c follows its variable instead. This must come before there are threads. */
    setenv("NODEVICE_SELECT", "1", 0);
    console_open();
    signals_install(false);
    Cli cli = {0};
    Error error = {0};
    Outcome outcome;
    outcome_begin(&outcome, arguments_mention(words, "--json"), &cli);
    error.status = dispatch(&cli, &outcome, words, &error);
    if (error.status == STATUS_OK)
        error.message[0] = '\0'; /* what a command recovered from is no error */
    int exit_code = outcome_finish(&outcome, cli.command, &error);
    arguments_free(&cli);
    if (gpu_any_abandoned())
        _Exit(exit_code);
    return exit_code;
}
