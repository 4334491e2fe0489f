/* The state of reading one scene. A mistake is noted and reading goes on with the default, so that
 * all of them are reported at once; so nothing here returns a status until the end. */
#pragma once

#include "base/report.h"
#include "frame/sample_log.h"
#include "scene/scene.h"
#include "json/json.h"

enum {
    READER_MAX_MISTAKES = 50
};

/* A value and the way to it from the root. `json` is null for a member that is absent. */
typedef struct Node {
    const Json *json;
    const struct Node *parent;
    const char *key; /* null for an item of a list */
    size_t index;
} Node;

Node node_member(const Node *object, const char *key);

/* These skip the members that are ignored anywhere. `json` is null after the last. */
Node node_first(const Node *container);
Node node_next(const Node *item);
size_t node_count(const Node *container);

#define FOR_EACH_NODE(item, container)                                                             \
    for (Node item = node_first(container); (item).json; (item) = node_next(&(item)))

static inline bool node_has(const Node *object, const char *key) {
    return json_member(object->json, key) != NULL;
}

/* Points or a clip that a scene owns. */
typedef struct Input {
    Frame points; /* first, so that a source's `points` leads back here; a view of `owner` */
    Frame *owner;
    Clip *clip;
    const char *path; /* of a file: the very string that its key holds */
    uint64_t digest;  /* of a file, for the fingerprint */
    bool from_file, from_bake;
    struct Input *older;
} Input;

/* A Scene is the first member of one of these. */
typedef struct SceneStore {
    Scene scene;
    Arena arena;
    Input *inputs;
    size_t animated_inputs;
    SampleLog samples;
    const ScenePath *paths;
    SceneKernel kernels[SCENE_MAX_KERNELS];
    CustomAttribute attractor_attributes[SCENE_MAX_ATTRIBUTES];
} SceneStore;

typedef struct Mistake {
    JsonPlace place;
    const Json *value, *container; /* either may be null */
    const char *message;
} Mistake;

typedef struct Reader {
    const JsonDocument *document;
    const char *path;
    Arena *arena;
    SceneStore *store; /* with the keys read so far, in the order of their table */
    const Reporter *reporter;
    bool time_known; /* false after a mistake in `time`, so that it causes no others */
    size_t ramp_stops;
    Mistake mistakes[READER_MAX_MISTAKES];
    size_t mistake_count;
    bool out_of_memory, interrupted;
} Reader;

/* Zeroed, and lives as long as the scene. Null is noted, so the caller need only stop. */
void *reader_allocate(Reader *reader, size_t count, size_t size);

/* A copy that lives as long as the scene. Null for null, which is taken as out of memory. */
const char *reader_copy(Reader *reader, const char *string);

/* The same, and frees the original. */
const char *reader_keep(Reader *reader, char *string);
const char *reader_keep_text(Reader *reader, Text *text);

/* "scene.json:12:5: attractors[2].weight", or null. */
const char *reader_place(Reader *reader, const Node *node);

/* paths.c. That of an input, with its variables expanded, as seen from the working directory; or
 * null. */
const char *reader_path(Reader *reader, const Node *node);

/* Adds to the scene's paths one that lives as long as it does. Accepts null. */
void reader_note_path(Reader *reader, const char *path);

void reader_mistake(Reader *reader, const Node *node, const char *format, ...) PRINTF_LIKE(3);

/* Reports "place: message" at once, unless there has been a mistake. Frees the message. */
void reader_warn(Reader *reader, const Node *node, char *message);

/* Notes that the value is not what `expected` describes, and says what it is. */
void reader_expected(Reader *reader, const Node *node, const char *expected);

/* Notes that `word` is no known `noun`, with the nearest of the null-ended `known`, or them all. */
void reader_unknown(Reader *reader, const Node *node, const char *noun, const char *word,
                    const char *const *known);

/* Notes a lower tier's failure, if it was one, and says whether all went well. */
bool reader_accept(Reader *reader, const Node *node, Status status, const Error *error);

/* Checks that the value is a list, or an object, of at most `most` entries. */
bool reader_container(Reader *reader, const Node *node, JsonType type, size_t most);

/* Is the key absent, with no misspelling of it in its place that is already a mistake? */
bool reader_lacks(const Reader *reader, const Node *object, const char *key);

/* True when there is no use in reading on. */
static inline bool reader_is_spent(const Reader *reader) {
    return reader->out_of_memory || reader->mistake_count >= READER_MAX_MISTAKES;
}

/* Adds the mistakes to `error`, in the order of the file. */
Status reader_conclude(Reader *reader, Error *error);
