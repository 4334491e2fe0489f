/* JPEG images, through libjpeg-turbo, whose whole-number transform is the same on every processor.
 */
#include "module.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

_Static_assert(JMSG_LENGTH_MAX <= MODULE_MESSAGE_BYTES, "the library writes the message");

typedef struct Failure {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    char *message;
} Failure;

static void fail(j_common_ptr decoder) {
    Failure *failure = (Failure *)decoder->err;
    failure->manager.format_message(decoder, failure->message);
    longjmp(failure->escape, 1);
}

/* After a warning, such as that the file ends early, the library would make up the rest. */
static void note(j_common_ptr decoder, int level) {
    if (level < 0)
        fail(decoder);
}

static bool read_image(struct jpeg_decompress_struct *decoder, ImageSink *sink) {
    jpeg_read_header(decoder, TRUE);
    decoder->out_color_space = JCS_EXT_RGBA;
    decoder->dct_method = JDCT_ISLOW;
    JSAMPROW image =
        sink->begin(sink, &(ImageFacts){decoder->image_width, decoder->image_height, 1});
    if (!image)
        return false;
    jpeg_start_decompress(decoder);
    while (decoder->output_scanline < decoder->output_height) {
        JSAMPROW row = image + (size_t)4 * decoder->output_width * decoder->output_scanline;
        jpeg_read_scanlines(decoder, &row, 1);
    }
    return jpeg_finish_decompress(decoder);
}

static bool attempt(struct jpeg_decompress_struct *decoder, const char *bytes, size_t size,
                    ImageSink *sink) {
    if (setjmp(((Failure *)decoder->err)->escape))
        return false;
    jpeg_create_decompress(decoder);
    jpeg_mem_src(decoder, (const unsigned char *)bytes, size);
    return read_image(decoder, sink);
}

static bool decode(const char *bytes, size_t size, ImageSink *sink, char *message) {
    Failure failure;
    struct jpeg_decompress_struct decoder = {.err = jpeg_std_error(&failure.manager)};
    failure.manager.error_exit = fail;
    failure.manager.emit_message = note;
    failure.message = message;
    bool done = attempt(&decoder, bytes, size, sink);
    jpeg_destroy_decompress(&decoder);
    return done;
}

const ImageModule LODESTONE_MODULE = {MODULE_VERSION, decode};
