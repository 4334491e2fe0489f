/* A validated, immutable scene, with defaults filled in, times in seconds and input files read.
 * Every number is finite as a float unless its comment says otherwise. */
#pragma once

#include "base/memory.h"
#include "formats/clip.h"
#include "frame/list.h"
#include "frame/tolerance.h"
#include "scene/value.h"

enum {
    SCENE_VERSION = 1,
    SCENE_MAX_ATTRIBUTES = 64, /* custom ones, on particles and on attractors each */
    SCENE_MAX_ATTRACTORS = 4 * 1000 * 1000,
    SCENE_MAX_FORCES = 64,
    SCENE_MAX_MEETING_FORCES = 4, /* of those, flocks */
    SCENE_MAX_COLLIDERS = 128,
    SCENE_MAX_COLLIDER_TRIANGLES = 16 * 1000 * 1000, /* of one mesh */
    SCENE_MAX_CURVE_SEGMENTS = 16 * 1000 * 1000,
    SCENE_MAX_MOVING_MESHES = 64, /* of sources; see source_follows_mesh */
    SCENE_MAX_KERNELS = 32,
    SCENE_MAX_NEIGHBORS = 256, /* in the list of one particle */
    SCENE_MAX_CONTACT_ITERATIONS = 16,
    SCENE_MAX_RAMP_STOPS = 256, /* over all sources */
    SCENE_MAX_GROUPS = 31,
    SCENE_MAX_SPAWNS = 32,
    SCENE_MAX_BEQUESTS = 32, /* attributes that children inherit, over all sources */
};

typedef enum MathMode {
    MATH_EXACT,
    MATH_FAST,
} MathMode;

typedef enum Precision {
    PRECISION_SINGLE,
    PRECISION_EXTENDED, /* P and v are each the sum of two floats */
} Precision;

typedef enum Integrator {
    INTEGRATOR_LEAPFROG,
    INTEGRATOR_EULER,
    INTEGRATOR_RK4,
    INTEGRATOR_DIRECT,
    INTEGRATOR_NONE,
    INTEGRATOR_ADAPTIVE,
} Integrator;

extern const char *const INTEGRATOR_NAMES[]; /* ends with null */

/* The number of every step, from the pre-roll to the end, fits an int32 and so does their count. */
typedef struct Timeline {
    double fps, dt; /* dt = 1 / (fps * substeps), whichever the scene gave */
    int32_t substeps;
    int32_t start, end; /* frame numbers, inclusive */
    int32_t preroll;    /* frames before start */
} Timeline;

/* The instant `steps` after the start frame, as seen during `step`. */
static inline Moment timeline_moment(const Timeline *time, int64_t step, double steps) {
    return (Moment){.time = steps / (time->fps * time->substeps),
                    .dt = time->dt,
                    .frame = time->start + steps / time->substeps,
                    .step = (double)step};
}

/* Geometry that a scene names; see scene/clips.h. */
typedef struct ClipInput {
    const char *file;
    const char *const *paths; /* of objects in an Alembic file */
    size_t path_count;
    ClipAxis up_axis;
    ClipColors color_space;
    bool bare;               /* only positions are read, and only they are in the fingerprint */
    TableHints hints;        /* of points */
    const char *const *used; /* the columns that the scene looks for */
    size_t used_count;
    const Clip *clip;    /* the scene owns it */
    VoxelRequest voxels; /* of a volume or an image */
} ClipInput;

/* Forces, colliders and shapes are described in scene/descriptors.h. */
typedef struct Shape {
    int type;                         /* 0 is a point */
    Value center, rotate, size, axis; /* vectors; the axis need not be of unit length */
    Value radius, inner_radius, thickness;
    bool surface;
    uint32_t resolution[3]; /* of a grid; each at least 1 */

    /* Of a mesh, which has area whenever a point is drawn on it: */
    ClipInput input;
    const char *density; /* or null */
    bool fill;           /* it is then closed... */
    bool oriented;       /* ...and perhaps all its faces agree on which side is out */
} Shape;

/* A factor over a particle's life, linear between stops. No stops means none. */
typedef struct RampStop {
    double at; /* 0 to 1, ascending */
    double factor[3];
} RampStop;

typedef struct Ramp {
    const RampStop *stops;
    size_t count;
} Ramp;

/* What a newborn may take from the mesh that it is born on. */
typedef enum Heritage {
    HERITAGE_CD,
    HERITAGE_N,
    HERITAGE_UV,
    HERITAGE_COUNT,
} Heritage;

extern const Attribute HERITAGES[HERITAGE_COUNT];

/* A group is the sources of one name. Each name that something refers to has a bit. */
typedef uint32_t Groups;

/* Whom a force, a collider or a kernel acts on, and when. All zero for everyone, always. */
typedef struct Scope {
    Groups only;
    Value from, until; /* seconds; only if given */
} Scope;

static inline bool scope_is_timed(const Scope *scope) {
    return scope->from.given || scope->until.given;
}

