/* Uniforms become ordinary globals, loaded from the engine's words each time the kernel begins. */
#include "dialect/passes.h"

#include <math.h>
#include <stdlib.h>

typedef struct UniformType {
    const char *name;
    GlslType element;
    bool is_array;
    uint64_t length; /* of an array; 0 until known */
} UniformType;

static const struct {
    const char *before, *after; /* the word */
    const char *wanted;
    double least, greatest;
} SCALARS[] = {
    [UNIFORM_FLOAT] = {"uintBitsToFloat(", ")", "numbers"},
    [UNIFORM_INT] = {"int(", ")", "whole numbers of 32 bits", INT32_MIN, INT32_MAX},
    [UNIFORM_UINT] = {"", "", "whole numbers from 0 to 4294967295", 0, UINT32_MAX},
    [UNIFORM_BOOL] = {"", " != 0u", "true or false", 0, 1},
};

const Uniform *uniforms_value(const Translation *translation, const char *name) {
    const SceneKernel *kernel = translation_kernel(translation);
    for (size_t i = 0; i < kernel->uniform_count; i++) {
        if (strcmp(kernel->uniforms[i].name, name) == 0)
            return &kernel->uniforms[i];
    }
    return NULL;
}

static uint64_t count_numbers(const Uniform *uniform) {
    uint64_t count = 0;
    for (size_t i = 0; i < uniform->part_count; i++)
        count += uniform->parts[i].components;
    return count;
}

static uint64_t element_words(const UniformType *type) {
    return (uint64_t)type->element.rows * type->element.columns;
}

/* The type that the scene states, or that its value implies. False if it is none of GLSL's. */
static bool type_from_scene(Translation *translation, const Uniform *uniform, UniformType *type) {
    uint64_t numbers = count_numbers(uniform), width = numbers / size_max(uniform->outer_length, 1);
    *type = (UniformType){.name = uniform->boolean ? "bool" : "float"};
    if (uniform->sampler) {
        type->name = samplers_type(uniform->sampler);
        return true;
    }
    if (uniform->type) {
        size_t length = strcspn(uniform->type, "[ ");
        const char *size = strchr(uniform->type, '[');
        type->name = translation_format(translation, "%.*s", (int)length, uniform->type);
        type->is_array = size != NULL;
        type->length = size ? strtoull(size + 1, NULL, 10) : 0;
    } else {
        if (width >= 2 && width <= 4)
            type->name =
                translation_format(translation, "%svec%d", uniform->boolean ? "b" : "", (int)width);
        type->is_array = uniform->outer_length > 0;
    }
    if (!vocabulary_type(type->name, &type->element))
        return false;
    type->is_array |= numbers > element_words(type);
    return true;
}

/* An attribute keeps its name when indexed, so `mass[id] = mass` means what it seems to. */
static bool names_attribute(Translation *translation, const Token *token) {
    AttributeField field;
    return token_is(token + 1, "[") &&
           fields_of_particle(translation, token->symbol->text, &field) && !field.yields;
}

static Status adopt(Translation *translation, uint32_t at, const Uniform *uniform) {
    Token *token = &translation->tokens.items[at];
    Declaration *adopted = token->symbol->adopted;
    if (!adopted) {
        UniformType type;
        if (!type_from_scene(translation, uniform, &type))
            return translation_fail(translation, token, "\"%s\" is not a type for a uniform (%s)",
                                    uniform->type, uniform->place);
        Declaration declaration = {.kind = DECLARED_UNIFORM,
                                   .type_name = type.name,
                                   .name = at,
                                   .global = true,
                                   .is_array = type.is_array};
        adopted = token->symbol->adopted = scopes_add(translation, &declaration);
        if (!adopted)
            return error_memory(translation->error);
    }
    token->declaration = adopted;
    adopted->used |= token->live;
    return STATUS_OK;
}

