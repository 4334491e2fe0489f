/* What the shaders of all passes begin with. */
#include "program/generate.h"

#include "gpu/gpu.h"
#include "program/program.h"
#include "shaders/shared.h"

#include <inttypes.h>

static void define_features(const Program *program, Glsl *glsl) {
    const Scene *scene = program->scene;
    const Features *has = &program->features;
    SlotSet state = program->layout.state.slots;
    glsl_define(glsl, "EXACT", scene->math == MATH_EXACT);
    glsl_define(glsl, "INTEGRATOR_EULER", scene->integrator == INTEGRATOR_EULER);
    glsl_define(glsl, "INTEGRATOR_DIRECT", scene->integrator == INTEGRATOR_DIRECT);
    glsl_define(glsl, "ADAPTIVE", scene->integrator == INTEGRATOR_ADAPTIVE);
    glsl_define(glsl, "EXTENDED", scene->precision == PRECISION_EXTENDED);
    glsl_define(glsl, "PAIRS", scene_keeps_pairs(scene));
    glsl_define(glsl, "FEW_BODIES", program->pulls[PULL_NBODY].few);
    glsl_define(glsl, "MASSES", slots_have(state, SLOT_MASS));
    glsl_define(glsl, "CLOCK", has->clock);
    glsl_define(glsl, "DEATHS", has->deaths);
    glsl_define(glsl, "RELEASE", has->release);
    glsl_define(glsl, "RAMPS", slots_have(state, SLOT_RAMPS));
}

static void define_constants(const PassSource *source, Glsl *glsl) {
    const ConstantTable *table = &source->program->constants;
    glsl_define(glsl, "MOMENT_MASK", source->program->stages.moments);
    glsl_define_size(glsl, "MOMENTS", program_moments(source->program));
    glsl_define_size(glsl, "MOMENT_STRIDE", table->varies ? table->vectors : 0);
    glsl_define_size(glsl, "RAMP_STOPS", table->ramp_stops);
}

static void define_attractors(const PassSource *source, Glsl *glsl) {
    const Program *program = source->program;
    const Field *field = &program->scene->field;
    const ShaderOptions *options = &source->schedule->options;
    /* Births may sum any range, and registers cannot be indexed. */
    bool ranged = source->pass->kind == PASS_BIRTH || source->pass->piece_attractors > 0;
    bool in_memory = ranged && options->attractor_store == LS_STORE_PRIVATE;
    glsl_define(glsl, "ATTRACTOR_STORE", in_memory ? LS_STORE_UNIFORM : options->attractor_store);
    glsl_define_size(glsl, "ATTRACTORS", program->scene->attractor_count);
    glsl_define_size(glsl, "ATTRACTOR_STRIDE",
                     program->attractors.varies ? program->attractors.vectors : 0);
    glsl_define_size(glsl, "LOW_PLANE", program->attractors.low_plane);
    glsl_define(
        glsl, "SHIFTS_ATTRACTORS",
        program->attractors.low_plane > 0 ||
            (program->attractors.varies && program->scene->integrator == INTEGRATOR_ADAPTIVE));
    glsl_define(glsl, "BARE_FIELD", program->features.bare_field);
    glsl_define_size(glsl, "UNROLL", options->unroll);
    glsl_define(glsl, "FALLOFF", program->features.falloff);
    glsl_define(glsl, "UNIT_WEIGHTS", program->features.unit_weights);
    glsl_define(glsl, "STRONG_FIELD", program->features.strong_field);
    glsl_define(glsl, "MAX_RADIUS", field->max_radius.given);
    glsl_define(glsl, "NORMALIZE", field->normalize);
    glsl_define(glsl, "SCALE_BY_MASS", field->scale_by_mass);
}

static void define_shape(const PassSource *source, Glsl *glsl) {
    const ShaderOptions *options = &source->schedule->options;
    glsl_define_size(glsl, "GROUP_SIZE", source->pass->group_size);
    glsl_define_size(glsl, "GROUP_ROWS", source->pass->group_rows);
    glsl_define(glsl, "CHOOSES_ROWS", source->pass->queues || source->pass->sorted);
    glsl_define(glsl, "PARTICLES", source->pass->particles);
    glsl_define(glsl, "LOOPS_ARE_CAPPED", options->loop_budget > 0);
    glsl_define(glsl, "TEXELS", options->texels);
    glsl_define(glsl, "READS_ATTRACTORS", source->pass->reads_attractors);
    glsl_define(glsl, "READS_PROPS", source->pass->reads_props);
    glsl_define(glsl, "TAKES_STEPS", source->pass->kind == PASS_STEP);
    glsl_define(glsl, "MEASURES", source->pass->routine == ROUTINE_MEASURE);
    glsl_define(glsl, "REDUCES", source->pass->reduces);
}

static bool needs_pairs(const Program *program) {
    return scene_keeps_pairs(program->scene) || program->features.nbody ||
           program->scene->diagnostics.recorded;
}

static void declare_buffer(const Resource *resource, const Binding *binding, uint32_t number,
                           Text *text) {
    bool uniform = resource->kind == RESOURCE_UNIFORM;
    text_printf(text, "\nlayout(binding = %u) %s LsBuffer%u { %s ls_%s", number,
                uniform             ? "uniform"
                : binding->writable ? "restrict buffer"
                                    : "restrict readonly buffer",
                number, resource->vectors ? "uvec4" : "uint", resource->name);
    if (binding->slice != OWN_SLICE)
        text_printf(text, "_%d", binding->slice);
    if (uniform)
        text_printf(text, "[%" PRIu64 "]; };", resource->bytes / 16);
    else
        text_append(text, "[]; };");
}

