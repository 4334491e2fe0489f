/* Usage: bench_writers FOLDER
 *
 * Prints each writer's CPU time per byte, hashing and the write calls included, as a multiple of
 * npy's for the same frame. Formats take turns, and the best round of each counts. */
#include "base/memory.h"
#include "base/path.h"
#include "formats/formats.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    ROWS = 1 << 21,
    ROUNDS = 15,
};

static const char *const FORMAT_NAMES[] = {"npy", "ply", "usdc", "bgeo", "vtp"};

static const char *const SELECTIONS[][6] = {
    {"P"}, {"P", "v", "id"}, {"P", "v", "id", "Cd", "pscale"}, {"P", "Cd"}, {"P", "pscale"},
};

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static Status fill_frame(Frame *frame, const char *const *names, Error *error) {
    uint32_t random = 1;
    for (; *names; names++) {
        AttributeType type = BUILTIN_ATTRIBUTES[attribute_find_builtin(*names)].type;
        void *column;
        TRY(frame_add(frame, *names, type, &column, error));
        for (size_t i = 0; i < (size_t)ROWS * ATTRIBUTE_TYPES[type].components; i++) {
            random = random * 1664525 + 1013904223;
            ((float *)column)[i] = (float)(random >> 8) / (1 << 24);
        }
    }
    return STATUS_OK;
}

/* The draft is never committed, so nothing stays in the folder. */
static Status time_writer(const Format *format, Frame *frame, const char *path, double *best,
                          Error *error) {
    Draft *draft;
    TRY(draft_open(&(DraftOptions){.path = path}, &draft, error));
    double start = cpu_seconds();
    Status status = format->write(
        &frame->source, &(FormatContext){"bench", 24, 1, 'Y', FORMAT_DEFAULT_PRIM}, draft, error);
    *best = fmin(*best, (cpu_seconds() - start) / (double)draft_size(draft));
    draft_destroy(draft);
    return status;
}

static Status measure(Frame *frame, const char *const *names, const char *path, Error *error) {
    TRY(fill_frame(frame, names, error));
    double best[COUNT_OF(FORMAT_NAMES)];
    for (size_t i = 0; i < COUNT_OF(best); i++)
        best[i] = INFINITY;
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < COUNT_OF(best); i++)
            TRY(time_writer(format_find(FORMAT_NAMES[i]), frame, path, &best[i], error));
    printf("npy %.2f GB/s", 1e-9 / best[0]);
    for (size_t i = 1; i < COUNT_OF(best); i++)
        printf("   %s %.2f", FORMAT_NAMES[i], best[i] / best[0]);
    printf("  ");
    for (; *names; names++)
        printf(" %s", *names);
    printf("\n");
    return STATUS_OK;
}

int main(int count, char **arguments) {
    Error error = {0};
    char *path = count == 2 ? path_join(arguments[1], "frame") : NULL;
    Status status =
        path ? STATUS_OK : error_set(&error, STATUS_INVALID, "usage: bench_writers FOLDER");
    for (size_t i = 0; status == STATUS_OK && i < COUNT_OF(SELECTIONS); i++) {
        Frame *frame;
        status = frame_create(ROWS, &frame, &error);
        if (status == STATUS_OK)
            status = measure(frame, SELECTIONS[i], path, &error);
        frame_destroy(frame);
    }
    memory_free(path);
    if (status != STATUS_OK)
        fprintf(stderr, "%s\n", error.message);
    return status != STATUS_OK;
}
