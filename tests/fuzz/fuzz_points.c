/* Point files, meshes and frames of every format. The content chooses the reader. */
#include "formats/clip.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Error error = {0};
    Text file = {0};
    Frame *frame;
    const Format *format = NULL;
    text_append_bytes(&file, bytes, size);
    format_parse(&file, "fuzz", &frame, &format, &error);
    frame_destroy(frame);
    for (int kind = CLIP_MESH; format && format->read_mesh && kind <= CLIP_CURVES; kind++) {
        Mesh mesh;
        clip_parse(&file, "fuzz", (ClipKind)kind, &mesh, &error);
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
