#include "job/template.h"

#include "base/embedded.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/suggest.h"
#include "json/json.h"

#include <stdio.h>
#include <string.h>

extern const EmbeddedFile EMBEDDED_CONFIGS[];

/* Null past the last. */
static const EmbeddedFile *scene_at(size_t index) {
    for (const EmbeddedFile *file = EMBEDDED_CONFIGS; file->name; file++)
        if (strcmp(path_extension(file->name), "json") == 0 && !strchr(file->name, '/') &&
            index-- == 0)
            return file;
    return NULL;
}

static int stem_length(const char *name) {
    return (int)strcspn(name, ".");
}

size_t template_count(void) {
    size_t count = 0;
    while (scene_at(count))
        count++;
    return count;
}

Status template_describe(size_t index, Template *description, Error *error) {
    const EmbeddedFile *scene = scene_at(index);
    JsonDocument *document;
    TRY(json_parse(scene->bytes, scene->size, scene->name, &document, error));
    const char *comment = json_string(json_member(json_root(document), "comment"));
    if (!comment)
        comment = "";
    const char *stop = strstr(comment, ". ");
    snprintf(description->name, sizeof description->name, "%.*s", stem_length(scene->name),
             scene->name);
    snprintf(description->summary, sizeof description->summary, "%.*s",
             (int)(stop ? (size_t)(stop - comment) + 1 : strlen(comment)), comment);
    json_destroy(document);
    return STATUS_OK;
}

/* Scenes and #include lines alike put a file's name in quotes, perhaps after a folder. */
static bool mentions(const EmbeddedFile *user, const char *name) {
    for (const char *at = user->bytes; (at = strstr(at, name)); at++)
        if (at > user->bytes && (at[-1] == '"' || at[-1] == '/') && at[strlen(name)] == '"')
            return true;
    return false;
}

/* A file of a sequence is mentioned with a # for each digit of its name. */
static bool uses(const EmbeddedFile *user, const char *name) {
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%s", name);
    for (char *digit = pattern; (digit = strpbrk(digit, "0123456789"));)
        *digit = '#';
    return mentions(user, name) || mentions(user, pattern);
}

static void gather(const EmbeddedFile *scene, const char *path, GeneratedFiles *files) {
    const EmbeddedFile *taken[FILES_CAPACITY] = {scene};
    size_t count = 1;
    for (size_t i = 0; i < count; i++) {
        Text *content =
            files_add(files, i == 0 ? memory_copy_string(path) : path_beside(path, taken[i]->name));
        text_append_bytes(content, taken[i]->bytes, taken[i]->size);
        for (const EmbeddedFile *file = EMBEDDED_CONFIGS; file->name; file++) {
            bool wanted = count < FILES_CAPACITY && uses(taken[i], path_name(file->name));
            for (size_t j = 0; j < count; j++)
                wanted = wanted && taken[j] != file;
            if (wanted)
                taken[count++] = file;
        }
    }
}

Status template_gather(const char *name, const char *path, GeneratedFiles *files, Error *error) {
    Suggestion suggestion = {.word = name};
    char candidate[64], nearest[64] = "";
    const EmbeddedFile *scene;
    for (size_t i = 0; (scene = scene_at(i)); i++) {
        snprintf(candidate, sizeof candidate, "%.*s", stem_length(scene->name), scene->name);
        if (strcmp(name, candidate) == 0) {
            gather(scene, path, files);
            return STATUS_OK;
        }
        suggest_offer(&suggestion, candidate);
        if (suggestion.best == candidate)
            suggestion.best = memcpy(nearest, candidate, sizeof nearest);
    }
    if (suggestion.best)
        return error_set(error, STATUS_INVALID, "%s: unknown template; did you mean \"%s\"?", name,
                         nearest);
    return error_set(error, STATUS_INVALID,
                     "%s: unknown template; lodestone init --list names them, and -o names the "
                     "file to write",
                     name);
}
