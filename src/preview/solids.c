#include "preview/solids.h"

#include "scene/descriptors.h"

#include <assert.h>
#include <string.h>

enum {
    BALL_MERIDIANS = 64,
    BALL_PARALLELS = 32,
    GRID_PIECES = 3, /* of a line, in each square, so that it fades smoothly */
};

/* Of the ink, for lines that only help the eye. */
static const float GUIDE_SHARE = 0.22F, GRID_SHARE = 0.3F;

static void draw_line(const Pen *pen, Place from, Place to, float share) {
    sketch_line(pen->sketch, space_apply(&pen->space, from), space_apply(&pen->space, to),
                pen->ink * share);
}

static void draw_circle(const Pen *pen, Place axis, double height, double radius, float share) {
    Place across, along;
    place_square_to(axis, &across, &along);
    sketch_ellipse(pen->sketch, space_apply(&pen->space, place_times(axis, height)),
                   space_turn(&pen->space, place_times(across, radius)),
                   space_turn(&pen->space, place_times(along, radius)), pen->ink * share);
}

static void fill_quad(const Pen *pen, const Place corners[4]) {
    Place seen[4];
    for (int i = 0; i < 4; i++)
        seen[i] = space_apply(&pen->space, corners[i]);
    sketch_triangle(pen->sketch, seen[0], seen[1], seen[2], pen->ink);
    sketch_triangle(pen->sketch, seen[0], seen[2], seen[3], pen->ink);
}

static double unit_of(const Pen *pen) {
    return place_length(pen->space.axes[0]);
}

/* Its three great circles show how it turns. */
static void outline_ball(const Pen *pen, double radius) {
    sketch_rim(pen->sketch, pen->space.origin, radius * unit_of(pen), pen->ink);
    for (int axis = 0; axis < 3; axis++)
        draw_circle(pen, (Place){axis == 0, axis == 1, axis == 2}, 0, radius, GUIDE_SHARE);
}

static Place on_ball(double radius, int meridian, int parallel) {
    double around = 2 * M_PI * meridian / BALL_MERIDIANS, down = M_PI * parallel / BALL_PARALLELS;
    return place_times((Place){sin(down) * cos(around), cos(down), sin(down) * sin(around)},
                       radius);
}

static void draw_ball(const Pen *pen, const double shape[3]) {
    double radius = shape[0];
    outline_ball(pen, radius);
    for (int i = 0; i < BALL_MERIDIANS; i++)
        for (int j = 0; j < BALL_PARALLELS; j++)
            fill_quad(pen, (Place[]){on_ball(radius, i, j), on_ball(radius, i + 1, j),
                                     on_ball(radius, i + 1, j + 1), on_ball(radius, i, j + 1)});
}

/* Each bit of `corner` picks a side. */
static Place on_box(const double half[3], int corner) {
    return (Place){corner & 1 ? half[0] : -half[0], corner & 2 ? half[1] : -half[1],
                   corner & 4 ? half[2] : -half[2]};
}

static void outline_box(const Pen *pen, const double half[3]) {
    for (int corner = 0; corner < 8; corner++)
        for (int bit = 1; bit < 8; bit *= 2)
            if (!(corner & bit))
                draw_line(pen, on_box(half, corner), on_box(half, corner | bit), 1);
}

static void draw_box(const Pen *pen, const double half[3]) {
    outline_box(pen, half);
    for (int face = 0; face < 6; face++) {
        int base = face / 3 << face % 3, across = 1 << (face + 1) % 3, along = 1 << (face + 2) % 3;
        fill_quad(pen, (Place[]){on_box(half, base), on_box(half, base | across),
                                 on_box(half, base | across | along), on_box(half, base | along)});
    }
}

/* The least of 1, 2 and 5 times a power of ten that is no less than `length`. */
static double round_up(double length) {
    double power = pow(10, floor(log10(length)));
    return power * (length <= power ? 1 : length <= 2 * power ? 2 : length <= 5 * power ? 5 : 10);
}

/* The lines of a grid that run `along`, as far as `reach` from `middle`, where they fade away. */
static void draw_grid_lines(const Pen *pen, Place across, Place along, Place middle, double reach) {
    const Lens *lens = sketch_lens(pen->sketch);
    double squares = fmin(fmax(sqrt((double)lens->width * lens->height) / 40, 6), 14);
    double spacing = round_up(reach / squares), piece = spacing / GRID_PIECES;
    double side = place_dot(middle, across), start = place_dot(middle, along);
    int lines = (int)ceil(reach / spacing), pieces = lines * GRID_PIECES;
    for (int line = -lines; line <= lines; line++) {
        double offset = (round(side / spacing) + line) * spacing;
        Place foot = place_step(place_times(across, offset), along, start);
        for (int i = -pieces; i < pieces; i++) {
            double far = hypot(offset - side, (i + 0.5) * piece) / reach;
            if (far < 1)
                draw_line(pen, place_step(foot, along, i * piece),
                          place_step(foot, along, (i + 1) * piece),
                          GRID_SHARE * (float)pow(1 - far * far, 2));
        }
    }
}

