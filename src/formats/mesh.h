/* Polygons and lines as a reader finds them, and the indexed triangles that are made of them. */
#pragma once

#include "formats/formats.h"

enum {
    MESH_MAX_CONCAVE_CORNERS = 4096,         /* cutting up a concave polygon is worse than linear */
    MESH_MAX_TRIANGLES = 1000 * 1000 * 1000, /* so that a uint32 can number their corners */
};

typedef enum FacesWanted {
    FACES_POLYGONS,
    FACES_LINES,
    FACES_NONE,
} FacesWanted;

/* Start from {0}. Running out of memory is sticky, and reported by faces_check. */
struct Faces {
    Text corners;  /* uint32 vertex indices, from 0 */
    Text ends;     /* for each polygon, a size_t: the number of corners up to its last */
    Frame *values; /* null, or a row for each entry of `corners`: attributes of corners or faces */
    Text lines;    /* pairs of uint32 vertex numbers */
    uint64_t objects; /* a digest of which gave the vertices, in a format that has objects */

    /* Set beforehand. A reader may save itself the rest, or give it all the same. */
    FacesWanted wanted;
    bool bare;         /* no attribute but P is wanted */
    bool may_be_empty; /* it is one of a sequence */
    TableHints hints;
};

static inline bool faces_want_values(const Faces *faces) {
    return faces->wanted == FACES_POLYGONS && !faces->bare;
}

static inline size_t faces_count(const Faces *faces) {
    return faces->ends.length / sizeof(size_t);
}

static inline size_t faces_corner_count(const Faces *faces) {
    return faces->corners.length / sizeof(uint32_t);
}

static inline size_t faces_line_count(const Faces *faces) {
    return faces->lines.length / (2 * sizeof(uint32_t));
}

void faces_add_corner(Faces *faces, uint32_t vertex);
void faces_close(Faces *faces);
void faces_add_line(Faces *faces, uint32_t from, uint32_t to);
void faces_free(Faces *faces);

/* Polygons of fewer than three corners have no area, and give none. */
size_t faces_triangle_count(const Faces *faces);

/* Are there positions, and is every vertex that is used there, and finite? The caller adds the
 * file's name to a failure, here and below. */
Status faces_check(const Faces *faces, const Frame *vertices, Error *error);

/* polygon.c. Appends, for each concave polygon of checked faces, uint32s: the number of its first
 * triangle, and three of its own corners for each of its triangles. */
Status faces_find_cuts(const Faces *faces, const Frame *vertices, Text *cuts, Error *error);

/* Vertices, and the triangles or lines that join them, at one instant. Points have neither. */
typedef struct Mesh {
    Frame *vertices; /* P, a finite vec3, and whatever else the file gives each, under our names */
    size_t triangle_count;
    uint32_t *triangles; /* three vertex numbers each, anticlockwise seen from outside */
    Frame *corners;      /* null, or three rows a triangle: what the file gives corners or faces */
    size_t line_count;
    uint32_t *lines; /* two vertex numbers each, in the direction and the order of their curves */
} Mesh;

/* Gives a mesh that has only vertices the rest. Polygons that `cuts` leaves out become fans. A
 * corner whose N is zero gets its triangle's. */
Status mesh_connect(Mesh *mesh, const Faces *faces, const Text *cuts, Error *error);

Status mesh_copy(const Mesh *mesh, Mesh *copy, Error *error);
void mesh_free(Mesh *mesh);

static inline const float *mesh_positions(const Mesh *mesh) {
    return frame_column(mesh->vertices, "P", ATTRIBUTE_VEC3);
}

/* An attribute at the triangles' corners, whether the file gave it to those or to the vertices.
 * N is a vec3, uv a vec2, Cd a linear vec3. */
typedef struct MeshAttribute {
    const float *values; /* null if the mesh has none of that name, in floats */
    unsigned components;
    const uint32_t *rows; /* of each corner in `values`; null where that is the corner's number */
} MeshAttribute;

MeshAttribute mesh_attribute(const Mesh *mesh, const char *name);
