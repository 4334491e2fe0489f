/* The manual page, in roff with the man macros. */
#include "cli/commands.h"
#include "cli/help.h"

static const HelpEntry ENVIRONMENT[] = {
    {"LODESTONE_DEVICE", "The device to use where --device is not given"},
    {"CUDA_VISIBLE_DEVICES", "The GPUs that a scheduler gave this job; no other is used"},
    {"ROCR_VISIBLE_DEVICES", "The same, for AMD's GPUs"},
    {"MESA_VK_DEVICE_SELECT", "The model of device to prefer, as VENDOR:MODEL in hexadecimal"},
    {"LODESTONE_VALIDATE", "With 1, run under Vulkan's validation layer, and fail on any message"},
    {"LODESTONE_CACHE_DIR",
     "Where compiled shaders are kept (default: $XDG_CACHE_HOME/lodestone, or ~/.cache/lodestone)"},
    {"NO_COLOR", "If set and not empty, messages have no colour"},
    {0},
};

/* Appends prose as lines of their own, where nothing in it can be taken for a request. */
static void append_prose(Text *text, const char *prose) {
    text_append(text, "\\&");
    for (; *prose; prose++) {
        if (*prose == '\n')
            text_append(text, "\n.PP\n\\&");
        else if (*prose == '\\')
            text_append(text, "\\e");
        else if (*prose == '\'')
            text_append(text, "\\(aq");
        else if (*prose == '-')
            text_append(text, "\\-");
        else
            text_append_bytes(text, prose, 1);
    }
}

static void append_line(Text *text, const char *request, const char *prose) {
    text_append(text, request);
    append_prose(text, prose);
    text_append(text, "\n");
}

static void append_entry(Text *text, const char *term, const char *meaning) {
    text_append(text, ".TP\n\\fB");
    append_prose(text, term);
    append_line(text, "\\fR\n", meaning);
}

static void append_option(Text *text, const Option *option) {
    text_append(text, ".TP\n\\fB");
    if (option->letter)
        text_printf(text, "\\-%c\\fR, \\fB", option->letter);
    append_prose(text, "--");
    append_prose(text, option->name);
    if (option->value) {
        text_append(text, " \\fI");
        append_prose(text, option->value);
    }
    append_line(text, "\\fR\n", option->help);
}

/* The options that every command takes are those of one that has none of its own. */
static const Command BARE = {0};

static void append_command(Text *text, const Command *command) {
    text_printf(text, ".SS lodestone %s ", command->name);
    append_line(text, "", command->operands ? command->operands : "");
    append_line(text, "", command->description ? command->description : command->summary);
    const Option *option;
    for (size_t i = 0; (option = command_option(command, i)) != command_option(&BARE, 0); i++)
        append_option(text, option);
    text_append(text, ".PP\nExamples:\n");
    for (size_t i = 0; i < COMMAND_MAX_EXAMPLES && command->examples[i].line; i++)
        append_entry(text, command->examples[i].line, command->examples[i].purpose);
}

static void append_section(Text *text, const char *title, const HelpEntry *entries) {
    text_printf(text, ".SH %s\n", title);
    for (; entries->term; entries++)
        append_entry(text, entries->term, entries->meaning);
}

void help_write_manual(Text *text) {
    text_append(text, ".TH LODESTONE 1 \"\" \"Lodestone " LODESTONE_VERSION "\"\n.nh\n.ad l\n");
    text_printf(text, ".SH NAME\nlodestone \\- %s\n", HELP_TAGLINE);
    text_append(text, ".SH SYNOPSIS\n.B lodestone\n.IR COMMAND \" [\" ARGUMENT ...]\n"
                      ".br\n.B lodestone \\-\\-version\n");
    append_line(text, ".SH DESCRIPTION\n", HELP_INTRODUCTION);
    append_line(text, ".SH OPTIONS\n", "Every command takes these.");
    const Option *option;
    for (size_t i = 0; (option = command_option(&BARE, i)); i++)
        append_option(text, option);
    text_append(text, ".SH COMMANDS\n");
    for (const Command *const *row = COMMANDS; *row; row++)
        append_command(text, *row);
    append_section(text, "EXIT STATUS", HELP_EXIT_CODES);
    append_section(text, "ENVIRONMENT", ENVIRONMENT);
    append_line(text, ".SH SEE ALSO\n",
                "The full manual is in share/doc/lodestone under the installation prefix.");
}
