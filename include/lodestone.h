/* Lodestone as a library: scenes, simulations that yield frames, and reading bakes.
 *
 * An object is for one thread at a time; different objects may be used at once. Every function that
 * frees one accepts null, and every function that makes one gives null when it fails. The library
 * prints nothing, never ends the process, and leaves signals, the environment, the locale and the
 * floating-point mode as they are. */
#ifndef LODESTONE_H
#define LODESTONE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum LodestoneStatus {
    LODESTONE_OK = 0,
    LODESTONE_DAMAGED = 1,    /* a bake's frame is missing, or is not what its record says */
    LODESTONE_INVALID = 2,    /* a bad argument, scene, kernel or input file */
    LODESTONE_DEVICE = 3,     /* no usable device, out of its memory, or it was lost or hung */
    LODESTONE_OUTPUT = 4,     /* something could not be written */
    LODESTONE_NOT_FINITE = 5, /* the simulation made NaN or infinity, or passed one of its limits */
    LODESTONE_MEMORY = 6,     /* out of host memory */
    LODESTONE_STOPPED = 7,    /* `should_stop` said so */
} LodestoneStatus;

/* What a call that can fail has to say, and to ask. Start from {0}. The functions may be null, and
 * are called only during the call, on its thread. */
typedef struct LodestoneCall {
    void (*warn)(void *context, const char *message);
    void (*note)(void *context, const char *message);
    /* Asked about 20 times a second. The frame in hand then has 3 s to finish. */
    bool (*should_stop)(void *context);
    void *context;
    char message[8192]; /* after a failure: "place: cause; cure", one mistake a line */
} LodestoneCall;

const char *lodestone_version(void);

/* ---- Frames ---- */

typedef enum LodestoneScalar {
    LODESTONE_FLOAT32 = 0,
    LODESTONE_FLOAT64 = 1,
    LODESTONE_INT32 = 2,
    LODESTONE_UINT32 = 3,
} LodestoneScalar;

typedef struct LodestoneAttribute {
    const char *name;
    const char *type; /* as scenes spell it, such as "vec3" or "quaternion" */
    LodestoneScalar scalar;
    uint32_t components;
    void *values; /* `components` for each particle in turn; yours to change */
} LodestoneAttribute;

typedef struct LodestoneDiagnostics {
    double kinetic, potential, momentum[3], angular_momentum[3]; /* NaN where unknown */
} LodestoneDiagnostics;

/* A copy, which outlives what it came from. Later releases may add members at its end. */
typedef struct LodestoneFrame {
    int32_t number;
    double time; /* seconds from the scene's first frame */
    uint64_t count;
    size_t attribute_count;
    const LodestoneAttribute *attributes;
    const LodestoneDiagnostics *diagnostics; /* null unless the scene asks for them */
} LodestoneFrame;

/* Null if there is none of that name. */
const LodestoneAttribute *lodestone_frame_find(const LodestoneFrame *frame, const char *name);
void lodestone_frame_free(LodestoneFrame *frame);

/* ---- Scenes ---- */

typedef struct LodestoneScene LodestoneScene;

/* Reads the file at `path`; or, if `text` is not null, takes that for its contents. `settings` is
 * null, or a list that ends with null, of such as "field.strength=3". `wedge` picks one of a sweep,
 * from 0, and is -1 for a scene that is none. */
LodestoneStatus lodestone_scene_load(const char *path, const char *text,
                                     const char *const *settings, int64_t wedge,
                                     LodestoneScene **scene, LodestoneCall *call);
void lodestone_scene_free(LodestoneScene *scene);

/* ---- Devices ---- */

/* It keeps its compiled shaders, so that one simulation after another starts at once. */
typedef struct LodestoneDevice LodestoneDevice;

/* `which` is an index, a part of a name, a UUID or a PCI address; or null for the best. `timeout`
 * is the seconds that one piece of work may take, or 0 for 300. */
LodestoneStatus lodestone_device_open(const char *which, bool require_gpu, double timeout,
                                      LodestoneDevice **device, LodestoneCall *call);
const char *lodestone_device_name(const LodestoneDevice *device);

/* False while it has a simulation, and for good once it has failed. */
bool lodestone_device_is_free(const LodestoneDevice *device);

/* Free its simulation first. */
void lodestone_device_close(LodestoneDevice *device);

/* ---- Simulations ---- */

typedef struct LodestoneSimulation LodestoneSimulation;

/* The device, which must be free, and the scene outlive the simulation. */
LodestoneStatus lodestone_simulation_start(LodestoneDevice *device, const LodestoneScene *scene,
                                           LodestoneSimulation **simulation, LodestoneCall *call);

/* Gives the next of the frames that a bake of the scene would hold, with the values of its npy
 * file; or null after the last. It can be called again after LODESTONE_STOPPED, unless the frame in
 * hand had to be dropped. Any other failure is final, and is repeated. */
LodestoneStatus lodestone_simulation_next(LodestoneSimulation *simulation, LodestoneFrame **frame,
                                          LodestoneCall *call);
void lodestone_simulation_free(LodestoneSimulation *simulation);

/* ---- Bakes ---- */

typedef struct LodestoneBake LodestoneBake;

/* A bake's folder in any format; or one frame or point file, which is then frame 0. */
LodestoneStatus lodestone_bake_open(const char *path, LodestoneBake **bake, LodestoneCall *call);

/* The frames that were there when it was opened, ascending. */
const int32_t *lodestone_bake_frames(const LodestoneBake *bake, size_t *count);

/* Checks the file against its record. Any number of threads may read one bake at once. */
LodestoneStatus lodestone_bake_read(const LodestoneBake *bake, int32_t number,
                                    LodestoneFrame **frame, LodestoneCall *call);
void lodestone_bake_close(LodestoneBake *bake);

#ifdef __cplusplus
}
#endif

#endif
