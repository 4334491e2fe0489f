/* Whether a mesh is closed. The edges' hashes cancel if it is, which takes no memory; they are
 * sorted only to name one that is wrong. */
#include "scene/surface.h"

#include "base/hash.h"
#include "base/triple.h"

#include <stdlib.h>

typedef struct Edge {
    uint64_t hash; /* of its ends, in either order */
    int way;       /* 1 or -1; 0 if it has no length */
    uint32_t corner;
} Edge;

static const float *end_of(const Mesh *mesh, size_t corner, size_t end) {
    size_t vertex = mesh->triangles[corner - corner % 3 + (corner + end) % 3];
    return mesh_positions(mesh) + 3 * vertex;
}

static Edge edge_from(const Mesh *mesh, size_t corner) {
    const float *from = end_of(mesh, corner, 0), *to = end_of(mesh, corner, 1);
    int way = 0;
    for (int axis = 0; axis < 3 && way == 0; axis++)
        way = (from[axis] < to[axis]) - (from[axis] > to[axis]);
    float ends[6];
    for (int axis = 0; axis < 3; axis++) { /* adding 0 turns -0 into 0 */
        ends[axis] = (way > 0 ? from : to)[axis] + 0;
        ends[3 + axis] = (way > 0 ? to : from)[axis] + 0;
    }
    return (Edge){way != 0 ? hash_bytes(ends, sizeof ends) : 0, way, (uint32_t)corner};
}

Closure closure_of(const Mesh *mesh) {
    uint64_t odd = 0, sum = 0;
    for (size_t corner = 0; corner < 3 * mesh->triangle_count; corner++) {
        Edge edge = edge_from(mesh, corner);
        odd ^= edge.hash;
        sum += edge.way > 0 ? edge.hash : 0 - edge.hash;
    }
    return odd != 0 ? CLOSURE_OPEN : sum != 0 ? CLOSURE_CLOSED : CLOSURE_ORIENTED;
}

static int compare_edges(const void *a, const void *b) {
    const Edge *left = a, *right = b;
    if (left->hash != right->hash)
        return left->hash < right->hash ? -1 : 1;
    return (left->corner > right->corner) - (left->corner < right->corner);
}

/* The first in the file. */
static size_t find_wrong_corner(const Edge *edges, size_t count, Closure wanted) {
    size_t found = count - 1;
    for (size_t first = 0, end = 0; first < count; first = end) {
        int64_t sum = 0;
        for (; end < count && edges[end].hash == edges[first].hash; end++)
            sum += edges[end].way;
        if (wanted == CLOSURE_ORIENTED ? sum != 0 : sum % 2 != 0)
            found = size_min(found, edges[first].corner);
    }
    return found;
}

Status closure_explain(const Mesh *mesh, Closure wanted, Error *error) {
    size_t count = 3 * mesh->triangle_count;
    Edge *edges = memory_allocate(count, sizeof *edges);
    if (!edges)
        return error_memory(error);
    for (size_t corner = 0; corner < count; corner++)
        edges[corner] = edge_from(mesh, corner);
    qsort(edges, count, sizeof *edges, compare_edges);
    size_t corner = find_wrong_corner(edges, count, wanted);
    memory_free(edges);
    const float *from = end_of(mesh, corner, 0), *to = end_of(mesh, corner, 1);
    return error_set(
        error, STATUS_INVALID,
        "\"fill\" needs a closed mesh, and the edge from (%g, %g, %g) to (%g, %g, %g) %s", from[0],
        from[1], from[2], to[0], to[1], to[2],
        wanted == CLOSURE_ORIENTED
            ? "joins faces that are wound in opposite ways, unlike those of earlier "
              "frames; recalculate the normals"
            : "is open; close the hole, or remove \"fill\" to use the surface");
}

double closure_volume(const Mesh *mesh) {
    double sum = 0;
    for (size_t corner = 0; corner < 3 * mesh->triangle_count; corner += 3) {
        double arms[3][3], across[3];
        for (size_t i = 0; i < 9; i++)
            arms[i / 3][i % 3] =
                (double)end_of(mesh, corner, i / 3)[i % 3] - end_of(mesh, 0, 0)[i % 3];
        triple_cross(arms[1], arms[2], across);
        for (int i = 0; i < 3; i++)
            sum += arms[0][i] * across[i];
    }
    return (sum < 0 ? -sum : sum) / 6;
}
