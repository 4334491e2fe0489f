/* Alembic files: the index, and a few samples of each kind of geometry. */
#include "formats/alembic/alembic.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void ignore(void *context, const AlembicFacts *facts) {
    (void)context;
    (void)facts;
}

/* Whatever is read without an error must be whole. */
static void read_sample(const AlembicSelection *selection, size_t time) {
    Error error = {0};
    Frame *vertices;
    Faces faces = {0};
    if (alembic_read(selection, time, &vertices, &faces, &error) == STATUS_OK) {
        size_t corners = faces.corners.length / sizeof(uint32_t);
        if (faces_check(&faces, vertices, &error) != STATUS_OK ||
            (faces.values && faces.values->source.info.count != corners))
            abort();
    }
    frame_destroy(vertices);
    faces_free(&faces);
}

static void read_kind(const Alembic *archive, ClipKind kind, size_t path_count) {
    Error error = {0};
    AlembicSelection *selection;
    const char *path = "/a";
    if (alembic_select(archive, kind, &path, path_count, &selection, &error) != STATUS_OK)
        return;
    size_t count;
    const double *times = alembic_times(selection, &count);
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(times[i]) || (i > 0 && times[i] <= times[i - 1]))
            abort();
        if (i < 3 || i == count - 1)
            read_sample(selection, i);
    }
    alembic_deselect(selection);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    int file = memfd_create("alembic", 0);
    if (file < 0 || write(file, bytes, size) < 0)
        abort();
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    Error error = {0};
    Alembic *archive;
    if (alembic_open(path, &archive, &error) == STATUS_OK) {
        alembic_survey(archive, ignore, NULL, &error);
        read_kind(archive, CLIP_MESH, 0);
        read_kind(archive, CLIP_POINTS, 1);
        read_kind(archive, CLIP_CURVES, 0);
    }
    alembic_close(archive);
    close(file);
    return 0;
}
