/* Point files, meshes and frames of every format. The content chooses the reader. */
#include "formats/clip.h"
#include "formats/file_map.h"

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

/* Every value that a map places must lie within the file. */
static void check_map(const Format *format, Span file) {
    FileEnds ends = {file, file, span_length(file)};
    FileMap map = {0};
    if (!format->map(&ends, &map))
        return;
    if (map.layout.count != map.info.attribute_count)
        abort();
    for (size_t i = 0; i < map.layout.count && map.info.count > 0; i++) {
        size_t bytes = map.layout.fields[i].bytes;
        size_t stride = map.in_rows ? row_layout_bytes(&map.layout) : bytes;
        if (map.info.count > ends.size ||
            map.offsets[i] + (map.info.count - 1) * stride + bytes > ends.size)
            abort();
    }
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
        static const char *const names[] = {"x", "y", "z", "heat"};
        ClipRequest request = {size % 2 ? "fuzz" : "fuzz.stl", .kind = (ClipKind)kind,
                               .used = names + 3, .used_count = 1};
        if (kind == CLIP_POINTS)
            request.hints = (TableHints){names, size % 5 == 0 ? 4 : 0, size & 2, size & 4};
        if (clip_parse(&file, &request, &mesh, &error) == STATUS_OK)
            check_mesh(&mesh);
        mesh_free(&mesh);
    }
    text_free(&file);
    /* A Text has room to spare after its end, where reading too far would go unnoticed. */
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        frame = NULL;
        if (FORMATS[i]->map)
            check_map(FORMATS[i], span_of((const char *)bytes, size));
        if (FORMATS[i]->magic || FORMATS[i] == format)
            FORMATS[i]->read((const char *)bytes, size, "fuzz", &frame, &error);
        frame_destroy(frame);
    }
    return 0;
}
