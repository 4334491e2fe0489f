#include "preview/sketch.h"

#include "base/memory.h"

enum {
    NEARNESS = 3, /* the channel of the plane that holds that of the nearest surface */
    ELLIPSE_PIECES = 96,
};

/* Of a line's light. */
static const float HIDDEN_SHARE = 0.13F, SURFACE_SHARE = 0.008F, LIT_SURFACE_SHARE = 0.032F;

/* In the picture, and within its edges. */
typedef struct Line {
    Spot ends[2];
    float nearness[2];
    Light ink;
} Line;

struct Sketch {
    Lens lens;
    Plane plane;
    float pen_radius;
    Line *lines; /* kept until every surface is known */
    size_t count, capacity;
    bool failed;
};

Status sketch_create(const Lens *lens, Sketch **sketch, Error *error) {
    Sketch *made = *sketch = memory_allocate(1, sizeof(Sketch));
    if (!made)
        return error_memory(error);
    made->lens = *lens;
    made->pen_radius = fmaxf(sqrtf((float)lens->width * (float)lens->height) / 1300, 0.6F);
    return plane_create(&made->plane, lens->width, lens->height, error);
}

void sketch_destroy(Sketch *sketch) {
    if (!sketch)
        return;
    plane_free(&sketch->plane);
    memory_free(sketch->lines);
    memory_free(sketch);
}

const Lens *sketch_lens(const Sketch *sketch) {
    return &sketch->lens;
}

void sketch_clear(Sketch *sketch) {
    for (size_t i = 0; i < plane_size(&sketch->plane); i++)
        sketch->plane.cells[i] = (Light){0, 0, 0, -INFINITY};
    sketch->count = 0;
}

static bool is_finite(Place place) {
    return isfinite(place.x + place.y + place.z);
}

/* The first pixel whose middle is at or past a place, within 0 to `count`. */
static int pixel_from(double place, int count) {
    return (int)fmin(fmax(ceil(place - 0.5), 0), count);
}

/* Widens a span of a row, whose ends have x and z, to where an edge crosses that row. Both of the
 * edge's triangles find the same crossing, so no pixel is lost between them. */
static void cross_row(Place a, Place b, double y, Place span[2]) {
    Place upper = a.y < b.y ? a : b, lower = a.y < b.y ? b : a;
    if (y < upper.y || y >= lower.y)
        return;
    Place crossing = place_between(upper, lower, (y - upper.y) / (lower.y - upper.y));
    span[0] = crossing.x < span[0].x ? crossing : span[0];
    span[1] = crossing.x > span[1].x ? crossing : span[1];
}

/* The corners have been projected. */
static void fill(const Sketch *sketch, Place a, Place b, Place c, Light color) {
    if (!is_finite(a) || !is_finite(b) || !is_finite(c))
        return;
    int bottom = pixel_from(fmax(a.y, fmax(b.y, c.y)), sketch->plane.height);
    for (int y = pixel_from(fmin(a.y, fmin(b.y, c.y)), sketch->plane.height); y < bottom; y++) {
        Place span[2] = {{INFINITY}, {-INFINITY}};
        cross_row(a, b, y + 0.5, span);
        cross_row(b, c, y + 0.5, span);
        cross_row(c, a, y + 0.5, span);
        int right = pixel_from(span[1].x, sketch->plane.width);
        for (int x = pixel_from(span[0].x, sketch->plane.width); x < right; x++) {
            double share = (x + 0.5 - span[0].x) / (span[1].x - span[0].x);
            color[NEARNESS] = (float)(span[0].z + share * (span[1].z - span[0].z));
            Light *cell = plane_at(&sketch->plane, x, y);
            if (color[NEARNESS] > (*cell)[NEARNESS])
                *cell = color;
        }
    }
}

