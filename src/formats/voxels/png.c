/* PNG images, through libpng. Values are taken as they are stored, whatever gamma the file states.
 */
#include "formats/voxels/parts.h"

#include <png.h>
#include <stdio.h>

typedef struct Decoder {
    const char *at, *end;
    char *message;
    png_structp png;
    png_infop info;
} Decoder;

static void fail(png_structp png, const char *cause) {
    const Decoder *decoder = png_get_error_ptr(png);
    snprintf(decoder->message, MODULE_MESSAGE_BYTES, "%s", cause);
    png_longjmp(png, 1);
}

static void ignore(png_structp png, const char *warning) {
    (void)png;
    (void)warning;
}

static void take(png_structp png, png_bytep bytes, size_t size) {
    Decoder *decoder = png_get_io_ptr(png);
    if (size > (size_t)(decoder->end - decoder->at))
        png_error(png, "the file is cut short");
    memcpy(bytes, decoder->at, size);
    decoder->at += size;
}

static bool read_image(png_structp png, png_infop info, ImageSink *sink) {
    png_read_info(png, info);
    const ImageFacts facts = {png_get_image_width(png, info), png_get_image_height(png, info),
                              png_get_bit_depth(png, info) == 16 ? 2 : 1,
                              (png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA) ||
                                  png_get_valid(png, info, PNG_INFO_tRNS)};
    png_bytep image = sink->begin(sink, &facts);
    if (!image)
        return false;
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xFFFF, PNG_FILLER_AFTER);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (int64_t row = 0; row < facts.height; row++)
            png_read_row(png, image + row * facts.width * 4 * facts.channel_bytes, NULL);
    png_read_end(png, NULL);
    return true;
}

static bool attempt(Decoder *decoder, ImageSink *sink) {
    if (setjmp(png_jmpbuf(decoder->png)))
        return false;
    png_set_read_fn(decoder->png, decoder, take);
    return read_image(decoder->png, decoder->info, sink);
}

static bool decode(const char *bytes, size_t size, ImageSink *sink, char *message) {
    Decoder decoder = {bytes, bytes + size, message};
    decoder.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &decoder, fail, ignore);
    decoder.info = decoder.png ? png_create_info_struct(decoder.png) : NULL;
    if (!decoder.info)
        snprintf(message, MODULE_MESSAGE_BYTES, "out of memory");
    bool done = decoder.info && attempt(&decoder, sink);
    png_destroy_read_struct(&decoder.png, &decoder.info, NULL);
    return done;
}

const ImageModule PNG_DECODER = {MODULE_VERSION, decode};
