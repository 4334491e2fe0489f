#include "cli/commands.h"

#include "base/suggest.h"

#include <ctype.h>
#include <string.h>

#define POINT_AT_COMMAND(name) &(name),
const Command *const COMMANDS[] = {EACH_COMMAND(POINT_AT_COMMAND) NULL};

/* A group of 0 is for every command. */
static const struct {
    unsigned group;
    Option option;
} SHARED_OPTIONS[] = {
    {OPTIONS_BAKE, {"steps", "N", "Simulate this many steps, whatever length the scene gives"}},
    {OPTIONS_BAKE, {"substeps", "N", "Steps in each frame, in place of the scene's"}},
    {OPTIONS_BAKE, {"format", "F[,F]", "Formats to write, in place of the scene's"}},
    {OPTIONS_SCENE,
     {"set", "PATH=VALUE",
      "Change one value of the scene, as in field.falloff=1.5; the value is JSON, or else a "
      "string; repeatable"}},
    {OPTIONS_SCENE,
     {"math", "exact|fast", "The same bits on every device, or the device's own arithmetic"}},
    {OPTIONS_DEVICE,
     {"device", "INDEX|NAME",
      "The device to use, by index, part of its name, UUID or PCI address (default: "
      "LODESTONE_DEVICE, else the job's or the best GPU, else the CPU)"}},
    {OPTIONS_DEVICE, {"require-gpu", NULL, "Fail rather than run on the CPU"}},
    {OPTIONS_DEVICE,
     {"timeout", "SECONDS",
      "Give up when one batch of work keeps the device busy this long (default: 300)"}},
    {0, {"json", NULL, "Print one JSON document on stdout, also on failure"}},
    {0,
     {"progress", "auto|none|plain|openjd|deadline|tractor",
      "How to show progress; the farms' styles go to stdout"}},
    {0, {"quiet", NULL, "Print only results, warnings and errors", 'q'}},
    {0, {"help", NULL, "Show this command's help", 'h'}},
};

Status command_find(const char *name, const Command **command, Error *error) {
    Suggestion suggestion = {.word = name};
    for (const Command *const *row = COMMANDS; *row; row++) {
        if (strcmp((*row)->name, name) == 0) {
            *command = *row;
            return STATUS_OK;
        }
        suggest_offer(&suggestion, (*row)->name);
    }
    if (suggestion.best)
        return error_set(error, STATUS_INVALID, "%s: unknown command; did you mean \"%s\"?", name,
                         suggestion.best);
    if (strstr(name, ".json"))
        return error_set(error, STATUS_INVALID,
                         "%s: unknown command; to bake a scene, put \"run\" before it", name);
    return error_set(error, STATUS_INVALID, "%s: unknown command; lodestone --help lists them",
                     name);
}

const Option *command_option(const Command *command, size_t index) {
    for (const Option *option = command->options; option && option->name; option++)
        if (index-- == 0)
            return option;
    for (size_t i = 0; i < COUNT_OF(SHARED_OPTIONS); i++) {
        unsigned group = SHARED_OPTIONS[i].group;
        if ((group == 0 || (group & command->groups)) && index-- == 0)
            return &SHARED_OPTIONS[i].option;
    }
    return NULL;
}

bool option_has_choices(const Option *option) {
    return islower((unsigned char)option->value[0]) && strchr(option->value, '|');
}