Status uniforms_adopt(Translation *translation) {
    const Token *tokens = translation->tokens.items;
    for (uint32_t i = 1; tokens[i].kind != TOKEN_END; i++) {
        const Token *token = &tokens[i];
        if (!token_is_free(token) || token_is(token + 1, "(") || vocabulary_is_keyword(token))
            continue;
        const Uniform *uniform = uniforms_value(translation, token->symbol->text);
        if (uniform && !names_attribute(translation, token))
            TRY(adopt(translation, i, uniform));
    }
    return STATUS_OK;
}

const Uniform *uniforms_untyped(const Translation *translation, const Token *token) {
    if (!token->declaration || token->declaration != token->symbol->adopted)
        return NULL;
    const Uniform *uniform = uniforms_value(translation, token->symbol->text);
    return uniform && !uniform->type && !uniform->sampler ? uniform : NULL;
}

static bool type_from_kernel(Translation *translation, const Declaration *declaration,
                             UniformType *type) {
    const Token *tokens = translation->tokens.items, *name = &tokens[declaration->name];
    *type = (UniformType){.name = declaration->type_name, .is_array = declaration->is_array};
    uint32_t open = scopes_first_size(tokens, declaration), close = tokens[open].partner;
    uint32_t size_tokens =
        declaration->value - declaration->name + declaration->type_end - declaration->type - 2;
    if (!vocabulary_type(type->name, &type->element) || (open && size_tokens > close - open + 1)) {
        translation_report(translation, name,
                           "the uniform \"%s\" must be a float, int, uint or bool, a vector or "
                           "matrix, or one array of those",
                           name->symbol->text);
        return false;
    }
    int64_t length = 0;
    if (close > open + 1 &&
        (!integer_evaluate(translation, &tokens[open + 1], close - open - 1, &length) ||
         length < 1)) {
        translation_report(translation, name,
                           "the size of \"%s\" must be a whole number above 0, or plain "
                           "arithmetic on constants",
                           name->symbol->text);
        return false;
    }
    type->length = (uint64_t)length;
    return true;
}

static bool suits_scalar(const Uniform *uniform, UniformScalar scalar) {
    if (scalar == UNIFORM_FLOAT)
        return !uniform->boolean;
    for (size_t i = 0; i < uniform->part_count; i++) {
        const Value *part = &uniform->parts[i];
        if (part->kind == VALUE_TIME || part->kind == VALUE_DT)
            return false;
        for (unsigned j = 0; part->kind == VALUE_CONSTANT && j < part->components; j++) {
            double number = part->numbers[j];
            if (number != floor(number) || number < SCALARS[scalar].least ||
                number > SCALARS[scalar].greatest)
                return false;
        }
    }
    return true;
}

/* How the scene's value fails to fit, or null. An array may be given in part. */
static const char *find_mismatch(Translation *translation, const Uniform *uniform,
                                 const UniformType *type) {
    uint64_t numbers = count_numbers(uniform), words = element_words(type);
    UniformType stated;
    if (uniform->type && (!type_from_scene(translation, uniform, &stated) ||
                          memcmp(&stated.element, &type->element, sizeof stated.element) != 0))
        return translation_format(translation, "the scene calls it %s", uniform->type);
    bool in_rows = !uniform->outer_length || numbers == uniform->outer_length * words ||
                   numbers == uniform->outer_length * type->element.rows;
    if (numbers == 0 || numbers % words != 0 || numbers / words > type->length || !in_rows)
        return translation_format(translation, "the scene gives %llu number%s%s",
                                  (unsigned long long)numbers, text_plural(numbers),
                                  in_rows ? "" : " in lists of another length");
    if (!suits_scalar(uniform, type->element.scalar))
        return translation_format(translation, "the scene must give %s",
                                  SCALARS[type->element.scalar].wanted);
    return NULL;
}

