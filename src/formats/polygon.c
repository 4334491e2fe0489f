/* A convex polygon can be a fan. Concave ones are cut by ear clipping, since a fan would cover
 * ground outside them, and particles would be scattered there. */
#include "formats/mesh.h"

#include <math.h>
#include <string.h>

typedef struct Polygon {
    const float *positions;
    const uint32_t *vertices;
    uint32_t *left; /* the corners that have not been cut off; null for all */
    size_t count;
    int across, up; /* the axes of the plane in which it is largest and runs anticlockwise */
} Polygon;

static uint32_t place_of(const Polygon *polygon, size_t corner) {
    corner = corner < polygon->count ? corner : corner % polygon->count;
    return polygon->left ? polygon->left[corner] : (uint32_t)corner;
}

static const float *corner_at(const Polygon *polygon, size_t corner) {
    return polygon->positions + 3 * (size_t)polygon->vertices[place_of(polygon, corner)];
}

/* By Newell's normal. */
static void choose_plane(Polygon *polygon) {
    double normal[3] = {0};
    for (size_t i = 0; i < polygon->count; i++) {
        const float *a = corner_at(polygon, i), *b = corner_at(polygon, i + 1);
        for (int axis = 0; axis < 3; axis++) {
            int next = (axis + 1) % 3, last = (axis + 2) % 3;
            normal[axis] += ((double)a[next] - b[next]) * ((double)a[last] + b[last]);
        }
    }
    int facing = fabs(normal[1]) > fabs(normal[0]) ? 1 : 0;
    facing = fabs(normal[2]) > fabs(normal[facing]) ? 2 : facing;
    polygon->across = (facing + (normal[facing] < 0 ? 2 : 1)) % 3;
    polygon->up = 3 - facing - polygon->across;
}

/* Positive if c is to the left of the line from a to b. */
static double turn(const Polygon *polygon, const float *a, const float *b, const float *c) {
    int x = polygon->across, y = polygon->up;
    return ((double)b[x] - a[x]) * ((double)c[y] - a[y]) -
           ((double)b[y] - a[y]) * ((double)c[x] - a[x]);
}

static bool is_reflex(const Polygon *polygon, size_t before) {
    return turn(polygon, corner_at(polygon, before), corner_at(polygon, before + 1),
                corner_at(polygon, before + 2)) < 0;
}

/* May the corner after `before` be cut off? */
static bool is_ear(const Polygon *polygon, size_t before) {
    if (is_reflex(polygon, before))
        return false;
    const float *a = corner_at(polygon, before), *b = corner_at(polygon, before + 1);
    const float *c = corner_at(polygon, before + 2);
    for (size_t i = before + 3; i < before + polygon->count; i++) {
        const float *other = corner_at(polygon, i);
        if (turn(polygon, a, b, other) > 0 && turn(polygon, b, c, other) > 0 &&
            turn(polygon, c, a, other) >= 0)
            return false;
    }
    return true;
}

static void add_triangle(Text *cuts, const Polygon *polygon, size_t apex, size_t second) {
    const uint32_t places[] = {place_of(polygon, apex), place_of(polygon, second),
                               place_of(polygon, second + 1)};
    text_append_bytes(cuts, places, sizeof places);
}

/* Stops at a triangle, or sooner if the polygon crosses itself and has no ear left. */
static void clip_ears(Text *cuts, Polygon *polygon) {
    for (size_t before = 0, misses = 0; polygon->count > 3 && misses < polygon->count;) {
        if (!is_ear(polygon, before)) {
            before = (before + 1) % polygon->count;
            misses++;
            continue;
        }
        add_triangle(cuts, polygon, before, before + 1);
        size_t tip = (before + 1) % polygon->count--;
        memmove(polygon->left + tip, polygon->left + tip + 1,
                (polygon->count - tip) * sizeof(uint32_t));
        before = tip % polygon->count;
        misses = 0;
    }
}

static bool is_concave(Polygon *polygon) {
    choose_plane(polygon);
    for (size_t i = 0; i < polygon->count; i++)
        if (is_reflex(polygon, i))
            return true;
    return false;
}

static void cut(Text *cuts, Polygon polygon) {
    uint32_t left[MESH_MAX_CONCAVE_CORNERS];
    for (uint32_t i = 0; i < polygon.count; i++)
        left[i] = i;
    polygon.left = left;
    clip_ears(cuts, &polygon);
    for (size_t i = 1; i + 1 < polygon.count; i++)
        add_triangle(cuts, &polygon, 0, i);
}

Status faces_find_cuts(const Faces *faces, const Frame *vertices, Text *cuts, Error *error) {
    const float *positions = frame_column(vertices, "P", ATTRIBUTE_VEC3);
    const uint32_t *corners = (const void *)faces->corners.bytes;
    const size_t *ends = (const void *)faces->ends.bytes;
    size_t face_count = faces_count(faces);
    uint32_t triangle = 0;
    for (size_t face = 0, start = 0; face < face_count; start = ends[face++]) {
        if (ends[face] - start < 3)
            continue;
        Polygon polygon = {positions, corners + start, NULL, ends[face] - start};
        if (polygon.count > 3 && is_concave(&polygon)) {
            if (polygon.count > MESH_MAX_CONCAVE_CORNERS)
                return error_set(error, STATUS_INVALID,
                                 "face %zu: it is concave with more than %d corners; triangulate "
                                 "the mesh",
                                 face + 1, MESH_MAX_CONCAVE_CORNERS);
            text_append_bytes(cuts, &triangle, sizeof triangle);
            cut(cuts, polygon);
        }
        triangle += (uint32_t)polygon.count - 2;
    }
    return text_check(cuts, error);
}
