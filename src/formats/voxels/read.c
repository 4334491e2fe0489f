/* Which reader a file gets. */
#include "base/gzip.h"
#include "base/memory.h"
#include "base/module.h"
#include "base/unicode.h"
#include "formats/voxels/parts.h"

static const uint64_t MOST_FILE_BYTES = (uint64_t)8 << 30;

Status voxels_load_module(const char *name, const void **module, Error *error) {
    TRY(module_load(name, MODULE_SYMBOL, module, error));
    if (*(const unsigned *)*module != MODULE_VERSION)
        return error_set(error, STATUS_INVALID,
                         "lodestone-%s.so belongs to another version of Lodestone", name);
    return STATUS_OK;
}

Status voxels_module_failure(const char *format, const char *message, Error *error) {
    return *message ? error_set(error, STATUS_INVALID, "cannot be read as %s: %s", format, message)
                    : error->status;
}

/* An OpenVDB file is only opened, since its module reads it in pieces. */
Status voxels_load_file(const char *path, Text *file, Error *error) {
    if (!gzip_has_extension(path, "vdb")) {
        TRY(gzip_read(path, MOST_FILE_BYTES, file, error));
        return gzip_has_extension(path, "fga") ? unicode_normalize(file, path, error) : STATUS_OK;
    }
    FileReader *reader;
    TRY(file_open(path, &reader, error));
    file_close(reader);
    return STATUS_OK;
}

Status voxels_read_dense(const char *bytes, size_t size, const char *path, GridSink *sink,
                         Error *error) {
    return (gzip_has_extension(path, "fga") ? dense_read_fga : dense_read_npy)(bytes, size, sink,
                                                                               error);
}

static Status check_kind(const char *path, const VoxelRequest *request, Error *error) {
    static const char *const WANTED[] = {
        [VOXELS_FLOW] = "a field of vectors is a .vdb, .fga or .npy file",
        [VOXELS_TEXTURE] = "a sampler reads a .png, .jpg, .exr, .vdb, .fga or .npy file",
        [VOXELS_DENSITY] = "a volume is a .vdb or .npy file",
        [VOXELS_PICTURE] = "an image is a .png, .jpg or .exr file"};
    VoxelUse use = request->use;
    bool vdb = gzip_has_extension(path, "vdb");
    bool grid = vdb || gzip_has_extension(path, "npy") ||
                (use != VOXELS_DENSITY && gzip_has_extension(path, "fga"));
    bool takes_images = use == VOXELS_TEXTURE || use == VOXELS_PICTURE;
    if (voxels_is_image(path) ? !takes_images : !grid || use == VOXELS_PICTURE)
        return error_set(error, STATUS_INVALID, "%s: %s", path, WANTED[use]);
    if (request->grid && !vdb)
        return error_set(error, STATUS_INVALID,
                         "%s: only an OpenVDB file has named grids; leave out \"grid\"", path);
    return STATUS_OK;
}

static Status parse_image(const char *bytes, size_t size, const char *path,
                          const VoxelRequest *request, Voxels *voxels, Error *error) {
    Image image;
    Status status = image_decode(bytes, size, path, &image, error);
    if (status == STATUS_OK)
        status = picture_pack(&image, request, voxels, error);
    memory_free(image.texels);
    return status;
}

static Status pour_vdb(const char *path, GridPacker *packer, Error *error) {
    VdbFile file;
    Status status = vdb_open(path, &file, error);
    if (status == STATUS_OK)
        status = vdb_read_chosen(&file, packer->request, &packer->sink, error);
    vdb_close(&file);
    return status;
}

static Status parse_grid(const char *bytes, size_t size, const char *path,
                         const VoxelRequest *request, Voxels *voxels, Error *error) {
    GridPacker packer = grid_packer(request, error);
    Status status = gzip_has_extension(path, "vdb")
                        ? pour_vdb(path, &packer, error)
                        : voxels_read_dense(bytes, size, path, &packer.sink, error);
    if (status == STATUS_OK)
        status = grid_finish(&packer, voxels);
    grid_packer_free(&packer);
    return status;
}

Status voxels_parse(const char *bytes, size_t size, const char *path, const VoxelRequest *request,
                    Voxels *voxels, Error *error) {
    *voxels = (Voxels){0};
    TRY(check_kind(path, request, error));
    Status status = (voxels_is_image(path) ? parse_image : parse_grid)(bytes, size, path, request,
                                                                       voxels, error);
    if (status != STATUS_OK)
        voxels_free(voxels);
    return status == STATUS_INVALID ? error_prefix(error, "%s: ", path) : status;
}

Status voxels_read(const char *path, const VoxelRequest *request, Voxels *voxels, Error *error) {
    Text file = {0};
    *voxels = (Voxels){0};
    TRY(check_kind(path, request, error));
    Status status = voxels_load_file(path, &file, error);
    if (status == STATUS_OK)
        status = voxels_parse(text_string(&file), file.length, path, request, voxels, error);
    text_free(&file);
    return status;
}

void voxels_free(Voxels *voxels) {
    memory_free(voxels->words);
    *voxels = (Voxels){0};
}
