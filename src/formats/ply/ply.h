/* What the PLY writer, header parser and reader share. */
#pragma once

#include "formats/mesh.h"
#include "formats/table.h"

/* "comment lodestone vec3 P" says which attribute the next properties are. */
#define PLY_COMMENT_WORD "lodestone"

enum {
    PLY_MAX_ELEMENTS = 64,
    PLY_NAME_CAPACITY = 2 * FRAME_NAME_CAPACITY,
};

/* The names that the writer gives the properties of a frame: one a component, all different. */
typedef struct PlyNames {
    size_t count;
    char names[4 * FRAME_MAX_ATTRIBUTES][PLY_NAME_CAPACITY];
} PlyNames;

void ply_name_properties(const FrameInfo *info, PlyNames *names);

typedef struct PlyProperty {
    Span name;
    Scalar value;
    Scalar length; /* zero unless it is a list */
} PlyProperty;

typedef struct PlyElement {
    Span name;
    uint64_t rows;
    size_t count;
    const PlyProperty *properties;
} PlyElement;

typedef struct PlyHeader {
    bool ascii, big_endian;
    size_t lines, element_count, property_count;
    PlyElement elements[PLY_MAX_ELEMENTS];
    PlyProperty properties[TABLE_MAX_COLUMNS];
    FrameInfo declared; /* the attributes that our comments list */
} PlyHeader;

/* Takes the header off the front of `file`. `header` starts zeroed. */
Status ply_take_header(Span *file, const char *path, PlyHeader *header, Error *error);

/* Renames the columns that are texture coordinates, so that they make `uv`. */
void ply_name_uv(Table *table);

/* Makes `faces->values` from a row for each face, and two floats for each corner. Either may be
 * empty. */
Status ply_give_corners(const Table *face_table, const Text *uv, Faces *faces, Error *error);

/* `faces` may be null. */
Status ply_read(const char *bytes, size_t size, const char *path, Frame **frame, Faces *faces,
                Error *error);
