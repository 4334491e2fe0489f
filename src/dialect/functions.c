/* The functions that a kernel may call without defining them: GLSL's and TouchDesigner's. */
#include "dialect/passes.h"
#include "spirv/embedded.h"
#include "spirv/spirv.h"

typedef enum Helper {
    HELPER_NONE,
    HELPER_ROWS,
    HELPER_POWER,
    HELPER_LATTICE,
    HELPER_PERLIN,
    HELPER_SIMPLEX,
    HELPER_MATRIX,
    HELPER_COLOUR,
    HELPER_RANGE,
    HELPER_COUNT,
} Helper;

/* Each comes after the one that it needs. */
static const struct {
    const char *file;
    Helper needs;
} HELPERS[HELPER_COUNT] = {
    [HELPER_ROWS] = {"td_rows.glsl"},
    [HELPER_POWER] = {"td_power.glsl"},
    [HELPER_LATTICE] = {"td_lattice.glsl"},
    [HELPER_PERLIN] = {"td_perlin.glsl", HELPER_LATTICE},
    [HELPER_SIMPLEX] = {"td_simplex.glsl", HELPER_LATTICE},
    [HELPER_MATRIX] = {"td_matrix.glsl"},
    [HELPER_COLOUR] = {"td_colour.glsl"},
    [HELPER_RANGE] = {"td_range.glsl"},
};

/* A signature is a letter of SIGNATURE_TYPES for the result, then one for each parameter. */
typedef struct Function {
    const char *name, *signatures;
    Helper helper;
} Function;

/* Capitals stand for every size in turn. */
static const struct {
    char letter;
    const char *sizes[4];
} SIGNATURE_TYPES[] = {
    {'F', {"float", "vec2", "vec3", "vec4"}},
    {'I', {"int", "ivec2", "ivec3", "ivec4"}},
    {'U', {"uint", "uvec2", "uvec3", "uvec4"}},
    {'B', {"bool", "bvec2", "bvec3", "bvec4"}},
    {'V', {"vec2", "vec2", "vec3", "vec4"}},
    {'M', {"mat2", "mat2", "mat3", "mat4"}},
    {'f', {"float"}},
    {'i', {"int"}},
    {'u', {"uint"}},
    {'v', {"vec3"}},
    {'m', {"mat3"}},
    {'t', {"mat4"}},
};

#define ORDERED "FFF FFf III IIi UUU UUu"

// clang-format off
static const Function FUNCTIONS[] = {
    {"radians", "FF"}, {"degrees", "FF"}, {"sin", "FF"}, {"cos", "FF"}, {"tan", "FF"},
    {"asin", "FF"}, {"acos", "FF"}, {"atan", "FF FFF"}, {"sinh", "FF"}, {"cosh", "FF"},
    {"tanh", "FF"}, {"asinh", "FF"}, {"acosh", "FF"}, {"atanh", "FF"},
    {"pow", "FFF"}, {"exp", "FF"}, {"log", "FF"}, {"exp2", "FF"}, {"log2", "FF"}, {"sqrt", "FF"},
    {"inversesqrt", "FF"}, {"abs", "FF II"}, {"sign", "FF II"}, {"floor", "FF"}, {"trunc", "FF"},
    {"round", "FF"}, {"roundEven", "FF"}, {"ceil", "FF"}, {"fract", "FF"}, {"mod", "FFF FFf"},
    {"min", ORDERED}, {"max", ORDERED}, {"clamp", "FFFF FFff IIII IIii UUUU UUuu"},
    {"mix", "FFFF FFFf FFFB IIIB UUUB BBBB"}, {"step", "FFF FfF"}, {"smoothstep", "FFFF FffF"},
    {"isnan", "BF"}, {"isinf", "BF"}, {"fma", "FFFF"}, {"ldexp", "FFI"},
    {"length", "fF"}, {"distance", "fFF"}, {"dot", "fFF"}, {"cross", "vvv"}, {"normalize", "FF"},
    {"faceforward", "FFFF"}, {"reflect", "FFF"}, {"refract", "FFFf"},
    {"matrixCompMult", "MMM"}, {"outerProduct", "MVV"}, {"transpose", "MM"},
    {"determinant", "fM"}, {"inverse", "MM"},

    {"TDIndex", "u", HELPER_ROWS},
    {"TDNumElements", "u", HELPER_ROWS},
    {"TDInputNumPoints", "u uu", HELPER_ROWS},
    {"TDInputNumElements", "u uu", HELPER_ROWS},
    {"TDPerlinNoise", "fV", HELPER_PERLIN},
    {"TDSimplexNoise", "fV", HELPER_SIMPLEX},
    {"TDRotateX", "mf", HELPER_MATRIX},
    {"TDRotateY", "mf", HELPER_MATRIX},
    {"TDRotateZ", "mf", HELPER_MATRIX},
    {"TDRotateOnAxis", "mfv", HELPER_MATRIX},
    {"TDRotateToVector", "mvv", HELPER_MATRIX},
    {"TDCreateRotMatrix", "mvv", HELPER_MATRIX},
    {"TDCreateTBNMatrix", "mvvf", HELPER_MATRIX},
    {"TDScale", "mfff", HELPER_MATRIX},
    {"TDTranslate", "tfff", HELPER_MATRIX},
    {"TDHSVToRGB", "vv", HELPER_COLOUR},
    {"TDRGBToHSV", "vv", HELPER_COLOUR},
    {"TDRemap", "FFFFFF FFffff", HELPER_RANGE},
    {"TDAverage", "fff", HELPER_RANGE},
    {"TDSineLookup", "ff", HELPER_RANGE},
    {"TDLoop", "FFFF FFff", HELPER_RANGE},
    {"TDZigZag", "FFFF FFff", HELPER_RANGE},
};
// clang-format on

