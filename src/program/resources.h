/* Everything that a schedule keeps in device memory, and which of it each pass binds. The generator
 * declares a shader's buffers from these lists, the engine creates and binds them from the same,
 * and a dry run adds them up. */
#pragma once

#include "gpu/gpu.h"
#include "program/props.h"
#include "program/schedule.h"
#include "scene/descriptors.h"

/* Places in Resources.items. */
typedef enum ResourceId {
    RESOURCE_STATE,
    RESOURCE_SCRATCH,
    RESOURCE_COPY_0, /* the published copies */
    RESOURCE_COPY_1,
    RESOURCE_SPARE, /* where the living go while the dead are removed */
    RESOURCE_STATUS,
    RESOURCE_CONSTANTS,
    RESOURCE_ATTRACTORS,
    RESOURCE_SUMS, /* of a frame's diagnostics */
    RESOURCE_GRID, /* these two: see grids.h */
    RESOURCE_LISTS,
    RESOURCE_EVENTS, /* these three grow as sim/spawner.h finds that they must */
    RESOURCE_EVENT_PAIRS,
    RESOURCE_SPARE_EVENT_PAIRS,
    RESOURCE_POINTS,      /* from here to the props, see pulls.h */
    RESOURCE_PAIRS,       /* keys, and then rows, for the sort */
    RESOURCE_SPARE_PAIRS, /* and after the sort, where a grid's buckets begin */
    RESOURCE_POINT_LOWS,
    RESOURCE_PULL_LOWS,
    RESOURCE_BODIES, /* these three are there for each Pull */
    RESOURCE_TREE = RESOURCE_BODIES + PULL_COUNT,
    RESOURCE_PULLS = RESOURCE_TREE + PULL_COUNT,
    RESOURCE_PROPS = RESOURCE_PULLS + PULL_COUNT, /* one for each PropArray */
    RESOURCE_SOURCES = RESOURCE_PROPS + PROP_ARRAY_COUNT,
    RESOURCE_BIRTHS,
    RESOURCE_COUNT,
} ResourceId;

typedef enum ResourceKind {
    RESOURCE_SLICED,    /* a buffer for each slice of the rows */
    RESOURCE_ONE_SLICE, /* one buffer, as large as such a slice */
    RESOURCE_WHOLE,     /* one buffer for the rows of all slices */
    RESOURCE_STORAGE,
    RESOURCE_UNIFORM,
} ResourceKind;

/* For how long the contents matter. */
typedef enum Lifetime {
    LIFETIME_RUN,
    LIFETIME_FRAME,
    LIFETIME_STEP,
} Lifetime;

typedef struct Resource {
    const char *name; /* in GLSL `ls_NAME[at]`, or to read it `ls_NAME(at)` */
    ResourceKind kind;
    Lifetime lifetime;
    uint64_t bytes;      /* of one row where it has rows, else in all; 0 if it is not used */
    bool vectors;        /* its elements are uvec4, not uint */
    uint64_t extra_rows; /* that a whole resource has beside the particles' */
} Resource;

enum {
    MAX_BINDINGS = 32,
    MAX_OWN_STORAGE_BINDINGS = 5,       /* of a step's pass, beside the copies that it reads */
    MAX_PULL_BINDINGS = 3 + PULL_COUNT, /* more, in a scene that has pulls */
    MAX_GRID_BINDINGS = 3,              /* and more again for grids */
    MAX_EVENT_BINDINGS = 2,
    OWN_SLICE = -1,
};

typedef struct Resources {
    Resource items[RESOURCE_COUNT];
} Resources;

Resources resources_list(const Program *program, const Schedule *schedule);

static inline bool resource_has_rows(const Resource *resource) {
    return resource->kind <= RESOURCE_WHOLE;
}

/* For `rows` rows in slices of `capacity`; only the resources that have rows count. */
uint64_t resources_row_bytes(const Resources *resources, uint64_t rows, uint64_t capacity);

typedef struct Binding {
    uint32_t resource;
    int slice; /* of a sliced resource: OWN_SLICE for the one being worked on, else a number */
    bool writable;
} Binding;

/* As texels, where the device prefers them. A pass loads its rows' state before it stores any. */
static inline bool binding_may_be_fetched(const Binding *binding) {
    return binding->slice == OWN_SLICE &&
           (!binding->writable || binding->resource == RESOURCE_STATE);
}

typedef struct Bindings {
    Binding items[MAX_BINDINGS]; /* by their number in the shader */
    uint32_t count;
} Bindings;

Bindings resources_bind(const Resources *resources, const Schedule *schedule, const Pass *pass);
