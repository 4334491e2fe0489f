/* What a file holds, for `info`. */
#include "base/gzip.h"
#include "base/memory.h"
#include "base/triple.h"
#include "formats/npy.h"
#include "formats/voxels/parts.h"

typedef struct Tally {
    GridSink sink;
    VoxelSurvey survey;
} Tally;

static void count_value(VoxelSurvey *survey, const float value[4], uint64_t voxels) {
    bool finite = true;
    for (unsigned i = 0; i < survey->channels; i++)
        finite &= isfinite(value[i]) != 0;
    for (unsigned i = 0; i < survey->channels && finite; i++) {
        bool first = survey->active == survey->not_finite;
        survey->least[i] = first ? value[i] : fmin(survey->least[i], value[i]);
        survey->most[i] = first ? value[i] : fmax(survey->most[i], value[i]);
    }
    survey->active += voxels;
    survey->not_finite += finite ? 0 : voxels;
}

static bool begin(GridSink *sink, const GridFacts *facts) {
    VoxelSurvey *survey = &((Tally *)sink)->survey;
    survey->channels = facts->channels;
    survey->staggered = facts->shifts[0][0] != 0;
    survey->level_set = facts->level_set;
    survey->leaf_bytes = facts->leaves * LEAF_VOXELS * (facts->channels == 1 ? 4 : 16);
    memcpy(survey->first, facts->first, sizeof facts->first);
    memcpy(survey->last, facts->last, sizeof facts->last);
    for (int i = 0; i < 3; i++)
        survey->voxel_size[i] = sqrt(triple_dot(facts->axes[i], facts->axes[i]));
    grid_find_bounds(facts, survey->low, survey->high);
    return true;
}

static bool add(GridSink *sink, GridBlock *block) {
    uint64_t side = block->is_tile ? (uint64_t)block->side : 1;
    for (int i = 0; i < (block->is_tile ? 1 : LEAF_VOXELS); i++)
        if (block->active[i])
            count_value(&((Tally *)sink)->survey, block->values[i], side * side * side);
    return true;
}

static Status survey_vdb(const char *path, VoxelSurveyor *surveyor, void *context, Error *error) {
    VdbFile file;
    Status status = vdb_open(path, &file, error);
    for (size_t i = 0; status == STATUS_OK && i < file.count; i++) {
        const VdbEntry *entry = &file.entries[i];
        Tally tally = {{begin, add}, {entry->name, entry->type, vdb_obstacle(entry)}};
        if (!tally.survey.obstacle)
            status = vdb_read(&file, &i, 1, &tally.sink, error);
        if (status == STATUS_OK)
            surveyor(context, &tally.survey);
    }
    vdb_close(&file);
    return status;
}

static Status survey_image(const Text *file, const char *path, VoxelSurvey *survey, Error *error) {
    static const char *const TYPES[] = {[1] = "8 bits", [2] = "16 bits", [4] = "float"};
    Image image;
    Status status = image_decode(text_string(file), file->length, path, &image, error);
    const ImageFacts *facts = &image.facts;
    if (status == STATUS_OK)
        *survey = (VoxelSurvey){"", TYPES[facts->channel_bytes], .channels = 3U + facts->has_alpha,
                                .last = {(int32_t)facts->width - 1, (int32_t)facts->height - 1}};
    for (int64_t i = 0; status == STATUS_OK && i < facts->width * facts->height; i++) {
        float texel[4];
        image_texel(&image, (size_t)(i % facts->width), (size_t)(i / facts->width), texel);
        count_value(survey, texel, 1);
    }
    memory_free(image.texels);
    return status;
}

static Status survey_file(const Text *file, const char *path, VoxelSurveyor *surveyor,
                          void *context, Error *error) {
    Tally tally = {{begin, add}, {""}};
    if (gzip_has_extension(path, "vdb"))
        return survey_vdb(path, surveyor, context, error);
    TRY(voxels_is_image(path)
            ? survey_image(file, path, &tally.survey, error)
            : voxels_read_dense(text_string(file), file->length, path, &tally.sink, error));
    surveyor(context, &tally.survey);
    return STATUS_OK;
}

Status voxels_survey(const char *path, VoxelSurveyor *surveyor, void *context, Error *error) {
    Text file = {0};
    Status status = voxels_load_file(path, &file, error);
    if (status == STATUS_OK && survey_file(&file, path, surveyor, context, error) != STATUS_OK)
        status = error_prefix(error, "%s: ", path);
    text_free(&file);
    return status;
}

static bool is_npy_grid(const char *path) {
    char start[256];
    FileFacts facts;
    size_t size = sizeof start;
    Error ignored = {0};
    return file_examine(path, &facts, &ignored) == STATUS_OK && facts.kind == FILE_REGULAR &&
           gzip_peek(path, start, &size, &ignored) == STATUS_OK && npy_has_grid_shape(start, size);
}

bool voxels_recognize(const char *path) {
    return voxels_is_image(path) || gzip_has_extension(path, "vdb") ||
           gzip_has_extension(path, "fga") ||
           (gzip_has_extension(path, "npy") && is_npy_grid(path));
}
