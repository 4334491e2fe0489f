#include "formats/strangers.h"

#include "base/gzip.h"
#include "base/memory.h"
#include "formats/span.h"

typedef struct Stranger {
    const char *kind;
    const char *magic;            /* how it begins, or null */
    const char *extension;        /* that it must have as well, or null */
    bool (*recognize)(Span file); /* null, or the rest of the test */
    const char *cure_for_points;  /* null for the usual one */
    const char *cure;             /* null, or one for every use */
} Stranger;

static bool holds(Span file, const char *string) {
    return memmem(file.at, span_length(file), string, strlen(string)) != NULL;
}

static Span head_of(Span file) {
    return span_of(file.at, size_min(span_length(file), 4096));
}

static bool is_binary(Span file) {
    return memchr(file.at, '\0', span_length(head_of(file))) != NULL;
}

static bool is_tar(Span file) {
    return span_length(file) >= 512 && memcmp(file.at + 257, "ustar", 5) == 0 && is_binary(file);
}

static bool is_our_layer(Span file) {
    return holds(file, ".manifest.usda@");
}

static bool is_json_geo(Span file) {
    return holds(head_of(file), "\"fileversion\"");
}

static bool has_word_alone(Span file) {
    Span line = span_take_line(&file);
    return span_length(span_trim(line)) <= strlen("NOFF");
}

/* Takes a line, and gives the count of its numbers; 0 if it has anything else. */
static size_t take_numbers(Span *file, double *numbers, size_t most) {
    Span line = span_trim(span_take_line(file));
    size_t count = 0;
    while (!span_empty(line)) {
        Span cell = {line.at, line.at};
        while (cell.end < line.end && *cell.end != ',' && (unsigned char)*cell.end > ' ')
            cell.end++;
        if (count == most || !span_number(cell, &numbers[count++]))
            return 0;
        line = span_trim((Span){cell.end + (cell.end < line.end), line.end});
    }
    return count;
}

/* Columns, rows, the scanner's place and axes, and a matrix. */
static bool is_ptx(Span file) {
    static const size_t widths[] = {1, 1, 3, 3, 3, 3, 4, 4, 4, 4};
    double numbers[4];
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        if (take_numbers(&file, numbers, 4) != widths[i])
            return false;
    return true;
}

/* Three counts, a box, and a vector for each voxel, with a comma after every number. */
static bool is_fga(Span file) {
    double rows[3][3];
    for (int i = 0; i < 3; i++) {
        Span line = span_trim(span_take_line(&file));
        if (span_empty(line) || line.end[-1] != ',' || take_numbers(&line, rows[i], 3) != 3)
            return false;
    }
    double voxels = 1, lines = 0;
    for (int axis = 0; axis < 3; axis++)
        voxels *= rows[0][axis] >= 1 && rows[1][axis] < rows[2][axis] ? rows[0][axis] : 0;
    while (voxels > 1 && !span_empty(file))
        lines += !span_empty(span_trim(span_take_line(&file)));
    return voxels > 1 && lines == voxels;
}

static bool is_packed_splat(Span file) {
    return holds(head_of(file), "element chunk") && holds(head_of(file), " packed_position");
}

#define HOUDINI "save it from Houdini as .bhclassic or .ply"
#define UNPACK "unpack it, and name the result"
#define SPLATS "export them as an uncompressed PLY"
#define FIELD "make it the \"file\" of an \"advect\" force"
#define IMAGE "make it the \"file\" of a shape of type \"image\""

