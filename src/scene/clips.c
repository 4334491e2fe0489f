#include "scene/clips.h"

#include "base/hash.h"
#include "formats/table.h"
#include "scene/sections.h"

#include <inttypes.h>
#include <math.h>

const char *const CLIP_AXIS_NAMES[] = {[CLIP_Y_UP] = "Y", [CLIP_Z_UP] = "Z", NULL};

const char *const CLIP_COLOR_NAMES[] = {[CLIP_COLORS_AUTO] = "auto",
                                        [CLIP_COLORS_LINEAR] = "linear",
                                        [CLIP_COLORS_SRGB] = "srgb",
                                        NULL};

static void add_object_path(Reader *reader, const Node *node, const char **paths, size_t *count) {
    const char *path = json_string(node->json);
    if (!path || !*path)
        reader_expected(reader, node, "an object's path, such as \"/hero/body\"");
    else if ((paths[*count] = reader_copy(reader, path)))
        ++*count;
}

static void read_object_paths(Reader *reader, const Node *node, const Key *key, void *record) {
    ClipInput *input = key_field(key, record);
    bool listed = json_type(node->json) == JSON_ARRAY && node_count(node) > 0;
    if (listed && !reader_container(reader, node, JSON_ARRAY, CLIP_MAX_PATHS))
        return;
    const char **paths = reader_allocate(reader, listed ? node_count(node) : 1, sizeof *paths);
    input->paths = paths;
    if (paths && !listed)
        add_object_path(reader, node, paths, &input->path_count);
    if (paths && listed)
        FOR_EACH_NODE (item, node)
            add_object_path(reader, &item, paths, &input->path_count);
}

const KeyKind KIND_OBJECT_PATHS = {
    .read = read_object_paths,
    .schema = JSON_TEXT({
        "type" : [ "string", "array" ],
        "minLength" : 1,
        "minItems" : 1,
        "items" : {"type" : "string", "minLength" : 1}
    }),
};

static void read_column_names(Reader *reader, const Node *node, const Key *key, void *record) {
    TableHints *hints = key_field(key, record);
    if (!reader_container(reader, node, JSON_ARRAY, TABLE_MAX_COLUMNS))
        return;
    if (node_count(node) < 3)
        reader_expected(reader, node, "a name for every column, such as [\"x\", \"y\", \"z\"]");
    const char **names = reader_allocate(reader, node_count(node), sizeof *names);
    hints->names = names;
    FOR_EACH_NODE (item, node) {
        const char *name = json_string(item.json);
        if (!name)
            reader_expected(reader, &item, "a name in quotes, or \"\" to pass the column over");
        if (names && (names[hints->name_count] = reader_copy(reader, name ? name : "")))
            hints->name_count++;
    }
}

const KeyKind KIND_COLUMN_NAMES = {
    .read = read_column_names,
    .schema = JSON_TEXT({"type" : "array", "minItems" : 3, "items" : {"type" : "string"}}),
};

/* As digest_bytes of the three positions of each triangle in turn. */
static uint64_t digest_triangles(const Mesh *mesh) {
    const float *positions = mesh_positions(mesh);
    Hasher hasher;
    hash_begin(&hasher);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        hash_update(&hasher, positions + (size_t)3 * mesh->triangles[i], 3 * sizeof(float));
    const uint64_t pair[] = {0, hash_end(&hasher)};
    return hash_bytes(pair, sizeof pair) | 1;
}

static void note_sequence_files(Reader *reader, const Clip *clip) {
    Text path = {0};
    for (size_t i = 0; !reader->out_of_memory && clip_print_sequence_file(clip, i, &path); i++) {
        reader->out_of_memory |= path.failed;
        reader_note_path(reader, reader_copy(reader, text_string(&path)));
        text_truncate(&path, 0);
    }
    text_free(&path);
}

static double first_frame(const Reader *reader) {
    const Timeline *time = &reader->store->scene.time;
    return (double)time->start - time->preroll;
}

static void warn_of_knots(Reader *reader, const Node *file, const Clip *clip) {
    if (clip_knotless(clip))
        reader_warn(reader, file,
                    text_format("has no knots for the NURBS of %s, so they are guessed, and the "
                                "curve may differ from the one drawn; make it a Bezier or a poly "
                                "curve, and export it again",
                                clip_knotless(clip)));
}

static void warn_of_timing(Reader *reader, const Node *file, const Clip *clip) {
    const Timeline *time = &reader->store->scene.time;
    ClipOffer offer = clip_offer(clip);
    if (offer.first_frame == offer.last_frame)
        return;
    if (offer.fps > 0 && fabs(offer.fps / time->fps - 1) > 1e-4)
        reader_warn(reader, file,
                    text_format("was exported at %.6g frames a second and the scene has %.6g, so "
                                "it keeps its speed but not its frame numbers; to keep both, set "
                                "time.fps",
                                offer.fps, time->fps));
    if (offer.last_frame < first_frame(reader) || offer.first_frame > time->end)
        reader_warn(reader, file,
                    text_format("has frames %.10g to %.10g and the scene %.10g to %d, so it stands "
                                "still; set time.start",
                                offer.first_frame, offer.last_frame, first_frame(reader),
                                time->end));
}

