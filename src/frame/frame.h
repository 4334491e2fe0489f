/* Named attribute arrays: the one type that passes between the simulator, the formats and the
 * comparisons. Every component is four bytes, but for a dvec3's eight, and rows are packed with no
 * padding. */
#pragma once

#include "base/error.h"
#include "frame/diagnostics.h"
#include "frame/narrowing.h"
#include "frame/remarks.h"

#include <stddef.h>
#include <stdint.h>

enum {
    FRAME_MAX_ATTRIBUTES = 128,
    FRAME_NAME_CAPACITY = 64, /* with the NUL */
    FRAME_BLOCK_ROWS = 16384, /* a block stays in the cache while it is hashed and encoded */
};

typedef enum AttributeType {
    ATTRIBUTE_FLOAT,
    ATTRIBUTE_VEC2,
    ATTRIBUTE_VEC3,
    ATTRIBUTE_VEC4,
    ATTRIBUTE_INT,
    ATTRIBUTE_UINT,
    ATTRIBUTE_TYPE_COUNT, /* of those that scenes and kernels know */
    /* Three float64. Only P and v can have it, and only in frames; see width.h. */
    ATTRIBUTE_DVEC3 = ATTRIBUTE_TYPE_COUNT,
    ATTRIBUTE_FRAME_TYPE_COUNT,
} AttributeType;

typedef struct AttributeTypeInfo {
    const char *name; /* in scenes, manifests and GLSL alike */
    unsigned components;
    bool integer;
} AttributeTypeInfo;

extern const AttributeTypeInfo ATTRIBUTE_TYPES[ATTRIBUTE_FRAME_TYPE_COUNT];

/* What the components mean, which says how they follow a change of axes or of units. */
typedef enum AttributeRole {
    ROLE_NONE,
    ROLE_VECTOR,     /* of a vec3 */
    ROLE_NORMAL,     /* of a vec3 */
    ROLE_POINT,      /* of a vec3 */
    ROLE_QUATERNION, /* of a vec4: x, y, z, w */
    ROLE_COUNT,
} AttributeRole;

typedef struct AttributeRoleInfo {
    const char *name; /* stands for the type's in scenes and manifests, but not in GLSL */
    AttributeType type;
} AttributeRoleInfo;

/* Blank at ROLE_NONE. */
extern const AttributeRoleInfo ATTRIBUTE_ROLES[ROLE_COUNT];

typedef struct Attribute {
    char name[FRAME_NAME_CAPACITY];
    AttributeType type;
    AttributeRole role;
} Attribute;

/* Such as "vec3" or "normal". */
const char *attribute_type_name(const Attribute *attribute);

/* Sets the type and the role from such a name. False, with no change, if it is none. */
bool attribute_parse_type(Attribute *attribute, const char *name, size_t length);

/* Gives it the role if its type can have that, and it is not built in. */
void attribute_offer_role(Attribute *attribute, AttributeRole role);

static inline size_t attribute_component_bytes(AttributeType type) {
    return type == ATTRIBUTE_DVEC3 ? sizeof(double) : sizeof(uint32_t);
}

static inline size_t attribute_row_bytes(AttributeType type) {
    return attribute_component_bytes(type) * ATTRIBUTE_TYPES[type].components;
}

/* One component, from its four bytes. */
static inline double attribute_value(AttributeType type, uint32_t word) {
    union {
        uint32_t word;
        int32_t integer;
        float real;
    } value = {word};
    if (type == ATTRIBUTE_UINT)
        return word;
    return type == ATTRIBUTE_INT ? (double)value.integer : (double)value.real;
}

/* Of a column of any type. `index` counts components from its start. */
static inline double attribute_component(AttributeType type, const void *column, size_t index) {
    if (type == ATTRIBUTE_DVEC3)
        return ((const double *)column)[index];
    return attribute_value(type, ((const uint32_t *)column)[index]);
}

/* The attributes that every scene has by name. */
typedef enum Builtin {
    BUILTIN_P,
    BUILTIN_V,
    BUILTIN_ID,
    BUILTIN_AGE,
    BUILTIN_LIFE,
    BUILTIN_MASS,
    BUILTIN_PSCALE,
    BUILTIN_CD,
    BUILTIN_ALPHA,
    BUILTIN_COUNT,
} Builtin;

extern const Attribute BUILTIN_ATTRIBUTES[BUILTIN_COUNT];

/* A Builtin, or -1. */
int attribute_find_builtin(const char *name);

/* Has it the name of a built-in attribute, and a type that this can have? */
bool attribute_is_builtin(const Attribute *attribute);

/* Of P. All zero for a frame with no rows. -0 counts as less than +0. */
typedef struct Bounds {
    float min[3], max[3];
} Bounds;

/* Widens `bounds` over `rows` positions; `first` says that it holds nothing yet. */
void bounds_include(Bounds *bounds, bool first, const float *positions, size_t rows);

/* The same for a vec3 or a dvec3. Doubles are rounded outwards, so that the bounds hold them. */
void bounds_include_column(Bounds *bounds, bool first, AttributeType type, const void *positions,
                           size_t rows);

