#include "preview/edges.h"

#include "base/memory.h"

#include <stdlib.h>

static const uint32_t NO_VERTEX = UINT32_MAX;
static const double CREASE_COSINE = 0.77; /* of about 40 degrees */

/* The wings are the third corners of its triangles. With one triangle, or more than two, there is
 * no second wing. */
typedef struct Edge {
    uint32_t ends[2], wings[2];
} Edge;

typedef struct Vertex {
    float position[3];
    uint32_t number;
} Vertex;

static int compare_vertices(const void *left, const void *right) {
    const float *a = ((const Vertex *)left)->position, *b = ((const Vertex *)right)->position;
    for (int axis = 0; axis < 3; axis++)
        if (a[axis] != b[axis])
            return a[axis] < b[axis] ? -1 : 1;
    return 0;
}

/* For each vertex, one that stands for all at its place. Null if memory ran out. */
static uint32_t *weld(const Mesh *mesh) {
    size_t count = mesh->vertices->source.info.count;
    const float *positions = mesh_positions(mesh);
    Vertex *sorted = memory_allocate(count, sizeof *sorted);
    uint32_t *leaders = sorted ? memory_allocate(count, sizeof *leaders) : NULL;
    if (leaders) {
        for (size_t i = 0; i < count; i++) {
            const float *p = positions + 3 * i;
            sorted[i] = (Vertex){{p[0], p[1], p[2]}, (uint32_t)i};
        }
        qsort(sorted, count, sizeof *sorted, compare_vertices);
        for (size_t i = 0, first = 0; i < count; i++) {
            first = compare_vertices(&sorted[first], &sorted[i]) == 0 ? first : i;
            leaders[sorted[i].number] = sorted[first].number;
        }
    }
    memory_free(sorted);
    return leaders;
}

static int compare_edges(const void *left, const void *right) {
    const Edge *a = left, *b = right;
    for (int end = 0; end < 2; end++)
        if (a->ends[end] != b->ends[end])
            return a->ends[end] < b->ends[end] ? -1 : 1;
    return (a->wings[0] > b->wings[0]) - (a->wings[0] < b->wings[0]);
}

/* Makes one edge of the sorted sides that have the same ends. A face that is there twice, as in a
 * two-sided mesh, counts once. */
static size_t join_sides(Edge *sides, size_t count) {
    size_t joined = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t wings = 1;
        for (end = first + 1; end < count && sides[end].ends[0] == sides[first].ends[0] &&
                              sides[end].ends[1] == sides[first].ends[1];
             end++)
            wings += sides[end].wings[0] != sides[end - 1].wings[0];
        Edge edge = sides[first];
        edge.wings[1] = wings == 2 ? sides[end - 1].wings[0] : NO_VERTEX;
        sides[joined++] = edge;
    }
    return joined;
}

Status edges_find(const Mesh *mesh, Edges *edges, Error *error) {
    edges_free(edges);
    if (mesh->triangle_count == 0)
        return STATUS_OK;
    uint32_t *leaders = weld(mesh);
    Edge *sides = leaders ? memory_allocate(3 * mesh->triangle_count, sizeof *sides) : NULL;
    size_t count = 0;
    for (size_t i = 0; sides && i < 3 * mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles + i - i % 3;
        uint32_t a = leaders[corners[i % 3]], b = leaders[corners[(i + 1) % 3]];
        uint32_t c = leaders[corners[(i + 2) % 3]];
        if (a != b && b != c && c != a)
            sides[count++] = (Edge){{a < b ? a : b, a < b ? b : a}, {c}};
    }
    memory_free(leaders);
    if (!sides)
        return error_memory(error);
    qsort(sides, count, sizeof *sides, compare_edges);
    *edges = (Edges){sides, join_sides(sides, count)};
    return STATUS_OK;
}

void edges_free(Edges *edges) {
    memory_free(edges->items);
    *edges = (Edges){0};
}

/* 1, -1, or 0 for a face that is seen edge on, whatever rounding makes of that. */
static int facing(Place normal, Place toward) {
    double side = place_dot(normal, toward);
    double least = 1e-9 * place_length(normal) * place_length(toward);
    return (side > least) - (side < -least);
}

static bool shows(const Edge *edge, const Place *places, const Lens *lens) {
    if (edge->wings[1] == NO_VERTEX)
        return true;
    Place start = places[edge->ends[0]], along = place_minus(places[edge->ends[1]], start);
    Place first = place_cross(along, place_minus(places[edge->wings[0]], start));
    Place second = place_cross(place_minus(places[edge->wings[1]], start), along);
    double sizes = place_length(first) * place_length(second);
    Place toward = lens_toward(lens, start);
    return sizes > 0 && (place_dot(first, second) < CREASE_COSINE * sizes ||
                         facing(first, toward) != facing(second, toward));
}

void edges_draw(const Edges *edges, const Place *places, Sketch *sketch, Light ink) {
    for (size_t i = 0; i < edges->count; i++) {
        const Edge *edge = &edges->items[i];
        if (shows(edge, places, sketch_lens(sketch)))
            sketch_line(sketch, places[edge->ends[0]], places[edge->ends[1]], ink);
    }
}
