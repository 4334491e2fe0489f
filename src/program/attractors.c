#include "program/attractors.h"

#include "frame/width.h"
#include "program/program.h"
#include "scene/descriptors.h"
#include "scene/pack.h"
#include "shaders/shared.h"

#include <math.h>
#include <string.h>

/* These choose the random numbers, so they never change. Custom attributes take one a component,
 * and new built-in ones begin at 1024. */
enum {
    WEIGHT_STREAM = 19,
    KILL_RADIUS_STREAM = 20,
    FIRST_CUSTOM_STREAM = 21,
};

static bool varies(const Scene *scene, const AttractorGroup *group) {
    bool animated = group->moving ||
                    VALUE_ANY_ANIMATED(&group->shape.center, &group->weight, &group->kill_radius);
    for (size_t i = 0; i < scene->attractor_attribute_count; i++)
        animated |= value_is_animated(&group->attributes[i]);
    return animated;
}

static const float *low_parts(const Frame *points) {
    return points ? frame_column(points, width_low_name("P"), ATTRIBUTE_VEC3) : NULL;
}

static bool lies_between_floats(const AttractorGroup *group) {
    const Value *center = &group->shape.center;
    bool between = group->moving || value_is_animated(center) ||
                   (!value_is_zero(center) && (group->points || attractors_are_sampled(group)));
    for (int axis = 0; axis < 3; axis++)
        between |= pack_low_part(center->numbers[axis]) << 1 != 0;
    const float *lows = low_parts(group->points);
    for (size_t i = 0; lows && i < 3 * group->points->source.info.count; i++)
        between |= lows[i] != 0;
    return between;
}

AttractorTable attractors_lay_out(const Scene *scene, const Features *has) {
    AttractorTable table = {.rows = (uint32_t)size_max(scene->attractor_count, 1),
                            .words = ATTRACTOR_CUSTOM_WORD};
    for (size_t i = 0; i < scene->attractor_attribute_count; i++)
        table.words += ATTRIBUTE_TYPES[scene->attractor_attributes[i].attribute.type].components;
    if (table.words == ATTRACTOR_CUSTOM_WORD && has->end_of_killers == 0)
        table.words = ATTRACTOR_KILL_RADIUS_WORD;
    uint32_t planes = (uint32_t)size_divide_up(table.words, 4);
    for (size_t i = 0; i < scene->attractor_group_count; i++) {
        const AttractorGroup *group = &scene->attractor_groups[i];
        table.varies |= varies(scene, group);
        if (scene->precision == PRECISION_EXTENDED && lies_between_floats(group))
            table.low_plane = planes;
    }
    table.vectors = table.rows * (planes + (table.low_plane > 0));
    return table;
}

bool attractors_are_sampled(const AttractorGroup *group) {
    return !group->points && !shape_is_point(&group->shape);
}

uint32_t attractors_group_key(const Scene *scene, size_t group) {
    return ls_hash(ls_hash(scene->seed, LS_KEY_ATTRACTORS), (uint32_t)group);
}

/* One group's rows in the table. */
typedef struct Rows {
    const AttractorGroup *group;
    const Frame *points; /* at this moment, or null */
    uint32_t present;    /* the rest of its rows have only a position */
    const Moment *moment;
    uint32_t key; /* of its random numbers */
    uint32_t *first;
    size_t plane_words;
} Rows;

static uint32_t *word_at(const Rows *rows, uint32_t row, uint32_t word) {
    return rows->first + word / 4 * rows->plane_words + (size_t)4 * row + word % 4;
}

