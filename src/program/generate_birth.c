/* The generated part of the birth shader. */
#include "program/generate.h"

#include "program/events.h"
#include "program/geometry.h"
#include "program/program.h"
#include "program/sources.h"
#include "shaders/shared.h"

static void list_drawn(const Program *program, Glsl *glsl) {
    const Columns *state = &program->layout.state;
    glsl_begin_list(glsl, "DRAWN");
    for (const Column *column = state->items; column < state->items + state->count; column++) {
        SlotInfo slot = slot_info(program->scene, column->slot);
        const AttributeTypeInfo *type = &ATTRIBUTE_TYPES[slot.attribute.type];
        int parameter = sources_parameter_of(column->slot);
        if (parameter >= 0)
            glsl_add_item(glsl, "%s, %s, %du, %uu, %s", type->name, slot.field, parameter,
                          column->components, type->integer ? "true" : "false");
    }
}

/* Items are: the field, the bit of the source's `inherit`, and the function that gives it. */
static void list_inherited(const Scene *scene, Glsl *glsl) {
    uint32_t inherited = 0;
    for (size_t i = 0; i < scene->source_count; i++)
        inherited |= shape_is_mesh(&scene->sources[i].shape) ? scene->sources[i].inherit : 0;
    glsl_begin_list(glsl, "INHERITED");
    for (Heritage heritage = 0; heritage < HERITAGE_COUNT; heritage++) {
        const char *name = HERITAGES[heritage].name;
        if (inherited >> heritage & 1)
            glsl_add_item(glsl, "%s, %uu, ls_inherit_%s",
                          slot_info(scene, slot_named(scene, name)).field, 1U << heritage, name);
    }
}

/* Items are: the kernel's function, and the place of its scope or 0. */
static void add_kernels(const PassSource *source, Glsl *glsl) {
    const Program *program = source->program;
    glsl_begin_list(glsl, "BIRTH_KERNELS");
    for (size_t i = 0; i < program->scene->kernel_count; i++)
        if (features_kernel_role(program, i) == KERNEL_BIRTH)
            glsl_add_item(glsl, "ls_kernel_%zu, %uu", i, program->constants.scopes.of_kernels[i]);
    generate_copies(source, glsl);
    generate_search(source, glsl);
    generate_kernels(source, glsl);
    scopes_declare(program, glsl);
}

void generate_birth(const PassSource *source, Glsl *glsl) {
    const Scene *scene = source->program->scene;
    ShapeUses uses = sources_shape_uses(source->program);
    glsl_define(glsl, "PARAMETERS_USED", sources_parameters_used(scene));
    glsl_define(glsl, "VIRIAL", source->program->features.virial);
    GeometryParts moving = 0;
    bool keyed_rates = false;
    for (size_t i = 0; i < scene->source_count; i++) {
        moving |= geometry_moving(&scene->sources[i]);
        keyed_rates |= scene->sources[i].keyed_rate != NULL;
    }
    glsl_define(glsl, "KEYED_RATES", keyed_rates);
    glsl_define_size(glsl, "MOVING_GEOMETRY", moving);
    list_drawn(source->program, glsl);
    list_inherited(scene, glsl);
    shapes_declare(&uses, glsl);
    glsl_include(glsl, uses.flags & LS_SHAPE_MESH ? "birthplace.glsl" : NULL);
    events_declare_births(source->program, glsl);
    bool sums_field = source->program->features.orbits && source->program->features.field;
    glsl_define(glsl, "SUMS_FIELD", sums_field);
    if (sums_field)
        generate_field(source->program, glsl);
    bool orients = slots_have(source->program->layout.state.slots, SLOT_TURNING);
    glsl_define(glsl, "ORIENTS", orients);
    if (orients)
        generate_orient(source->program, glsl);
    glsl_define(glsl, "RUNS_KERNELS", source->pass->runs_kernels);
    if (source->pass->runs_kernels)
        add_kernels(source, glsl);
    generate_pull_stages(source, glsl);
    glsl_include(glsl, "birth.comp");
}
