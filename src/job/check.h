/* Simulating scenes and comparing them with their goldens, without writing a frame. */
#pragma once

#include "base/progress.h"
#include "gpu/gpu.h"
#include "job/check_explain.h"

/* The verdict on one scene, or on one wedge of it. */
typedef struct CheckResult {
    const char *scene;
    const char *golden; /* null if the scene failed before its golden was named */
    bool wedged;
    size_t wedge;
    const Error *error; /* its status is the verdict; a difference is explained in whole lines */
    const Explanation *explanation; /* never null, but may be empty */
    bool updated;                   /* the golden was written */
    uint64_t frames;                /* simulated and digested */
    double seconds;
    /* Of an update: */
    const Explanation *replaced; /* null, or how the wedge that moved furthest has changed */
    size_t replaced_wedge, wedges_differing, wedge_count;
    const char *remarks; /* whole lines; may be empty */
} CheckResult;

typedef struct CheckOptions {
    const char *const *scenes;
    size_t scene_count;
    SceneOverrides overrides;
    const char *golden; /* a .golden file or a bake; null for STEM.golden beside each scene */
    const char *report; /* the file that the caller will write the results to, or null */
    bool update;
    Tolerance tolerance;
    GpuOptions gpu; /* its reporter serves for everything */
    const ProgressMeter *progress;
    /* Called on the calling thread. The result is valid only during the call. */
    void (*receive)(void *context, const CheckResult *result);
    void *context;
} CheckOptions;

/* Goes on after a scene that fails, unless no other could pass: when no device opens, or on a
 * request to stop. Fails itself only if the options do not go together or would overwrite
 * what they must not, or if memory runs out. */
Status check_run(const CheckOptions *options, Error *error);
