#include "preview/renderer.h"

#include "base/memory.h"
#include "preview/light.h"

#include <math.h>

const char *const COLORING_NAMES[COLORING_COUNT] = {"auto", "Cd", "speed", "density"};

enum {
    METER_BINS_PER_STOP = 8,
    METER_BINS = 40 * METER_BINS_PER_STOP,
};

/* How much area and how much matter lie at each density. Every frame counts alike. */
typedef struct Meter {
    double area[METER_BINS], matter[METER_BINS];
} Meter;

/* How one set of particles is drawn. */
typedef struct Layer {
    Coloring coloring;
    float sigma; /* of a particle's spot, in pixels */
    float gain;
    Meter meter;
} Layer;

struct Renderer {
    Lens lens;
    float slowest, fastest; /* the speeds at the ends of the ramp */
    float usual_radius;     /* or 0 */
    Layer layer;
    Plane matter, light, scratch;
};

/* Spots grow as the gaps between particles do. */
static float spot_sigma(const Plane *plane, uint64_t particles) {
    float gap = sqrtf(0.3F * (float)plane_size(plane) / (float)(particles + 1));
    return fminf(fmaxf(0.40F * powf(gap, 0.45F), 0.42F), 3);
}

static Status measure_samples(Renderer *renderer, const Survey *survey, Error *error) {
    Ranking ranking = {memory_allocate(survey->count, sizeof(double)), survey->count};
    if (!ranking.values)
        return error_memory(error);
    for (size_t i = 0; i < survey->count; i++)
        ranking.values[i] = survey->samples[i].speed;
    ranking_sort(&ranking);
    renderer->fastest = (float)ranking_at(&ranking, 0.99);
    /* Speeds that hardly vary must not have their noise stretched over the whole ramp. */
    renderer->slowest = fminf((float)ranking_at(&ranking, 0.02), 0.7F * renderer->fastest);
    for (size_t i = 0; i < survey->count; i++)
        ranking.values[i] = survey->samples[i].radius;
    ranking_sort(&ranking);
    renderer->usual_radius = (float)ranking_at(&ranking, 0.5);
    memory_free(ranking.values);
    return STATUS_OK;
}

static Status choose_coloring(Renderer *renderer, const RendererOptions *options, Error *error) {
    const Survey *survey = options->survey;
    Coloring coloring = options->coloring;
    if ((coloring == COLORING_CD && !survey->has_color) ||
        (coloring == COLORING_SPEED && !survey->has_velocity))
        return error_set(error, STATUS_INVALID,
                         "cannot color by %s: the frames have no \"%s\"; add it to "
                         "output.attributes, or color by density",
                         COLORING_NAMES[coloring], coloring == COLORING_CD ? "Cd" : "v");
    if (coloring == COLORING_AUTO && survey->has_color)
        coloring = COLORING_CD;
    if (coloring == COLORING_AUTO)
        coloring = renderer->fastest > 0 ? COLORING_SPEED : COLORING_DENSITY;
    renderer->layer.coloring = coloring;
    return STATUS_OK;
}

Status renderer_create(const RendererOptions *options, Renderer **renderer, Error *error) {
    Renderer *made = *renderer = memory_allocate(1, sizeof(Renderer));
    if (!made)
        return error_memory(error);
    TRY(plane_create(&made->matter, options->lens->width, options->lens->height, error));
    TRY(plane_create(&made->light, options->lens->width, options->lens->height, error));
    TRY(plane_create(&made->scratch, options->lens->width, options->lens->height, error));
    made->lens = *options->lens;
    made->layer.sigma = spot_sigma(&made->matter, options->survey->most_particles);
    made->layer.gain = (float)exp2(options->exposure);
    TRY(measure_samples(made, options->survey, error));
    return choose_coloring(made, options, error);
}

void renderer_destroy(Renderer *renderer) {
    if (!renderer)
        return;
    plane_free(&renderer->matter);
    plane_free(&renderer->light);
    plane_free(&renderer->scratch);
    memory_free(renderer);
}

/* NaN gives the lower limit. */
static inline float clamp(float value, float least, float most) {
    if (value > least)
        return value < most ? value : most;
    return least;
}

typedef struct DrawnColumns {
    const float *positions, *velocities, *colors, *radii, *opacities;
} DrawnColumns;

