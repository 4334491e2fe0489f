/* One sample of a selection: its objects' rows side by side, in the world's space. */
#include "base/hash.h"
#include "formats/alembic/piece.h"
#include "formats/alembic/selection.h"

#include <float.h>
#include <math.h>

/* Seconds to either side, over which a transform's own velocity is measured. */
#define MOMENT (8 * TIME_TOLERANCE)

/* For an object that lacks what another has: as for a particle that is not told. Else 0. */
static const struct {
    const char *name;
    float value;
} DEFAULTS[] = {{"Cd", 1}, {"Alpha", 1}, {"pscale", 0.01F}, {"mass", 1}, {"life", FLT_MAX}};

typedef struct Assembly {
    const AlembicSelection *selection;
    Placer *now, *before, *after; /* the last two a moment away, within the selection's times */
    Piece *pieces;
    Frame *vertices;
    Faces *faces;
    size_t attribute_count; /* of the selection's that are wanted */
    uint64_t vertex_count, corner_count;
} Assembly;

/* Where one piece's rows are. */
typedef struct Portion {
    const Piece *piece;
    size_t object;
    uint64_t first_vertex, first_corner;
    size_t first_face;
} Portion;

static Status blame(const Assembly *assembly, size_t object, Error *error) {
    const Alembic *archive = assembly->selection->archive;
    if (assembly->selection->time_count == 1)
        return archive_blame(archive, object, error);
    return error_prefix(error, "%s: %s at %.6g s: ", archive->path,
                        archive->objects.items[object].path, assembly->now->time);
}

static Status load_pieces(Assembly *assembly, Error *error) {
    const AlembicSelection *selection = assembly->selection;
    for (size_t i = 0; i < selection->object_count; i++) {
        Piece *piece = &assembly->pieces[i];
        if (piece_load(assembly->now, selection->objects[i],
                       ALEMBIC_MAX_ROWS - assembly->vertex_count, piece, error) != STATUS_OK)
            return blame(assembly, selection->objects[i], error);
        assembly->vertex_count += piece->vertex_count;
        assembly->corner_count += piece->corner_count;
        if (size_max(assembly->vertex_count, assembly->corner_count) > ALEMBIC_MAX_ROWS)
            return error_set(error, STATUS_INVALID,
                             "%s: these objects have more than %d vertices or corners; pick fewer "
                             "with \"path\", or export simpler ones",
                             selection->archive->path, ALEMBIC_MAX_ROWS);
    }
    return STATUS_OK;
}

static Status make_frames(Assembly *assembly, Error *error) {
    void *column;
    Frame **corners = &assembly->faces->values;
    TRY(frame_create(assembly->vertex_count, &assembly->vertices, error));
    TRY(frame_add(assembly->vertices, "P", ATTRIBUTE_VEC3, &column, error));
    for (size_t i = 0; i < assembly->attribute_count; i++) {
        const SelectedAttribute *selected = &assembly->selection->attributes[i];
        if (selected->at_corners && !*corners)
            TRY(frame_create(assembly->corner_count, corners, error));
        TRY(frame_add(selected->at_corners ? *corners : assembly->vertices,
                      selected->attribute.name, selected->attribute.type, &column, error));
    }
    return STATUS_OK;
}

static float *positions_from(const Assembly *assembly, uint64_t vertex) {
    return (float *)assembly->vertices->columns[0] + 3 * vertex;
}

/* `origin` is 1 for points and 0 for directions. */
static void move_rows(const Matrix *matrix, double origin, bool unit, float *rows, uint64_t count) {
    for (float *row = rows; row < rows + 3 * count; row += 3) {
        double vector[3] = {row[0], row[1], row[2]};
        matrix_apply(matrix, vector, origin);
        if (unit)
            matrix_normalize(vector);
        for (int i = 0; i < 3; i++)
            row[i] = (float)vector[i];
    }
}

