/* Affine transforms as Alembic has them: a point is a row, and is multiplied from the left. */
#pragma once

typedef struct Matrix {
    double rows[4][3]; /* where the three axes go, and then the origin */
} Matrix;

#define MATRIX_IDENTITY ((Matrix){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}})

/* `first`, and then `second`. */
Matrix matrix_multiply(const Matrix *first, const Matrix *second);

/* Anticlockwise about an axis of any length. */
Matrix matrix_rotation(const double axis[3], double degrees);

/* Turns steadily by the shorter way, while its stretch and its origin change linearly. */
Matrix matrix_blend(const Matrix *from, const Matrix *to, double share);

/* Negative if it mirrors. */
double matrix_determinant(const Matrix *matrix);

/* The root mean square of its axes' lengths. */
double matrix_scale(const Matrix *matrix);

/* What it does to normals, up to their length. */
Matrix matrix_for_normals(const Matrix *matrix);

/* `origin` is 1 for a point and 0 for a direction. */
void matrix_apply(const Matrix *matrix, double vector[3], double origin);

/* Returns the length that it had. Leaves a zero vector as it is. */
double matrix_normalize(double vector[3]);
