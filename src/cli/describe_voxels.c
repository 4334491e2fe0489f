#include "cli/describe.h"
#include "formats/voxels.h"

static void write_numbers(JsonWriter *json, const char *key, const double *numbers, size_t count) {
    json_begin_array(json, key, JSON_INLINE);
    for (size_t i = 0; i < count; i++)
        json_write_number(json, NULL, numbers[i]);
    json_end_array(json);
}

static void write_integers(JsonWriter *json, const char *key, const int32_t numbers[3]) {
    write_numbers(json, key, (const double[]){numbers[0], numbers[1], numbers[2]}, 3);
}

static void write_range(JsonWriter *json, const VoxelSurvey *survey) {
    if (survey->active > survey->not_finite) {
        write_numbers(json, "least", survey->least, survey->channels);
        write_numbers(json, "most", survey->most, survey->channels);
    }
    if (survey->not_finite > 0)
        json_write_integer(json, "not_finite", (int64_t)survey->not_finite);
}

static void write_image(void *json, const VoxelSurvey *survey) {
    json_write_integer(json, "width", survey->last[0] + 1);
    json_write_integer(json, "height", survey->last[1] + 1);
    json_write_string(json, "type", survey->type);
    json_write_bool(json, "alpha", survey->channels == 4);
    write_range(json, survey);
}

static void write_contents(JsonWriter *json, const VoxelSurvey *survey) {
    json_write_integer(json, "components", survey->channels);
    if (survey->staggered || survey->level_set)
        json_write_string(json, "class", survey->staggered ? "staggered" : "level set");
    json_write_integer(json, "active_voxels", (int64_t)survey->active);
    json_write_integer(json, "leaf_bytes", (int64_t)survey->leaf_bytes);
    write_numbers(json, "voxel_size", survey->voxel_size, 3);
    if (survey->active == 0)
        return;
    write_integers(json, "first_voxel", survey->first);
    write_integers(json, "last_voxel", survey->last);
    json_begin_object(json, "bounds", JSON_INLINE);
    write_numbers(json, "min", survey->low, 3);
    write_numbers(json, "max", survey->high, 3);
    json_end_object(json);
    write_range(json, survey);
}

static void write_grid(void *json, const VoxelSurvey *survey) {
    json_begin_object(json, NULL, JSON_LINES);
    if (survey->type) {
        json_write_string(json, "name", survey->name);
        json_write_string(json, "type", survey->type);
    }
    if (survey->obstacle)
        json_write_string(json, "unreadable", survey->obstacle);
    else
        write_contents(json, survey);
    json_end_object(json);
}

Status describe_voxels(const char *path, JsonWriter *json, Error *error) {
    json_write_string(json, "kind", voxels_is_image(path) ? "image" : "volume");
    if (voxels_is_image(path))
        return voxels_survey(path, write_image, json, error);
    json_begin_array(json, "grids", JSON_LINES);
    Status status = voxels_survey(path, write_grid, json, error);
    json_end_array(json);
    return status;
}