static void fill_positions(const Rows *rows, const float *sampled, uint32_t low_plane) {
    const AttractorGroup *group = rows->group;
    const float *offsets = rows->present == 0 ? NULL
                           : rows->points     ? frame_column(rows->points, "P", ATTRIBUTE_VEC3)
                           : attractors_are_sampled(group) ? sampled
                                                           : NULL;
    double center[4];
    value_evaluate(&group->shape.center, rows->moment, center);
    const float *lows = low_plane > 0 && rows->present > 0 ? low_parts(rows->points) : NULL;
    for (uint32_t row = 0; row < group->count; row++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            /* Those that are absent lie on the first, where they widen no bounds. */
            size_t at = (row < rows->present ? (size_t)3 * row : 0) + axis;
            double position = center[axis] + (offsets ? offsets[at] : 0);
            position = lows ? position + lows[at] : position;
            *word_at(rows, row, axis) = pack_float(position);
            if (low_plane > 0)
                *word_at(rows, row, 4 * low_plane + axis) = pack_low_part(position);
        }
    }
}

static double draw(const Value *range, unsigned component, bool whole, uint32_t hash) {
    double lower = range->numbers[component], span = range->upper[component] - lower;
    double share = hash / 4294967296.0;
    return whole ? lower + floor((span + 1) * share) : lower + span * share;
}

static void fill_attribute(const Rows *rows, const Attribute *attribute, const Value *value,
                           uint32_t first_word, uint32_t stream) {
    const AttributeTypeInfo *type = &ATTRIBUTE_TYPES[attribute->type];
    const uint32_t *column = rows->points && !value->given
                                 ? frame_column(rows->points, attribute->name, attribute->type)
                                 : NULL;
    double numbers[4];
    value_evaluate(value, rows->moment, numbers);
    for (uint32_t row = 0; row < rows->present; row++) {
        for (unsigned i = 0; i < type->components; i++) {
            uint32_t *word = word_at(rows, row, first_word + i);
            if (value->kind == VALUE_RANGE)
                numbers[i] =
                    draw(value, i, type->integer, ls_hash(ls_hash(rows->key, row), stream + i));
            if (column)
                pack_column(word, attribute->type, column + (size_t)row * type->components + i, 1);
            else
                *word = pack_number(attribute->type, numbers[i]);
        }
    }
}

static void fill_group(const Program *program, const Rows *rows, const float *offsets) {
    static const Attribute weight = {"weight", ATTRIBUTE_FLOAT, ROLE_NONE};
    static const Attribute kill_radius = {"kill_radius", ATTRIBUTE_FLOAT, ROLE_NONE};
    fill_positions(rows, offsets, program->attractors.low_plane);
    fill_attribute(rows, &weight, &rows->group->weight, ATTRACTOR_WEIGHT_WORD, WEIGHT_STREAM);
    if (program->attractors.words > ATTRACTOR_KILL_RADIUS_WORD)
        fill_attribute(rows, &kill_radius, &rows->group->kill_radius, ATTRACTOR_KILL_RADIUS_WORD,
                       KILL_RADIUS_STREAM);
    uint32_t word = ATTRACTOR_CUSTOM_WORD;
    for (size_t i = 0; i < program->scene->attractor_attribute_count; i++) {
        const Attribute *attribute = &program->scene->attractor_attributes[i].attribute;
        fill_attribute(rows, attribute, &rows->group->attributes[i], word,
                       FIRST_CUSTOM_STREAM + (word - ATTRACTOR_CUSTOM_WORD));
        word += ATTRIBUTE_TYPES[attribute->type].components;
    }
}

void attractors_pack(const Program *program, const float *offsets, const Frame *const *moving,
                     const Moment *moment, uint32_t *table) {
    const Scene *scene = program->scene;
    memset(table, 0, sizeof *table * 4 * program->attractors.vectors);
    size_t first = 0;
    for (size_t i = 0; i < scene->attractor_group_count; i++) {
        const AttractorGroup *group = &scene->attractor_groups[i];
        const Rows rows = {.group = group,
                           .points = group->moving ? moving[i] : group->points,
                           .present = group->moving ? (uint32_t)moving[i]->source.info.count
                                                    : group->count,
                           .moment = moment,
                           .key = attractors_group_key(scene, i),
                           .first = table + 4 * first,
                           .plane_words = (size_t)4 * program->attractors.rows};
        fill_group(program, &rows, offsets + 3 * first);
        first += group->count;
    }
}
