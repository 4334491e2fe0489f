/* One object at one time: its checked structure, and its attributes in the rows that it gives. */
#pragma once

#include "formats/alembic/curves.h"
#include "formats/alembic/transform.h"

/* Start from {0}, which has no rows. */
typedef struct Piece {
    FileReader *file;
    const Schema *schema;
    double time;
    Matrix world;
    Numbers structure[STRUCTURE_COUNT];
    bool steady;           /* its structure lets it be interpolated towards the next sample */
    bool reversed;         /* its faces are clockwise in the world, as they are unless mirrored */
    uint64_t stored_count; /* of positions in the file */
    Polylines lines;
    uint64_t vertex_count, corner_count;
} Piece;

/* One that is hidden has no rows. Past `room` vertices, it is good only for its counts. */
Status piece_load(Placer *placer, size_t object, uint64_t room, Piece *piece, Error *error);
void piece_free(Piece *piece);

/* Appends its faces or lines, with `first` added to the number of each vertex. */
void piece_connect(const Piece *piece, uint32_t first, Faces *faces);

/* Fills a row for each vertex or corner, in the object's own space. `found` is false, and nothing
 * is written, if the count of values fits nothing that the piece has. */
Status piece_values(const Piece *piece, const Param *param, AttributeType type, bool at_corners,
                    void *rows, bool *found, Error *error);
