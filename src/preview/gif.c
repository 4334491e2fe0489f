#include "preview/gif.h"

#include "base/draft.h"
#include "base/memory.h"
#include "base/text.h"

#include <gif_lib.h>
#include <math.h>

struct Gif {
    const char *path;
    Palette *palette;
    Draft *draft;
    GifFileType *file;
    Text pending; /* encoded, and not yet in the draft */
    GifPixelType *row;
    double owed; /* hundredths of a second that rounding has left over */
};

/* Never fails, since giflib drops some write errors; flush finds out instead. */
static int collect(GifFileType *file, const GifByteType *bytes, int size) {
    text_append_bytes(&((Gif *)file->UserData)->pending, bytes, (size_t)size);
    return size;
}

static Status flush(Gif *gif, Error *error) {
    TRY(text_check(&gif->pending, error));
    TRY(draft_write(gif->draft, text_string(&gif->pending), gif->pending.length, error));
    text_truncate(&gif->pending, 0);
    return STATUS_OK;
}

static Status encoder_failure(const Gif *gif, int code, Error *error) {
    const char *cause = GifErrorString(code);
    return error_set(error, STATUS_OUTPUT, "%s: %s", gif->path, cause ? cause : "cannot encode");
}

static bool put_header(const Gif *gif, int width, int height) {
    static const char LOOP_APPLICATION[] = "NETSCAPE2.0";
    static const GifByteType LOOP_FOR_EVER[] = {1, 0, 0};
    GifColorType colors[PALETTE_SIZE];
    for (size_t i = 0; i < PALETTE_SIZE; i++) {
        const uint8_t *channels = palette_colors(gif->palette)[i].channels;
        colors[i] = (GifColorType){channels[0], channels[1], channels[2]};
    }
    ColorMapObject map = {.ColorCount = PALETTE_SIZE, .BitsPerPixel = 8, .Colors = colors};
    EGifSetGifVersion(gif->file, true);
    return EGifPutScreenDesc(gif->file, width, height, 8, 0, &map) &&
           EGifPutExtensionLeader(gif->file, APPLICATION_EXT_FUNC_CODE) &&
           EGifPutExtensionBlock(gif->file, sizeof LOOP_APPLICATION - 1, LOOP_APPLICATION) &&
           EGifPutExtensionBlock(gif->file, sizeof LOOP_FOR_EVER, LOOP_FOR_EVER) &&
           EGifPutExtensionTrailer(gif->file);
}

Status gif_open(const char *path, int width, int height, Palette *palette, Gif **gif,
                Error *error) {
    Gif *made = *gif = memory_allocate(1, sizeof(Gif));
    if (!made)
        return error_memory(error);
    *made = (Gif){path, palette, .row = memory_allocate((size_t)width, sizeof(GifPixelType))};
    if (!made->row)
        return error_memory(error);
    TRY(draft_open(&(DraftOptions){.path = path, .create_folder = true, .follow_link = true},
                   &made->draft, error));
    int code = 0;
    made->file = EGifOpen(made, collect, &code);
    if (!made->file)
        return encoder_failure(made, code, error);
    return put_header(made, width, height) ? STATUS_OK
                                           : encoder_failure(made, made->file->Error, error);
}

static bool put_picture(const Gif *gif, const Picture *picture, int delay) {
    GraphicsControlBlock control = {.DisposalMode = DISPOSE_DO_NOT,
                                    .DelayTime = delay,
                                    .TransparentColor = NO_TRANSPARENT_COLOR};
    GifByteType extension[4];
    int size = (int)EGifGCBToExtension(&control, extension);
    bool done = EGifPutExtension(gif->file, GRAPHICS_EXT_FUNC_CODE, size, extension) &&
                EGifPutImageDesc(gif->file, 0, 0, picture->width, picture->height, false, NULL);
    for (int y = 0; done && y < picture->height; y++) {
        for (int x = 0; x < picture->width; x++)
            gif->row[x] = palette_pick(gif->palette, *picture_at(picture, x, y), x, y);
        done = EGifPutLine(gif->file, gif->row, picture->width);
    }
    return done;
}

Status gif_add(Gif *gif, const Picture *picture, double seconds, Error *error) {
    gif->owed += fmin(fmax(100 * seconds, 2), INT16_MAX);
    double delay = floor(gif->owed + 0.5);
    gif->owed -= delay;
    if (!put_picture(gif, picture, (int)delay))
        return encoder_failure(gif, gif->file->Error, error);
    return flush(gif, error);
}

Status gif_commit(Gif *gif, Error *error) {
    int code = 0;
    bool closed = EGifCloseFile(gif->file, &code);
    gif->file = NULL;
    if (!closed)
        return encoder_failure(gif, code, error);
    TRY(flush(gif, error));
    return draft_commit(gif->draft, error);
}

void gif_destroy(Gif *gif) {
    if (!gif)
        return;
    if (gif->file)
        EGifCloseFile(gif->file, NULL);
    draft_destroy(gif->draft);
    text_free(&gif->pending);
    memory_free(gif->row);
    memory_free(gif);
}
