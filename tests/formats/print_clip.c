/* Prints every sample of a clip as JSON, for tests/e2e/test_alembic.py.
 *
 *     print_clip FILE mesh|points|curves FPS Y|Z auto|srgb [PATH...] */
#include "base/memory.h"
#include "formats/clip.h"
#include "json/writer.h"

#include <stdio.h>
#include <stdlib.h>

static void write_frame(JsonWriter *json, const char *key, const Frame *frame) {
    json_begin_object(json, key, JSON_INLINE);
    for (size_t i = 0; frame && i < frame->source.info.attribute_count; i++) {
        const Attribute *attribute = &frame->source.info.attributes[i];
        unsigned components = ATTRIBUTE_TYPES[attribute->type].components;
        json_begin_array(json, attribute->name, JSON_INLINE);
        for (size_t row = 0; row < frame->source.info.count; row++) {
            json_begin_array(json, NULL, JSON_INLINE);
            for (size_t j = row * components; j < (row + 1) * components; j++)
                json_write_number(json, NULL,
                                  attribute_component(attribute->type, frame->columns[i], j));
            json_end_array(json);
        }
        json_end_array(json);
    }
    json_end_object(json);
}

static void write_numbers(JsonWriter *json, const char *key, const uint32_t *numbers,
                          size_t count) {
    json_begin_array(json, key, JSON_INLINE);
    for (size_t i = 0; i < count; i++)
        json_write_integer(json, NULL, numbers[i]);
    json_end_array(json);
}

static Status write_samples(JsonWriter *json, const Clip *clip, Error *error) {
    json_begin_array(json, NULL, JSON_LINES);
    for (size_t i = 0; i < clip_sample_count(clip); i++) {
        Mesh mesh;
        TRY(clip_read(clip, i, &mesh, error));
        json_begin_object(json, NULL, JSON_LINES);
        json_write_number(json, "frame", clip_sample(clip, i)->frame);
        json_write_integer(json, "topology", (int64_t)clip_sample(clip, i)->topology);
        write_frame(json, "vertices", mesh.vertices);
        write_frame(json, "corners", mesh.corners);
        write_numbers(json, "triangles", mesh.triangles, 3 * mesh.triangle_count);
        write_numbers(json, "lines", mesh.lines, 2 * mesh.line_count);
        json_end_object(json);
        mesh_free(&mesh);
    }
    json_end_array(json);
    return text_check(json->text, error);
}

int main(int count, char **words) {
    if (count < 6)
        return 1;
    ClipRequest request = {
        .file = words[1],
        .paths = (const char *const *)words + 6,
        .path_count = (size_t)count - 6,
        .kind = words[2][0] == 'm'   ? CLIP_MESH
                : words[2][0] == 'p' ? CLIP_POINTS
                                     : CLIP_CURVES,
        .up_axis = words[4][0] == 'Z' ? CLIP_Z_UP : CLIP_Y_UP,
        .color_space = words[5][0] == 's' ? CLIP_COLORS_SRGB : CLIP_COLORS_AUTO,
        .first_frame = -1e9,
        .last_frame = 1e9,
        .fps = strtod(words[3], NULL),
    };
    Error error = {0};
    Text text = {0};
    Clip *clip = NULL;
    Status status = clip_open(&request, &clip, &error);
    if (status == STATUS_OK)
        status = write_samples(&(JsonWriter){.text = &text}, clip, &error);
    fputs(status == STATUS_OK ? text_string(&text) : error.message,
          status == STATUS_OK ? stdout : stderr);
    clip_close(clip);
    text_free(&text);
    return (int)status;
}