static inline bool scope_is_limited(const Scope *scope) {
    return scope->only != 0 || scope_is_timed(scope);
}

typedef enum RegionType {
    REGION_SPHERE,
    REGION_BOX,
} RegionType;

/* Where a force acts. */
typedef struct Region {
    RegionType type;
    bool given;
    Value center, rotate, size; /* vectors */
    Value radius, fade;
} Region;

typedef enum Trigger {
    TRIGGER_COLLISION,
    TRIGGER_DEATH,
    TRIGGER_LIFE,
} Trigger;

/* Births at other particles' events. Such a source has no count and no rate of its own. */
typedef struct Spawn {
    Groups parents; /* 0 for a source that does not spawn */
    Trigger on;
    uint32_t count; /* for each event; along a life, each child is an event */
    double rate, min_impact;
    AttributeMask inherit; /* bits for the Builtins, and then for Scene.attributes */
} Spawn;

typedef struct Orientation {
    bool aligned; /* to the velocity... */
    Value up;
    Value tumble; /* ...or if this is given, spinning */
} Orientation;

/* See scene/rate.h. */
typedef struct KeyedRate KeyedRate;

/* Per-particle values are constants, ranges or, but in a burst, keys. A column of `points` stands
 * in for a value that was not given, except that `v` adds to the velocity. */
typedef struct Source {
    uint64_t count;              /* born together... */
    double at;                   /* ...at this time, which is not before the pre-roll begins */
    double rate, from, until;    /* if rate > 0, an emitter instead; until may be infinite */
    const KeyedRate *keyed_rate; /* or null; `rate` is then its highest */
    Spawn spawn;
    const char *name;    /* or null */
    Groups group;        /* 0 unless something refers to its name */
    Shape shape;         /* with `points`, a point at the origin */
    const Frame *points; /* or null. P, and built-in or declared attributes of the right type */
    Value velocity, velocity_spread, radial_speed, normal_speed;
    Value direction, cone_angle, speed; /* the direction only if given */
    Orientation orient;
    Value spin;             /* a vector: radians a second about the shape's center */
    Value circular_orbit;   /* times the speed that circles the shape's axis under gravity */
    Value inherit_velocity; /* times the velocity of the shape where it is born */
    uint32_t inherit;       /* a bit for each Heritage */
    Value mass, radius, color, life, release;
    double total_mass; /* 0 if not given; `mass` is then its share */
    bool passive, virial;
    Ramp color_over_life, radius_over_life;
    const Value *attributes; /* one for each of Scene.attributes */
} Source;

static inline bool source_spawns(const Source *source) {
    return source->spawn.parents != 0;
}

static inline bool source_orients(const Source *source) {
    return source->orient.aligned || source->orient.tumble.given;
}

/* What the engine knows of a particle, for kernels and output, unless the scene declares the name.
 * In a mask of attributes their bits follow the custom ones'. */
typedef enum Offered {
    OFFERED_SOURCE,
    OFFERED_PARENT,
    OFFERED_HITS,
    OFFERED_HIT_P,
    OFFERED_HIT_N,
    OFFERED_COUNT,
    OFFERED_FIRST_BIT = BUILTIN_COUNT + SCENE_MAX_ATTRIBUTES,
} Offered;

extern const Attribute OFFERED_ATTRIBUTES[OFFERED_COUNT];

/* An Offered, or -1. */
int scene_find_offered(const char *name);

/* Were a source's `points` read from a frame of a bake? */
bool scene_points_are_baked(const Frame *points);

/* An array is as many of these in a row as it has elements, each named after it and its index. */
typedef struct CustomAttribute {
    Attribute attribute;
    Value initial;
    bool starts_at_position; /* a default of "P" */
    bool implied;            /* by a source's `inherit` or `orient`, and not declared */
    const char *array;       /* the name of the array that this is an element of, or null */
    uint32_t size;           /* of that array, or 0 */
} CustomAttribute;

static inline size_t scene_attribute_elements(const CustomAttribute *custom) {
    return custom->size ? custom->size : 1;
}

/* As it was declared. */
static inline const char *scene_attribute_name(const CustomAttribute *custom) {
    return custom->array ? custom->array : custom->attribute.name;
}

/* See scene/columns.h. */
typedef struct PointClip PointClip;

/* One attractor (a point shape, whose center is its position), or many. Only the shape's center may
 * be animated. Values may be animated or ranges; a column of `points` stands in for one not given.
 */
typedef struct AttractorGroup {
    uint32_t count;
    Shape shape;
    const Frame *points; /* or null. P, and any of weight, kill_radius and the custom attributes */
    /* Null unless the points change with time. `points` is then a sample of them, and `count` is
     * room for the largest. */
    const PointClip *moving;
    Value weight, kill_radius;
    const Value *attributes; /* one for each of Scene.attractor_attributes */
} AttractorGroup;

typedef enum SamplerFilter {
    FILTER_LINEAR,
    FILTER_NEAREST,
} SamplerFilter;

typedef struct Sampler {
    ClipInput input;
    SamplerFilter filter;
    unsigned extend; /* an LS_EXTEND of shaders/shared.h */
} Sampler;