/* Needs the positions still in the object's space. */
static Status add_carried_velocity(const Assembly *assembly, const Portion *portion,
                                   float *velocities, Error *error) {
    double seconds = assembly->after->time - assembly->before->time;
    if (!(seconds > 0))
        return STATUS_OK;
    WorldPlacement before, after;
    TRY(transform_place(assembly->before, portion->object, &before, error));
    TRY(transform_place(assembly->after, portion->object, &after, error));
    Matrix rate;
    for (int row = 0; row < 4; row++)
        for (int i = 0; i < 3; i++)
            rate.rows[row][i] = (after.world.rows[row][i] - before.world.rows[row][i]) / seconds;
    const float *position = positions_from(assembly, portion->first_vertex);
    for (uint64_t row = 0; row < portion->piece->vertex_count; row++, position += 3) {
        double carried[3] = {position[0], position[1], position[2]};
        matrix_apply(&rate, carried, 1);
        for (size_t i = 0; i < 3; i++)
            velocities[3 * row + i] = (float)(velocities[3 * row + i] + carried[i]);
    }
    return STATUS_OK;
}

/* By Newell's sum. Needs the positions still in the object's space, where a mirrored object's
 * corners run clockwise. */
static void fill_face_normals(const Assembly *assembly, const Portion *portion, float *normals) {
    const Faces *faces = assembly->faces;
    const uint32_t *corners = (const void *)faces->corners.bytes;
    const size_t *ends = (const void *)faces->ends.bytes;
    size_t face_count = faces_count(faces), start = portion->first_corner;
    for (size_t face = portion->first_face; face < face_count; start = ends[face++]) {
        double normal[3] = {0};
        for (size_t i = start; i < ends[face]; i++) {
            const float *a = positions_from(assembly, corners[i]);
            const float *b = positions_from(assembly, corners[i + 1 < ends[face] ? i + 1 : start]);
            for (int axis = 0; axis < 3; axis++) {
                int next = (axis + 1) % 3, last = (axis + 2) % 3;
                normal[axis] += ((double)a[next] - b[next]) * ((double)a[last] + b[last]);
            }
        }
        matrix_normalize(normal);
        for (size_t i = 3 * start; i < 3 * ends[face]; i++)
            *normals++ = (float)(portion->piece->reversed ? normal[i % 3] : -normal[i % 3]);
    }
}

static const Param *find_param(const Geometry *geometry, const Attribute *wanted) {
    const AttributeTypeInfo *type = &ATTRIBUTE_TYPES[wanted->type];
    for (const Param *param = geometry->params; param < geometry->params + geometry->param_count;
         param++)
        if (strcmp(param->attribute.name, wanted->name) == 0)
            return ATTRIBUTE_TYPES[param->attribute.type].components == type->components ? param
                                                                                         : NULL;
    return NULL;
}

static void fill_default(const Attribute *attribute, float *rows, uint64_t count) {
    for (size_t i = 0; i < COUNT_OF(DEFAULTS); i++)
        if (strcmp(attribute->name, DEFAULTS[i].name) == 0)
            for (uint64_t j = 0; j < count * ATTRIBUTE_TYPES[attribute->type].components; j++)
                rows[j] = DEFAULTS[i].value;
}

static void move_attribute(const Matrix *world, const char *name, float *rows, uint64_t count) {
    if (strcmp(name, "N") == 0) {
        Matrix for_normals = matrix_for_normals(world);
        move_rows(&for_normals, 0, true, rows, count);
    } else if (strcmp(name, "v") == 0) {
        move_rows(world, 0, false, rows, count);
    } else if (strcmp(name, "pscale") == 0) {
        double scale = matrix_scale(world);
        for (uint64_t row = 0; row < count; row++)
            rows[row] = (float)(rows[row] * scale);
    }
}

static Status fill_attribute(const Assembly *assembly, const Portion *portion,
                             const SelectedAttribute *selected, Error *error) {
    const Piece *piece = portion->piece;
    const Attribute *attribute = &selected->attribute;
    bool at_corners = selected->at_corners, found = false;
    uint64_t count = at_corners ? piece->corner_count : piece->vertex_count;
    float *rows = frame_column(at_corners ? assembly->faces->values : assembly->vertices,
                               attribute->name, attribute->type);
    rows += (at_corners ? portion->first_corner : portion->first_vertex) *
            ATTRIBUTE_TYPES[attribute->type].components;
    const Param *param = find_param(piece->schema->geometry, attribute);
    if (param)
        TRY(piece_values(piece, param, attribute->type, at_corners, rows, &found, error));
    if (!found && at_corners && strcmp(attribute->name, "N") == 0) {
        fill_face_normals(assembly, portion, rows);
        found = true;
    }
    if (found)
        move_attribute(&piece->world, attribute->name, rows, count);
    else
        fill_default(attribute, rows, count);
    bool velocity = !at_corners && strcmp(attribute->name, "v") == 0;
    return velocity ? add_carried_velocity(assembly, portion, rows, error) : STATUS_OK;
}

