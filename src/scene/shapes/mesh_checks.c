/* What the samples of a mesh must be, for points to be drawn on it. */
#include "scene/shapes/shape.h"

#include "scene/surface.h"

#include <float.h>

/* Of its bounds. With less, more than one point in a thousand is not found by its tries. */
static const double THIN = 0.007;

typedef struct Inspection {
    const Shape *shape;
    const GeometryUse *use;
    size_t first, last;
    Closure closure; /* that the samples must have; until the first is seen, CLOSURE_OPEN */
    double filled;   /* the share of the first one's bounds */
} Inspection;

static bool has_weight(const Mesh *mesh, const MeshAttribute *density) {
    for (size_t i = 0; i < mesh->triangle_count; i++)
        if (surface_weight(mesh, density, i, (const double[]){1, 1, 1}) > 0)
            return true;
    return false;
}

static Status refuse_channel(const Mesh *mesh, const char *name, Error *error) {
    Text names = {0};
    surface_list_channels(mesh, &names);
    Status status =
        error_set(error, STATUS_INVALID, "has no number \"%s\" to take the density from; it has %s",
                  name, text_string(&names));
    text_free(&names);
    return status;
}

static Status check_density(const Mesh *mesh, const char *name, Error *error) {
    MeshAttribute density = surface_find_channel(mesh, name);
    if (!density.values)
        return refuse_channel(mesh, name, error);
    for (size_t corner = 0; corner < 3 * mesh->triangle_count; corner++) {
        float value = *surface_value(&density, corner);
        const float *place = mesh_positions(mesh) + (size_t)3 * mesh->triangles[corner];
        if (!(value >= 0 && value <= FLT_MAX))
            return error_set(
                error, STATUS_INVALID,
                "the density \"%s\" is %g at (%g, %g, %g); it must be finite, and 0 or "
                "more",
                name, value, place[0], place[1], place[2]);
    }
    if (has_weight(mesh, &density))
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "the density \"%s\" is 0 on every face; paint some, or remove \"density\"",
                     name);
}

static Status check_heritage(const Mesh *mesh, Heritage heritage, Error *error) {
    const Attribute *wanted = &HERITAGES[heritage];
    unsigned components = ATTRIBUTE_TYPES[wanted->type].components;
    MeshAttribute found = mesh_attribute(mesh, wanted->name);
    if (!found.values || found.components < components)
        return error_set(error, STATUS_INVALID,
                         "has no %s to inherit; export it with %s, as OBJ, PLY or Alembic, or take "
                         "\"%s\" out of \"inherit\"",
                         wanted->name, heritage == HERITAGE_CD ? "colours" : "texture coordinates",
                         wanted->name);
    for (size_t i = 0; i < 3 * mesh->triangle_count * components; i++) {
        float value = surface_value(&found, i / components)[i % components];
        if (!(value >= -FLT_MAX && value <= FLT_MAX))
            return error_set(error, STATUS_INVALID, "has NaN or infinity in %s", wanted->name);
    }
    return STATUS_OK;
}

static Status check_closure(Inspection *inspection, size_t index, const Mesh *mesh, Error *error) {
    Closure closure = closure_of(mesh);
    if (closure == CLOSURE_OPEN || closure < inspection->closure)
        return closure_explain(mesh, closure + 1, error);
    if (inspection->closure != CLOSURE_OPEN)
        return STATUS_OK;
    inspection->closure = closure;
    const ClipSample *sample = clip_sample(inspection->shape->input.clip, index);
    double bounds = 1;
    for (int axis = 0; axis < 3; axis++)
        bounds *= (double)sample->high[axis] - sample->low[axis];
    if (bounds == 0)
        inspection->filled = 0;
    else if (closure == CLOSURE_ORIENTED)
        inspection->filled = closure_volume(mesh) / bounds;
    return STATUS_OK;
}

