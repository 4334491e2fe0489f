#include "formats/alembic/piece.h"

#include <math.h>

/* An attribute on its way into rows. */
typedef struct Filler {
    const Piece *piece;
    const Param *param;
    AttributeType type;
    ValueScope scope;
    Blend values;
    Numbers indices;
} Filler;

static bool are_below(const Numbers *numbers, uint64_t limit) {
    if (numbers->count > 0 && numbers->type >= NUMBER_FLOAT16)
        return false;
    for (size_t i = 0; i < numbers->count; i++) {
        double number = numbers_at(numbers, i);
        if (number < 0 || number >= (double)limit)
            return false;
    }
    return true;
}

static bool add_up_to(const Numbers *counts, uint64_t total) {
    if (!are_below(counts, total + 1))
        return false;
    double sum = 0;
    for (size_t i = 0; i < counts->count; i++)
        sum += numbers_at(counts, i);
    return sum == (double)total;
}

static Status check_faces(Piece *piece, Error *error) {
    const Numbers *vertices = &piece->structure[STRUCTURE_VERTICES];
    if (!add_up_to(&piece->structure[STRUCTURE_COUNTS], vertices->count))
        return ogawa_damaged(error, "its faces do not add up to its corners");
    if (!are_below(vertices, piece->stored_count))
        return ogawa_damaged(error, "a face uses a vertex that is not there");
    piece->corner_count = vertices->count;
    piece->reversed = !(matrix_determinant(&piece->world) < 0);
    return STATUS_OK;
}

static Status evaluate_curves(Piece *piece, uint64_t room, Error *error) {
    const Numbers *counts = &piece->structure[STRUCTURE_COUNTS];
    if (counts->count > UINT32_MAX || !add_up_to(counts, piece->stored_count))
        return ogawa_damaged(error, "its curves do not add up to its points");
    Blend weights = {0};
    Status status = property_blend(piece->file, &piece->schema->geometry->weights, piece->time,
                                   piece->steady, &weights, error);
    if (status == STATUS_OK)
        status = curves_evaluate(piece->structure, &weights, room, &piece->lines, error);
    blend_free(&weights);
    piece->vertex_count = piece->lines.count;
    return status;
}

Status piece_load(Placer *placer, size_t object, uint64_t room, Piece *piece, Error *error) {
    WorldPlacement placement;
    TRY(transform_place(placer, object, &placement, error));
    if (placement.hidden)
        return STATUS_OK;
    FileReader *file = placer->archive->catalog.file;
    double time = placer->time;
    *piece = (Piece){file, placer->archive->objects.items[object].schema, time, placement.world,
                     .steady = true};
    const Geometry *geometry = piece->schema->geometry;
    uint64_t numbers;
    TRY(property_count(file, &geometry->positions,
                       property_locate(&geometry->positions, time).sample, &numbers, error));
    if (numbers % 3 != 0)
        return ogawa_damaged(error, "a sample has the wrong size");
    piece->vertex_count = piece->stored_count = numbers / 3;
    if (piece->vertex_count > room)
        return STATUS_OK;
    for (int i = 0; i < STRUCTURE_COUNT; i++)
        TRY(property_hold(file, &geometry->structure[i], time, &piece->structure[i], &piece->steady,
                          error));
    if (piece->schema->kind == SCHEMA_CURVES)
        return evaluate_curves(piece, room, error);
    return piece->schema->kind == SCHEMA_MESH ? check_faces(piece, error) : STATUS_OK;
}

void piece_free(Piece *piece) {
    for (int i = 0; i < STRUCTURE_COUNT; i++)
        numbers_free(&piece->structure[i]);
    curves_free(&piece->lines);
}

/* The file's number for corner `i` of a face whose corners are from `start` to `end`. */
static size_t stored_corner(const Piece *piece, size_t start, size_t end, size_t i) {
    return piece->reversed ? start + (end - 1 - i) : i;
}

static uint32_t vertex_of(const Piece *piece, size_t corner) {
    return (uint32_t)numbers_at(&piece->structure[STRUCTURE_VERTICES], corner);
}

void piece_connect(const Piece *piece, uint32_t first, Faces *faces) {
    const Numbers *counts = &piece->structure[STRUCTURE_COUNTS];
    for (size_t face = 0, start = 0; start < piece->corner_count; face++) {
        size_t end = start + (size_t)numbers_at(counts, face);
        for (size_t i = start; i < end; i++)
            faces_add_corner(faces, first + vertex_of(piece, stored_corner(piece, start, end, i)));
        if (end > start)
            faces_close(faces);
        start = end;
    }
    for (uint32_t i = 0; i < piece->lines.count; i++)
        if (piece->lines.vertices[i].next != CURVE_END)
            faces_add_line(faces, first + i, first + piece->lines.vertices[i].next);
}

/* How many values a scope needs; 0 if it cannot fill such rows. */
static uint64_t scope_size(const Piece *piece, ValueScope scope, bool at_corners) {
    bool curves = piece->schema->kind == SCHEMA_CURVES;
    if (scope == SCOPE_OBJECT)
        return 1;
    if (scope == SCOPE_PART)
        return curves || at_corners ? piece->structure[STRUCTURE_COUNTS].count : 0;
    if (scope == SCOPE_CORNER)
        return at_corners ? piece->corner_count : 0;
    return scope == SCOPE_VARYING && curves ? piece->lines.end_count : piece->stored_count;
}

