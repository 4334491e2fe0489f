#include "preview/preview.h"

#include "base/memory.h"
#include "base/path.h"
#include "base/stop.h"
#include "preview/gif.h"
#include "preview/label.h"
#include "preview/light.h"
#include "preview/origin.h"

#include <math.h>
#include <strings.h>

enum {
    SHEET_USUAL_FRAMES = 12,
    SHEET_MOST_FRAMES = 400,
    SWEEP_USUAL_FRAMES = 6,
    ANIMATION_USUAL_FRAMES = 300,
    /* The frames that choose the camera, and the exposure and palette. */
    SURVEYED_FRAMES = 12,
    METERED_FRAMES = 5,
};

typedef struct Studio {
    const PreviewSubject *subject;
    const PreviewOptions *options;
    PreviewResult *result;
    bool animated;
    int32_t *numbers; /* of the frames shown */
    size_t count;
    const PreviewSubject *rows; /* the wedges, or the subject alone */
    size_t row_count;
    TilingRequest request;
    Tiling tiling;
    Camera camera;
    Origin origin;
    Survey survey;
    Renderer *renderer;
    Sketch *sketch; /* null if there is no scenery */
    Picture picture;
    Palette *palette;
    Gif *gif;
} Studio;

Status preview_check_path(const char *path, Error *error) {
    const char *extension = path_extension(path);
    if (strcasecmp(extension, "png") == 0 || strcasecmp(extension, "gif") == 0)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID, "%s: a picture's name must end in .png or .gif", path);
}

/* The place of the `index`th of `chosen` things spread evenly over `count`, ends included. */
static size_t spread(size_t index, size_t chosen, size_t count) {
    return chosen > 1 ? (index * (count - 1) + (chosen - 1) / 2) / (chosen - 1) : 0;
}

static Status list_frames(Studio *studio, const FrameList *list, Error *error) {
    size_t capacity = 0;
    int32_t number;
    for (int64_t after = INT64_MIN; frame_list_next(list, after, &number); after = number) {
        if (!frame_list_contains(studio->subject->frames, number)) {
            int32_t first;
            int32_t last;
            frame_list_span(studio->subject->frames, &first, &last);
            return error_set(error, STATUS_INVALID,
                             "--frames: there is no frame %d; the first is %d and the last %d",
                             number, first, last);
        }
        if (!memory_reserve(&studio->numbers, &capacity, studio->count + 1, sizeof number))
            return error_memory(error);
        studio->numbers[studio->count++] = number;
    }
    return STATUS_OK;
}

static Status choose_frames(Studio *studio, Error *error) {
    bool given = studio->options->frames->count > 0;
    TRY(list_frames(studio, given ? studio->options->frames : studio->subject->frames, error));
    size_t listed = studio->count;
    if (given && !studio->animated && listed > SHEET_MOST_FRAMES)
        return error_set(error, STATUS_INVALID,
                         "--frames: a sheet holds at most %d frames; give a step, as in 1-1000x10",
                         SHEET_MOST_FRAMES);
    /* An animation keeps one stride, so that its motion is even. */
    size_t stride = given ? 1 : size_max(size_divide_up(listed, ANIMATION_USUAL_FRAMES), 1);
    size_t usual = studio->subject->wedges ? SWEEP_USUAL_FRAMES : SHEET_USUAL_FRAMES;
    if (!given)
        studio->count = studio->animated ? size_divide_up(listed, stride) : size_min(listed, usual);
    for (size_t i = 0; i < studio->count; i++) {
        int32_t number =
            studio->numbers[studio->animated ? i * stride : spread(i, studio->count, listed)];
        studio->numbers[i] = number;
        TRY(frame_list_add(&studio->result->frames, (FrameRange){number, number, 1}, error));
    }
    return STATUS_OK;
}

/* One row's picture of one frame. `index` is among the frames shown. */
typedef struct Panel {
    size_t row, index;
} Panel;

typedef Status ShotUser(Studio *studio, const Shot *shot, Panel panel, Error *error);

static bool has_shot(const Studio *studio, Panel panel) {
    return frame_list_contains(studio->rows[panel.row].frames, studio->numbers[panel.index]);
}

