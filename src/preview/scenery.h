/* What a bake's particles met, from the scene that it keeps.
 *
 * Each item that names a file is built as a scene of its own. So a file that has gone costs only
 * that item, and files that are not drawn, such as volumes, are never read. Geometry that is not
 * what the bake was made with is never given out. */
#pragma once

#include "bake/bake.h"
#include "base/report.h"
#include "preview/edges.h"
#include "scene/scene.h"

typedef enum SceneryKind {
    SCENERY_COLLIDERS,
    SCENERY_ATTRACTORS,
    SCENERY_MESHES, /* of sources and goals; and curves */
    SCENERY_KIND_COUNT,
} SceneryKind;

enum {
    SCENERY_ALL = (1 << SCENERY_KIND_COUNT) - 1,
    SCENERY_MAX_TRIANGLES = 4 * 1000 * 1000, /* or segments, of one item */
};

extern const char *const SCENERY_NAMES[SCENERY_KIND_COUNT];

/* A scene of one item with a file, or of all those without. */
typedef struct SceneryPart {
    Scene *scene;
    Edges edges; /* of its mesh, while that has this topology */
    size_t topology;
} SceneryPart;

typedef struct Scenery {
    SceneryPart *parts;
    size_t count, capacity;
    size_t items, left_out; /* of the scene: those in the parts, and those that are not drawn */
    Space space;            /* from the scene's units and axes to the frames' */
} Scenery;

typedef struct SceneryOptions {
    unsigned kinds; /* a bit for each */
    bool demanded;  /* a bake that keeps no scene is worth a warning, and not just a note */
    const Reporter *reporter;
} SceneryOptions;

/* Starts from {0}, and needs scenery_free whatever the result. Warns of all that it leaves out. */
Status scenery_load(const Bake *bake, const SceneryOptions *options, Scenery *scenery,
                    Error *error);
void scenery_free(Scenery *scenery);

/* Replaces what the sketch holds. `to_camera` takes the frames' positions to its places. */
Status scenery_draw(Scenery *scenery, int32_t frame, const Space *to_camera, Sketch *sketch,
                    Error *error);