/* The declared scope if the count bears it out, or else the first that does. */
static bool choose_scope(Filler *filler, uint64_t count, bool at_corners) {
    filler->scope = filler->param->scope;
    for (int scope = 0; scope_size(filler->piece, filler->scope, at_corners) != count; scope++) {
        if (scope == SCOPE_COUNT)
            return false;
        filler->scope = (ValueScope)scope;
    }
    return count > 0;
}

/* Adds `weight` times one value to `sum`. */
static void gather(const Filler *filler, size_t element, double weight, double sum[4]) {
    const Param *param = filler->param;
    if (filler->indices.count > 0)
        element = (size_t)numbers_at(&filler->indices, element);
    for (unsigned i = 0; i < ATTRIBUTE_TYPES[filler->type].components; i++)
        sum[i] += weight * blend_at(&filler->values, element * param->stride + param->first + i);
}

/* A whole number that does not fit, such as an id of 64 bits, keeps its low 32. */
static void store(const Filler *filler, const double sum[4], void *rows, size_t row) {
    const AttributeTypeInfo *type = &ATTRIBUTE_TYPES[filler->type];
    if (type->integer)
        ((uint32_t *)rows)[row] = fabs(sum[0]) < 0x1p63 ? (uint32_t)(int64_t)sum[0] : UINT32_MAX;
    for (unsigned i = 0; i < type->components && !type->integer; i++)
        ((float *)rows)[row * type->components + i] = (float)(sum[i] * filler->param->factor);
}

static void copy_row(const Filler *filler, size_t element, void *rows, size_t row) {
    double sum[4] = {0};
    gather(filler, filler->scope == SCOPE_OBJECT ? 0 : element, 1, sum);
    store(filler, sum, rows, row);
}

/* Whole numbers are not mixed: the heaviest is taken. */
static void mix_row(const Filler *filler, const CurveTerm *terms, size_t count, void *rows,
                    size_t row) {
    double sum[4] = {0};
    size_t heaviest = 0;
    for (size_t i = 0; i < count; i++) {
        gather(filler, terms[i].control, terms[i].weight, sum);
        heaviest = terms[i].weight > terms[heaviest].weight ? i : heaviest;
    }
    if (ATTRIBUTE_TYPES[filler->type].integer && count > 0)
        copy_row(filler, terms[heaviest].control, rows, row);
    else
        store(filler, sum, rows, row);
}

static void fill_curves(const Filler *filler, void *rows) {
    const Polylines *lines = &filler->piece->lines;
    for (size_t row = 0; row < lines->count; row++) {
        const CurveVertex *vertex = &lines->vertices[row];
        const CurveTerm ends[] = {{vertex->ends[0], 1 - vertex->along},
                                  {vertex->ends[1], vertex->along}};
        if (filler->scope == SCOPE_VERTEX)
            mix_row(filler, lines->terms + vertex->first_term, vertex->term_count, rows, row);
        else if (filler->scope == SCOPE_VARYING)
            mix_row(filler, ends, COUNT_OF(ends), rows, row);
        else
            copy_row(filler, vertex->curve, rows, row);
    }
}

static void fill_corners(const Filler *filler, void *rows) {
    const Piece *piece = filler->piece;
    for (size_t face = 0, start = 0; start < piece->corner_count; face++) {
        size_t end = start + (size_t)numbers_at(&piece->structure[STRUCTURE_COUNTS], face);
        for (size_t row = start; row < end; row++) {
            size_t corner = stored_corner(piece, start, end, row);
            size_t element = filler->scope == SCOPE_CORNER ? corner
                             : filler->scope == SCOPE_PART ? face
                                                           : vertex_of(piece, corner);
            copy_row(filler, element, rows, row);
        }
        start = end;
    }
}

static Status fill(Filler *filler, bool at_corners, void *rows, bool *found, Error *error) {
    const Piece *piece = filler->piece;
    const Param *param = filler->param;
    bool steady = piece->steady;
    TRY(property_hold(piece->file, &param->indices, piece->time, &filler->indices, &steady, error));
    TRY(property_blend(piece->file, &param->values, piece->time, steady, &filler->values, error));
    uint64_t count = filler->values.before.count / param->stride;
    if (count == 0 ||
        !choose_scope(filler, filler->indices.count ? filler->indices.count : count, at_corners))
        return STATUS_OK;
    if (!are_below(&filler->indices, count))
        return error_set(error, STATUS_INVALID,
                         "\"%s\" uses a value that is not there; export it again, or without that",
                         param->attribute.name);
    *found = true;
    if (at_corners)
        fill_corners(filler, rows);
    else if (piece->schema->kind == SCHEMA_CURVES)
        fill_curves(filler, rows);
    else
        for (size_t row = 0; row < piece->vertex_count; row++)
            copy_row(filler, row, rows, row);
    return STATUS_OK;
}

Status piece_values(const Piece *piece, const Param *param, AttributeType type, bool at_corners,
                    void *rows, bool *found, Error *error) {
    Filler filler = {piece, param, type};
    *found = false;
    Status status = fill(&filler, at_corners, rows, found, error);
    blend_free(&filler.values);
    numbers_free(&filler.indices);
    return status;
}
