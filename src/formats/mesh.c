#include "formats/mesh.h"

#include "base/memory.h"
#include "base/triple.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void faces_add_corner(Faces *faces, uint32_t vertex) {
    text_append_bytes(&faces->corners, &vertex, sizeof vertex);
}

void faces_close(Faces *faces) {
    size_t end = faces_corner_count(faces);
    text_append_bytes(&faces->ends, &end, sizeof end);
}

void faces_add_line(Faces *faces, uint32_t from, uint32_t to) {
    const uint32_t ends[] = {from, to};
    text_append_bytes(&faces->lines, ends, sizeof ends);
}

void faces_free(Faces *faces) {
    text_free(&faces->corners);
    text_free(&faces->ends);
    text_free(&faces->lines);
    frame_destroy(faces->values);
    faces->values = NULL;
}

size_t faces_triangle_count(const Faces *faces) {
    const size_t *ends = (const void *)faces->ends.bytes;
    size_t face_count = faces_count(faces), triangles = 0;
    for (size_t face = 0, start = 0; face < face_count; start = ends[face++])
        triangles += size_max(ends[face] - start, 2) - 2;
    return triangles;
}

static Status check_vertex(const float *positions, uint64_t count, uint32_t vertex, Error *error) {
    if (vertex >= count)
        return error_set(error, STATUS_INVALID,
                         "it uses vertex %" PRIu32 ", counting from 0, and there are %" PRIu64,
                         vertex, count);
    const float *position = positions + (size_t)3 * vertex;
    if (!isfinite(position[0]) || !isfinite(position[1]) || !isfinite(position[2]))
        return error_set(error, STATUS_INVALID, "a corner's position is not a finite float");
    return STATUS_OK;
}

Status faces_check(const Faces *faces, const Frame *vertices, Error *error) {
    if (faces->corners.failed || faces->ends.failed || faces->lines.failed)
        return error_memory(error);
    const float *positions = frame_column(vertices, "P", ATTRIBUTE_VEC3);
    if (!positions)
        return error_set(error, STATUS_INVALID, "holds no positions x, y and z");
    if (faces_triangle_count(faces) > MESH_MAX_TRIANGLES)
        return error_set(error, STATUS_INVALID, "has more than the limit of %d triangles",
                         MESH_MAX_TRIANGLES);
    uint64_t count = vertices->source.info.count;
    const uint32_t *corners = (const void *)faces->corners.bytes;
    const size_t *ends = (const void *)faces->ends.bytes;
    for (size_t face = 0, at = 0; face < faces_count(faces); face++)
        for (; at < ends[face]; at++)
            if (check_vertex(positions, count, corners[at], error) != STATUS_OK)
                return error_prefix(error, "face %zu: ", face + 1);
    const uint32_t *lines = (const void *)faces->lines.bytes;
    for (size_t at = 0; at < faces->lines.length / sizeof *lines; at++)
        if (check_vertex(positions, count, lines[at], error) != STATUS_OK)
            return error_prefix(error, "edge %zu: ", at / 2 + 1);
    return STATUS_OK;
}

/* One polygon on its way into a mesh. */
typedef struct Placing {
    size_t start, count; /* of its corners in the faces */
    size_t triangle;     /* its first */
    const uint32_t *cut; /* null for a fan */
} Placing;

static void place(const Placing *polygon, const char *from, char *to, size_t row_bytes) {
    from += polygon->start * row_bytes;
    to += 3 * polygon->triangle * row_bytes;
    if (polygon->count == 3) {
        memcpy(to, from, 3 * row_bytes);
        return;
    }
    for (size_t i = 0; i < 3 * (polygon->count - 2); i++, to += row_bytes) {
        size_t in_fan = i % 3 == 0 ? 0 : i / 3 + i % 3;
        memcpy(to, from + (polygon->cut ? polygon->cut[i] : in_fan) * row_bytes, row_bytes);
    }
}

/* From a row for each corner of the polygons to one for each of the triangles'. */
static void spread(const Faces *faces, const Text *cuts, const void *from, void *to,
                   size_t row_bytes) {
    const size_t *ends = (const void *)faces->ends.bytes;
    const uint32_t *words = (const void *)cuts->bytes;
    size_t face_count = faces_count(faces), next = 0;
    Placing polygon = {0};
    for (size_t face = 0; face < face_count; polygon.start = ends[face++]) {
        polygon.count = ends[face] - polygon.start;
        if (polygon.count < 3)
            continue;
        bool is_cut = next < cuts->length / sizeof *words && words[next] == polygon.triangle;
        polygon.cut = is_cut ? words + next + 1 : NULL;
        next += is_cut ? 1 + 3 * (polygon.count - 2) : 0;
        place(&polygon, from, to, row_bytes);
        polygon.triangle += polygon.count - 2;
    }
}

