#include "compare/sequence.h"

#include "bake/family.h"
#include "base/file.h"
#include "base/path.h"

#include <string.h>

/* The readers of point files would advise exporting these as PLY. */
static Status refuse_document(const char *path, Error *error) {
    if (strcmp(path_extension(path), "golden") == 0)
        return error_set(error, STATUS_INVALID,
                         "%s: a golden holds no frames; `lodestone check` compares a scene with it",
                         path);
    if (strcmp(path_extension(path), "json") == 0)
        return error_set(error, STATUS_INVALID,
                         "%s: holds no frames; name a bake's folder, which `lodestone run` makes",
                         path);
    return STATUS_OK;
}

Status sequence_open(const char *path, FrameSequence *sequence, Error *error) {
    *sequence = (FrameSequence){path};
    FileFacts facts;
    TRY(file_examine(path, &facts, error));
    if (facts.kind == FILE_MISSING)
        return error_set(error, STATUS_INVALID, "%s: no such bake or file", path);
    if (facts.kind != FILE_DIRECTORY) {
        TRY(refuse_document(path, error));
        return frame_list_add(&sequence->frames, (FrameRange){0, 0, 1}, error);
    }

    TRY(family_require_single(path, error));
    TRY(bake_open(path, &sequence->bake, error));
    size_t count;
    const int32_t *numbers = bake_frames(sequence->bake, &count);
    if (count == 0)
        return error_set(error, STATUS_INVALID,
                         "%s: the bake has no frames yet; make them with `lodestone run --resume`",
                         path);
    for (size_t i = 0; i < count; i++)
        TRY(frame_list_add(&sequence->frames, (FrameRange){numbers[i], numbers[i], 1}, error));
    return STATUS_OK;
}

void sequence_close(FrameSequence *sequence) {
    bake_close(sequence->bake);
    frame_list_free(&sequence->frames);
    *sequence = (FrameSequence){0};
}

Status sequence_load(const FrameSequence *sequence, int32_t number, Frame **frame,
                     const Format **format, Error *error) {
    if (!sequence->bake)
        return format_load(sequence->path, frame, format, error);
    const BakeOutput *output = &bake_description(sequence->bake)->output;
    size_t chosen = description_best_format(output);
    *format = output->formats[chosen];
    return bake_load_frame(sequence->bake, number, chosen, frame, error);
}

Status sequence_open_frame(const FrameSequence *sequence, int32_t number, FrameFile **file,
                           Error *error) {
    if (!sequence->bake)
        return frame_file_open(sequence->path, file, error);
    BakeRecord record;
    return bake_open_frame(sequence->bake, number, &record, file, error);
}