static Status use_shot(Studio *studio, Panel panel, ShotUser *use, Error *error) {
    if (stop_signal() != 0)
        return stop_error(error);
    const PreviewSubject *row = &studio->rows[panel.row];
    Shot shot = {0};
    Status status = row->load(row->context, studio->numbers[panel.index], &shot, error);
    if (status == STATUS_OK)
        status = origin_apply(&studio->origin, &shot, error);
    if (status == STATUS_OK)
        status = use(studio, &shot, panel, error);
    frame_destroy(shot.particles);
    frame_destroy(shot.marks);
    return status;
}

/* How many of the frames shown to sample, where `most` would do for a single row. */
static size_t share_of(const Studio *studio, size_t most) {
    return size_min(studio->count, size_min(most, size_max(3 * most / studio->row_count, 3)));
}

/* Goes through some of the frames shown, spread evenly over those that each row has. */
static Status sample_shots(Studio *studio, size_t most, ShotUser *use, Error *error) {
    for (size_t row = 0; row < studio->row_count; row++) {
        size_t present = 0;
        for (size_t index = 0; index < studio->count; index++)
            present += has_shot(studio, (Panel){row, index});
        size_t chosen = size_min(share_of(studio, most), present);
        for (size_t index = 0, passed = 0, used = 0; used < chosen; index++) {
            if (has_shot(studio, (Panel){row, index}) &&
                passed++ == spread(used, chosen, present)) {
                TRY(use_shot(studio, (Panel){row, index}, use, error));
                used++;
            }
        }
    }
    return STATUS_OK;
}

static Status survey_shot(Studio *studio, const Shot *shot, Panel panel, Error *error) {
    (void)panel;
    return survey_add(&studio->survey, shot->particles, error);
}

static Status meter_shot(Studio *studio, const Shot *shot, Panel panel, Error *error) {
    (void)panel;
    (void)error;
    renderer_meter(studio->renderer, shot->particles);
    return STATUS_OK;
}

static void choose_size(Studio *studio) {
    PreviewResult *result = studio->result;
    bool sweep = studio->subject->wedges != NULL;
    if (studio->animated)
        *result =
            (PreviewResult){"animation", sweep ? 960 : 640, sweep ? 720 : 480, result->frames};
    else if (sweep)
        *result = (PreviewResult){"sweep", 1600, 900, result->frames};
    else if (studio->count == 1)
        *result = (PreviewResult){"frame", 1200, 900, result->frames};
    else
        *result = (PreviewResult){"sheet", 1600, 900, result->frames};
    preview_resize(studio->options, result);
}

void preview_resize(const PreviewOptions *options, PreviewResult *result) {
    if (options->width == 0)
        return;
    int in_proportion = (options->width * result->height + result->width / 2) / result->width;
    result->height = options->height > 0 ? options->height : in_proportion;
    result->width = options->width;
}

/* Tiles that a row has at once. */
static size_t row_length(const Studio *studio) {
    return studio->animated ? 1 : studio->count;
}

/* A sweep of several frames is a row for each wedge. Anything else is the grid that suits it. */
static Status lay_out(Studio *studio, Error *error) {
    PreviewResult *result = studio->result;
    bool in_rows = studio->subject->wedges && row_length(studio) > 1;
    studio->request =
        (TilingRequest){.width = result->width,
                        .height = in_rows && studio->options->height == 0 ? 0 : result->height,
                        .tiles = (int)(studio->row_count * row_length(studio)),
                        .row_length = in_rows ? (int)row_length(studio) : 0,
                        .favored_length = (int)studio->subject->period,
                        .captions = studio->subject->captions,
                        .camera = &studio->camera};
    if (!tiling_choose(&studio->request, &studio->tiling))
        return error_set(error, STATUS_INVALID, "--size: %dx%d is too small for %d frames",
                         result->width, result->height, studio->request.tiles);
    result->height = studio->tiling.height;
    TRY(picture_create(&studio->picture, result->width, result->height, error));
    tiling_paint(&studio->tiling, &studio->request, &studio->picture);
    return STATUS_OK;
}

static bool has_scenery(const PreviewSubject *row) {
    return row->scenery && row->scenery->count > 0;
}