/* One element, from the word that `base` and the uniform's first word add up to. */
static void write_element(Text *glsl, const UniformType *type, const DialectUniform *uniform,
                          const char *base) {
    text_printf(glsl, "%s(", type->name);
    for (uint32_t i = 0; i < element_words(type); i++)
        text_printf(glsl, "%s%sls_uniform_word(%s%uu)%s", i ? ", " : "",
                    SCALARS[uniform->scalar].before, base, uniform->first_word + i,
                    SCALARS[uniform->scalar].after);
    text_append(glsl, ");\n");
}

static bool may_index_outside(const Translation *translation, const Declaration *array,
                              uint64_t length) {
    const Token *tokens = translation->tokens.items;
    for (uint32_t i = array->name + (array->type != 0); tokens[i].kind != TOKEN_END; i++) {
        if (tokens[i].declaration != array || !tokens[i].live || !token_is(&tokens[i + 1], "["))
            continue;
        int64_t index;
        if (!integer_evaluate(translation, &tokens[i + 2], tokens[i + 1].partner - i - 2, &index) ||
            index < 0 || (uint64_t)index >= length)
            return true;
    }
    return false;
}

/* Turns each `array[i]` into a call of `reader`. False if the array is also used as a whole. */
static bool redirect_indexing(Translation *translation, const Declaration *array,
                              const char *reader, uint64_t length) {
    Token *tokens = translation->tokens.items;
    const char *closing = translation_format(translation, "), %uu))", (unsigned)length - 1);
    bool all = true;
    for (uint32_t i = array->name + (array->type != 0); tokens[i].kind != TOKEN_END; i++) {
        if (tokens[i].declaration != array)
            continue;
        if (token_is(&tokens[i + 1], "[")) {
            tokens[i].spelling = reader;
            tokens[i + 1].spelling = "(ls_nearest_index((";
            tokens[tokens[i + 1].partner].spelling = closing;
        } else {
            all &= token_is(&tokens[i + 1], ".");
        }
    }
    return all;
}

/* Read in place: a copy for every particle would be slow to run, and slower still to compile. */
static void write_array(Translation *translation, const Declaration *array, const UniformType *type,
                        const DialectUniform *uniform) {
    const char *name = translation->tokens.items[array->name].spelling;
    const char *reader = translation_name(translation, "element", uniform->uniform->name);
    uint32_t words = (uint32_t)element_words(type);
    text_printf(&translation->prologue,
                "%s %s(uint index) {\n    if (index >= %uu) return %s(0);\n    return ", type->name,
                reader, uniform->words / words, type->name);
    write_element(&translation->prologue, type, uniform,
                  translation_format(translation, "%uu * index + ", words));
    text_append(&translation->prologue, "}\n");
    if (!redirect_indexing(translation, array, reader, type->length))
        text_printf(&translation->setup,
                    "    for (int i = 0; i < %s.length(); i++) %s[i] = %s(i);\n", name, name,
                    reader);
}

static bool check_fit(Translation *translation, const Token *name, const Uniform *uniform,
                      const UniformType *type) {
    const char *mismatch = find_mismatch(translation, uniform, type);
    if (mismatch) {
        const char *size =
            translation_format(translation, "[%llu]", (unsigned long long)type->length);
        translation_report(translation, name, "the uniform \"%s\" has the type %s%s, but %s (%s)",
                           uniform->name, type->name, type->is_array ? size : "", mismatch,
                           uniform->place);
    }
    return !mismatch;
}