/* clang-format off */
static const Stranger STRANGERS[] = {
    {"modern bgeo", "\x7FNSJb", .cure_for_points = HOUDINI},
    {"modern bgeo", "\x7F" "bJSN", .cure_for_points = HOUDINI},
    {"compressed modern bgeo", "scf1", .cure_for_points = HOUDINI},
    {"Houdini's text geometry", "PGEOMETRY", .cure_for_points = HOUDINI},
    {"Houdini's text geometry", "[", NULL, is_json_geo, HOUDINI},
    {"compressed with gzip twice", "\x1F\x8B", .cure = UNPACK},
    {"compressed with bzip2", "BZh", "bz2", .cure = UNPACK},
    {"compressed with xz", "\xFD" "7zXZ", .cure = UNPACK},
    {"compressed with Zstandard", "\x28\xB5\x2F\xFD", .cure = UNPACK},
    {"a tar archive", .recognize = is_tar, .cure = UNPACK},
    {"USD", "PK\x03\x04", "usdz"},
    {"compressed Gaussian splats", "PK\x03\x04", "sog", .cure_for_points = SPLATS},
    {"a zip archive, such as .npz or .xlsx", "PK\x03\x04",
     .cure_for_points = "save one table as npy or CSV"},
    {"an Excel workbook", "\xD0\xCF\x11\xE0", .cure_for_points = "save it as CSV"},
    {"a USD text layer", "#usda ", NULL, is_our_layer, "name one of the .usdc frames beside it"},
    {"USD", "#usda "},
    {"a LAS point cloud", "LASF"},
    {"an E57 point cloud", "ASTM-E57"},
    {"a PCD point cloud", "# .PCD"},
    {"a PTX scan", .recognize = is_ptx},
    {"compressed Gaussian splats", "ply", NULL, is_packed_splat, SPLATS},
    {"compressed Gaussian splats", "NGSP", NULL, is_binary, SPLATS},
    {"compressed Gaussian splats", NULL, "splat", is_binary, SPLATS},
    {"compressed Gaussian splats", NULL, "ksplat", is_binary, SPLATS},
    {"an FGA vector field", NULL, "fga", .cure = FIELD},
    {"an FGA vector field", .recognize = is_fga, .cure = "rename it to .fga, and " FIELD},
    {"OpenVDB", " BDV",
     .cure_for_points = "make it the \"file\" of a shape of type \"volume\", or of an \"advect\" force"},
    {"a PNG image", "\x89PNG", .cure_for_points = IMAGE},
    {"a JPEG image", "\xFF\xD8\xFF", .cure_for_points = IMAGE},
    {"an EXR image", "v/1\x01", .cure_for_points = IMAGE},
    {"an OFF mesh", "OFF", NULL, has_word_alone},
    {"an OFF mesh", "COFF", NULL, has_word_alone},
    {"an OFF mesh", "NOFF", NULL, has_word_alone},
    {"glTF", "glTF"},
    {"glTF", "{", "gltf"},
    {"FBX", "Kaydara FBX"},
    {"FBX", "; FBX"},
    {"a Blender file", "BLENDER"},
    {"a Maya scene", "//Maya ASCII"},
    {"VRML", "#VRML"},
    {"legacy VTK", "# vtk DataFile"},
    {"a Git LFS pointer", "version https://git-lfs", .cure = "run git lfs pull"},
    {"a web page", "<!DOCTYPE html", .cure = "download the file again"},
    {"JSON", "{"},
};
/* clang-format on */

const char *strangers_cure(FacesWanted wanted) {
    return wanted == FACES_NONE ? "export its points as PLY or CSV"
                                : "export Alembic, or an OBJ or PLY sequence";
}

static bool matches(const Stranger *stranger, Span file, const char *path) {
    return (!stranger->magic || span_starts_with(file, stranger->magic)) &&
           (!stranger->extension || gzip_has_extension(path, stranger->extension)) &&
           (!stranger->recognize || stranger->recognize(file));
}

static Status refuse(const Stranger *stranger, const char *path, const Faces *faces, Error *error) {
    FacesWanted wanted = faces ? faces->wanted : FACES_NONE;
    const char *cure = wanted == FACES_NONE ? stranger->cure_for_points : NULL;
    cure = stranger->cure ? stranger->cure : cure;
    const char *use = wanted != FACES_NONE               ? " as geometry"
                      : cure && strstr(cure, "\"file\"") ? " as points"
                                                         : "";
    return error_set(error, STATUS_INVALID,
                     "%s: this file is %s, which Lodestone does not read%s; %s", path,
                     stranger->kind, use, cure ? cure : strangers_cure(wanted));
}

Status strangers_refuse_alembic(const char *path, Error *error) {
    return error_set(error, STATUS_INVALID,
                     "%s: Alembic is read only by info and as a scene's \"file\", and not from "
                     "a pipe",
                     path);
}

Status strangers_refuse(const Text *file, const char *path, const Faces *faces, bool has_magic,
                        Error *error) {
    Span bytes = span_of(text_string(file), file->length);
    if (span_starts_with(bytes, "Ogawa"))
        return strangers_refuse_alembic(path, error);
    /* Points can come from a usdc frame of ours. */
    if (faces && faces->wanted != FACES_NONE && span_starts_with(bytes, "PXR-USDC"))
        return refuse(&(Stranger){"USD"}, path, faces, error);
    for (size_t i = 0; i < COUNT_OF(STRANGERS); i++)
        if ((STRANGERS[i].magic || !has_magic) && matches(&STRANGERS[i], bytes, path))
            return refuse(&STRANGERS[i], path, faces, error);
    return STATUS_OK;
}