static Status prepare(Studio *studio, Error *error) {
    const PreviewOptions *options = studio->options;
    TRY(choose_frames(studio, error));
    choose_size(studio);
    progress_update(options->progress, (Progress){NULL, "frames", 0, studio->count});
    TRY(sample_shots(studio, SURVEYED_FRAMES, survey_shot, error));
    studio->origin.settled = true; /* the camera is about to depend on it */
    TRY(camera_aim(&studio->camera, &studio->survey, &options->camera,
                   place_of(studio->origin.place), studio->subject->up_axis, error));
    TRY(lay_out(studio, error));
    Lens lens = lens_make(&studio->camera, &studio->survey, studio->tiling.tile_width,
                          studio->tiling.tile_height, options->zoom);
    for (size_t row = 0; row < studio->row_count && !studio->sketch; row++)
        if (has_scenery(&studio->rows[row]))
            TRY(sketch_create(&lens, &studio->sketch, error));
    RendererOptions look = {&lens, &studio->survey, options->coloring, options->exposure};
    TRY(renderer_create(&look, &studio->renderer, error));
    return sample_shots(studio, METERED_FRAMES, meter_shot, error);
}

static Picture tile_of(const Studio *studio, Panel panel) {
    return tiling_tile(&studio->tiling, &studio->picture,
                       panel.row * row_length(studio) + (studio->animated ? 0 : panel.index));
}

static Status draw_shot(Studio *studio, const Shot *shot, Panel panel, Error *error) {
    const PreviewSubject *row = &studio->rows[panel.row];
    int32_t number = studio->numbers[panel.index];
    Space to_camera = camera_space(&studio->camera, place_of(studio->origin.place));
    Sketch *sketch = has_scenery(row) ? studio->sketch : NULL;
    if (sketch)
        TRY(scenery_draw(row->scenery, number, &to_camera, sketch, error));
    Picture tile = tile_of(studio, panel);
    TRY(renderer_draw(studio->renderer, shot, sketch, &tile, error));
    if (row->numbered && (studio->count > 1 || shot->marks || studio->subject->wedges))
        label_write_number(&tile, number);
    return STATUS_OK;
}

/* A wedge that lacks the frame gets a tile without a number. */
static Status draw_frame(Studio *studio, size_t index, Error *error) {
    for (Panel panel = {0, index}; panel.row < studio->row_count; panel.row++) {
        Picture tile = tile_of(studio, panel);
        if (has_shot(studio, panel))
            TRY(use_shot(studio, panel, draw_shot, error));
        else
            picture_fill(&tile, light_background());
    }
    return STATUS_OK;
}

/* Until the next frame shown; the last stays as long as the one before. */
static double duration(const Studio *studio, size_t index) {
    if (studio->count == 1)
        return 1;
    size_t next = size_min(index + 1, studio->count - 1);
    return ((double)studio->numbers[next] - studio->numbers[next - 1]) / studio->subject->fps;
}

static Status show_frames(Studio *studio, Error *error) {
    for (size_t index = 0; index < studio->count; index++) {
        TRY(draw_frame(studio, index, error));
        if (studio->animated)
            TRY(gif_add(studio->gif, &studio->picture, duration(studio, index), error));
        progress_update(studio->options->progress,
                        (Progress){NULL, "frames", index + 1, studio->count});
    }
    return STATUS_OK;
}

static Status write_still(Studio *studio, Error *error) {
    TRY(show_frames(studio, error));
    return picture_save_png(&studio->picture, studio->options->path, error);
}

static Status write_animation(Studio *studio, Error *error) {
    TRY(palette_create(light_background(), &studio->palette, error));
    size_t observed = share_of(studio, SURVEYED_FRAMES);
    for (size_t i = 0; i < observed; i++) {
        TRY(draw_frame(studio, spread(i, observed, studio->count), error));
        palette_observe(studio->palette, &studio->picture);
    }
    TRY(palette_choose(studio->palette, error));
    TRY(gif_open(studio->options->path, studio->picture.width, studio->picture.height,
                 studio->palette, &studio->gif, error));
    TRY(show_frames(studio, error));
    return gif_commit(studio->gif, error);
}

Status preview_write(const PreviewSubject *subject, const PreviewOptions *options,
                     PreviewResult *result, Error *error) {
    TRY(preview_check_path(options->path, error));
    Studio studio = {subject,
                     options,
                     result,
                     strcasecmp(path_extension(options->path), "gif") == 0,
                     .rows = subject->wedges ? subject->wedges : subject,
                     .row_count = subject->wedges ? subject->wedge_count : 1};
    Status status = prepare(&studio, error);
    if (status == STATUS_OK)
        status = studio.animated ? write_animation(&studio, error) : write_still(&studio, error);
    gif_destroy(studio.gif);
    palette_destroy(studio.palette);
    picture_free(&studio.picture);
    sketch_destroy(studio.sketch);
    renderer_destroy(studio.renderer);
    survey_free(&studio.survey);
    memory_free(studio.numbers);
    return status;
}