static Status load(Translation *translation, Declaration *declaration, const Uniform *uniform,
                   const UniformType *type) {
    Dialect *result = &translation->result;
    const Token *name = &translation->tokens.items[declaration->name];
    translation->uniform_storage += size_min(type->length, UINT32_MAX) * element_words(type);
    if (translation->uniform_storage > MAX_UNIFORM_WORDS)
        return translation_fail(translation, name,
                                "a kernel's uniforms may hold at most %d numbers; pass larger "
                                "data as attractors",
                                MAX_UNIFORM_WORDS);
    if (!memory_reserve(&result->uniforms, &translation->uniform_capacity,
                        result->uniform_count + 1, sizeof *result->uniforms))
        return error_memory(translation->error);
    DialectUniform *added = &result->uniforms[result->uniform_count++];
    *added = (DialectUniform){uniform, type->element.scalar,
                              translation->request.first_uniform_word + result->uniform_words,
                              (uint32_t)count_numbers(uniform)};
    result->uniform_words += added->words;
    declaration->loaded = true;
    if (type->is_array) {
        result->may_index_outside_uniform |=
            may_index_outside(translation, declaration, type->length);
        write_array(translation, declaration, type, added);
    } else {
        text_printf(&translation->setup, "    %s = ", name->spelling);
        write_element(&translation->setup, type, added, "");
    }
    return STATUS_OK;
}

static void report_missing(Translation *translation, const Token *name) {
    const SceneKernel *kernel = translation_kernel(translation);
    Suggestion suggestion = {.word = name->symbol->text};
    for (size_t i = 0; i < kernel->uniform_count; i++) {
        if (!translation_find_symbol(translation, kernel->uniforms[i].name))
            suggest_offer(&suggestion, kernel->uniforms[i].name);
    }
    const char *near = suggestion.best
                           ? translation_format(translation, ", which has \"%s\"", suggestion.best)
                           : "";
    translation_report(
        translation, name,
        "the uniform \"%s\" has no value; add it to this kernel's \"uniforms\"%s (%s)",
        name->symbol->text, near, kernel->place);
}

static Status settle(Translation *translation, Declaration *declaration) {
    Token *tokens = translation->tokens.items, *name = &tokens[declaration->name];
    const Uniform *uniform = uniforms_value(translation, name->symbol->text);
    if (declaration->used && !uniform && declaration->value == declaration->end)
        report_missing(translation, name);
    if (!uniform || (declaration->type && !declaration->used))
        return STATUS_OK;
    if (uniform->sampler || samplers_is_type(declaration->type_name))
        return samplers_load(translation, declaration, uniform);
    UniformType type;
    if (!(declaration->type ? type_from_kernel(translation, declaration, &type)
                            : type_from_scene(translation, uniform, &type)))
        return STATUS_OK;
    if (!type.length)
        type.length =
            type.is_array ? size_max(count_numbers(uniform) / element_words(&type), 1) : 1;
    const char *size = translation_format(translation, "[%llu", (unsigned long long)type.length);
    uint32_t open = scopes_first_size(tokens, declaration);
    if (!declaration->type)
        text_printf(&translation->prologue, "%s %s%s%s;\n", type.name, name->spelling,
                    type.is_array ? size : "", type.is_array ? "]" : "");
    else if (open && tokens[open].partner == open + 1)
        tokens[open].spelling = size;
    if (!declaration->used || !check_fit(translation, name, uniform, &type))
        return STATUS_OK;
    return load(translation, declaration, uniform, &type);
}

static void warn_of_unused(const Translation *translation) {
    const SceneKernel *kernel = translation_kernel(translation);
    const Dialect *result = &translation->result;
    for (size_t i = 0; i < kernel->uniform_count; i++) {
        const Uniform *uniform = &kernel->uniforms[i];
        size_t at = 0;
        while (at < result->uniform_count && result->uniforms[at].uniform != uniform)
            at++;
        if (at == result->uniform_count)
            report(translation->request.reporter, REPORT_WARNING,
                   "%s: %s does not use this uniform", uniform->place, kernel->path);
    }
}

Status uniforms_load(Translation *translation) {
    for (Declaration *each = translation->declarations; each; each = each->next) {
        if (each->kind == DECLARED_UNIFORM)
            TRY(settle(translation, each));
    }
    if (translation->mistakes > 0)
        return STATUS_INVALID;
    if (!translation->out_of_memory)
        warn_of_unused(translation);
    return STATUS_OK;
}