/* A plane has no edge, so it gets a grid where the action is, which is at the camera's zero. */
static void draw_plane(const Pen *pen, const double normal[3]) {
    const double *extent = sketch_lens(pen->sketch)->camera.extent;
    double unit = unit_of(pen), reach = 0.85 * fmax(extent[CAMERA_RIGHT], extent[CAMERA_UP]) / unit;
    if (!isnormal(reach))
        return;
    const Space *space = &pen->space;
    Place middle = {place_dot(space->origin, space->axes[0]),
                    place_dot(space->origin, space->axes[1]),
                    place_dot(space->origin, space->axes[2])};
    middle = place_times(middle, -1 / (unit * unit));
    Place first, second;
    place_square_to(place_of(normal), &first, &second);
    draw_grid_lines(pen, first, second, middle, reach);
    draw_grid_lines(pen, second, first, middle, reach);
}

static const struct {
    const char *type;
    void (*draw)(const Pen *pen, const double shape[3]);
} COLLIDERS[] = {{"plane", draw_plane}, {"sphere", draw_ball}, {"box", draw_box}};

void solid_draw_collider(const Pen *pen, const Collider *collider, const Moment *moment) {
    const ColliderDescriptor *descriptor = collider_descriptor(collider);
    size_t row = 0;
    while (row < COUNT_OF(COLLIDERS) && strcmp(COLLIDERS[row].type, descriptor->variant.name) != 0)
        row++;
    assert(row < COUNT_OF(COLLIDERS));
    double shape[3];
    descriptor->measure(collider, moment, shape);
    COLLIDERS[row].draw(pen, shape);
}

/* A shape's values at one moment. */
typedef struct Sizes {
    double half[3], radius, inner_radius, half_thickness;
    Place axis;
} Sizes;

static void shape_ball(const Pen *pen, const Sizes *sizes) {
    outline_ball(pen, sizes->radius);
}

static void shape_box(const Pen *pen, const Sizes *sizes) {
    outline_box(pen, sizes->half);
}

static void shape_line(const Pen *pen, const Sizes *sizes) {
    draw_line(pen, on_box(sizes->half, 0), on_box(sizes->half, 7), 1);
}

static void shape_disc(const Pen *pen, const Sizes *sizes) {
    for (int side = -1; side <= 1; side += 2) {
        draw_circle(pen, sizes->axis, side * sizes->half_thickness, sizes->radius, 1);
        if (sizes->inner_radius > 0)
            draw_circle(pen, sizes->axis, side * sizes->half_thickness, sizes->inner_radius, 1);
    }
}

static void shape_ring(const Pen *pen, const Sizes *sizes) {
    for (int side = -1; side <= 1; side += 2) {
        draw_circle(pen, sizes->axis, 0, sizes->radius + side * sizes->half_thickness, 1);
        draw_circle(pen, sizes->axis, side * sizes->half_thickness, sizes->radius, GUIDE_SHARE);
    }
}

static const struct {
    const char *type;
    void (*draw)(const Pen *pen, const Sizes *sizes);
} SHAPES[] = {{"sphere", shape_ball}, {"plummer", shape_ball}, {"box", shape_box},
              {"grid", shape_box},    {"line", shape_line},    {"disc", shape_disc},
              {"ring", shape_ring}};

void solid_draw_shape(const Pen *pen, const Shape *shape, const Moment *moment) {
    double size[4], axis[3];
    value_evaluate(&shape->size, moment, size);
    value_direction(&shape->axis, moment, axis);
    Sizes sizes = {{size[0] / 2, size[1] / 2, size[2] / 2},
                   value_scalar(&shape->radius, moment),
                   value_scalar(&shape->inner_radius, moment),
                   value_scalar(&shape->thickness, moment) / 2,
                   place_of(axis)};
    const char *type = shape_descriptor(shape)->variant.name;
    size_t row = 0;
    while (row < COUNT_OF(SHAPES) && strcmp(SHAPES[row].type, type) != 0)
        row++;
    assert(row < COUNT_OF(SHAPES));
    SHAPES[row].draw(pen, &sizes);
}
