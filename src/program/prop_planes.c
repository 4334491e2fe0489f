#include "program/prop_planes.h"

#include "gpu/gpu.h"
#include "scene/pack.h"
#include "scene/surface.h"

#include <float.h>
#include <math.h>

uint64_t prop_planes_lay_out(Prop *prop, uint64_t vertices, uint64_t triangles) {
    const uint64_t vectors[LS_PLANES] = {
        [LS_PLANE_SHARES] = size_divide_up(triangles, 4),
        [LS_PLANE_DENSITIES] = triangles,
        [LS_PLANE_BOUNDS] = 2,
        [LS_PLANE_REST] = vertices,
        [LS_PLANE_COLORS] = 3 * triangles,
        [LS_PLANE_NORMALS] = 3 * triangles,
        [LS_PLANE_UVS] = 3 * triangles,
        [LS_PLANE_VELOCITIES] = 3 * triangles,
        [LS_PLANE_NEIGHBORS] = 2 * triangles,
    };
    uint64_t end = vertices;
    for (int plane = 0; plane < LS_PLANES; plane++) {
        if (!prop->planes[plane])
            continue;
        prop->planes[plane] = (uint32_t)end;
        end += vectors[plane];
    }
    return end;
}

/* An animated size may pass through zero, so only a constant one weighs the triangles. */
static void pack_shares(const Shape *shape, const Mesh *mesh, uint32_t *words) {
    const double *scale =
        shape->size.kind == VALUE_CONSTANT ? shape->size.numbers : (const double[]){1, 1, 1};
    MeshAttribute density = surface_find_channel(mesh, shape->density);
    double total = 0, before = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        total += surface_weight(mesh, &density, i, scale);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        words[i] = pack_number(ATTRIBUTE_UINT, total > 0 ? before / total * 4294967296.0 : 0);
        before += surface_weight(mesh, &density, i, scale);
    }
}

static void pack_densities(const Shape *shape, const Mesh *mesh, uint32_t *words) {
    MeshAttribute density = surface_find_channel(mesh, shape->density);
    for (size_t i = 0; density.values && i < mesh->triangle_count; i++) {
        double corners[3], most = DBL_MIN;
        for (size_t corner = 0; corner < 3; corner++)
            most = fmax(most, corners[corner] = *surface_value(&density, 3 * i + corner));
        for (size_t corner = 0; corner < 3; corner++)
            words[4 * i + corner] = pack_float(corners[corner] / most);
    }
}

static void pack_bounds(const Mesh *mesh, uint32_t *words) {
    const MeshAttribute positions = {mesh_positions(mesh), 3, mesh->triangles};
    for (int axis = 0; axis < 3; axis++) {
        float low = FLT_MAX, high = -FLT_MAX;
        for (size_t corner = 0; corner < 3 * mesh->triangle_count; corner++) {
            float value = surface_value(&positions, corner)[axis];
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
        words[axis] = pack_float(low);
        words[4 + axis] = pack_float(high);
    }
}

/* What the sample lacks, or is not finite, is zero. */
static void pack_corners(const Mesh *mesh, const char *name, uint32_t *words) {
    MeshAttribute attribute = mesh_attribute(mesh, name);
    bool unit = strcmp(name, "N") == 0;
    for (size_t corner = 0; corner < 3 * mesh->triangle_count; corner++, words += 4) {
        double value[3] = {0}, square = 0;
        for (size_t i = 0; attribute.values && i < size_min(attribute.components, 3); i++) {
            value[i] = surface_value(&attribute, corner)[i];
            value[i] = isfinite(value[i]) ? value[i] : 0;
            square += value[i] * value[i];
        }
        for (int i = 0; i < 3; i++)
            words[i] = pack_float(unit && square > 0 ? value[i] / sqrt(square) : value[i]);
    }
}

/* These are two places in the mesh's lines. */
static bool coincide(const Mesh *mesh, size_t end, size_t other) {
    const float *a = mesh_positions(mesh) + (size_t)3 * mesh->lines[end];
    const float *b = mesh_positions(mesh) + (size_t)3 * mesh->lines[other];
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

/* Gives each line from `first` until `end` the far point of the last before it that has any
 * length; or with `side` 1, of the next after it. An open curve's ends are their own neighbours. */
static void pack_side(const Mesh *mesh, size_t first, size_t end, size_t side,
                      const uint32_t *vertices, uint32_t *words) {
    size_t count = end - first, laps = coincide(mesh, 2 * first, 2 * end - 1) ? 2 : 1;
    size_t neighbor = side ? 2 * end - 1 : 2 * first;
    for (size_t i = 0; i < laps * count; i++) {
        size_t line = side ? end - 1 - i % count : first + i % count;
        memcpy(words + 4 * (2 * line + side), vertices + (size_t)4 * mesh->lines[neighbor],
               VECTOR_BYTES);
        if (!coincide(mesh, 2 * line, 2 * line + 1))
            neighbor = 2 * line + side;
    }
}

/* A curve goes on for as long as each line starts where the last one ended. */
static void pack_neighbors(const Mesh *mesh, const uint32_t *vertices, uint32_t *words) {
    for (size_t first = 0, end = 1; first < mesh->line_count; first = end++) {
        while (end < mesh->line_count && coincide(mesh, 2 * end - 1, 2 * end))
            end++;
        for (size_t side = 0; side < 2; side++)
            pack_side(mesh, first, end, side, vertices, words);
    }
}

static void pack_plane(const Prop *prop, const Mesh *mesh, int plane, uint32_t *vertices) {
    static const char *const NAMES[LS_PLANES] = {[LS_PLANE_COLORS] = "Cd",
                                                 [LS_PLANE_NORMALS] = "N",
                                                 [LS_PLANE_UVS] = "uv",
                                                 [LS_PLANE_VELOCITIES] = "v"};
    uint32_t *words = vertices + (size_t)4 * prop->planes[plane];
    if (plane == LS_PLANE_SHARES)
        pack_shares(prop->shape, mesh, words);
    else if (plane == LS_PLANE_DENSITIES)
        pack_densities(prop->shape, mesh, words);
    else if (plane == LS_PLANE_BOUNDS)
        pack_bounds(mesh, words);
    else if (plane == LS_PLANE_REST)
        memcpy(words, vertices, mesh->vertices->source.info.count * VECTOR_BYTES);
    else if (plane == LS_PLANE_NEIGHBORS)
        pack_neighbors(mesh, vertices, words);
    else
        pack_corners(mesh, NAMES[plane], words);
}

void prop_planes_pack(const Prop *prop, const Mesh *mesh, uint32_t *words) {
    for (int plane = 0; plane < LS_PLANES; plane++)
        if (prop->planes[plane])
            pack_plane(prop, mesh, plane, words);
}
