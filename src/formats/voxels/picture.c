/* The two layouts of an image. */
#include "base/memory.h"
#include "formats/srgb.h"
#include "formats/voxels/parts.h"

typedef struct Packer {
    const Image *image;
    const VoxelRequest *request;
    size_t width, height;
    Text words;
} Packer;

static Status check_finite(const Packer *packer, Error *error) {
    const float *values = packer->image->texels;
    size_t count = packer->image->facts.channel_bytes == 4 ? 4 * packer->width * packer->height : 0;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return error_set(error, STATUS_INVALID,
                             "pixel (%zu, %zu), from the bottom left, is not a finite number",
                             i / 4 % packer->width, packer->height - 1 - i / 4 / packer->width);
    return STATUS_OK;
}

static Status pack_texels(Packer *packer, Error *error) {
    bool bytes = packer->image->facts.channel_bytes == 1;
    size_t width = packer->width, row_words = width * (bytes ? 1 : 4);
    uint32_t place;
    TRY(words_add(&packer->words, row_words * packer->height, &place, error));
    *words_at(&packer->words, 4 * LS_VOXELS_ROOT + 3) = bytes ? LS_VOXELS_BYTES : 0;
    for (size_t row = 0; row < packer->height; row++) {
        uint32_t *words = words_at(&packer->words, place + row * row_words);
        if (bytes)
            memcpy(words, (uint32_t *)packer->image->texels + (packer->height - 1 - row) * width,
                   width * sizeof *words);
        for (size_t column = 0; column < width && !bytes; column++) {
            float texel[4];
            image_texel(packer->image, column, row, texel);
            for (int i = 0; i < 4; i++)
                *words++ = word_of_float(texel[i]);
        }
    }
    return STATUS_OK;
}

/* Makes the colour linear and not premultiplied, and gives the texel's weight. */
static double weigh(const Packer *packer, float texel[4]) {
    const ImageFacts *facts = &packer->image->facts;
    const VoxelRequest *request = packer->request;
    double alpha = fmin(fmax(texel[3], 0), 1);
    bool srgb = facts->channel_bytes == 4 ? request->srgb_floats : request->srgb_integers;
    for (int i = 0; i < 3; i++) {
        double value = fmax(texel[i], 0) / (facts->premultiplied && alpha > 0 ? alpha : 1);
        texel[i] = (float)fmin(value, FLT_MAX);
        if (srgb && facts->channel_bytes == 1)
            texel[i] = srgb_levels()[lround(value * 255)];
    }
    if (srgb && facts->channel_bytes > 1)
        srgb_decode_floats(texel, 3);
    for (int i = 0; i < 3; i++)
        texel[i] = fminf(texel[i], FLT_MAX);
    if (request->density == PICTURE_EVEN)
        return 1;
    if (request->density == PICTURE_AUTO && facts->has_alpha)
        return alpha;
    return (0.2126 * texel[0] + 0.7152 * texel[1] + 0.0722 * texel[2]) * alpha;
}

/* `weights` has room for those of one row's texels, and then for the rows'. */
static void share_out(const Packer *packer, uint32_t *rows, double *weights, bool *empty) {
    size_t width = packer->width, height = packer->height;
    uint32_t *shares = rows + height, *colors = shares + width * height;
    for (size_t row = 0; row < height; row++) {
        for (size_t column = 0; column < width; column++) {
            float texel[4];
            image_texel(packer->image, column, row, texel);
            weights[column] = weigh(packer, texel);
            for (int i = 0; i < 3 && packer->request->colors; i++)
                *colors++ = word_of_float(texel[i]);
        }
        weights[width + row] = words_share_out(weights, width, shares + row * width, 1);
    }
    *empty = words_share_out(weights + width, height, rows, 1) == 0;
}

static Status pack_shares(Packer *packer, bool *empty, Error *error) {
    size_t texels = packer->width * packer->height;
    uint32_t place;
    TRY(words_add(&packer->words, packer->height + texels * (packer->request->colors ? 4 : 1),
                  &place, error));
    double *weights = memory_allocate(packer->width + packer->height, sizeof *weights);
    if (!weights)
        return error_memory(error);
    share_out(packer, words_at(&packer->words, place), weights, empty);
    *words_at(&packer->words, 4 * LS_VOXELS_ROOT) = !*empty;
    memory_free(weights);
    return STATUS_OK;
}

static Status pack(Packer *packer, bool *empty, Error *error) {
    uint32_t place;
    TRY(check_finite(packer, error));
    TRY(words_add(&packer->words, 4 * LS_VOXELS_DATA, &place, error));
    const uint32_t size[] = {(uint32_t)packer->width, (uint32_t)packer->height, 1};
    memcpy(words_at(&packer->words, 4 * LS_VOXELS_SIZE), size, sizeof size);
    return packer->request->use == VOXELS_TEXTURE ? pack_texels(packer, error)
                                                  : pack_shares(packer, empty, error);
}

Status picture_pack(const Image *image, const VoxelRequest *request, Voxels *voxels, Error *error) {
    Packer packer = {image, request, (size_t)image->facts.width, (size_t)image->facts.height};
    VoxelFacts *facts = &voxels->facts;
    Status status = pack(&packer, &facts->empty, error);
    voxels->words = (uint32_t *)(void *)packer.words.bytes;
    facts->vectors = packer.words.length / 16;
    facts->high[0] = 0.5;
    facts->high[1] = 0.5 * (double)packer.height / (double)packer.width;
    for (int axis = 0; axis < 2; axis++)
        facts->low[axis] = -facts->high[axis];
    return status;
}
