/* A few small files that are saved together, and that their user may edit afterwards. */
#pragma once

#include "json/writer.h"

typedef struct GeneratedFile {
    char *path;
    Text content;
} GeneratedFile;

enum {
    FILES_CAPACITY = 64
};

/* Start from `GeneratedFiles files = {0}`. */
typedef struct GeneratedFiles {
    GeneratedFile items[FILES_CAPACITY];
    size_t count;
} GeneratedFiles;

/* Returns the content to fill. Takes `path`, which is null if memory ran out. */
Text *files_add(GeneratedFiles *files, char *path);

/* Creates folders as needed. With a `cure` for the message, first makes sure that no file with
 * other contents is in the way; with null, replaces what is there, and of a link only the link.
 * Never writes a file of a bake. */
Status files_save(const GeneratedFiles *files, const char *cure, Error *error);

/* As an array of strings. */
void files_write_paths(const GeneratedFiles *files, JsonWriter *json, const char *key);

void files_free(GeneratedFiles *files);
