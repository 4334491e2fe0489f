/* One sample, from what a reader gives to a Mesh. */
#include "base/hash.h"
#include "base/memory.h"
#include "formats/clip/parts.h"

#include <inttypes.h>
#include <math.h>

RawSample sample_begin(const ClipRequest *request) {
    static const FacesWanted wanted[] = {
        [CLIP_MESH] = FACES_POLYGONS, [CLIP_POINTS] = FACES_NONE, [CLIP_CURVES] = FACES_LINES};
    return (RawSample){
        .faces = {.wanted = wanted[request->kind], .bare = request->bare, .hints = request->hints}};
}

void sample_free(RawSample *raw) {
    frame_destroy(raw->vertices);
    raw->vertices = NULL;
    faces_free(&raw->faces);
}

/* Points with nothing to join them are one curve. */
static Status join_in_order(RawSample *raw, Error *error) {
    if (raw->faces.ends.length > 0)
        return error_set(
            error, STATUS_INVALID,
            "has faces and no lines; a curve is OBJ's \"l\", PLY's \"edge\", or points "
            "alone in their order");
    for (uint64_t i = 1; i < size_min(raw->vertices->source.info.count, UINT32_MAX); i++)
        faces_add_line(&raw->faces, (uint32_t)i - 1, (uint32_t)i);
    return STATUS_OK;
}

static void drop_unwanted(RawSample *raw, const ClipRequest *request) {
    Faces *faces = &raw->faces;
    if (request->kind != CLIP_CURVES)
        text_free(&faces->lines);
    if (request->kind != CLIP_MESH) {
        text_free(&faces->corners);
        text_free(&faces->ends);
    }
    if (request->kind != CLIP_MESH || request->bare) {
        frame_destroy(faces->values);
        faces->values = NULL;
    }
    const FrameInfo *info = &raw->vertices->source.info;
    for (size_t i = info->attribute_count; request->bare && i-- > 0;)
        if (strcmp(info->attributes[i].name, "P") != 0)
            frame_remove(raw->vertices, i);
}

/* Those of a mesh or of curves that get here are used by nothing. */
static Status settle_wild_vertices(Frame *vertices, ClipKind kind, Error *error) {
    float *positions = frame_column(vertices, "P", ATTRIBUTE_VEC3);
    for (size_t i = 0; i < 3 * vertices->source.info.count; i++) {
        if (isfinite(positions[i]))
            continue;
        if (kind == CLIP_POINTS)
            return error_set(
                error, STATUS_INVALID,
                "row %zu of the points: P is %g, which is not a finite number" CLIP_SKIP_CURE,
                i / 3 + 1, positions[i]);
        positions[i] = 0;
    }
    return STATUS_OK;
}

Status sample_select(RawSample *raw, const ClipRequest *request, const char *path, Error *error) {
    Frame *frame = raw->vertices;
    points_gather(frame, request);
    if (request->color_space != CLIP_COLORS_AUTO && frame_find(&frame->source.info, "Cd") >= 0)
        remarks_forget(&frame->remarks, REMARK_DOUBT, "Cd");
    if (request->kind != CLIP_POINTS)
        return STATUS_OK;
    bool ours = false;
    if (frame->may_have_aliases)
        TRY(clip_lies_in_bake(path, &ours, error));
    if (frame->may_have_aliases && !ours)
        points_adopt_aliases(frame);
    TRY(points_find_color(frame, request, path, error));
    if (request->hints.skips_invalid)
        TRY(points_skip_invalid(raw, request, error));
    const Remark *gaps = remarks_find(&frame->remarks, REMARK_GAPS, "P");
    return gaps ? error_set(error, STATUS_INVALID, "%s" CLIP_SKIP_CURE, gaps->message) : STATUS_OK;
}

Status sample_settle(RawSample *raw, const ClipRequest *request, Error *error) {
    if (request->kind == CLIP_CURVES && raw->faces.lines.length == 0)
        TRY(join_in_order(raw, error));
    drop_unwanted(raw, request);
    TRY(faces_check(&raw->faces, raw->vertices, error));
    TRY(settle_wild_vertices(raw->vertices, request->kind, error));
    TRY(convert_frame(raw->vertices, request, error));
    return raw->faces.values ? convert_frame(raw->faces.values, request, error) : STATUS_OK;
}

static uint64_t digest_text(const Text *text) {
    return hash_bytes(text_string(text), text->length);
}

