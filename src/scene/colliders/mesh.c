#include "scene/clips.h"
#include "scene/colliders/collider.h"

static const Key KEY_TABLE[] = {
    {"size", &KIND_VECTOR, "Scales the mesh.", AT(Collider, size),
     .flags = KEY_ANIMATED | KEY_BROADCAST, .initial = {1, 1, 1}},
    CLIP_KEYS(Collider, input),
};

static void check_samples(Reader *reader, const Node *file, const Clip *clip) {
    bool warned = false;
    for (size_t i = 0; i < clip_sample_count(clip); i++) {
        const ClipSample *sample = clip_sample(clip, i);
        if (sample->triangle_count > SCENE_MAX_COLLIDER_TRIANGLES) {
            reader_mistake(reader, file, "%llu triangles are more than a collider's limit of %d",
                           (unsigned long long)sample->triangle_count,
                           SCENE_MAX_COLLIDER_TRIANGLES);
            return;
        }
        if (sample->topology > 0 && !warned)
            reader_warn(reader, file,
                        text_format("the mesh has other polygons from frame %g on, so it jumps "
                                    "there, and pushes no particle that it jumps over; export it "
                                    "with the same polygons on every frame, if you can",
                                    sample->frame));
        warned |= sample->topology > 0;
    }
}

static void finish(Reader *reader, const Node *node, void *record, bool sound) {
    Collider *collider = record;
    Node inside = node_member(node, "inside"), file = node_member(node, "file");
    if (collider->inside)
        reader_mistake(reader, &inside,
                       "a mesh has two sides, and keeps each particle on the one where it was "
                       "born; remove this key");
    collider->input.bare = true;
    if (sound)
        clip_input_open(reader, node, &collider->input, CLIP_MESH);
    if (collider->input.clip)
        check_samples(reader, &file, collider->input.clip);
}

const ColliderDescriptor COLLIDER_MESH = {
    .variant = {"mesh", "a mesh", KEYS(KEY_TABLE), .finish = finish},
};
