/* Samplers become structs, and their functions those of shaders/step/kernel_samplers.glsl. */
#include "dialect/passes.h"

const char *samplers_type(const Sampler *sampler) {
    return voxels_is_image(sampler->input.file) ? "sampler2D" : "sampler3D";
}

bool samplers_is_type(const char *name) {
    return strcmp(name, "sampler2D") == 0 || strcmp(name, "sampler3D") == 0;
}

bool samplers_gives_texel(const char *name) {
    static const char *const NAMES[] = {"texture", "textureLod", "texelFetch", "lodestone_sample"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (strcmp(name, NAMES[i]) == 0)
            return true;
    return false;
}

bool samplers_offer(const Token *token) {
    const char *name = token->symbol->text;
    if (token_is(token + 1, "("))
        return samplers_gives_texel(name) || token_is(token, "textureSize");
    return samplers_is_type(name);
}

void samplers_rewrite(Translation *translation, Token *token) {
    token->spelling = translation_format(translation, HELPER_PREFIX "%s", token->symbol->text);
    translation->result.names_samplers = true;
}

static bool check_type(Translation *translation, const Declaration *declaration,
                       const Uniform *uniform) {
    const char *type = declaration->type_name;
    if (uniform->sampler && !declaration->is_array &&
        strcmp(type, samplers_type(uniform->sampler)) == 0)
        return true;
    const char *given = uniform->sampler ? translation_format(translation, "its file makes one %s",
                                                              samplers_type(uniform->sampler))
                                         : "the scene gives it no \"file\"";
    translation_report(translation, &translation->tokens.items[declaration->name],
                       "the uniform \"%s\" has the type %s%s, but %s (%s)", uniform->name, type,
                       declaration->is_array ? "[]" : "", given, uniform->place);
    return false;
}

Status samplers_load(Translation *translation, Declaration *declaration, const Uniform *uniform) {
    Dialect *result = &translation->result;
    const char *name = translation->tokens.items[declaration->name].spelling;
    if (!check_type(translation, declaration, uniform))
        return STATUS_OK;
    result->names_samplers = true;
    if (!declaration->type)
        text_printf(&translation->prologue, HELPER_PREFIX "%s %s;\n", declaration->type_name, name);
    if (!declaration->used)
        return STATUS_OK;
    if (!memory_reserve(&result->uniforms, &translation->uniform_capacity,
                        result->uniform_count + 1, sizeof *result->uniforms))
        return error_memory(translation->error);
    text_printf(&translation->setup, "    %s.of = LS_SAMPLER_%zu_%zu;\n", name,
                translation->request.kernel, result->uniform_count);
    result->uniforms[result->uniform_count++] = (DialectUniform){uniform};
    declaration->loaded = result->reads_samplers = true;
    return STATUS_OK;
}
