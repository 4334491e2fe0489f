#include "scene/surface.h"

#include "base/triple.h"

#include <math.h>
#include <stdio.h>

static const char *letters_of(const char *name) {
    return strcmp(name, "Cd") == 0 ? "rgba" : "xyzw";
}

MeshAttribute surface_find_channel(const Mesh *mesh, const char *name) {
    const MeshAttribute none = {0};
    if (!name)
        return none;
    MeshAttribute found = mesh_attribute(mesh, name);
    size_t length = strlen(name);
    if (found.values || length < 3 || length >= FRAME_NAME_CAPACITY + 2 || name[length - 2] != '.')
        return found.components == 1 ? found : none;
    char whole[FRAME_NAME_CAPACITY];
    snprintf(whole, sizeof whole, "%.*s", (int)length - 2, name);
    found = mesh_attribute(mesh, whole);
    static const char LETTERS[] = "rgbaxyzw";
    const char *letter = strchr(LETTERS, name[length - 1]);
    if (!found.values || !letter || (letter - LETTERS) % 4 >= found.components)
        return none;
    found.values += (letter - LETTERS) % 4;
    return found;
}

static void list_frame(const Mesh *mesh, const Frame *frame, Text *text) {
    for (size_t i = 0; frame && i < frame->source.info.attribute_count; i++) {
        const char *name = frame->source.info.attributes[i].name;
        MeshAttribute attribute = mesh_attribute(mesh, name);
        if (!attribute.values || (frame == mesh->vertices && !attribute.rows))
            continue;
        for (unsigned channel = 0; channel < attribute.components; channel++) {
            text_printf(text, "%s%s", text->length > 0 ? ", " : "", name);
            if (attribute.components > 1)
                text_printf(text, ".%c", letters_of(name)[channel]);
        }
    }
}

void surface_list_channels(const Mesh *mesh, Text *text) {
    list_frame(mesh, mesh->vertices, text);
    list_frame(mesh, mesh->corners, text);
}

static double area_of(const Mesh *mesh, size_t triangle, const double scale[3]) {
    const MeshAttribute positions = {mesh_positions(mesh), 3, mesh->triangles};
    const float *first = surface_value(&positions, 3 * triangle);
    double a[3], b[3], across[3];
    for (int i = 0; i < 3; i++) {
        a[i] = ((double)surface_value(&positions, 3 * triangle + 1)[i] - first[i]) * scale[i];
        b[i] = ((double)surface_value(&positions, 3 * triangle + 2)[i] - first[i]) * scale[i];
    }
    triple_cross(a, b, across);
    return sqrt(triple_dot(across, across)) / 2;
}

double surface_weight(const Mesh *mesh, const MeshAttribute *density, size_t triangle,
                      const double scale[3]) {
    double area = area_of(mesh, triangle, scale), sum = 0;
    for (size_t corner = 0; density->values && corner < 3; corner++)
        sum += *surface_value(density, 3 * triangle + corner);
    return density->values ? area * sum / 3 : area;
}
