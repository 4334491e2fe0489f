/* Every command, in the order that help lists them. */
#pragma once

#include "cli/command.h"

/* A row a line, so that adding one changes no other. */
/* clang-format off */
#define EACH_COMMAND(ROW) \
    /* Baking. */ \
    ROW(COMMAND_RUN) \
    ROW(COMMAND_MERGE) \
    ROW(COMMAND_CONVERT) \
    ROW(COMMAND_VERIFY) \
    ROW(COMMAND_FARM) \
    /* Judging. */ \
    ROW(COMMAND_CHECK) \
    ROW(COMMAND_DIFF) \
    ROW(COMMAND_INFO) \
    ROW(COMMAND_PREVIEW) \
    /* Setting up. */ \
    ROW(COMMAND_INIT) \
    ROW(COMMAND_COMPILE) \
    ROW(COMMAND_DEVICES) \
    ROW(COMMAND_HELP)
/* clang-format on */

#define DECLARE_COMMAND(name) extern const Command name;
EACH_COMMAND(DECLARE_COMMAND)

/* Ends with null. */
extern const Command *const COMMANDS[];

Status command_find(const char *name, const Command **command, Error *error);

/* The command's own options, then the shared ones. Null past the last. */
const Option *command_option(const Command *command, size_t index);

/* Does an option that takes a value list its allowed values? */
bool option_has_choices(const Option *option);