/* `ls_NAME(at)` reads an element in the device's quickest way. */
static void define_reading(const Resource *resource, bool as_texel, Text *text) {
    const char *name = resource->name;
    if (!as_texel) {
        text_printf(text, "\n#define ls_%s(at) ls_%s[at]", name, name);
        return;
    }
    text_printf(text,
                "\n%s ls_native_%s(const uint at) { return texelFetch(ls_%s_texels, int(at))%s; }"
                "\n#define ls_%s(at) ls_native_%s(uint(at))",
                resource->vectors ? "uvec4" : "uint", name, name, resource->vectors ? "" : ".x",
                name, name);
}

static void declare_buffers(const PassSource *source, Glsl *glsl) {
    Bindings bindings = resources_bind(source->resources, source->schedule, source->pass);
    for (uint32_t i = 0; i < bindings.count; i++) {
        const Binding *binding = &bindings.items[i];
        const Resource *resource = &source->resources->items[binding->resource];
        declare_buffer(resource, binding, i, glsl->text);
        bool as_texels = source->schedule->options.texels && binding_may_be_fetched(binding);
        if (as_texels)
            text_printf(glsl->text, "\nlayout(binding = %u) uniform usamplerBuffer ls_%s_texels;",
                        GPU_FIRST_TEXEL_BINDING + i, resource->name);
        if (binding->slice == OWN_SLICE)
            define_reading(resource, as_texels, glsl->text);
    }
}

void generate_columns(const Scene *scene, const char *list, const Columns *columns, SlotSet wanted,
                      Glsl *glsl) {
    glsl_begin_list(glsl, list);
    for (uint32_t i = 0; i < columns->count; i++) {
        const Column *column = &columns->items[i];
        SlotInfo slot = slot_info(scene, column->slot);
        if (slots_have(wanted, column->slot))
            glsl_add_item(glsl, "%s, %s, %uu, %uu, %uu", ATTRIBUTE_TYPES[slot.attribute.type].name,
                          slot.field, column->offset, column->components, i);
    }
}

static void list_particle(const PassSource *source, Glsl *glsl) {
    const Scene *scene = source->program->scene;
    const Columns *state = &source->program->layout.state, *scratch = &source->schedule->scratch;
    const Columns *published = &source->schedule->published;
    const Pass *pass = source->pass;
    glsl_begin_list(glsl, "FIELDS");
    for (Slot i = 0; i < SLOT_COUNT; i++) {
        if (!slot_exists(scene, i))
            continue;
        SlotInfo slot = slot_info(scene, i);
        glsl_add_item(glsl, "%s, %s, %s", ATTRIBUTE_TYPES[slot.attribute.type].name, slot.field,
                      slot.initial);
    }
    generate_columns(scene, "STATE_LOADED", state, pass->loads, glsl);
    generate_columns(scene, "STATE_STORED", state, pass->stores, glsl);
    generate_columns(scene, "STATE_CHECKED", state, pass->checks, glsl);
    generate_columns(scene, "SCRATCH_LOADED", scratch, pass->loads, glsl);
    generate_columns(scene, "SCRATCH_STORED", scratch, pass->stores, glsl);
    generate_columns(scene, "PUBLISHED", published, published->slots, glsl);
}

void generate_pass(const PassSource *source, Text *text) {
    static void (*const REST[])(const PassSource *, Glsl *) = {
        [PASS_BIRTH] = generate_birth, [PASS_STEP] = generate_step, [PASS_GRID] = generate_grid,
        [PASS_INDEX] = generate_index, [PASS_PULL] = generate_pull,
    };
    Glsl glsl = {text};
    text_append(text, "#version 450\n"
                      "#extension GL_EXT_control_flow_attributes : require\n"
                      "#extension GL_EXT_shader_integer_mix : require\n"
                      "#extension GL_GOOGLE_cpp_style_line_directive : require\n");
    if (source->pass->kind == PASS_PULL &&
        source->schedule->options.pulls[source->pass->pull].votes)
        text_append(text, "#extension GL_KHR_shader_subgroup_vote : require\n");
    if (pass_addresses_copy(source->schedule, source->pass))
        text_append(text, "#extension GL_EXT_buffer_reference : require\n"
                          "#extension GL_EXT_buffer_reference_uvec2 : require\n");
    define_features(source->program, &glsl);
    define_constants(source, &glsl);
    if (source->pass->reads_attractors)
        define_attractors(source, &glsl);
    define_shape(source, &glsl);
    list_particle(source, &glsl);
    declare_buffers(source, &glsl);
    glsl_include(&glsl, "shared.h");
    glsl_include(&glsl, "particle.glsl");
    glsl_include(&glsl, "constants.glsl");
    glsl_include(&glsl, "life.glsl");
    glsl_include(&glsl, needs_pairs(source->program) ? "pairs.glsl" : NULL);
    glsl_include(&glsl, "motion.glsl");
    glsl_include(&glsl, source->pass->reads_attractors ? "attractors.glsl" : NULL);
    if (source->pass->reads_props) {
        glsl_include(&glsl, "prop_layout.h");
        glsl_include(&glsl, "prop.glsl");
    }
    REST[source->pass->kind](source, &glsl);
}

Status generate_spirv(const PassSource *source, Spirv *spirv, Error *error) {
    const Program *program = source->program;
    Text glsl = {0};
    generate_pass(source, &glsl);
    Status status = text_check(&glsl, error);
    SpirvRequest request = {glsl.bytes, program->scene->math == MATH_EXACT, source->ways,
                            .as_glsl_440 = program->scene->kernel_count == 0};
    if (status == STATUS_OK)
        status = spirv_compile(&request, spirv, error);
    if (status == STATUS_INVALID && source->pass->runs_kernels)
        dialect_explain(program->kernels, program->scene->kernel_count, error);
    text_free(&glsl);
    return status;
}