/* Points are the same ones if they are as many and have the same ids. */
uint64_t sample_digest_topology(const RawSample *raw) {
    uint64_t count = raw->vertices->source.info.count;
    const void *ids =
        raw->faces.wanted == FACES_NONE ? frame_column(raw->vertices, "id", ATTRIBUTE_INT) : NULL;
    const uint64_t parts[] = {count, digest_text(&raw->faces.corners),
                              digest_text(&raw->faces.ends), digest_text(&raw->faces.lines),
                              ids ? hash_bytes(ids, count * sizeof(int32_t)) : 0};
    return hash_bytes(parts, sizeof parts) + raw->faces.objects;
}

static uint64_t digest_frame(const Frame *frame) {
    const FrameInfo *info = &frame->source.info;
    uint64_t sum = 0;
    for (size_t i = 0; i < info->attribute_count; i++) {
        const Attribute *attribute = &info->attributes[i];
        const double *originals = frame->originals[i];
        const uint64_t parts[] = {
            hash_bytes(attribute->name, strlen(attribute->name)), attribute->type,
            hash_bytes(frame->columns[i], info->count * attribute_row_bytes(attribute->type)),
            originals ? hash_bytes(originals, info->count * 3 * sizeof *originals) : 0};
        sum += hash_bytes(parts, sizeof parts);
    }
    return sum;
}

uint64_t sample_digest(const RawSample *raw, uint64_t topology) {
    const uint64_t parts[] = {topology, digest_frame(raw->vertices),
                              raw->faces.values ? digest_frame(raw->faces.values) : 0};
    return hash_bytes(parts, sizeof parts);
}

void sample_measure(const RawSample *raw, ClipSample *sample) {
    const Faces *faces = &raw->faces;
    sample->vertex_count = raw->vertices->source.info.count;
    sample->skipped = raw->skipped;
    sample->triangle_count = faces_triangle_count(faces);
    sample->line_count = faces_line_count(faces);
    const float *positions = frame_column(raw->vertices, "P", ATTRIBUTE_VEC3);
    const Text *joins = faces->wanted == FACES_LINES ? &faces->lines : &faces->corners;
    const uint32_t *used = (const void *)joins->bytes;
    size_t count =
        faces->wanted == FACES_NONE ? sample->vertex_count : joins->length / sizeof *used;
    for (size_t i = 0; i < count; i++) {
        const float *position = positions + 3 * (used ? used[i] : i);
        for (int axis = 0; axis < 3; axis++) {
            if (i == 0 || position[axis] < sample->low[axis])
                sample->low[axis] = position[axis];
            if (i == 0 || position[axis] > sample->high[axis])
                sample->high[axis] = position[axis];
        }
    }
}

bool sample_is_empty(const ClipSample *sample, ClipKind kind) {
    if (kind == CLIP_POINTS)
        return sample->vertex_count == 0;
    return sample->triangle_count + sample->line_count == 0;
}

Status sample_refuse_empty(const char *path, ClipKind kind, Error *error) {
    return error_set(error, STATUS_INVALID, "%s: has %s", path,
                     kind == CLIP_MESH ? "no faces; to use its points, make it a source's \"file\""
                                       : "no curve, which needs at least two points");
}

Status sample_finish(RawSample *raw, const Text *cuts, Mesh *mesh, Error *error) {
    *mesh = (Mesh){.vertices = raw->vertices};
    raw->vertices = NULL;
    Status status = mesh_connect(mesh, &raw->faces, cuts, error);
    if (status != STATUS_OK)
        mesh_free(mesh);
    return status;
}

static Status parse(Text *file, const ClipRequest *request, RawSample *raw, Text *cuts,
                    Error *error) {
    TRY(format_parse_faces(file, request->file, &raw->vertices, &raw->faces, error));
    TRY(sample_select(raw, request, request->file, error));
    if (sample_settle(raw, request, error) != STATUS_OK ||
        faces_find_cuts(&raw->faces, raw->vertices, cuts, error) != STATUS_OK)
        return error_prefix(error, "%s: ", request->file);
    ClipSample sample = {0};
    sample_measure(raw, &sample);
    if (request->kind != CLIP_POINTS && sample_is_empty(&sample, request->kind))
        return sample_refuse_empty(request->file, request->kind, error);
    return STATUS_OK;
}

Status clip_parse(Text *file, const ClipRequest *request, Mesh *mesh, Error *error) {
    RawSample raw = sample_begin(request);
    Text cuts = {0};
    *mesh = (Mesh){0};
    Status status = parse(file, request, &raw, &cuts, error);
    if (status == STATUS_OK)
        status = sample_finish(&raw, &cuts, mesh, error);
    text_free(&cuts);
    sample_free(&raw);
    return status;
}