typedef struct Uniform {
    const char *name;
    const char *place;  /* "scene.json:4:9: field.uniforms.fa", for messages */
    const char *type;   /* a GLSL type as the scene spelled it, or null */
    const Value *parts; /* their components in order are the uniform's; a bool is 0 or 1 */
    size_t part_count;
    size_t outer_length;    /* n if the scene gave a list of n lists, else 0 */
    bool boolean;           /* the scene gave true or false */
    const Sampler *sampler; /* or null; it then has no parts */
} Uniform;

typedef enum KernelTime {
    KERNEL_EACH_STEP,
    KERNEL_AT_BIRTH,
} KernelTime;

typedef struct SceneKernel {
    const char *path; /* usable from the working directory */
    const char *place;
    const Uniform *uniforms;
    size_t uniform_count;
    KernelTime when;
    Scope scope;
} SceneKernel;

typedef enum FieldKind {
    FIELD_BUILT_IN,
    FIELD_KERNEL, /* Scene.kernels[0] */
    FIELD_OFF,
} FieldKind;

typedef enum FieldMethod {
    FIELD_DIRECT,
    FIELD_TREE,
} FieldMethod;

typedef struct Field {
    FieldKind kind;
    FieldMethod method;
    double accuracy;
    Value strength, falloff, softening;
    Value max_radius; /* only if given */
    bool normalize, scale_by_mass;
} Field;

/* Its descriptor says what the values and the integers mean. */
typedef struct Force {
    int type;
    Value values[8];
    uint32_t integers[2];
    Shape shape; /* of a goal; a curve or advect has only its input, center, rotate and size */
    const Frame *points; /* of a curve that lists them */
    Scope scope;
    Region region;
} Force;

static inline bool force_is_limited(const Force *force) {
    return scope_is_limited(&force->scope) || force->region.given;
}

typedef struct Collider {
    int type;
    Value center, rotate, normal, size; /* vectors */
    Value radius, bounce, friction;
    bool inside, kill, stick, use_radius;
    ClipInput input; /* of a mesh */
    Scope scope;
} Collider;

/* For kernels. */
typedef struct Neighbors {
    Value radius; /* only if given; else the scene has no such key */
    uint32_t most;
} Neighbors;

typedef struct Contacts {
    bool wanted;
    Value friction, bounce, cohesion;
    uint32_t iterations;
} Contacts;

typedef struct Output {
    const char *directory; /* usable from the working directory */
    const char *name;
    const char *pattern; /* or null; see frame/pattern.h */
    const Format *formats[FORMAT_MAX_SELECTED];
    size_t format_count;
    const char *const *attributes; /* distinct built-in or declared names; none means the default */
    size_t attribute_count;
    FrameList frames;          /* within the timeline, never empty */
    const char *prim;          /* null for the default */
    const char *instance;      /* null, or usable from the working directory */
    bool instance_is_absolute; /* as the scene spells it */
    double keep, scale, meters_per_unit;
    char up_axis; /* 'Y' or 'Z' */
} Output;

typedef struct DiagnosticsWanted {
    bool recorded;
    double max_energy_drift; /* 0 for no limit */
} DiagnosticsWanted;

/* A path that the scene names, usable from the working directory. */
typedef struct ScenePath {
    const char *path;
    const struct ScenePath *next;
    /* The Json that names it, only to be compared; null for a file of a sequence. */
    const void *value;
} ScenePath;

/* An environment variable that was expanded in one of them. */
typedef struct SceneVariable {
    const char *name, *value;
    const struct SceneVariable *next;
} SceneVariable;

typedef struct Scene {
    const char *path;
    const SceneVariable *variables;
    bool inputs_corrected; /* see Remarks */
    uint32_t seed;
    MathMode math;
    Precision precision;
    Integrator integrator;
    bool integrator_given;
    double tolerance;
    DiagnosticsWanted diagnostics;
    Timeline time;
    const Source *sources;
    size_t source_count;
    size_t spawn_count; /* of those */
    uint32_t group_count;
    uint32_t max_particles; /* 0 for no limit */
    const AttractorGroup *attractor_groups;
    size_t attractor_group_count;
    uint32_t attractor_count;
    Field field;
    const Force *forces;
    size_t force_count;
    const SceneKernel *kernels; /* field.kernel first, if there is one */
    size_t kernel_count;
    const Collider *colliders;
    size_t collider_count;
    Neighbors neighbors;
    Contacts contacts;
    Value max_speed; /* only if given */
    const CustomAttribute *attributes;
    size_t attribute_count;
    const CustomAttribute *attractor_attributes;
    size_t attractor_attribute_count;
    Output output;
    Tolerance check; /* against a bake */
} Scene;

/* Do P and v have low parts? The adaptive integrator's many short pieces need them too. */
static inline bool scene_keeps_pairs(const Scene *scene) {
    return scene->precision == PRECISION_EXTENDED || scene->integrator == INTEGRATOR_ADAPTIVE;
}
