#include "preview/chart.h"

#include "preview/label.h"
#include "preview/light.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    USUAL_STEPS = 6,  /* an axis has at most this many, and one more from rounding its ends */
    MOST_DOTTED = 100 /* more points than this are only joined, not marked */
};

/* Values are drawn within these sizes, so that no arithmetic on an axis can overflow. */
static const double LEAST_SPAN = 1e-300, MOST_VALUE = 1e300;

static const Pixel GRID_COLOR = {{38, 42, 56}}, AXIS_COLOR = {{104, 111, 130}},
                   CURVE_COLOR = {{255, 176, 92}};

/* Ticks are at the multiples of `step` from `low` to `high`. */
typedef struct Axis {
    double low, high, step;
    float start, end; /* the pixel positions of `low` and `high` */
} Axis;

typedef struct ChartLayout {
    const Picture *picture;
    float text_height;
    Axis across, up;
} ChartLayout;

typedef struct TickLabel {
    char string[32];
} TickLabel;

/* The least of 1, 2 or 5 times a power of ten that is at least `least`. */
static double round_step(double least) {
    double power = pow(10, floor(log10(least))), digit = least / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static double bounded(double value) {
    return fmax(fmin(value, MOST_VALUE), -MOST_VALUE);
}

static Axis span_values(const Chart *chart) {
    double low = 0, high = 0;
    for (size_t i = 0; i < chart->count; i++) {
        if (!isfinite(chart->points[i].value))
            continue;
        low = fmin(low, bounded(chart->points[i].value));
        high = fmax(high, bounded(chart->points[i].value));
    }
    if (high - low < LEAST_SPAN)
        return (Axis){-1, 1, 1};
    double step = round_step((high - low) / USUAL_STEPS);
    return (Axis){floor(low / step) * step, ceil(high / step) * step, step};
}

static Axis span_frames(const Chart *chart) {
    double low = chart->points[0].frame, high = chart->points[chart->count - 1].frame;
    if (low == high)
        return (Axis){low - 1, high + 1, 1};
    return (Axis){low, high, round_step(fmax((high - low) / USUAL_STEPS, 1))};
}

static float position_on(const Axis *axis, double value) {
    double share = (value - axis->low) / (axis->high - axis->low);
    return axis->start + (float)share * (axis->end - axis->start);
}

/* Ticks are counted in steps from zero. The margin keeps those at the ends despite rounding. */
static int64_t first_tick(const Axis *axis) {
    return (int64_t)ceil(axis->low / axis->step - 1e-6);
}

static int64_t last_tick(const Axis *axis) {
    return (int64_t)floor(axis->high / axis->step + 1e-6);
}

static TickLabel label_value(double value) {
    TickLabel label;
    (void)snprintf(label.string, sizeof label.string, "%.4g", value);
    return label;
}

static TickLabel label_frame(double frame) {
    TickLabel label;
    (void)snprintf(label.string, sizeof label.string, "%.0f", frame);
    return label;
}

static float widest_label(const ChartLayout *layout, const Axis *axis, TickLabel (*label)(double)) {
    float widest = 0;
    for (int64_t tick = first_tick(axis); tick <= last_tick(axis); tick++)
        widest = fmaxf(widest,
                       label_width(label((double)tick * axis->step).string, layout->text_height));
    return widest;
}

/* The title decides the size of the text in a narrow picture. */
static float choose_text_height(const Chart *chart, const Picture *picture) {
    float by_height = 0.55F * sqrtf((float)picture->height);
    float by_title = (float)picture->width / (0.9F * (float)strlen(chart->title) + 3);
    return floorf(fmaxf(fminf(by_height, by_title), 5));
}

static ChartLayout lay_out(const Chart *chart, const Picture *picture) {
    float text = choose_text_height(chart, picture);
    ChartLayout layout = {picture, text, span_frames(chart), span_values(chart)};
    Axis *across = &layout.across;
    float frame_label = widest_label(&layout, across, label_frame);
    float left =
        fmaxf(widest_label(&layout, &layout.up, label_value), frame_label / 2) + 2.5F * text;
    across->start = roundf(left) + 0.5F;
    across->end = roundf((float)picture->width - frame_label / 2 - 1.5F * text) + 0.5F;
    while (position_on(across, across->low + across->step) - across->start < frame_label + text &&
           2.5 * across->step < across->high - across->low)
        across->step = round_step(1.5 * across->step);
    layout.up.start = (float)picture->height - 5 * text - 0.5F;
    layout.up.end = 4 * text + 0.5F;
    return layout;
}

/* In the middle of a pixel, so that a rule is crisp. */
static float snap(float position) {
    return floorf(position) + 0.5F;
}

static void draw_frame_ticks(const ChartLayout *layout) {
    const Axis *axis = &layout->across;
    float text = layout->text_height, bottom = layout->up.start;
    for (int64_t tick = first_tick(axis); tick <= last_tick(axis); tick++) {
        double frame = (double)tick * axis->step;
        float x = snap(position_on(axis, frame));
        picture_draw_line(layout->picture, (Spot){x, bottom}, (Spot){x, layout->up.end}, 0.5F,
                          GRID_COLOR);
        TickLabel label = label_frame(frame);
        Spot start = {x - label_width(label.string, text) / 2, bottom + 1.8F * text};
        label_write(layout->picture, label.string, start, text);
    }
    Spot start = {(axis->start + axis->end - label_width("frame", text)) / 2, bottom + 3.8F * text};
    label_write(layout->picture, "frame", start, text);
}

static void draw_value_ticks(const ChartLayout *layout) {
    const Axis *axis = &layout->up;
    float text = layout->text_height, left = layout->across.start;
    for (int64_t tick = first_tick(axis); tick <= last_tick(axis); tick++) {
        double value = (double)tick * axis->step;
        float y = snap(position_on(axis, value));
        picture_draw_line(layout->picture, (Spot){left, y}, (Spot){layout->across.end, y}, 0.5F,
                          tick == 0 ? AXIS_COLOR : GRID_COLOR);
        TickLabel label = label_value(value);
        Spot start = {left - text - label_width(label.string, text), y + text / 2};
        label_write(layout->picture, label.string, start, text);
    }
    picture_draw_line(layout->picture, (Spot){left, axis->start}, (Spot){left, axis->end}, 0.5F,
                      AXIS_COLOR);
}

static Spot spot_of(const ChartLayout *layout, const ChartPoint *point) {
    return (Spot){position_on(&layout->across, point->frame),
                  position_on(&layout->up, bounded(point->value))};
}

static void draw_curve(const ChartLayout *layout, const Chart *chart) {
    float pen = fmaxf(layout->text_height / 14, 0.6F);
    for (size_t i = 0; i < chart->count; i++) {
        const ChartPoint *point = &chart->points[i];
        if (!isfinite(point->value))
            continue;
        bool joined = i > 0 && isfinite(point[-1].value);
        Spot spot = spot_of(layout, point);
        if (joined)
            picture_draw_line(layout->picture, spot_of(layout, point - 1), spot, pen, CURVE_COLOR);
        if (!joined || chart->count <= MOST_DOTTED)
            picture_draw_line(layout->picture, spot, spot, 2.5F * pen, CURVE_COLOR);
    }
}

void chart_draw(const Chart *chart, const Picture *picture) {
    ChartLayout layout = lay_out(chart, picture);
    float text = layout.text_height;
    picture_fill(picture, light_background());
    label_write(picture, chart->title, (Spot){1.5F * text, 2 * text + 0.5F}, text);
    draw_frame_ticks(&layout);
    draw_value_ticks(&layout);
    draw_curve(&layout, chart);
}
