/* The generated part of whatever shader has to do with pulls.h. */
#include "program/generate.h"

#include "program/program.h"
#include "scene/pack.h"

/* Where the first source starts. */
static void define_origin(const Scene *scene, Glsl *glsl) {
    static const char *const NAMES[] = {"ORIGIN_X", "ORIGIN_Y", "ORIGIN_Z"};
    Moment start = timeline_moment(&scene->time, 0, 0);
    double origin[4] = {0};
    const float *points = NULL;
    if (scene->source_count > 0)
        value_evaluate(&scene->sources->shape.center, &start, origin);
    if (scene->source_count > 0 && scene->sources->points && scene->sources->count > 0)
        points = frame_column(scene->sources->points, "P", ATTRIBUTE_VEC3);
    for (int axis = 0; axis < 3; axis++)
        glsl_define_size(glsl, NAMES[axis], pack_float(points ? points[axis] : origin[axis]));
}

static void define_nbody(const Program *program, Glsl *glsl) {
    const PullMethod *method = &program->pulls[PULL_NBODY];
    glsl_define_size(glsl, "NBODY_AT", program->constants.force_at[method->force]);
    glsl_define(glsl, "UNSOFTENED", method->unsoftened);
    glsl_define(glsl, "KEEPS_LOWS", method->keeps_lows);
    if (method->tree && program->scene->precision == PRECISION_EXTENDED)
        define_origin(program->scene, glsl);
}

void generate_pull_stages(const PassSource *source, Glsl *glsl) {
    const Program *program = source->program;
    const Pass *pass = source->pass;
    glsl_define(glsl, "PULLS_IN_GROUP", pass->pulls_in_group);
    glsl_define(glsl, "PUBLISHES_POINTS", pass->publishes_points);
    glsl_define(glsl, "BINDS_FIELD_PULLS", pass->adds_pull[PULL_FIELD]);
    glsl_define(glsl, "BINDS_NBODY_PULLS", pass->adds_pull[PULL_NBODY]);
    if (pulls_any(program))
        glsl_include(glsl, "points.glsl");
    if (program->pulls[PULL_FIELD].used)
        glsl_include(glsl, "field_tree.glsl");
    if (program->pulls[PULL_NBODY].used) {
        define_nbody(program, glsl);
        glsl_include(glsl, "inverse_cube.glsl");
        glsl_include(glsl, "nbody.glsl");
    }
}

static void define_method(const PassSource *source, Glsl *glsl) {
    const PullMethod *method = &source->program->pulls[source->pass->pull];
    glsl_define(glsl, "OF_FIELD", source->pass->pull == PULL_FIELD);
    glsl_define(glsl, "TREE", method->tree);
    glsl_define(glsl, "GATHERS", method->indexed);
    glsl_include(glsl, "gravity_layout.h");
    generate_pull_stages(source, glsl);
}

void generate_index(const PassSource *source, Glsl *glsl) {
    define_method(source, glsl);
    glsl_include(glsl, "tree.glsl");
    glsl_include(glsl, "keys.glsl");
    if (source->program->pulls[source->pass->pull].tree) {
        glsl_include(glsl, "tree_shape.glsl");
        glsl_include(glsl, "tree_moments.glsl");
    }
    glsl_include(glsl, "index.comp");
}

void generate_pull(const PassSource *source, Glsl *glsl) {
    const PullShape *shape = &source->schedule->options.pulls[source->pass->pull];
    glsl_define(glsl, "SPLITS", shape->splits);
    glsl_define_size(glsl, "PULL_UNROLL", shape->unroll);
    glsl_define(glsl, "VOTES", shape->votes);
    glsl_define_size(glsl, "WALK_LANES", shape->votes ? shape->lanes : 1);
    glsl_define(glsl, "RESUMES", source->pass->resumes);
    glsl_define_size(glsl, "LOOP_BUDGET", source->schedule->options.loop_budget);
    define_method(source, glsl);
    bool measures = source->pass->routine == ROUTINE_MEASURE;
    if (source->pass->pull == PULL_FIELD)
        (measures ? generate_field_potential : generate_field)(source->program, glsl);
    if (source->program->pulls[source->pass->pull].tree) {
        glsl_include(glsl, "tree.glsl");
        glsl_include(glsl, measures ? "tree_potential.comp" : "tree_walk.comp");
    } else {
        glsl_include(glsl, "direct.comp");
    }
}

void generate_field(const Program *program, Glsl *glsl) {
    (void)program;
    glsl_include(glsl, "inverse_cube.glsl");
    glsl_include(glsl, "field.glsl");
}

void generate_field_potential(const Program *program, Glsl *glsl) {
    generate_field(program, glsl);
    glsl_include(glsl, "field_potential.glsl");
}