/* Where a line from a place that the lens takes in crosses to one that it does not. */
static Place cut_at_eye(const Lens *lens, Place seen, Place unseen) {
    Place cut = place_between(seen, unseen, (lens->nearest - seen.z) / (unseen.z - seen.z));
    cut.z = lens->nearest;
    return cut;
}

void sketch_triangle(Sketch *sketch, Place a, Place b, Place c, Light ink) {
    static const Place LAMP = {-0.36, 0.8, 0.48};
    const Lens *lens = &sketch->lens;
    Place normal = place_cross(place_minus(b, a), place_minus(c, a));
    double lit = fabs(place_dot(normal, LAMP)) / place_length(normal);
    if (!isfinite(lit))
        return;
    const Place corners[] = {a, b, c, a};
    Place kept[4];
    size_t count = 0;
    for (size_t i = 0; i < 3; i++) {
        bool seen = corners[i].z <= lens->nearest;
        if (seen)
            kept[count++] = lens_project(lens, corners[i]);
        if (seen != (corners[i + 1].z <= lens->nearest))
            kept[count++] =
                lens_project(lens, cut_at_eye(lens, corners[i + !seen], corners[i + seen]));
    }
    for (size_t i = 2; i < count; i++)
        fill(sketch, kept[0], kept[i - 1], kept[i],
             ink * (SURFACE_SHARE + LIT_SURFACE_SHARE * (float)(lit * lit)));
}

/* Narrows `shares` of the way from `from` to `to` to those between `low` and `high`. */
static void narrow(double from, double to, double low, double high, double shares[2]) {
    if (from == to) {
        shares[1] = from >= low && from <= high ? shares[1] : -1;
        return;
    }
    double first = (low - from) / (to - from), second = (high - from) / (to - from);
    shares[0] = fmax(shares[0], fmin(first, second));
    shares[1] = fmin(shares[1], fmax(first, second));
}

/* The ends have been projected. */
static void keep_line(Sketch *sketch, Place from, Place to, Light ink) {
    double shares[2] = {0, 1}, margin = sketch->pen_radius + 1;
    narrow(from.x, to.x, -margin, sketch->plane.width + margin, shares);
    narrow(from.y, to.y, -margin, sketch->plane.height + margin, shares);
    if (!is_finite(from) || !is_finite(to) || shares[0] > shares[1])
        return;
    if (!memory_reserve(&sketch->lines, &sketch->capacity, sketch->count + 1, sizeof(Line))) {
        sketch->failed = true;
        return;
    }
    Line *line = &sketch->lines[sketch->count++];
    line->ink = ink;
    for (int end = 0; end < 2; end++) {
        Place place = place_between(from, to, shares[end]);
        line->ends[end] = (Spot){(float)place.x, (float)place.y};
        line->nearness[end] = (float)place.z;
    }
}

void sketch_line(Sketch *sketch, Place from, Place to, Light ink) {
    const Lens *lens = &sketch->lens;
    if (from.z > lens->nearest && to.z > lens->nearest)
        return;
    from = from.z > lens->nearest ? cut_at_eye(lens, to, from) : from;
    to = to.z > lens->nearest ? cut_at_eye(lens, from, to) : to;
    keep_line(sketch, lens_project(lens, from), lens_project(lens, to), ink);
}

void sketch_ellipse(Sketch *sketch, Place center, Place across, Place along, Light ink) {
    Place from = place_step(center, across, 1);
    for (int i = 1; i <= ELLIPSE_PIECES; i++) {
        double angle = 2 * M_PI * i / ELLIPSE_PIECES;
        Place to = place_step(place_step(center, across, cos(angle)), along, sin(angle));
        sketch_line(sketch, from, to, ink);
        from = to;
    }
}

void sketch_rim(Sketch *sketch, Place center, double radius, Light ink) {
    Place toward = lens_toward(&sketch->lens, center), across, along;
    double distance = place_length(toward);
    double sine = camera_has_perspective(&sketch->lens.camera) ? radius / distance : 0;
    if (!(sine < 1))
        return;
    toward = place_times(toward, 1 / distance);
    place_square_to(toward, &across, &along);
    double rim = radius * sqrt(1 - sine * sine);
    sketch_ellipse(sketch, place_step(center, toward, radius * sine), place_times(across, rim),
                   place_times(along, rim), ink);
}

