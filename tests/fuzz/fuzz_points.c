/* Point files, meshes and frames of every format. The content chooses the reader. */
#include "formats/clip.h"

#include <math.h>
#include <stdlib.h>

static void check_numbers(const uint32_t *numbers, size_t count, uint64_t vertex_count) {
    for (size_t i = 0; i < count; i++)
        if (numbers[i] >= vertex_count)
            abort();
}

/* What those who use a mesh rely on. */
static void check_mesh(const Mesh *mesh) {
    uint64_t count = mesh->vertices->source.info.count;
    check_numbers(mesh->triangles, 3 * mesh->triangle_count, count);
    check_numbers(mesh->lines, 2 * mesh->line_count, count);
    const float *positions = mesh_positions(mesh);
    for (size_t i = 0; i < 3 * count; i++)
        if (!isfinite(positions[i]))
            abort();
    if (mesh->corners && mesh->corners->source.info.count != 3 * mesh->triangle_count)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Error error = {0};
    Text file = {0};
    Frame *frame;
    const Format *format = NULL;
    text_append_bytes(&file, bytes, size);
    format_parse(&file, "fuzz", &frame, &format, &error);
    frame_destroy(frame);
    for (int kind = CLIP_MESH; kind <= CLIP_CURVES; kind++) {
        Mesh mesh;
        if (clip_parse(&file, size % 2 ? "fuzz" : "fuzz.stl", (ClipKind)kind, &mesh, &error) ==
            STATUS_OK)
            check_mesh(&mesh);
        mesh_free(&mesh);
    }
    text_free(&file);
    /* A Text has room to spare after its end, where reading too far would go unnoticed. */
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        frame = NULL;
        if (FORMATS[i]->magic || FORMATS[i] == format)
            FORMATS[i]->read((const char *)bytes, size, "fuzz", &frame, &error);
        frame_destroy(frame);
    }
    return 0;
}