void clip_input_warn_of(Reader *reader, const Node *file, const Clip *clip, const char *attribute) {
    const Remark *doubt = remarks_find(clip_remarks(clip), REMARK_DOUBT, attribute);
    if (doubt)
        reader_warn(reader, file, memory_copy_string(doubt->message));
}

static void pass_on_remarks(Reader *reader, const Node *file, const Clip *clip) {
    const Remarks *remarks = clip_remarks(clip);
    reader->store->scene.inputs_corrected |= remarks->corrected;
    for (size_t i = 0; i < remarks->count; i++)
        if (!remarks->items[i].attribute)
            reader_warn(reader, file, memory_copy_string(remarks->items[i].message));
    clip_input_warn_of(reader, file, clip, "P");
    uint64_t skipped = 0, kept = 0;
    for (size_t i = 0; i < clip_sample_count(clip); i++) {
        skipped += clip_sample(clip, i)->skipped;
        kept += clip_sample(clip, i)->vertex_count;
    }
    const char *place =
        skipped > 0 && reader->mistake_count == 0 ? reader_place(reader, file) : NULL;
    if (place)
        report(reader->reporter, kept > 0 ? REPORT_NOTE : REPORT_WARNING,
               "%s: skip_invalid leaves out %" PRIu64 " of %" PRIu64 " rows", place, skipped,
               skipped + kept);
}

Input *clip_input_load(Reader *reader, const Node *node, ClipInput *input, ClipKind kind,
                       const double *instant) {
    const Timeline *time = &reader->store->scene.time;
    double first = instant ? *instant : first_frame(reader);
    const ClipRequest request = {.file = input->file,
                                 .paths = input->paths,
                                 .path_count = input->path_count,
                                 .kind = kind,
                                 .up_axis = input->up_axis,
                                 .color_space = input->color_space,
                                 .bare = input->bare,
                                 .hints = input->hints,
                                 .used = input->used,
                                 .used_count = input->used_count,
                                 .first_frame = first,
                                 .last_frame = instant ? -INFINITY : fmax(time->end, first + 1),
                                 .fps = time->fps,
                                 .voxels = input->voxels};
    Node file = node_member(node, "file");
    Input *owner = input->file ? inputs_add(reader, true) : NULL;
    Error error = {0};
    if (!owner || !reader_accept(reader, &file, clip_open(&request, &owner->clip, &error), &error))
        return NULL;
    owner->path = input->file;
    note_sequence_files(reader, owner->clip);
    pass_on_remarks(reader, &file, owner->clip);
    warn_of_timing(reader, &file, owner->clip);
    warn_of_knots(reader, &file, owner->clip);
    return owner;
}

/* A sample counts as soon as the one before it is left behind. */
static int32_t find_due(const Reader *reader, const Clip *clip, size_t index) {
    double due = index > 0 ? floor(clip_sample(clip, index - 1)->frame) + 1 : -INFINITY;
    return (int32_t)fmax(due <= first_frame(reader) + 1 ? first_frame(reader) : due, INT32_MIN);
}

uint64_t clip_input_log(Reader *reader, const Clip *clip) {
    SceneStore *store = reader->store;
    SampleEntry entry = {.input = store->animated_inputs++, .file = ""};
    Text path = {0};
    for (size_t i = 0; i < clip_sample_count(clip) && !reader->out_of_memory; i++) {
        text_truncate(&path, 0);
        clip_print_file(clip, i, &path);
        if (strcmp(entry.file, text_string(&path)) != 0)
            entry.file = reader_copy(reader, text_string(&path));
        entry.due = find_due(reader, clip, i);
        entry.frame = clip_sample(clip, i)->frame;
        entry.digest = clip_sample(clip, i)->digest;
        reader->out_of_memory |=
            path.failed || sample_log_add(&store->samples, entry, &(Error){0}) != STATUS_OK;
    }
    text_free(&path);
    return inputs_digest_animated();
}

void clip_input_open(Reader *reader, const Node *node, ClipInput *input, ClipKind kind) {
    Input *owner = clip_input_load(reader, node, input, kind, NULL);
    if (!owner)
        return;
    const Clip *clip = input->clip = owner->clip;
    if (clip_is_animated(clip))
        owner->digest = clip_input_log(reader, clip);
    else if (kind == CLIP_MESH && input->bare)
        owner->digest = digest_triangles(clip_still(clip));
    else
        owner->digest = clip_sample(clip, 0)->digest;
    Node file = node_member(node, "file");
    if (kind != CLIP_VOXELS)
        inputs_warn_of_narrowing(reader, &file, clip_narrowing(clip), "");
}