void sketch_mark(Sketch *sketch, Place place, double size, Light ink) {
    if (place.z > sketch->lens.nearest)
        return;
    Place spot = lens_project(&sketch->lens, place);
    double arm = 9 * size * sketch->pen_radius;
    keep_line(sketch, place_step(spot, (Place){arm}, -1), place_step(spot, (Place){arm}, 1), ink);
    if (size > 0)
        keep_line(sketch, place_step(spot, (Place){0, arm}, -1),
                  place_step(spot, (Place){0, arm}, 1), ink);
}

/* A line lies on its own surface, which may slope steeply, so all the pixels around must hide it.
 */
static bool is_hidden(const Sketch *sketch, Spot spot, float nearness) {
    int left = pixel_from(spot.x - 1.5, sketch->plane.width - 1);
    int top = pixel_from(spot.y - 1.5, sketch->plane.height - 1);
    float front = nearness + 2.5F * (float)lens_pixel_depth(&sketch->lens, nearness);
    for (int y = top; y < top + 3 && y < sketch->plane.height; y++)
        for (int x = left; x < left + 3 && x < sketch->plane.width; x++)
            if ((*plane_at(&sketch->plane, x, y))[NEARNESS] <= front)
                return false;
    return true;
}

/* Light is not summed, so lines that lie together look like one. */
static void stamp(const Sketch *sketch, const Line *line, Spot spot, Light ink) {
    float reach = sketch->pen_radius + 1;
    int left = pixel_from(spot.x - reach, sketch->plane.width);
    int right = pixel_from(spot.x + reach, sketch->plane.width);
    int bottom = pixel_from(spot.y + reach, sketch->plane.height);
    for (int y = pixel_from(spot.y - reach, sketch->plane.height); y < bottom; y++) {
        for (int x = left; x < right; x++) {
            Spot middle = {(float)x + 0.5F, (float)y + 0.5F};
            float depth =
                sketch->pen_radius - spot_distance_to_line(middle, line->ends[0], line->ends[1]);
            float cover = fminf(fmaxf(depth + 0.5F, 0), 1);
            Light *cell = plane_at(&sketch->plane, x, y);
            for (int i = 0; i < 3; i++)
                (*cell)[i] = fmaxf((*cell)[i], ink[i] * cover * sqrtf(cover));
        }
    }
}

static void stroke(const Sketch *sketch, const Line *line) {
    Spot from = line->ends[0], way = {line->ends[1].x - from.x, line->ends[1].y - from.y};
    /* Rounding can leave the ends of a line that came from very far off outside the picture. */
    float longest = (float)(2 * (sketch->plane.width + sketch->plane.height));
    int steps = (int)fminf(ceilf(hypotf(way.x, way.y)), longest);
    for (int i = 0; i <= steps; i++) {
        float share = steps > 0 ? (float)i / (float)steps : 0;
        Spot spot = {from.x + share * way.x, from.y + share * way.y};
        float nearness = line->nearness[0] + share * (line->nearness[1] - line->nearness[0]);
        stamp(sketch, line, spot,
              line->ink * (is_hidden(sketch, spot, nearness) ? HIDDEN_SHARE : 1.0F));
    }
}

Status sketch_shine(Sketch *sketch, const Plane *light, Error *error) {
    if (sketch->failed)
        return error_memory(error);
    for (size_t i = 0; i < sketch->count; i++)
        stroke(sketch, &sketch->lines[i]);
    for (size_t i = 0; i < plane_size(light); i++) {
        Light ink = sketch->plane.cells[i];
        ink[NEARNESS] = 0;
        light->cells[i] += ink;
    }
    return STATUS_OK;
}