static Status check_mesh(Inspection *inspection, size_t index, const Mesh *mesh, Error *error) {
    const Shape *shape = inspection->shape;
    if (mesh->triangle_count == 0 && inspection->use->may_vanish)
        return STATUS_OK;
    bool has_area = has_weight(mesh, &(MeshAttribute){0});
    if (!has_area && !shape_deforms(shape))
        return error_set(
            error, STATUS_INVALID,
            "no face has any area; for its points alone, make it the source's \"file\"");
    if (!has_area)
        return error_set(error, STATUS_INVALID,
                         "no face has any area at frame %g, where points are drawn on it; leave "
                         "that time out, as a source can with \"at\", \"from\" and \"until\"",
                         clip_sample(shape->input.clip, index)->frame);
    if (shape->density)
        TRY(check_density(mesh, shape->density, error));
    for (Heritage heritage = 0; heritage < HERITAGE_COUNT; heritage++)
        if (heritage != HERITAGE_N && (inspection->use->inherit >> heritage & 1))
            TRY(check_heritage(mesh, heritage, error));
    return shape->fill ? check_closure(inspection, index, mesh, error) : STATUS_OK;
}

static Status inspect(void *context, size_t index, Error *error) {
    Inspection *inspection = context;
    const Clip *clip = inspection->shape->input.clip;
    const Mesh *still = clip_still(clip);
    Mesh read = {0};
    if (index > inspection->last)
        return STATUS_OK;
    if (!still)
        TRY(clip_read(clip, index, &read, error));
    Status status = check_mesh(inspection, index, still ? still : &read, error);
    mesh_free(&read);
    return status == STATUS_INVALID ? clip_blame(clip, index, error) : status;
}

/* The first that has faces is seen alone, as it settles what the others must be. */
static Status inspect_all(Inspection *inspection, Error *error) {
    const Clip *clip = inspection->shape->input.clip;
    for (size_t index = inspection->first; index <= inspection->last; index++) {
        TRY(inspect(inspection, index, error));
        if (clip_sample(clip, index)->triangle_count > 0)
            return clip_visit(clip, index + 1, inspect, inspection, error);
    }
    return STATUS_OK;
}

static size_t find_last(const Clip *clip, const GeometryUse *use) {
    size_t last = clip_find(clip, use->last_frame);
    while (last + 1 < clip_sample_count(clip) && clip_sample(clip, last)->frame < use->end_frame &&
           clip_sample(clip, last + 1)->topology == clip_sample(clip, last)->topology)
        last++;
    return last;
}

static void warn_of_lost_motion(Reader *reader, const Node *file, const Inspection *inspection) {
    const Clip *clip = inspection->shape->input.clip;
    size_t topology = clip_sample(clip, inspection->first)->topology;
    if (inspection->use->velocities && clip_attribute_components(clip, "v") != 3 &&
        clip_sample(clip, inspection->last)->topology != topology)
        reader_warn(reader, file,
                    text_format("the mesh changes its polygons and has no velocities, so "
                                "inherit_velocity takes it to stand still there; export them, as "
                                "Alembic's velocities or PLY's vx, vy and vz"));
}

void mesh_check_samples(Reader *reader, const Node *node, Shape *shape, const GeometryUse *use) {
    const Clip *clip = shape->input.clip;
    Inspection inspection = {shape, use, .filled = 1};
    Node file = node_member(node, "file"), fill = node_member(node, "fill");
    Error error = {0};
    if (clip_is_animated(clip) && use->last_frame < use->first_frame)
        return;
    inspection.first = clip_find(clip, use->first_frame);
    inspection.last = find_last(clip, use);
    if (!reader_accept(reader, &file, inspect_all(&inspection, &error), &error))
        return;
    shape->oriented = inspection.closure == CLOSURE_ORIENTED;
    warn_of_lost_motion(reader, &file, &inspection);
    if (inspection.filled < THIN)
        reader_warn(reader, &fill,
                    text_format("the mesh fills only %.2g%% of its bounds, so some points will lie "
                                "on its surface instead; give each part a shape of its own",
                                100 * inspection.filled));
}