static Light color_of(const Renderer *renderer, const DrawnColumns *columns, uint64_t row) {
    if (columns->colors) {
        const float *color = &columns->colors[3 * row];
        return (Light){clamp(color[0], 0, 16), clamp(color[1], 0, 16), clamp(color[2], 0, 16)};
    }
    if (!columns->velocities)
        return (Light){1, 1, 1};
    const float *v = &columns->velocities[3 * row];
    float speed = sqrtf(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    return light_ramp((speed - renderer->slowest) / (renderer->fastest - renderer->slowest));
}

/* A particle counts by its area and its opacity. */
static float weight_of(const Renderer *renderer, const DrawnColumns *columns, uint64_t row) {
    float size = columns->radii ? clamp(columns->radii[row] / renderer->usual_radius, 0, 8) : 1;
    return size * size * (columns->opacities ? clamp(columns->opacities[row], 0, 1) : 1);
}

static void gather(Renderer *renderer, const Layer *layer, const Frame *frame) {
    DrawnColumns columns = {.positions = frame_column(frame, "P", ATTRIBUTE_VEC3),
                            .opacities = frame_column(frame, "Alpha", ATTRIBUTE_FLOAT)};
    if (layer->coloring == COLORING_CD)
        columns.colors = frame_column(frame, "Cd", ATTRIBUTE_VEC3);
    if (layer->coloring == COLORING_SPEED)
        columns.velocities = frame_column(frame, "v", ATTRIBUTE_VEC3);
    if (renderer->usual_radius > 0)
        columns.radii = frame_column(frame, "pscale", ATTRIBUTE_FLOAT);

    const Lens *lens = &renderer->lens;
    const Camera *camera = &lens->camera;
    const Plane *plane = &renderer->matter;
    double per_depth = 1 / fmax(camera->extent[CAMERA_TOWARD], camera->extent[CAMERA_RIGHT]);
    plane_clear(plane);
    for (uint64_t row = 0; columns.positions && row < frame->source.info.count; row++) {
        const float *position = &columns.positions[3 * row];
        Place place = {camera_offset(camera, CAMERA_RIGHT, position),
                       camera_offset(camera, CAMERA_UP, position),
                       camera_offset(camera, CAMERA_TOWARD, position)};
        if (place.z > lens->nearest)
            continue;
        /* With no perspective, dimming the far side is the only cue to depth. */
        float nearness = (float)(place.z * per_depth);
        Light light = color_of(renderer, &columns, row) * clamp(1 + 0.7F * nearness, 0.6F, 1.35F);
        light[LIGHT_DENSITY] = 1;
        float gain = clamp((float)lens_gain(lens, place.z), 0.25F, 2);
        Place spot = lens_project(lens, place);
        plane_splat(plane, spot.x, spot.y,
                    light * (gain * gain * weight_of(renderer, &columns, row)));
    }
    plane_blur(plane, layer->sigma, &renderer->scratch);
}

/* The least density that the meter sees: the skirt of one particle's spot. */
static float faintest(const Layer *layer) {
    return 0.3F / (2 * (float)M_PI * (layer->sigma * layer->sigma + 1.0F / 6));
}

static void meter_plane(Layer *layer, const Plane *plane) {
    Meter frame = {0};
    double area = 0;
    double matter = 0;
    float least = faintest(layer);
    for (size_t i = 0; i < plane_size(plane); i++) {
        float density = plane->cells[i][LIGHT_DENSITY];
        if (density < least)
            continue;
        int bin = (int)clamp(log2f(density / least) * METER_BINS_PER_STOP, 0, METER_BINS - 1);
        frame.area[bin] += 1;
        frame.matter[bin] += density;
        area += 1;
        matter += density;
    }
    /* A frame whose particles all sit in a few pixels says little about the others. */
    double weight = sqrt(area);
    for (int bin = 0; area > 0 && bin < METER_BINS; bin++) {
        layer->meter.area[bin] += weight * frame.area[bin] / area;
        layer->meter.matter[bin] += weight * frame.matter[bin] / matter;
    }
}

void renderer_meter(Renderer *renderer, const Frame *particles) {
    gather(renderer, &renderer->layer, particles);
    meter_plane(&renderer->layer, &renderer->matter);
}

/* In stops above the faintest density. */
static float meter_quantile(const double *bins, double fraction) {
    double total = 0;
    for (int bin = 0; bin < METER_BINS; bin++)
        total += bins[bin];
    int bin = 0;
    for (double below = bins[0]; below < fraction * total && bin + 1 < METER_BINS;)
        below += bins[++bin];
    return ((float)bin + 0.5F) / METER_BINS_PER_STOP;
}

/* The density that is shown as a middle tone. Going by area alone would burn out a core with a wide
 * thin halo, and going by matter alone would lose the halo. */
static float middle_density(const Layer *layer) {
    float stops =
        meter_quantile(layer->meter.area, 0.75) + meter_quantile(layer->meter.matter, 0.6);
    return faintest(layer) * exp2f(stops / 2);
}

/* Adds the gathered matter's light. With a `tint`, that replaces its colors. */
static void shine(Renderer *renderer, const Layer *layer, const Light *tint) {
    const float knee = 2.5F; /* times the middle density, where linear gives way to logarithmic */
    float middle = middle_density(layer);
    /* Lone particles are small, so they must be brighter than a cloud to look as bright. */
    float gain = layer->gain * (0.42F + 1.1F * faintest(layer) / middle);
    for (size_t i = 0; i < plane_size(&renderer->matter); i++) {
        Light matter = renderer->matter.cells[i];
        float density = matter[LIGHT_DENSITY];
        if (density < 1e-12F)
            continue;
        float level = log2f(1 + density / (knee * middle)) / log2f(1 + 1 / knee);
        Light color = matter / density;
        if (layer->coloring == COLORING_DENSITY)
            color = light_ramp(level / (level + 1.6F));
        renderer->light.cells[i] += (tint ? *tint / (1 + level) : color) * (gain * level);
    }
}

/* Marks are exposed frame by frame, so that a single one is as plain as a million. */
static void shine_marks(Renderer *renderer, const Frame *marks) {
    Layer layer = {.coloring = COLORING_CD,
                   .sigma = spot_sigma(&renderer->matter, marks->source.info.count),
                   .gain = 1.3F * renderer->layer.gain};
    gather(renderer, &layer, marks);
    meter_plane(&layer, &renderer->matter);
    shine(renderer, &layer, NULL);
}

Status renderer_draw(Renderer *renderer, const Shot *shot, Sketch *sketch, const Picture *picture,
                     Error *error) {
    static const Light BACKDROP = {0.16F, 0.17F, 0.20F};
    plane_clear(&renderer->light);
    gather(renderer, &renderer->layer, shot->particles);
    shine(renderer, &renderer->layer, shot->marks ? &BACKDROP : NULL);
    if (shot->marks)
        shine_marks(renderer, shot->marks);
    TRY(plane_add_glow(&renderer->light, &renderer->scratch, error));
    if (sketch)
        TRY(sketch_shine(sketch, &renderer->light, error));
    plane_develop(&renderer->light, picture);
    return STATUS_OK;
}
