/* An Alembic file as the samples of a clip. */
#include "formats/clip/parts.h"

#include <math.h>

/* Exporters keep a frame's length as a float, and 23.976 stands for 24000 / 1001. */
static const double RELATIVE_SLACK = 2e-6, MOST_SLACK = 0.01;

Status clip_archive_open(const char *path, const ClipRequest *request, ClipArchive *archive,
                         Error *error) {
    bool found;
    *archive = (ClipArchive){0};
    TRY(alembic_recognize(path, &found, error));
    if (!found && request->path_count > 0)
        return error_set(error, STATUS_INVALID,
                         "%s: \"path\" picks objects in an Alembic file, and there is none of this "
                         "name; correct \"file\", or remove \"path\"",
                         path);
    if (!found)
        return STATUS_OK;
    TRY(alembic_open(path, &archive->file, error));
    TRY(alembic_select(archive->file, request->kind, request->paths, request->path_count,
                       &archive->selection, error));
    archive->seconds = alembic_times(archive->selection, &archive->count);
    return STATUS_OK;
}

void clip_archive_close(ClipArchive *archive) {
    alembic_deselect(archive->selection);
    alembic_close(archive->file);
    *archive = (ClipArchive){0};
}

/* Only the nearest time is moved onto a frame, so they stay in order. */
double clip_archive_frame(const ClipArchive *archive, size_t index, double fps) {
    const double *seconds = archive->seconds;
    double frame = seconds[index] * fps, whole = floor(frame + 0.5), miss = fabs(frame - whole);
    bool nearest = (index == 0 || miss < fabs(seconds[index - 1] * fps - whole)) &&
                   (index + 1 == archive->count || miss <= fabs(seconds[index + 1] * fps - whole));
    return nearest && miss <= fmin(RELATIVE_SLACK * fmax(fabs(whole), 1), MOST_SLACK) ? whole
                                                                                      : frame;
}
