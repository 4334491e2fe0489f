/* The part of a shader that has the users' kernels, and their uniforms. */
#include "program/generate.h"

#include "program/program.h"
#include "program/prop_voxels.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    MOST_FIXED_UNIFORM_WORDS = 4 /* of one uniform: scalars and vectors, not tables */
};

/* The dialect puts a prefix and an underscore before each of the user's names. */
static bool ends_a_name(const char *at, const char *name) {
    const char *after = text_skip_prefix(at, name);
    return at[-1] == '_' && after != at && !isalnum((unsigned char)*after) && *after != '_';
}

/* Is `name` in the second argument of a call of pow? A wrong answer costs only time. */
static bool is_in_an_exponent(const char *glsl, const char *name) {
    for (const char *at = strstr(glsl, "pow("); at; at = strstr(at + 1, "pow(")) {
        bool in_exponent = false;
        int depth = 1;
        for (const char *next = at + strlen("pow("); *next && depth > 0; next++) {
            depth += (*next == '(') - (*next == ')');
            in_exponent |= *next == ',' && depth == 1;
            if (in_exponent && ends_a_name(next, name))
                return true;
        }
    }
    return false;
}

/* Exact math hides a fixed value from the driver, but for choosing how pow multiplies it out. To
 * fix any other would only make a sweep over it compile again. */
static bool is_small_whole_exponent(const Dialect *kernel, const DialectUniform *uniform,
                                    uint32_t word) {
    float value;
    memcpy(&value, &word, sizeof value);
    return uniform->scalar == UNIFORM_FLOAT && uniform->words == 1 && fabsf(value) <= 4 &&
           value == floorf(value) &&
           is_in_an_exponent(text_string(&kernel->glsl), uniform->uniform->name);
}

static void list_fixed_uniforms(const Scene *scene, const Dialect *kernel, Glsl *glsl) {
    Moment any = timeline_moment(&scene->time, 0, 0);
    for (size_t i = 0; i < kernel->uniform_count; i++) {
        const DialectUniform *uniform = &kernel->uniforms[i];
        uint32_t words[MOST_FIXED_UNIFORM_WORDS] = {0};
        if (uniform->words > COUNT_OF(words) || constants_uniform_varies(uniform->uniform))
            continue;
        constants_pack_uniform(uniform, &any, words);
        if (scene->math == MATH_EXACT && !is_small_whole_exponent(kernel, uniform, words[0]))
            continue;
        for (uint32_t j = 0; j < uniform->words; j++)
            glsl_add_item(glsl, "%uu, 0x%08Xu", uniform->first_word + j, words[j]);
    }
}

static void list_blended_uniforms(const Dialect *kernel, Glsl *glsl) {
    for (size_t i = 0; i < kernel->uniform_count; i++) {
        const DialectUniform *uniform = &kernel->uniforms[i];
        if (uniform->scalar == UNIFORM_FLOAT && constants_uniform_varies(uniform->uniform))
            glsl_add_item(glsl, "%uu, %uu", uniform->first_word, uniform->words);
    }
}

static void list_attractor_fields(const Scene *scene, Glsl *glsl) {
    glsl_begin_list(glsl, "ATTRACTOR_FIELDS");
    for (uint32_t i = 0, word = ATTRACTOR_CUSTOM_WORD; i < scene->attractor_attribute_count; i++) {
        const AttributeTypeInfo *type =
            &ATTRIBUTE_TYPES[scene->attractor_attributes[i].attribute.type];
        glsl_add_item(glsl, "%s, custom_%u, %uu, %uu", type->name, i, word, type->components);
        word += type->components;
    }
}

/* Those that the pass runs, each once. Returns how many. */
static size_t find_kernels(const PassSource *source, Dialect *kernels[SCENE_MAX_KERNELS]) {
    const Program *program = source->program;
    bool runs[SCENE_MAX_KERNELS] = {0};
    for (uint32_t i = source->pass->first_stage; i < source->pass->end_stage; i++)
        if (program->stages.items[i].form == STAGE_KERNEL)
            runs[program->stages.items[i].argument] = true;
    size_t count = 0;
    for (size_t i = 0; i < program->scene->kernel_count; i++)
        if (runs[i] ||
            (source->pass->kind == PASS_BIRTH && features_kernel_role(program, i) == KERNEL_BIRTH))
            kernels[count++] = program->kernels[i];
    return count;
}

void generate_kernels(const PassSource *source, Glsl *glsl) {
    const Program *program = source->program;
    Dialect *kernels[SCENE_MAX_KERNELS];
    size_t count = find_kernels(source, kernels);
    glsl_define(glsl, "KERNELS_WRITE_AGE", slots_have(program->features.kernel_writes, SLOT_AGE));
    glsl_define_size(glsl, "UNIFORMS_AT", program->constants.uniforms_at);
    list_attractor_fields(program->scene, glsl);
    glsl_begin_list(glsl, "FIXED_UNIFORMS");
    for (size_t i = 0; i < count; i++)
        list_fixed_uniforms(program->scene, kernels[i], glsl);
    glsl_begin_list(glsl, "BLENDED_UNIFORMS");
    for (size_t i = 0; i < count && program->scene->integrator == INTEGRATOR_ADAPTIVE; i++)
        list_blended_uniforms(kernels[i], glsl);
    glsl_include(glsl, "kernel_api.glsl");
    glsl_include(glsl, "kernel_host.glsl");
    bool samplers = false;
    for (size_t i = 0; i < count; i++)
        samplers |= kernels[i]->names_samplers;
    if (samplers)
        prop_voxels_declare_samplers(program, source->pass->reads_props, glsl);
    dialect_append_helpers(kernels, count, glsl->text);
    for (size_t i = 0; i < count; i++)
        text_printf(glsl->text, "\n%s", text_string(&kernels[i]->glsl));
}