/* All that is known of a frame before its rows are read. */
typedef struct FrameInfo {
    int32_t number;
    double time; /* seconds from the scene's start frame */
    uint64_t count;
    Bounds bounds;
    size_t attribute_count;
    Attribute attributes[FRAME_MAX_ATTRIBUTES];
    Diagnostics diagnostics;
} FrameInfo;

/* An index into `attributes`, or -1. */
int frame_find(const FrameInfo *info, const char *name);

bool frame_same_attributes(const FrameInfo *a, const FrameInfo *b);

/* Of all its attributes together. */
static inline size_t frame_row_bytes(const FrameInfo *info) {
    size_t bytes = 0;
    for (size_t i = 0; i < info->attribute_count; i++)
        bytes += attribute_row_bytes(info->attributes[i].type);
    return bytes;
}

/* Bit i stands for attribute i. */
__extension__ typedef unsigned __int128 AttributeMask;

static inline AttributeMask frame_mask_of(size_t attribute) {
    return (AttributeMask)1 << attribute;
}

static inline AttributeMask frame_mask_all(const FrameInfo *info) {
    return info->attribute_count == 0
               ? 0
               : ~(AttributeMask)0 >> (FRAME_MAX_ATTRIBUTES - info->attribute_count);
}

/* From 1 to FRAME_BLOCK_ROWS consecutive rows, valid only during the visit. */
typedef struct FrameBlock {
    uint64_t first;
    size_t rows;
    const void *columns[FRAME_MAX_ATTRIBUTES]; /* set for the attributes asked for */
} FrameBlock;

typedef Status FrameVisitor(void *context, const FrameBlock *block, Error *error);

typedef Status ByteVisitor(void *context, const void *bytes, size_t size, Error *error);

struct FrameSource;

/* The ways into a frame that holds only the rows of one file, because its reader asked for that. */
typedef struct FramePacked {
    Status (*scan)(struct FrameSource *source, ByteVisitor *visit, void *context, Error *error);
    /* The XXH3 of each attribute's array, as it was before it was packed. */
    Status (*digest)(struct FrameSource *source, uint64_t *digests, Error *error);
} FramePacked;

/* A frame that need not fit in memory: on the device, in files, or a view of another source.
 * An implementation embeds this as its first member. One thread uses a source at a time. */
typedef struct FrameSource {
    FrameInfo info;
    /* Visits every row in order. May be called any number of times. */
    Status (*scan)(struct FrameSource *source, AttributeMask wanted, FrameVisitor *visit,
                   void *context, Error *error);
    const FramePacked *packed; /* null, or what the source has in place of `scan` */
} FrameSource;

/* For implementations of scan: visits a run of any length in blocks of the promised size. */
Status frame_visit_run(const FrameInfo *info, AttributeMask wanted, const FrameBlock *run,
                       FrameVisitor *visit, void *context, Error *error);

/* A frame in memory, which is also a source. */
typedef struct Frame {
    FrameSource source;
    void *columns[FRAME_MAX_ATTRIBUTES];
    /* What a file called each built-in attribute, such as "vel"; empty if unknown. */
    char spellings[BUILTIN_COUNT][FRAME_NAME_CAPACITY];
    Narrowing narrowing; /* of P, if it was read from wider numbers */
    /* For each vec3 that was narrowed, the numbers that it was narrowed from; see width.h. */
    double *originals[FRAME_MAX_ATTRIBUTES];
    /* The file has Z up, and this column was not turned: only a scene can say that it should be. */
    bool z_up[FRAME_MAX_ATTRIBUTES];
    bool stored_as_float64; /* a file said so of P or v; text and integers do not */
    uint32_t color_white;   /* if Cd was decoded from whole numbers of sRGB, the one for 1 */
    bool may_have_aliases;  /* its names are the file's, which does not say whose they are */
    Remarks remarks;
    struct Frame *spare; /* null, or the columns of a file that had more than a frame holds */
} Frame;

Status frame_create(uint64_t count, Frame **frame, Error *error);

/* Adds a zeroed column. Refuses a name that is taken or too long, and a column too many. */
Status frame_add(Frame *frame, const char *name, AttributeType type, void **column, Error *error);

/* Zeroed rows, in a frame that is otherwise as `info` says. Destroy it whatever the result. */
Status frame_create_like(const FrameInfo *info, uint64_t rows, Frame **frame, Error *error);

/* Frees a column. Those after it move up. */
void frame_remove(Frame *frame, size_t attribute);

/* Unlike frame_copy, keeps all that is known of it, but `spare`. On failure `*copy` is null. */
Status frame_clone(const Frame *frame, Frame **copy, Error *error);

/* Null if there is no attribute of that name and type. */
void *frame_column(const Frame *frame, const char *name, AttributeType type);

/* Sets the bounds from P, if there is one. */
void frame_measure_bounds(Frame *frame);

/* Accepts null. */
void frame_destroy(Frame *frame);
