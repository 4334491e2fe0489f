/* Only + - * /, square roots and our own sine are used, so every machine gives the same bits. */
#include "formats/alembic/matrix.h"

#include "base/trig.h"
#include "base/triple.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum {
    HALVINGS = 48
};

typedef struct Quaternion {
    double parts[4]; /* x, y, z, w */
} Quaternion;

double matrix_normalize(double vector[3]) {
    double length = sqrt(triple_dot(vector, vector));
    for (int i = 0; i < 3 && length > 0; i++)
        vector[i] /= length;
    return length;
}

void matrix_apply(const Matrix *matrix, double vector[3], double origin) {
    const double(*rows)[3] = matrix->rows, x = vector[0], y = vector[1], z = vector[2];
    for (int i = 0; i < 3; i++)
        vector[i] = x * rows[0][i] + y * rows[1][i] + z * rows[2][i] + origin * rows[3][i];
}

Matrix matrix_multiply(const Matrix *first, const Matrix *second) {
    Matrix product = *first;
    for (int row = 0; row < 4; row++)
        matrix_apply(second, product.rows[row], row == 3);
    return product;
}

Matrix matrix_rotation(const double axis[3], double degrees) {
    Matrix matrix = MATRIX_IDENTITY;
    double unit[3] = {axis[0], axis[1], axis[2]}, sine, cosine;
    if (matrix_normalize(unit) == 0)
        return matrix;
    trig_sin_cos(degrees / 360, &sine, &cosine);
    for (int row = 0; row < 3; row++) {
        double *image = matrix.rows[row], across[3];
        triple_cross(unit, image, across);
        for (int i = 0; i < 3; i++)
            image[i] = image[i] * cosine + across[i] * sine + unit[i] * unit[row] * (1 - cosine);
    }
    return matrix;
}

double matrix_determinant(const Matrix *matrix) {
    double across[3];
    triple_cross(matrix->rows[0], matrix->rows[1], across);
    return triple_dot(across, matrix->rows[2]);
}

double matrix_scale(const Matrix *matrix) {
    const double(*rows)[3] = matrix->rows;
    return sqrt((triple_dot(rows[0], rows[0]) + triple_dot(rows[1], rows[1]) +
                 triple_dot(rows[2], rows[2])) /
                3);
}

Matrix matrix_for_normals(const Matrix *matrix) {
    Matrix cofactors = {0};
    int next = matrix_determinant(matrix) < 0 ? 2 : 1;
    for (int row = 0; row < 3; row++)
        triple_cross(matrix->rows[(row + next) % 3], matrix->rows[(row + 3 - next) % 3],
                     cofactors.rows[row]);
    return cofactors;
}

/* Into a stretch and then a turn, by Gram-Schmidt. False if it flattens everything to a line. */
static bool decompose(const Matrix *matrix, Matrix *stretch, Matrix *turn) {
    *turn = *stretch = (Matrix){0};
    double *x = turn->rows[0], *y = turn->rows[1], *z = turn->rows[2];
    memcpy(x, matrix->rows[0], sizeof turn->rows[0]);
    matrix_normalize(x);
    triple_cross(x, matrix->rows[1], z);
    if (!(matrix_normalize(z) > 0))
        return false;
    triple_cross(z, x, y);
    for (int row = 0; row < 3; row++)
        for (int i = 0; i < 3; i++)
            stretch->rows[row][i] = triple_dot(matrix->rows[row], turn->rows[i]);
    return true;
}

static Quaternion unit_quaternion(Quaternion q) {
    double length = sqrt(triple_dot(q.parts, q.parts) + q.parts[3] * q.parts[3]);
    for (int i = 0; i < 4; i++)
        q.parts[i] /= length;
    return q;
}

/* Each row of `products` is the quaternion times one of its parts. The largest is the most exact.
 */
static Quaternion quaternion_of(const Matrix *turn) {
    const double(*m)[3] = turn->rows;
    double trace = m[0][0] + m[1][1] + m[2][2];
    Quaternion products[4] = {[3].parts[3] = 1 + trace};
    int best = 3;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        products[i].parts[i] = 1 + 2 * m[i][i] - trace;
        products[i].parts[j] = products[j].parts[i] = m[i][j] + m[j][i];
        products[i].parts[3] = products[3].parts[i] = m[j][k] - m[k][j];
        best = products[i].parts[i] > products[best].parts[best] ? i : best;
    }
    return unit_quaternion(products[best]);
}

static Matrix turn_of(Quaternion q) {
    Matrix turn = MATRIX_IDENTITY;
    for (int row = 0; row < 3; row++) {
        double once[3], twice[3];
        triple_cross(q.parts, turn.rows[row], once);
        triple_cross(q.parts, once, twice);
        for (int i = 0; i < 3; i++)
            turn.rows[row][i] += 2 * (q.parts[3] * once[i] + twice[i]);
    }
    return turn;
}

/* By halving the arc again and again, which needs no inverse cosine. */
static Quaternion along_arc(Quaternion from, Quaternion to, double share) {
    double side = triple_dot(from.parts, to.parts) + from.parts[3] * to.parts[3] < 0 ? -1 : 1;
    for (int i = 0; i < 4; i++)
        to.parts[i] *= side;
    for (int halving = 0; halving < HALVINGS && share > 0; halving++) {
        Quaternion middle;
        for (int i = 0; i < 4; i++)
            middle.parts[i] = from.parts[i] + to.parts[i];
        bool later = share >= 0.5;
        *(later ? &from : &to) = unit_quaternion(middle);
        share = 2 * share - later;
    }
    return from;
}

static Matrix blend_linearly(const Matrix *from, const Matrix *to, double share) {
    Matrix blend = *from;
    for (int row = 0; row < 4; row++)
        for (int i = 0; i < 3; i++)
            blend.rows[row][i] += share * (to->rows[row][i] - from->rows[row][i]);
    return blend;
}

Matrix matrix_blend(const Matrix *from, const Matrix *to, double share) {
    Matrix linear = blend_linearly(from, to, share), stretches[2], turns[2];
    bool same_hand = matrix_determinant(from) * matrix_determinant(to) > 0;
    if (!same_hand || !decompose(from, &stretches[0], &turns[0]) ||
        !decompose(to, &stretches[1], &turns[1]))
        return linear;
    Matrix stretch = blend_linearly(&stretches[0], &stretches[1], share);
    Matrix turn = turn_of(along_arc(quaternion_of(&turns[0]), quaternion_of(&turns[1]), share));
    memcpy(turn.rows[3], linear.rows[3], sizeof turn.rows[3]);
    return matrix_multiply(&stretch, &turn);
}