static Status fill_piece(const Assembly *assembly, const Portion *portion, Error *error) {
    const Piece *piece = portion->piece;
    Faces *faces = assembly->faces;
    if (assembly->selection->kind != CLIP_POINTS)
        piece_connect(piece, (uint32_t)portion->first_vertex, faces);
    if (faces->corners.failed || faces->ends.failed || faces->lines.failed)
        return error_memory(error);
    Param stored = {BUILTIN_ATTRIBUTES[BUILTIN_P], piece->schema->geometry->positions, .stride = 3,
                    .factor = 1};
    float *positions = positions_from(assembly, portion->first_vertex);
    bool found;
    TRY(piece_values(piece, &stored, ATTRIBUTE_VEC3, false, positions, &found, error));
    for (size_t i = 0; i < assembly->attribute_count; i++)
        TRY(fill_attribute(assembly, portion, &assembly->selection->attributes[i], error));
    move_rows(&piece->world, 1, false, positions, piece->vertex_count);
    for (uint64_t i = 0; i < 3 * piece->vertex_count; i++)
        if (!found || !isfinite(positions[i]))
            return error_set(error, STATUS_INVALID,
                             "the position of vertex %zu is not finite; mend it and export again",
                             (size_t)(i / 3));
    return STATUS_OK;
}

/* An object that appears as its twin vanishes must not pass for that one, moving. */
static uint64_t digest_objects(const Assembly *assembly) {
    const AlembicSelection *selection = assembly->selection;
    Hasher hasher;
    hash_begin(&hasher);
    for (size_t i = 0; i < selection->object_count; i++)
        hash_update(&hasher, &assembly->pieces[i].vertex_count, sizeof(uint64_t));
    return hash_end(&hasher);
}

static Status assemble(Assembly *assembly, Error *error) {
    TRY(load_pieces(assembly, error));
    TRY(make_frames(assembly, error));
    Portion portion = {0};
    for (size_t i = 0; i < assembly->selection->object_count; i++) {
        portion.piece = &assembly->pieces[i];
        portion.object = assembly->selection->objects[i];
        portion.first_face = faces_count(assembly->faces);
        if (portion.piece->vertex_count > 0 && fill_piece(assembly, &portion, error) != STATUS_OK)
            return blame(assembly, portion.object, error);
        portion.first_vertex += portion.piece->vertex_count;
        portion.first_corner += portion.piece->corner_count;
    }
    frame_measure_bounds(assembly->vertices);
    assembly->faces->objects = digest_objects(assembly);
    return STATUS_OK;
}

Status alembic_read(const AlembicSelection *selection, size_t time, Frame **vertices, Faces *faces,
                    Error *error) {
    const double *times = selection->times;
    Placer now = {selection->archive, times[time]}, before = now, after = now;
    before.time = fmax(now.time - MOMENT, times[0]);
    after.time = fmin(now.time + MOMENT, times[selection->time_count - 1]);
    Assembly assembly = {selection,
                         &now,
                         &before,
                         &after,
                         memory_allocate(selection->object_count, sizeof(Piece)),
                         .faces = faces,
                         .attribute_count = faces->bare ? 0 : selection->attribute_count};
    Status status = assembly.pieces ? assemble(&assembly, error) : error_memory(error);
    for (size_t i = 0; assembly.pieces && i < selection->object_count; i++)
        piece_free(&assembly.pieces[i]);
    memory_free(assembly.pieces);
    if (status != STATUS_OK)
        frame_destroy(assembly.vertices);
    *vertices = status == STATUS_OK ? assembly.vertices : NULL;
    return status;
}
