// Eigenvalues of a symmetric matrix: Householder's reduction to three diagonals, then implicit QR
// with Wilkinson's shift (Golub and Van Loan, Matrix Computations, 8.3). The order of operations
// and the guards follow libvmaf's speed.c, which credits GSL; see resource/NOTICES.md.
#include "speed/speed.h"

#include <math.h>

enum {
    N = SPEED_ORDER,
    MAX_SWEEPS = 500
};

struct tridiagonal {
    float *diagonal;
    float beside[N - 1];
};

static float sign_of(float value)
{
    return value >= 0 ? 1 : -1;
}

// hypotf would round more accurately, and so change the scores.
static float hypotenuse(float a, float b)
{
    return sqrtf(a * a + b * b);
}

// Clears a column below its first entry under the diagonal, and returns that entry.
static float reflect(speed_matrix matrix, int column)
{
    const int first = column + 1;
    const float head = matrix[first][column];
    float squares = 0, direction[N], image[N] = {0}, overlap = 0;
    for (int i = first + 1; i < N; i++)
        squares += matrix[i][column] * matrix[i][column];
    if (squares == 0)
        return head;
    const float new_head = -sign_of(head) * hypotenuse(head, sqrtf(squares)),
                factor = (new_head - head) / new_head;
    for (int i = first; i < N; i++)
        direction[i] = i == first ? 1 : matrix[i][column] / (head - new_head);
    // The matrix stays exactly symmetric, so rows can stand in for columns.
    for (int j = first; j < N; j++) {
        for (size_t i = (size_t)first; i < N; i++)
            image[i] += (factor * matrix[j][i]) * direction[j];
    }
    for (int i = first; i < N; i++)
        overlap += image[i] * direction[i];
    const float correction = (-0.5F * factor) * overlap;
    for (int i = first; i < N; i++)
        image[i] += correction * direction[i];
    for (int i = first; i < N; i++) {
        for (size_t j = (size_t)first; j < N; j++)
            matrix[i][j] -= image[i] * direction[j] + direction[i] * image[j];
    }
    return new_head;
}

static void deflate(struct tridiagonal *matrix, int first, int end)
{
    for (int i = first; i < end; i++) {
        if (fabsf(matrix->beside[i]) <
            SPEED_EPSILON * (fabsf(matrix->diagonal[i]) + fabsf(matrix->diagonal[i + 1])))
            matrix->beside[i] = 0;
    }
}

static float find_shift(const struct tridiagonal *matrix, int first, int last)
{
    const float *d = matrix->diagonal, gap = (d[last - 1] - d[last]) / 2,
                e = matrix->beside[last - 1];
    const float shift = gap == 0
                            ? d[last] - fabsf(e)
                            : d[last] - sign_of(gap) * e * (e / (fabsf(gap) + hypotenuse(gap, e)));
    return SPEED_EPSILON * fabsf(shift) > fabsf(d[first]) + fabsf(matrix->beside[first]) ? 0
                                                                                         : shift;
}

static void find_rotation(float f, float g, float *cosine, float *sine)
{
    const bool steep = fabsf(g) > fabsf(f);
    const float tangent = g == 0 ? 0 : steep ? -f / g : -g / f;
    const float larger = (float)(1 / sqrt((double)(1 + tangent * tangent)));
    *cosine = steep ? larger * tangent : larger;
    *sine = steep ? larger : larger * tangent;
}

static void sweep(struct tridiagonal *matrix, int first, int last)
{
    float *d = matrix->diagonal, *e = matrix->beside;
    float f = d[first] - find_shift(matrix, first, last), g = e[first];
    for (int k = first; k < last; k++) {
        float c, s;
        find_rotation(f, g, &c, &s);
        if (k > first)
            e[k - 1] = c * f - s * g;
        const float upper = s * d[k] + c * e[k], lower = s * e[k] + c * d[k + 1];
        d[k] = c * (c * d[k] - s * e[k]) + s * (s * d[k + 1] - c * e[k]);
        f = e[k] = c * upper - s * lower;
        d[k + 1] = s * upper + c * lower;
        if (k + 1 < last) {
            g = -s * e[k + 1];
            e[k + 1] *= c;
        }
    }
}

void metric_speed_eigenvalues(speed_matrix covariance, float values[SPEED_ORDER])
{
    speed_matrix reduced;
    struct tridiagonal matrix = {.diagonal = values};
    memcpy(reduced, covariance, sizeof reduced);
    for (int column = 0; column < N - 1; column++)
        matrix.beside[column] = reflect(reduced, column);
    for (int i = 0; i < N; i++)
        values[i] = reduced[i][i];
    deflate(&matrix, 0, N - 1);
    for (int sweeps = 0, last = N - 1; sweeps < MAX_SWEEPS; sweeps++) {
        while (last > 0 && matrix.beside[last - 1] == 0)
            last--;
        if (last == 0)
            break;
        int first = last - 1;
        while (first > 0 && matrix.beside[first - 1] != 0)
            first--;
        sweep(&matrix, first, last);
        deflate(&matrix, first, last);
    }
}
