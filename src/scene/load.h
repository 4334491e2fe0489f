/* From a scene file and the command line's overrides to Scenes, one for each wedge. */
#pragma once

#include "base/report.h"
#include "frame/fingerprint.h"
#include "frame/sample_log.h"
#include "scene/scene.h"
#include "json/writer.h"

typedef struct SceneOverrides {
    const char *const *settings; /* PATH=VALUE, applied in order */
    size_t setting_count;
    /* Applied after the settings; each is null if absent, or the text of the flag of that name. */
    const char *math, *steps, *substeps, *format;
    const char *setter; /* what messages call the way the settings were given, such as "--set" */
} SceneOverrides;

/* A parsed scene file with its overrides applied. */
typedef struct SceneFile SceneFile;

Status scene_file_open(const char *path, const SceneOverrides *overrides, SceneFile **file,
                       Error *error);

/* The same for a text in UTF-8. `path` names it in messages, and its own paths start beside that.
 */
Status scene_file_parse(const char *text, const char *path, const SceneOverrides *overrides,
                        SceneFile **file, Error *error);

/* Accepts null. Scenes built from the file outlive it. */
void scene_file_destroy(SceneFile *file);

/* With the overrides, and the values of the wedge that was last built. */
const Json *scene_file_root(const SceneFile *file);

/* 0 if the scene has no `wedges`. */
size_t scene_file_wedge_count(const SceneFile *file);

/* Writes an object of the paths and values that make a wedge. */
void scene_file_write_wedge(const SceneFile *file, size_t wedge, JsonWriter *json, const char *key);

/* Validates one wedge (0 if there are none), reporting all its mistakes at once. */
Status scene_build(SceneFile *file, size_t wedge, const Reporter *reporter, Scene **scene,
                   Error *error);

/* The same for a scene with no file and no sweep. `name` is for messages. */
Status scene_parse(const Text *text, const char *name, Scene **scene, Error *error);

/* Accepts null. */
void scene_destroy(Scene *scene);

/* Every path in the scene: its kernels, its input files and output.directory. */
const ScenePath *scene_paths(const Scene *scene);

/* Adds a part for each top-level key, and one for the input files, from the resolved values:
 * spelling, comments, paths, explicit defaults, the run's length and the choice of frames change
 * nothing. */
void scene_fingerprint(const Scene *scene, Fingerprint *fingerprint);

/* The part "scene.output". It is a sum, with a term for each key that is not at its default. */
uint64_t scene_output_digest(const Output *output);

/* One use of a point, mesh, volume or image file, or of a sequence of them. */
typedef struct SceneInput {
    const char *path;
    bool animated;
    uint64_t digest; /* of what the scene takes from it */
} SceneInput;

typedef Status SceneInputVisitor(void *context, const SceneInput *input, Error *error);

/* The digests cover the samples that frames up to `last` depend on. */
Status scene_visit_inputs(const Scene *scene, int32_t last, SceneInputVisitor *visit, void *context,
                          Error *error);

/* What the fingerprint leaves out: the samples of inputs that change with time. */
const SampleLog *scene_samples(const Scene *scene);

/* Is it a top-level key of scenes? */
bool scene_has_key(const char *name);

/* Writes the JSON Schema of scene files. */
void scene_write_schema(JsonWriter *json);
