/* An image in memory, from any of the decoders. */
#include "base/gzip.h"
#include "base/memory.h"
#include "formats/voxels/parts.h"

#include <inttypes.h>

static const struct {
    const char *extension, *format, *module;
} KINDS[] = {
    {"png", "PNG"}, {"jpg", "JPEG", "jpeg"}, {"jpeg", "JPEG", "jpeg"}, {"exr", "EXR", "exr"}};

static size_t find_kind(const char *path) {
    size_t kind = 0;
    while (kind < COUNT_OF(KINDS) && !gzip_has_extension(path, KINDS[kind].extension))
        kind++;
    return kind;
}

bool voxels_is_image(const char *path) {
    return find_kind(path) < COUNT_OF(KINDS);
}

static void *begin(ImageSink *sink, const ImageFacts *facts) {
    Image *image = (Image *)sink;
    image->facts = *facts;
    if (facts->width < 1 || facts->width > IMAGE_MAX_SIDE || facts->height < 1 ||
        facts->height > IMAGE_MAX_SIDE || facts->width * facts->height > IMAGE_MAX_TEXELS) {
        error_replace(image->error, STATUS_INVALID,
                      "it is %" PRId64 " by %" PRId64 ", and the limit is %d pixels a side and %d "
                      "in all",
                      facts->width, facts->height, IMAGE_MAX_SIDE, IMAGE_MAX_TEXELS);
        return NULL;
    }
    image->texels =
        memory_allocate((size_t)(facts->width * facts->height), (size_t)4 * facts->channel_bytes);
    if (!image->texels)
        (void)error_memory(image->error);
    return image->texels;
}

Status image_decode(const char *bytes, size_t size, const char *path, Image *image, Error *error) {
    size_t kind = find_kind(path);
    const void *module = &PNG_DECODER;
    char message[MODULE_MESSAGE_BYTES] = "";
    *image = (Image){{begin}, error};
    if (KINDS[kind].module)
        TRY(voxels_load_module(KINDS[kind].module, &module, error));
    return ((const ImageModule *)module)->decode(bytes, size, &image->sink, message)
               ? STATUS_OK
               : voxels_module_failure(KINDS[kind].format, message, error);
}

void image_texel(const Image *image, size_t column, size_t row, float texel[4]) {
    const ImageFacts *facts = &image->facts;
    size_t at = 4 * (((size_t)facts->height - 1 - row) * (size_t)facts->width + column);
    for (size_t i = 0; i < 4; i++)
        texel[i] = facts->channel_bytes == 1   ? (float)((uint8_t *)image->texels)[at + i] / 255
                   : facts->channel_bytes == 2 ? (float)((uint16_t *)image->texels)[at + i] / 65535
                                               : ((float *)image->texels)[at + i];
}
