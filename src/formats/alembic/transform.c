#include "formats/alembic/transform.h"

#include <math.h>

/* The high four bits of an operation's byte. The rest is a hint for editors. */
typedef enum Operation {
    OPERATION_SCALE,
    OPERATION_TRANSLATE,
    OPERATION_ROTATE, /* an axis, and degrees */
    OPERATION_MATRIX,
    OPERATION_ROTATE_X,
    OPERATION_ROTATE_Y,
    OPERATION_ROTATE_Z,
    OPERATION_COUNT,
} Operation;

static const unsigned VALUE_COUNTS[OPERATION_COUNT] = {3, 3, 4, 16, 1, 1, 1};

typedef struct TransformSample {
    Numbers operations, inherits, visible;
    Blend values;
} TransformSample;

static Matrix stored_matrix(const Numbers *values, size_t first) {
    Matrix matrix;
    for (size_t row = 0; row < 4; row++)
        for (size_t i = 0; i < 3; i++)
            matrix.rows[row][i] = numbers_at(values, first + 4 * row + i);
    return matrix;
}

static Matrix blended_matrix(const Blend *values, size_t first) {
    Matrix before = stored_matrix(&values->before, first);
    if (values->share == 0)
        return before;
    Matrix after = stored_matrix(&values->after, first);
    return matrix_blend(&before, &after, values->share);
}

static Matrix operation_matrix(Operation operation, const Blend *values, size_t first) {
    if (operation == OPERATION_MATRIX)
        return blended_matrix(values, first);
    Matrix matrix = MATRIX_IDENTITY;
    double numbers[4] = {0};
    for (unsigned i = 0; i < VALUE_COUNTS[operation]; i++)
        numbers[i] = blend_at(values, first + i);
    if (operation == OPERATION_ROTATE)
        return matrix_rotation(numbers, numbers[3]);
    if (operation >= OPERATION_ROTATE_X)
        return matrix_rotation(matrix.rows[operation - OPERATION_ROTATE_X], numbers[0]);
    for (int i = 0; i < 3; i++)
        matrix.rows[operation == OPERATION_SCALE ? i : 3][i] = numbers[i];
    return matrix;
}

/* The last operation is the first to move a point. */
static Status compose(const TransformSample *sample, Matrix *local, Error *error) {
    size_t first = 0;
    *local = MATRIX_IDENTITY;
    for (size_t i = 0; i < sample->values.before.count; i++)
        if (!isfinite(blend_at(&sample->values, i)))
            return error_set(error, STATUS_INVALID,
                             "its transform is not finite; mend it and export again");
    for (size_t i = 0; i < sample->operations.count; i++) {
        double code = numbers_at(&sample->operations, i);
        if (!(code >= 0 && code < 16 * OPERATION_COUNT))
            return ogawa_damaged(error, "a transform has an unknown operation");
        Operation operation = (Operation)((unsigned)code / 16);
        if (first + VALUE_COUNTS[operation] > sample->values.before.count)
            return ogawa_damaged(error, "a transform has too few values");
        Matrix matrix = operation_matrix(operation, &sample->values, first);
        *local = matrix_multiply(&matrix, local);
        first += VALUE_COUNTS[operation];
    }
    return STATUS_OK;
}

static Status read_local(FileReader *file, const Transform *transform, double time,
                         TransformSample *sample, Matrix *local, Error *error) {
    bool steady = true;
    TRY(property_hold(file, &transform->operations, time, &sample->operations, &steady, error));
    TRY(property_hold(file, &transform->inherits, time, &sample->inherits, &steady, error));
    TRY(property_blend(file, &transform->values, time, steady, &sample->values, error));
    return compose(sample, local, error);
}

/* `placement` arrives as its parent's. */
static Status descend(const Placer *placer, const Schema *schema, TransformSample *sample,
                      WorldPlacement *placement, Error *error) {
    FileReader *file = placer->archive->catalog.file;
    TRY(property_hold(file, &schema->visible, placer->time, &sample->visible, NULL, error));
    if (sample->visible.count > 0 && numbers_at(&sample->visible, 0) >= 0)
        placement->hidden = numbers_at(&sample->visible, 0) == 0;
    if (!schema->transform)
        return STATUS_OK;
    Matrix local;
    TRY(read_local(file, schema->transform, placer->time, sample, &local, error));
    bool inherits = sample->inherits.count == 0 || numbers_at(&sample->inherits, 0) != 0;
    placement->world = inherits ? matrix_multiply(&local, &placement->world) : local;
    return STATUS_OK;
}

static Status place(Placer *placer, size_t index, TransformSample *sample,
                    WorldPlacement *placement, Error *error) {
    const AlembicObject *object = &placer->archive->objects.items[index];
    WorldPlacement *known = &placer->by_depth[object->depth];
    if (known->object == index) {
        *placement = index > 0 ? *known : (WorldPlacement){0, MATRIX_IDENTITY};
        return STATUS_OK;
    }
    TRY(place(placer, object->parent, sample, placement, error));
    TRY(descend(placer, object->schema, sample, placement, error));
    placement->object = index;
    *known = *placement;
    return STATUS_OK;
}

Status transform_place(Placer *placer, size_t object, WorldPlacement *placement, Error *error) {
    TransformSample sample = {0};
    Status status = place(placer, object, &sample, placement, error);
    numbers_free(&sample.operations);
    numbers_free(&sample.inherits);
    numbers_free(&sample.visible);
    blend_free(&sample.values);
    return status;
}
