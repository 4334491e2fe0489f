/* Which reader a file goes to: its content decides where it can, and then its extension. */
#include "base/gzip.h"
#include "base/memory.h"
#include "base/unicode.h"
#include "formats/descriptors.h"
#include "formats/mesh.h"
#include "formats/span.h"
#include "formats/stl.h"
#include "formats/strangers.h"
#include "frame/width.h"

enum {
    SNIFF_BYTES = 64 * 1024
};

static const Format *find_by_extension(const char *path) {
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (gzip_has_extension(path, FORMATS[i]->name))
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
                            const Faces *faces, const Format **format, Error *error) {
    Span head = head_of(file);
    bool binary = memchr(head.at, '\0', span_length(head)) != NULL;
    const Format *likely = has_vertex_line(head) ? &FORMAT_OBJ : &FORMAT_CSV;
    bool table_for_mesh = faces && faces->wanted == FACES_POLYGONS && likely == &FORMAT_CSV;
    if (named && named->magic && (binary || !table_for_mesh))
        return error_set(error, STATUS_INVALID, "%s: does not begin as %s files do; %s%s", path,
                         named->name,
                         binary ? "it is damaged, or of another format"
                                : "it is plain text, so if it holds points, rename it to .",
                         binary ? "" : likely->name);
    if (binary)
        return error_set(error, STATUS_INVALID, "%s: binary data of an unknown format; %s", path,
                         strangers_cure(faces ? faces->wanted : FACES_NONE));
    *format =
        named && !named->magic && named != &FORMAT_STL && likely != &FORMAT_OBJ ? named : likely;
    return STATUS_OK;
}

/* Text in UTF-16 has NULs too, but never two in a row. */
static bool has_run_of_nuls(const Text *file) {
    Span head = head_of(file);
    return memmem(head.at, span_length(head), "\0", 2) != NULL;
}

/* `faces` is null where a frame is wanted. */
static Status identify(Text *file, const char *path, const Faces *faces, const Format **format,
                       Error *error) {
    const Format *named = find_by_extension(path);
    TRY(gzip_unpack(file, path, FORMAT_MAX_FILE_BYTES, error));
    *format = &FORMAT_STL;
    if (stl_recognize(text_string(file), file->length))
        return STATUS_OK;
    *format = find_by_magic(file, named);
    TRY(strangers_refuse(file, path, faces, *format != NULL, error));
    if (*format)
        return STATUS_OK;
    if (named == &FORMAT_STL && has_run_of_nuls(file)) {
        *format = named; /* whose reader says what is wrong */
        return STATUS_OK;
    }
    TRY(unicode_normalize(file, path, error));
    if (file->length == 0)
        return error_set(error, STATUS_INVALID, "%s: the file is empty", path);
    TRY(strangers_refuse(file, path, faces, false, error));
    /* An editor may have saved an ASCII PLY or STL with a byte-order mark. */
    bool stl = stl_recognize(file->bytes, file->length);
    if (stl || find_by_magic(file, NULL) == &FORMAT_PLY) {
        *format = stl ? &FORMAT_STL : &FORMAT_PLY;
        return STATUS_OK;
    }
    return identify_text(file, path, named, faces, format, error);
}

static Status read_whole(const char *path, Text *file, Error *error) {
    FileFacts facts;
    TRY(file_examine(path, &facts, error));
    uint64_t limit = facts.kind == FILE_OTHER ? FORMAT_MAX_PIPE_BYTES : FORMAT_MAX_FILE_BYTES;
    Status status = file_read(path, limit, file, error);
    return status == STATUS_MEMORY ? error_prefix(error, "%s: ", path) : status;
}

/* The earliest remark that bars the use of a vital column, or of one attribute. */
static Status refuse_remarked(Frame **frame, const char *attribute, bool gaps, Error *error) {
    const Remarks *remarks = &(*frame)->remarks;
    const Remark *worst = NULL;
    for (size_t i = 0; i < remarks->count; i++) {
        const Remark *remark = &remarks->items[i];
        if (remark->vital &&
            (remark->kind == REMARK_FAULT || (remark->kind == REMARK_GAPS && gaps)) &&
            (!attribute || strcmp(remark->attribute, attribute) == 0) &&
            (!worst || remark->line < worst->line))
            worst = remark;
    }
    if (!worst)
        return STATUS_OK;
    error_replace(error, STATUS_INVALID, "%s", worst->message);
    frame_destroy(*frame);
    *frame = NULL;
    return STATUS_INVALID;
}

Status format_parse(Text *file, const char *path, Frame **frame, const Format **format,
                    Error *error) {
    const Format *found;
    *frame = NULL;
    TRY(identify(file, path, NULL, &found, error));
    TRY(found->read(file->bytes, file->length, path, frame, error));
    TRY(refuse_remarked(frame, NULL, true, error));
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

Status format_parse_faces(Text *file, const char *path, Frame **vertices, Faces *faces,
                          Error *error) {
    const Format *format;
    *vertices = NULL;
    TRY(identify(file, path, faces, &format, error));
    if (faces->hints.name_count > 0 && !format->read_table)
        return error_set(error, STATUS_INVALID,
                         "%s: \"columns\" is for tables of text, and this file is %s; remove it",
                         path, format->name);
    if (format->read_mesh)
        TRY(format->read_mesh(file->bytes, file->length, path, vertices, faces, error));
    else if (faces->wanted != FACES_POLYGONS && format->read_table)
        TRY(format->read_table(file->bytes, file->length, path, &faces->hints, vertices, error));
    else if (faces->wanted != FACES_POLYGONS)
        TRY(format->read(file->bytes, file->length, path, vertices, error));
    else
        return error_set(
            error, STATUS_INVALID,
            "%s: a mesh is read from OBJ, PLY, STL or Alembic, and this file is %s; %s", path,
            format->name, strangers_cure(FACES_POLYGONS));
    TRY(refuse_remarked(vertices, "P", faces->wanted != FACES_NONE, error));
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