static void find_normal(const Mesh *mesh, const float *positions, size_t triangle,
                        float normal[3]) {
    const float *corners[3];
    for (size_t i = 0; i < 3; i++)
        corners[i] = positions + (size_t)3 * mesh->triangles[3 * triangle + i];
    double a[3], b[3], across[3];
    for (int i = 0; i < 3; i++) {
        a[i] = (double)corners[1][i] - corners[0][i];
        b[i] = (double)corners[2][i] - corners[0][i];
    }
    triple_cross(a, b, across);
    double square = triple_dot(across, across);
    for (int i = 0; i < 3 && square > 0; i++)
        normal[i] = (float)(across[i] / sqrt(square));
}

static void complete_normals(Mesh *mesh) {
    const float *positions = mesh_positions(mesh);
    float *normal = frame_column(mesh->corners, "N", ATTRIBUTE_VEC3);
    for (size_t corner = 0; normal && corner < 3 * mesh->triangle_count; corner++, normal += 3)
        if (normal[0] == 0 && normal[1] == 0 && normal[2] == 0)
            find_normal(mesh, positions, corner / 3, normal);
}

static Status spread_values(Mesh *mesh, const Faces *faces, const Text *cuts, Error *error) {
    const FrameInfo *info = &faces->values->source.info;
    TRY(frame_create(3 * mesh->triangle_count, &mesh->corners, error));
    for (size_t i = 0; i < info->attribute_count; i++) {
        const Attribute *attribute = &info->attributes[i];
        void *column;
        TRY(frame_add(mesh->corners, attribute->name, attribute->type, &column, error));
        spread(faces, cuts, faces->values->columns[i], column,
               attribute_row_bytes(attribute->type));
    }
    complete_normals(mesh);
    return STATUS_OK;
}

static uint32_t *copy_numbers(const void *numbers, size_t count) {
    uint32_t *copy = memory_allocate(count, sizeof *copy);
    return copy && count > 0 ? memcpy(copy, numbers, count * sizeof *copy) : copy;
}

Status mesh_connect(Mesh *mesh, const Faces *faces, const Text *cuts, Error *error) {
    mesh->triangle_count = faces_triangle_count(faces);
    mesh->triangles = memory_allocate(mesh->triangle_count, 3 * sizeof(uint32_t));
    mesh->line_count = faces_line_count(faces);
    mesh->lines = copy_numbers(faces->lines.bytes, 2 * mesh->line_count);
    if (!mesh->triangles || !mesh->lines)
        return error_memory(error);
    spread(faces, cuts, faces->corners.bytes, mesh->triangles, sizeof(uint32_t));
    return faces->values ? spread_values(mesh, faces, cuts, error) : STATUS_OK;
}

Status mesh_copy(const Mesh *mesh, Mesh *copy, Error *error) {
    *copy = (Mesh){.triangle_count = mesh->triangle_count,
                   .triangles = copy_numbers(mesh->triangles, 3 * mesh->triangle_count),
                   .line_count = mesh->line_count,
                   .lines = copy_numbers(mesh->lines, 2 * mesh->line_count)};
    Status status = copy->triangles && copy->lines
                        ? frame_clone(mesh->vertices, &copy->vertices, error)
                        : error_memory(error);
    if (status == STATUS_OK && mesh->corners)
        status = frame_clone(mesh->corners, &copy->corners, error);
    if (status != STATUS_OK)
        mesh_free(copy);
    return status;
}

void mesh_free(Mesh *mesh) {
    frame_destroy(mesh->vertices);
    frame_destroy(mesh->corners);
    memory_free(mesh->triangles);
    memory_free(mesh->lines);
    *mesh = (Mesh){0};
}

static MeshAttribute find_floats(const Frame *frame, const char *name, const uint32_t *rows) {
    int found = frame ? frame_find(&frame->source.info, name) : -1;
    if (found < 0)
        return (MeshAttribute){0};
    const AttributeTypeInfo *type = &ATTRIBUTE_TYPES[frame->source.info.attributes[found].type];
    return type->integer ? (MeshAttribute){0}
                         : (MeshAttribute){frame->columns[found], type->components, rows};
}

MeshAttribute mesh_attribute(const Mesh *mesh, const char *name) {
    MeshAttribute of_corners = find_floats(mesh->corners, name, NULL);
    return of_corners.values ? of_corners : find_floats(mesh->vertices, name, mesh->triangles);
}
