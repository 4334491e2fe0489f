/* The points and clips that a scene owns, and their digests. */
#include "scene/resolved.h"
#include "scene/sections.h"

Input *inputs_add(Reader *reader, bool from_file) {
    Input *input = reader_allocate(reader, 1, sizeof *input);
    if (input) {
        input->from_file = from_file;
        input->older = reader->store->inputs;
        reader->store->inputs = input;
    }
    return input;
}

void inputs_free(Input *inputs) {
    for (; inputs; inputs = inputs->older) {
        frame_destroy(inputs->owner);
        clip_close(inputs->clip);
    }
}

void inputs_warn_of_narrowing(Reader *reader, const Node *node, const Narrowing *narrowing,
                              const char *other_cure) {
    if (narrowing_shows(narrowing))
        reader_warn(
            reader, node,
            text_format(
                "these positions are so far from the origin that 32-bit floats move them by up "
                "to %.1g, and merge neighbours; subtract an offset such as (%.0f, %.0f, %.0f) "
                "from them first%s",
                narrowing->worst, narrowing->low[0], narrowing->low[1], narrowing->low[2],
                other_cure));
}

bool scene_points_are_baked(const Frame *points) {
    return ((const Input *)points)->from_bake;
}

uint64_t inputs_digest(const Input *inputs) {
    uint64_t digest = 0;
    for (; inputs; inputs = inputs->older)
        if (inputs->from_file)
            digest = digest_bytes(digest, &inputs->digest, sizeof inputs->digest);
    return digest;
}

uint64_t inputs_digest_animated(void) {
    return digest_named("animated", 0);
}

Status scene_visit_inputs(const Scene *scene, int32_t last, SceneInputVisitor *visit, void *context,
                          Error *error) {
    const SceneStore *store = (const SceneStore *)scene;
    size_t left = store->animated_inputs; /* the list has the newest first */
    uint64_t *digests = memory_allocate(left, sizeof *digests);
    if (!digests)
        return error_memory(error);
    for (size_t i = 0; i < store->samples.count && store->samples.entries[i].due <= last; i++) {
        const SampleEntry *entry = &store->samples.entries[i];
        digests[entry->input] += digest_bytes(entry->digest, &entry->frame, sizeof entry->frame);
    }
    Status status = STATUS_OK;
    for (const Input *input = store->inputs; input && status == STATUS_OK; input = input->older) {
        bool animated = left > 0 && input->digest == inputs_digest_animated();
        if (input->from_file)
            status = visit(
                context,
                &(SceneInput){input->path, animated, animated ? digests[--left] : input->digest},
                error);
    }
    memory_free(digests);
    return status;
}

/* Of the columns that say where points are, and how large. Other items can add others. */
static uint64_t digest_places(const Frame *points) {
    static const char *const NAMES[] = {"P", ".P_low", "kill_radius"};
    uint64_t digest = 0;
    for (size_t i = 0; points && points->source.info.count > 0 && i < COUNT_OF(NAMES); i++) {
        const FrameInfo *info = &points->source.info;
        int column = frame_find(info, NAMES[i]);
        if (column >= 0)
            digest = digest_bytes(digest, points->columns[column],
                                  info->count * attribute_row_bytes(info->attributes[column].type));
    }
    return digest;
}

static uint64_t digest_geometry(const Input *input) {
    if (!input->clip)
        return digest_places(input->owner);
    if (!clip_is_animated(input->clip))
        return input->digest;
    uint64_t digest = 0;
    for (size_t i = 0; i < clip_sample_count(input->clip); i++) {
        const ClipSample *sample = clip_sample(input->clip, i);
        digest = digest_bytes(digest, &sample->frame, sizeof sample->frame);
        digest = digest_bytes(digest, &sample->digest, sizeof sample->digest);
    }
    return digest;
}

bool scene_input_digest(const Scene *scene, const char *path, uint64_t *digest) {
    const Input *input = ((const SceneStore *)scene)->inputs;
    while (input && input->path != path)
        input = input->older;
    if (input)
        *digest = digest_geometry(input);
    return input != NULL;
}
