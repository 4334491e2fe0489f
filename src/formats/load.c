/* Which reader a file goes to: its content decides where it can, and then its extension. */
#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/unicode.h"
#include "formats/descriptors.h"
#include "formats/mesh.h"
#include "formats/span.h"
#include "formats/stl.h"
#include "frame/width.h"

#include <strings.h>

enum {
    SNIFF_BYTES = 64 * 1024
};

#define MODERN_BGEO "save it from Houdini as .bhclassic or .ply"
#define EXPORT_POINTS "export its points as PLY or CSV"

/* Files that people bring and that we do not read. */
static const struct {
    const char *magic, *kind, *cure;
} STRANGERS[] = {
    {"\x7FNSJb", "modern bgeo", MODERN_BGEO},
    {"\x7F"
     "bJSN",
     "modern bgeo", MODERN_BGEO},
    {"scf1", "compressed modern bgeo", MODERN_BGEO},
    {"PGEOMETRY", "Houdini's text geometry", MODERN_BGEO},
    {"\x1F\x8B", "compressed with gzip", "unpack it first"},
    {"PK\x03\x04", "a zip archive, such as .npz or .xlsx", "save one table as npy or CSV"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook", "save it as CSV"},
    {"#usda ", "a USD text layer", "name one of the .usdc frames, or the bake's folder"},
    {"LASF", "a LAS point cloud", EXPORT_POINTS},
    {"glTF", "glTF", EXPORT_POINTS},
    {"Kaydara FBX", "FBX", EXPORT_POINTS},
    {"BLENDER", "a Blender file", EXPORT_POINTS},
    {"# vtk DataFile", "legacy VTK", EXPORT_POINTS},
    {"version https://git-lfs", "a Git LFS pointer", "run git lfs pull"},
    {"<!DOCTYPE html", "a web page", "download the file again"},
    {"{", "JSON", EXPORT_POINTS},
};

/* Files of whole scenes, which people bring as geometry. */
static const struct {
    const char *magic, *extension, *kind; /* the extension is null where the magic is enough */
} SCENE_FILES[] = {
    {"#usda ", NULL, "USD"},       {"PXR-USDC", NULL, "USD"},
    {"PK\x03\x04", "usdz", "USD"}, {"Kaydara FBX", NULL, "FBX"},
    {"; FBX", NULL, "FBX"},        {"glTF", NULL, "glTF"},
    {"{", "gltf", "glTF"},         {"BLENDER", NULL, "a Blender file"},
};

static const Format *find_by_extension(const char *path) {
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (strcasecmp(FORMATS[i]->name, path_extension(path)) == 0)
            return FORMATS[i];
    return NULL;
}

static Span head_of(const Text *file) {
    return span_of(text_string(file), size_min(file->length, SNIFF_BYTES));
}

/* A table may begin with a word such as "plywood". */
static bool has_magic(const Text *file, const Format *format) {
    Span head = head_of(file);
    return format && format->magic && span_take_prefix(&head, format->magic) &&
           (span_empty(head) || (unsigned char)*head.at <= ' ');
}

/* `named` settles the matter between formats that begin alike. */
static const Format *find_by_magic(const Text *file, const Format *named) {
    if (has_magic(file, named))
        return named;
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (has_magic(file, FORMATS[i]))
            return FORMATS[i];
    return NULL;
}

static Status refuse_stranger(const Text *file, const char *path, Error *error) {
    if (span_starts_with(head_of(file), "Ogawa"))
        return error_set(error, STATUS_INVALID,
                         "%s: Alembic is read only by info and as a scene's \"file\", and not from "
                         "a pipe",
                         path);
    for (size_t i = 0; i < COUNT_OF(STRANGERS); i++)
        if (span_starts_with(head_of(file), STRANGERS[i].magic))
            return error_set(error, STATUS_INVALID,
                             "%s: this file is %s, which Lodestone does not read; %s", path,
                             STRANGERS[i].kind, STRANGERS[i].cure);
    return STATUS_OK;
}

static bool has_vertex_line(Span text) {
    while (!span_empty(text)) {
        Span line = span_take_line(&text);
        double number;
        if (span_is(span_take_word(&line), "v") && span_number(span_take_word(&line), &number))
            return true;
    }
    return false;
}

static Status identify_text(const Text *file, const char *path, const Format *named,
                            const Format **format, Error *error) {
    Span head = head_of(file);
    bool binary = memchr(head.at, '\0', span_length(head)) != NULL;
    const Format *likely = has_vertex_line(head) ? &FORMAT_OBJ : &FORMAT_CSV;
    if (named && named->magic)
        return error_set(error, STATUS_INVALID, "%s: does not begin as %s files do; %s%s", path,
                         named->name,
                         binary ? "it is damaged, or of another format"
                                : "it is plain text, so if it holds points, rename it to .",
                         binary ? "" : likely->name);
    if (binary)
        return error_set(error, STATUS_INVALID,
                         "%s: binary data of an unknown format; points are read from PLY, npy, "
                         "CSV, XYZ, OBJ, STL, Alembic and classic bgeo",
                         path);
    *format = named && named != &FORMAT_STL && likely != &FORMAT_OBJ ? named : likely;
    return STATUS_OK;
}

/* Text in UTF-16 has NULs too, but never two in a row. */
static bool has_run_of_nuls(const Text *file) {
    Span head = head_of(file);
    return memmem(head.at, span_length(head), "\0", 2) != NULL;
}

static Status identify(Text *file, const char *path, const Format **format, Error *error) {
    const Format *named = find_by_extension(path);
    bool stl = stl_recognize(text_string(file), file->length);
    *format = stl ? &FORMAT_STL : find_by_magic(file, named);
    if (*format)
        return STATUS_OK;
    TRY(refuse_stranger(file, path, error));
    if (named == &FORMAT_STL && has_run_of_nuls(file)) {
        *format = named; /* whose reader says what is wrong */
        return STATUS_OK;
    }
    TRY(unicode_normalize(file, path, error));
    if (file->length == 0)
        return error_set(error, STATUS_INVALID, "%s: the file is empty", path);
    /* An editor may have saved an ASCII PLY or STL with a byte-order mark. */
    stl = stl_recognize(file->bytes, file->length);
    if (stl || find_by_magic(file, NULL) == &FORMAT_PLY) {
        *format = stl ? &FORMAT_STL : &FORMAT_PLY;
        return STATUS_OK;
    }
    return identify_text(file, path, named, format, error);
}

static Status read_whole(const char *path, Text *file, Error *error) {
    FileFacts facts;
    TRY(file_examine(path, &facts, error));
    uint64_t limit = facts.kind == FILE_OTHER ? FORMAT_MAX_PIPE_BYTES : FORMAT_MAX_FILE_BYTES;
    Status status = file_read(path, limit, file, error);
    return status == STATUS_MEMORY ? error_prefix(error, "%s: ", path) : status;
}

Status format_parse(Text *file, const char *path, Frame **frame, const Format **format,
                    Error *error) {
    const Format *found;
    *frame = NULL;
    TRY(identify(file, path, &found, error));
    TRY(found->read(file->bytes, file->length, path, frame, error));
    if (format)
        *format = found;
    return STATUS_OK;
}

Status format_load(const char *path, Frame **frame, const Format **format, Error *error) {
    Text file = {0};
    *frame = NULL;
    Status status = read_whole(path, &file, error);
    if (status == STATUS_OK)
        status = format_parse(&file, path, frame, format, error);
    text_free(&file);
    return status;
}

/* Points can come from a usdc frame of ours. */
static Status refuse_scene_file(const Text *file, const char *path, FacesWanted wanted,
                                Error *error) {
    if (stl_recognize(text_string(file), file->length) ||
        (wanted == FACES_NONE && has_magic(file, &FORMAT_USDC)))
        return STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(SCENE_FILES); i++) {
        const char *extension = SCENE_FILES[i].extension;
        if (span_starts_with(head_of(file), SCENE_FILES[i].magic) &&
            (!extension || strcasecmp(extension, path_extension(path)) == 0))
            return error_set(error, STATUS_INVALID,
                             "%s: this file is %s, which Lodestone does not read as geometry; "
                             "export Alembic, or an OBJ or PLY sequence",
                             path, SCENE_FILES[i].kind);
    }
    return STATUS_OK;
}

Status format_parse_faces(Text *file, const char *path, Frame **vertices, Faces *faces,
                          Error *error) {
    const Format *format;
    *vertices = NULL;
    TRY(refuse_scene_file(file, path, faces->wanted, error));
    TRY(identify(file, path, &format, error));
    if (format->read_mesh)
        TRY(format->read_mesh(file->bytes, file->length, path, vertices, faces, error));
    else if (faces->wanted != FACES_POLYGONS)
        TRY(format->read(file->bytes, file->length, path, vertices, error));
    else
        return error_set(error, STATUS_INVALID,
                         "%s: a mesh is read from OBJ, PLY, STL or Alembic, and this file is %s",
                         path, format->name);
    return width_narrow(*vertices, error);
}

Status format_load_faces(const char *path, Frame **vertices, Faces *faces, Error *error) {
    Text file = {0};
    *vertices = NULL;
    Status status = read_whole(path, &file, error);
    if (status == STATUS_OK)
        status = format_parse_faces(&file, path, vertices, faces, error);
    text_free(&file);
    return status;
}
