/* The paths in a scene, and the environment variables in them. */
#include "base/path.h"
#include "scene/keys.h"

#include <stdlib.h>

#define DIGITS "0123456789"
#define NAME_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_" DIGITS

/* $NAME or ${NAME}. */
typedef struct Reference {
    const char *name, *end;
    size_t length; /* of the name */
    bool braced;
} Reference;

typedef struct Expansion {
    Text path;
    const char *unset; /* the first variable that has no value, or null */
} Expansion;

static bool take_reference(const char *at, Reference *reference) {
    if (at[0] != '$')
        return false;
    bool braced = at[1] == '{';
    const char *name = at + 1 + braced;
    size_t length = strspn(name, NAME_BYTES);
    *reference = (Reference){name, name + length + braced, length, braced};
    return length > 0 && strspn(name, DIGITS) == 0 && (!braced || name[length] == '}');
}

/* $F, $F4, and $F4_left, which is $F4 and then "_left". */
static bool is_frame_number(const Reference *reference) {
    size_t digits = strspn(reference->name + 1, DIGITS);
    return reference->name[0] == 'F' && (reference->length == 1 + digits ||
                                         (!reference->braced && !strchr(reference->end, '/') &&
                                          (digits > 0 || reference->name[1] == '_')));
}

static void note_variable(Reader *reader, const char *name, const char *value) {
    Scene *scene = &reader->store->scene;
    for (const SceneVariable *each = scene->variables; each; each = each->next)
        if (strcmp(each->name, name) == 0)
            return;
    SceneVariable *noted = reader_allocate(reader, 1, sizeof *noted);
    value = reader_copy(reader, value);
    if (noted && value) {
        *noted = (SceneVariable){name, value, scene->variables};
        scene->variables = noted;
    }
}

/* An empty value counts as none, or "$JOB/cache" would lie at the root. */
static void substitute(Reader *reader, const char *start, const Reference *reference,
                       Expansion *expansion) {
    const char *name =
        reader_keep(reader, text_format("%.*s", (int)reference->length, reference->name));
    const char *value = name ? getenv(name) : NULL;
    if (value && *value) {
        note_variable(reader, name, value);
        text_append(&expansion->path, value);
        return;
    }
    expansion->unset = expansion->unset ? expansion->unset : name;
    text_append_bytes(&expansion->path, start, (size_t)(reference->end - start));
}

static void expand(Reader *reader, const char *at, Expansion *expansion) {
    for (Reference reference; *at; at = reference.end) {
        if (!take_reference(at, &reference)) {
            reference.end = at + 1;
            text_append_bytes(&expansion->path, at, 1);
        } else if (!is_frame_number(&reference)) {
            substitute(reader, at, &reference, expansion);
        } else if (reference.braced) {
            text_printf(&expansion->path, "%%0%.*sd", (int)reference.length - 1,
                        reference.name + 1);
        } else {
            text_printf(&expansion->path, "$%.*s", (int)reference.length, reference.name);
        }
    }
    reader->out_of_memory |= expansion->path.failed;
}

static const char *anchor(Reader *reader, const Node *node, const char *path) {
    bool from_command_line = json_place(reader->document, node->json).line == 0;
    return reader_keep(reader, path_beside(from_command_line ? "" : reader->path, path));
}

/* Takes running out of memory for a yes, which leads to no message about the path. */
static bool exists(Reader *reader, const char *path) {
    bool found = false;
    reader->out_of_memory |= path && clip_exists(path, &found, &(Error){0}) == STATUS_MEMORY;
    return found || reader->out_of_memory;
}

/* `*unset` is null unless the path leads nowhere and holds a variable that has no value. */
static const char *resolve(Reader *reader, const Node *node, const char **unset) {
    const char *written = json_string(node->json);
    *unset = NULL;
    if (!written || !*written || json_is_mended(node->json)) {
        reader_expected(reader, node, "a path");
        return NULL;
    }
    const char *path = anchor(reader, node, written);
    if (strchr(written, '$') && !exists(reader, path)) {
        Expansion expansion = {0};
        expand(reader, written, &expansion);
        path = anchor(reader, node, text_string(&expansion.path));
        text_free(&expansion.path);
        *unset = expansion.unset && !exists(reader, path) ? expansion.unset : NULL;
    }
    reader_note_path(reader, path);
    if (!reader->out_of_memory)
        ((ScenePath *)reader->store->paths)->value = node->json;
    return path;
}

static bool is_from_windows(const char *path) {
    bool drive = path[0] && path[1] == ':' && (path[2] == '/' || path[2] == '\\');
    return drive || strchr(path, '\\');
}

const char *reader_path(Reader *reader, const Node *node) {
    const char *unset, *path = resolve(reader, node, &unset);
    if (path && unset)
        reader_mistake(
            reader, node,
            "%s: there is no such file, and $%s is not set; export it, or write the path out", path,
            unset);
    else if (path && is_from_windows(json_string(node->json)) && !exists(reader, path))
        reader_mistake(reader, node,
                       "%s: there is no such file; write the path as this machine has it, with / "
                       "between folders",
                       path);
    else
        return path;
    return NULL;
}

static void read_path(Reader *reader, const Node *node, const Key *key, void *record) {
    *(const char **)key_field(key, record) = reader_path(reader, node);
}

static void read_output_path(Reader *reader, const Node *node, const Key *key, void *record) {
    const char *unset;
    *(const char **)key_field(key, record) = resolve(reader, node, &unset);
    if (unset)
        reader_warn(
            reader, node,
            text_format("$%s is not set, so it stands for a folder of that very name; export "
                        "it, or write the path out",
                        unset));
}

#define PATH_SCHEMA JSON_TEXT({"type" : "string", "minLength" : 1})

const KeyKind KIND_PATH = {.read = read_path, .schema = PATH_SCHEMA};
const KeyKind KIND_OUTPUT_PATH = {.read = read_output_path, .schema = PATH_SCHEMA};
