/* The tables of a scene, and what one part of it needs from another. */
#pragma once

#include "scene/columns.h"

enum {
    SCENE_MAX_FILE_BYTES = 256 * 1000 * 1000,
    SCENE_MAX_SOURCES = 10 * 1000,
    SCENE_MAX_ATTRACTOR_GROUPS = 250 * 1000,
    SCENE_MAX_BIRTHS = INT32_MAX,
    SCENE_MAX_KEYFRAMES = 1000 * 1000, /* in one animation */
    SCENE_MAX_UNIFORMS = 1024,         /* of one kernel */
    SCENE_MAX_UNIFORM_PARTS = 16384,   /* of one uniform */
    SCENE_MAX_WEDGE_PATHS = 64,
    SCENE_MAX_WEDGES = 100 * 1000,
    SCENE_MAX_ATTRIBUTE_NAMES = BUILTIN_COUNT + SCENE_MAX_ATTRIBUTES + OFFERED_COUNT,
};

extern const Section SCENE_SECTION, TIME_SECTION, SHAPE_SECTION, SOURCE_SECTION, ATTRACTOR_SECTION,
    FIELD_SECTION, FORCE_SECTION, COLLIDER_SECTION, KERNEL_SECTION, TYPED_UNIFORM_SECTION,
    ATTRIBUTE_SECTION, OUTPUT_SECTION, DIAGNOSTICS_SECTION, NEIGHBORS_SECTION, CONTACTS_SECTION,
    SAMPLER_SECTION, CHECK_SECTION;

/* build.c. Adds the document's mistakes to those that `error` holds. */
Status scene_read(const JsonDocument *document, const char *path, const Reporter *reporter,
                  Scene **scene, Error *error);

/* shapes/grid.c. Settles a grid's resolution and the count, each from the other. */
void shape_settle_count(Reader *reader, const Node *owner, Shape *shape, uint64_t *count);
void shape_demand_resolution(Reader *reader, const Node *owner, Shape *shape);

/* shapes/mesh.c. What its owner wants of a mesh, a volume or an image. */
typedef struct GeometryUse {
    uint32_t inherit; /* a bit for each Heritage */
    bool normals, velocities;
    bool may_vanish; /* a sample may be empty */
    /* Points are drawn from the first frame to the last, in a step that ends at `end_frame`. */
    double first_frame, last_frame, end_frame;
    bool is_source;
} GeometryUse;

/* Opens and checks the file of the owner's shape, if that has one. */
void shape_open_file(Reader *reader, const Node *owner, Shape *shape, const GeometryUse *use);

/* heritage.c */
extern const KeyKind KIND_HERITAGE;

/* Adds to the scene's attributes those that the sources in `list` inherit or orient, unless it has
 * them. */
void heritage_imply_attributes(Reader *reader, const Node *list);

/* Checks what a source takes from its shape, and opens that. Needs all its other values. */
void heritage_settle(Reader *reader, const Node *node, Source *source);

/* For the whole scene, once it is read. */
void heritage_check(Reader *reader, const Node *root);

/* spawn.c */
extern const KeyKind KIND_SPAWN;
extern const Section SPAWN_SECTION;
void spawn_read_inherit(Reader *reader, const Node *list, Source *source);

/* Makes the source's count and rate those of each event. */
void spawn_settle(Reader *reader, const Node *node, Source *source, bool sound);

/* Once all the sources in `list` are read; and once the whole scene is. */
void spawn_find_parents(Reader *reader, const Node *list);
void spawn_check(Reader *reader, const Node *root);

/* orient.c */
extern const Section ORIENT_SECTION;
extern const Attribute ORIENT_ATTRIBUTE;

/* source.c, attractors.c and field.c. Their record is the Scene. */
extern const KeyKind KIND_SOURCES, KIND_ATTRACTORS, KIND_FIELD;

/* diagnostics.c, neighbors.c and contacts.c */
extern const KeyKind KIND_DIAGNOSTICS, KIND_NEIGHBORS, KIND_CONTACTS;
extern const Limit SEARCH_RADII; /* whose squares are floats */

/* output.c. Fills in the defaults that follow from the rest of the scene. */
void output_complete(Reader *reader, const Node *node, Output *output);

/* kernels.c */
extern const KeyKind KIND_KERNELS, KIND_UNIFORMS;
void kernels_append(Reader *reader, const Node *node, const SceneKernel *kernel);
uint64_t kernels_digest(const SceneKernel *kernels, size_t count);

/* arrays.c */

/* Turns `declared`, the latest of `attributes`, into its elements if it is an array, for which
 * there must be room. Notes a mistake if two of them all would then share a name. */
void arrays_expand(Reader *reader, const Node *member, CustomAttribute *declared,
                   const CustomAttribute *attributes);

/* Finds each element's part of `value`. Gives their number: 1 if they share it, 0 after a mistake.
 */
size_t arrays_find_values(Reader *reader, const Node *value, const CustomAttribute *custom,
                          Node elements[SCENE_MAX_ATTRIBUTES]);

/* attributes.c */
extern const KeyKind KIND_DECLARATIONS, KIND_ATTRIBUTE_VALUES;

/* By name. An attribute's place picks its random numbers, and the order of keys must not. */
void attributes_sort(CustomAttribute *attributes, size_t count);

/* An index, or -1. An array is found at its first element. */
int attributes_find(const CustomAttribute *attributes, size_t count, const char *name);

/* The built-in ones, the custom ones with each array once, and then the offered ones. Gives their
 * number, which is at most SCENE_MAX_ATTRIBUTE_NAMES. */
size_t attributes_list_names(const Scene *scene, const char **names);

/* Notes a mistake unless the member's key can be a name in GLSL. */
bool attributes_check_identifier(Reader *reader, const Node *member);

/* Of each that is written in a format whose readers stumble over it. */
void attributes_warn_of_types(Reader *reader, const Node *root);

/* Adds to the scene's attractor attributes the one of that name, unless it is there. `example` is a
 * value to take the type from if it has no declaration. */
void attributes_offer_on_attractors(Reader *reader, const Node *place, const char *name,
                                    const Json *example);

/* A value for each attribute, from the object at `node`, which may be absent. */
const Value *attributes_read_values(Reader *reader, const Node *node,
                                    const CustomAttribute *attributes, size_t count, unsigned flags,
                                    bool of_source);
uint64_t attributes_digest(const CustomAttribute *attributes, size_t count);
uint64_t attributes_digest_values(const CustomAttribute *attributes, size_t count,
                                  const Value *values);

/* points.c */
extern const KeyKind KIND_POINTS, KIND_VECTORS, KIND_NUMBERS;

/* The owner's `points`, or those of its file at the instant `at`. Null after a mistake. */
const Frame *points_read(Reader *reader, const Node *owner, ClipInput *file, double at,
                         const PointColumn *columns);

/* The same for a group's `points`, `moving` and `count`, at all times. */
void points_read_attractors(Reader *reader, const Node *owner, ClipInput *file,
                            const PointColumn *columns, AttractorGroup *group);

/* inputs.c */
Input *inputs_add(Reader *reader, bool from_file);
void inputs_free(Input *inputs);

/* `other_cure` ends the message. */
void inputs_warn_of_narrowing(Reader *reader, const Node *node, const Narrowing *narrowing,
                              const char *other_cure);
uint64_t inputs_digest(const Input *inputs);

/* What stands for any input that changes with time; its samples are in the log instead. */
uint64_t inputs_digest_animated(void);
