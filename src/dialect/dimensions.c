/* The rows of an input as a grid, whose first dimension changes fastest. A name that ends in an
 * input's number is about that input, and any other about input 0. */
#include "dialect/passes.h"

enum {
    MAX_DIMENSIONS = 3
};

typedef struct Dimensions {
    uint32_t count;
    uint32_t sizes[MAX_DIMENSIONS]; /* unless there is just one, the number of rows */
} Dimensions;

/* The input that the token is about, or -1 if it is not `stem`. */
static int input_of(const Token *token, const char *stem) {
    const char *rest = text_skip_prefix(token->symbol->text, stem);
    if (rest == token->symbol->text)
        return -1;
    return !rest[0] || strcmp(rest, "0") == 0 ? 0 : strcmp(rest, "1") == 0 ? 1 : -1;
}

/* Any other shape has a resolution of 1. More points than the grid has would go round it again. */
static Dimensions of_shape(const Shape *shape, uint64_t count) {
    Dimensions dimensions = {0, {1, 1, 1}};
    uint64_t points = 1;
    for (size_t axis = 0; axis < MAX_DIMENSIONS; axis++) {
        points *= size_max(shape->resolution[axis], 1);
        if (shape->resolution[axis] > 1)
            dimensions.sizes[dimensions.count++] = shape->resolution[axis];
    }
    bool is_grid = points > 1 && count <= points;
    dimensions.count = is_grid ? (uint32_t)size_max(dimensions.count, 2) : 1;
    return dimensions;
}

static Dimensions of_input(const Scene *scene, int input) {
    if (input == 0 && scene->source_count == 1 && scene->sources->rate == 0)
        return of_shape(&scene->sources->shape, scene->sources->count);
    if (input == 1 && scene->attractor_group_count == 1)
        return of_shape(&scene->attractor_groups->shape, scene->attractor_groups->count);
    return (Dimensions){1};
}

uint32_t dimensions_count(const Translation *translation, const Token *token) {
    int input = input_of(token, "cTDDimSize");
    return input < 0 ? 0 : of_input(translation->request.scene, input).count;
}

static void define_sizes(Text *glsl, const char *function, const Dimensions *grid, int input) {
    text_printf(glsl, "uint[%u] %s() { return uint[](", grid->count, function);
    if (grid->count == 1)
        text_printf(glsl, HELPER_PREFIX "TDInputNumPoints(%du)", input);
    for (uint32_t i = 0; grid->count > 1 && i < grid->count; i++)
        text_printf(glsl, "%s%uu", i ? ", " : "", grid->sizes[i]);
    text_append(glsl, "); }\n");
}

static void define_coordinates(Text *glsl, const char *function, const Dimensions *grid,
                               int input) {
    (void)input;
    text_printf(glsl, "uint[%u] %s(uint row) { return uint[](", grid->count, function);
    uint32_t stride = 1;
    for (uint32_t i = 0; i + 1 < grid->count; stride *= grid->sizes[i++])
        text_printf(glsl, "row / %uu %% %uu, ", stride, grid->sizes[i]);
    text_printf(glsl, "row / %uu); }\n", stride);
}

static void define_row(Text *glsl, const char *function, const Dimensions *grid, int input) {
    (void)input;
    text_printf(glsl, "uint %s(uint[%u] at) { return at[0]", function, grid->count);
    for (uint32_t i = 1, stride = 1; i < grid->count; i++) {
        stride *= grid->sizes[i - 1];
        text_printf(glsl, " + %uu * at[%u]", stride, i);
    }
    text_append(glsl, "; }\n");
}

static const struct {
    const char *stem;
    void (*define)(Text *glsl, const char *function, const Dimensions *grid, int input);
} FUNCTIONS[] = {
    {"TDDimension", define_sizes},
    {"TDDimCoords", define_coordinates},
    {"TDDimPointIndex", define_row},
};

bool dimensions_rewrite(Translation *translation, Token *token) {
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        int input = input_of(token, FUNCTIONS[i].stem);
        if (input < 0)
            continue;
        Dimensions grid = of_input(translation->request.scene, input);
        token->spelling = translation_name(translation, "grid", token->symbol->text);
        if (translation_claim(translation, token->spelling))
            FUNCTIONS[i].define(&translation->prologue, token->spelling, &grid, input);
        return true;
    }
    return false;
}

void dimensions_suggest(Suggestion *suggestion) {
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        suggest_offer(suggestion, FUNCTIONS[i].stem);
}

const char *dimensions_describe(const Translation *translation, const Token *token) {
    static const char *const COUNTS[] = {
        NULL, "one dimension, as it is not one \"grid\" source that is born at once",
        "two dimensions, as its grid has one layer", "three dimensions"};
    for (size_t i = 0; !token->declaration && i < COUNT_OF(FUNCTIONS); i++) {
        int input = input_of(token, FUNCTIONS[i].stem);
        if (input >= 0)
            return COUNTS[of_input(translation->request.scene, input).count];
    }
    return NULL;
}