static const Function *find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        if (strcmp(FUNCTIONS[i].name, name) == 0)
            return &FUNCTIONS[i];
    }
    return NULL;
}

/* What to call for `name` in code that runs. */
static const char *callee_for(Translation *translation, const char *name) {
    const Function *function = find(name);
    bool exact = translation->request.scene->math == MATH_EXACT;
    Helper helper = function ? function->helper : HELPER_NONE;
    if (!exact && strcmp(name, "pow") == 0)
        helper = HELPER_POWER;
    if (helper != HELPER_NONE) {
        translation->helpers |= 1U << helper | 1U << HELPERS[helper].needs;
        return translation_format(translation, HELPER_PREFIX "%s", name);
    }
    const char *stand_in = exact ? spirv_exact_builtin(name) : NULL;
    return stand_in ? stand_in : name;
}

bool functions_rewrite(Translation *translation, Token *token) {
    const char *name = token->symbol->text;
    const Function *function = find(name);
    bool as_is = token->constant && !(function && function->helper);
    token->spelling = as_is ? name : callee_for(translation, name);
    return function || token->spelling != name;
}

static const char *signature_type(char letter, size_t size) {
    size_t row = 0;
    while (SIGNATURE_TYPES[row].letter != letter)
        row++;
    const char *const *sizes = SIGNATURE_TYPES[row].sizes;
    return sizes[size] ? sizes[size] : sizes[0];
}

static void claim_own_signature(Translation *translation, const Declaration *function) {
    const Token *tokens = translation->tokens.items;
    const char *key = translation_format(translation, "%s(", tokens[function->name].symbol->text);
    bool is_output;
    for (uint32_t i = 0, type; i < 8 && (type = scopes_parameter(tokens, function, i, &is_output));
         i++) {
        bool array = token_is(&tokens[token_item_end(tokens, type) - 1], "]");
        key = translation_format(translation, "%s%s%s,", key, tokens[type].symbol->text,
                                 array ? "[]" : "");
    }
    (void)translation_claim(translation, key);
}

static void forward_signature(Translation *translation, const char *name, const char *signature,
                              size_t size) {
    size_t count = strcspn(signature, " ") - 1;
    const char *key = translation_format(translation, "%s(", name);
    for (size_t i = 1; i <= count; i++)
        key = translation_format(translation, "%s%s,", key, signature_type(signature[i], size));
    if (!translation_claim(translation, key))
        return;
    Text *glsl = &translation->prologue;
    text_printf(glsl, "%s %s(", signature_type(signature[0], size),
                translation_name(translation, "", name));
    for (size_t i = 1; i <= count; i++)
        text_printf(glsl, "%s%s a%zu", i > 1 ? ", " : "", signature_type(signature[i], size), i);
    text_printf(glsl, ") { return %s(", callee_for(translation, name));
    for (size_t i = 1; i <= count; i++)
        text_printf(glsl, "%sa%zu", i > 1 ? ", " : "", i);
    text_append(glsl, "); }\n");
}

void functions_forward(Translation *translation, const Declaration *overload) {
    const Symbol *symbol = translation->tokens.items[overload->name].symbol;
    const Function *function = find(symbol->text);
    if (!function || overload != symbol->function)
        return;
    for (; overload; overload = overload->overload)
        claim_own_signature(translation, overload);
    for (const char *at = function->signatures; *at; at += strspn(at, " ")) {
        for (size_t size = 0; size < 4; size++)
            forward_signature(translation, function->name, at, size);
        at += strcspn(at, " ");
    }
}

unsigned functions_result_width(const char *name) {
    const Function *function = find(name);
    GlslType type;
    if (samplers_gives_texel(name))
        return 4;
    if (!function || function->signatures[0] < 'a' ||
        !vocabulary_type(signature_type(function->signatures[0], 0), &type))
        return 0;
    return type.rows;
}

bool functions_exists(const char *name) {
    return find(name) != NULL;
}

void functions_suggest(Suggestion *suggestion) {
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        suggest_offer(suggestion, FUNCTIONS[i].name);
}

const char *functions_original(const char *stand_in, size_t length) {
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        const char *known = spirv_exact_builtin(FUNCTIONS[i].name);
        if (known && strlen(known) == length && memcmp(known, stand_in, length) == 0)
            return FUNCTIONS[i].name;
    }
    return NULL;
}

void dialect_append_helpers(Dialect *const *dialects, size_t count, Text *glsl) {
    unsigned wanted = 0;
    for (size_t i = 0; i < count; i++)
        wanted |= ((const Translation *)dialects[i])->helpers | 1U << HELPER_ROWS;
    for (unsigned helper = HELPER_ROWS; helper < HELPER_COUNT; helper++) {
        if (wanted & 1U << helper)
            text_append(glsl, spirv_embedded(HELPERS[helper].file));
    }
}
