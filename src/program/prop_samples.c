#include "program/prop_samples.h"

#include "program/prop_planes.h"
#include "scene/pack.h"
#include "shaders/props/prop_layout.h"

#include <string.h>

static void pack_vertices(const Prop *prop, const Mesh *mesh, PropSample *sample) {
    const float *positions = mesh_positions(mesh);
    Placement placement = prop_placement(prop, &(Moment){0});
    sample->vectors[PROP_VERTICES] = mesh->vertices->source.info.count;
    for (size_t i = 0; i < sample->vectors[PROP_VERTICES]; i++, positions += 3) {
        double point[] = {positions[0], positions[1], positions[2]}, placed[3];
        if (prop->placed)
            placement_apply(&placement, point, placed);
        pack_vec3(sample->words[PROP_VERTICES] + 4 * i, prop->placed ? placed : point);
    }
}

static Triangles triangles_of(const Mesh *mesh, const PropSample *sample) {
    return (Triangles){(const void *)sample->words[PROP_VERTICES], mesh->triangles,
                       mesh->triangle_count};
}

/* `order` is null for the file's. */
static void add_faces(const Mesh *mesh, const uint32_t *order, PropSample *sample) {
    uint32_t *words = sample->words[PROP_FACES] + 4 * sample->vectors[PROP_FACES];
    for (size_t i = 0; i < mesh->triangle_count; i++, words += 4) {
        words[3] = order ? order[i] : (uint32_t)i;
        memcpy(words, mesh->triangles + 3 * (size_t)words[3], 3 * sizeof *words);
    }
    sample->vectors[PROP_FACES] += mesh->triangle_count;
}

static Status pack_topology(const Prop *prop, const Mesh *mesh, PropSample *sample, Error *error) {
    sample->vectors[PROP_FACES] = 0;
    if (prop->has_faces)
        add_faces(mesh, NULL, sample);
    if (!prop->has_tree)
        return STATUS_OK;
    Triangles triangles = triangles_of(mesh, sample);
    TRY(box_tree_build(&triangles, &sample->tree, error));
    add_faces(mesh, sample->tree.order, sample);
    return STATUS_OK;
}

static Status pack_triangles(const Prop *prop, const Mesh *mesh, bool new_topology,
                             PropSample *sample, Error *error) {
    pack_vertices(prop, mesh, sample);
    if (prop->shape || prop->of_lines)
        sample->vectors[PROP_VERTICES] = prop->room[PROP_VERTICES];
    if (prop->material && !new_topology)
        return STATUS_OK;
    prop_planes_pack(prop, mesh, sample->words[PROP_VERTICES]);
    if (new_topology)
        TRY(pack_topology(prop, mesh, sample, error));
    if (!prop->has_tree)
        return STATUS_OK;
    Triangles triangles = triangles_of(mesh, sample);
    box_tree_fit(&sample->tree, &triangles, prop->has_faces ? (uint32_t)mesh->triangle_count : 0,
                 sample->words[PROP_NODES]);
    sample->vectors[PROP_NODES] = LS_NODES_ROOT + sample->tree.node_count;
    return STATUS_OK;
}

static void pack_loose(const Prop *prop, const Mesh *mesh, PropSample *sample) {
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        uint32_t *pair = sample->words[PROP_VERTICES] + 8 * i,
                 *face = sample->words[PROP_FACES] + 4 * i;
        for (size_t corner = 0; corner < 3; corner++) {
            const float *point = mesh_positions(mesh) + (size_t)3 * mesh->triangles[3 * i + corner];
            pack_vec3(corner < 2 ? pair + 4 * corner : face,
                      (const double[]){point[0], point[1], point[2]});
        }
        face[3] = (uint32_t)i | LS_FACE_LOOSE;
    }
    prop_planes_pack(prop, mesh, sample->words[PROP_VERTICES]);
    sample->vectors[PROP_VERTICES] = prop->room[PROP_VERTICES];
    sample->vectors[PROP_FACES] = mesh->triangle_count;
}

static Status pack(const Prop *prop, const Mesh *mesh, bool new_topology, PropSample *sample,
                   Error *error) {
    if (prop->loose) {
        pack_loose(prop, mesh, sample);
        return STATUS_OK;
    }
    if (!prop->of_lines)
        return pack_triangles(prop, mesh, new_topology, sample, error);
    Mesh thin = *mesh;
    thin.triangle_count = mesh->line_count;
    thin.triangles = memory_allocate(mesh->line_count, 3 * sizeof(uint32_t));
    if (!thin.triangles)
        return error_memory(error);
    for (size_t corner = 0; corner < 3 * mesh->line_count; corner++)
        thin.triangles[corner] = mesh->lines[corner / 3 * 2 + (corner % 3 > 0)];
    Status status = pack_triangles(prop, &thin, new_topology, sample, error);
    memory_free(thin.triangles);
    return status;
}

static Status read_and_pack(const Prop *prop, size_t index, bool new_topology, PropSample *sample,
                            Error *error) {
    const Mesh *still = clip_still(prop->input->clip);
    if (still)
        return pack(prop, still, new_topology, sample, error);
    Mesh mesh = {0};
    TRY(clip_read(prop->input->clip, index, &mesh, error));
    Status status = pack(prop, &mesh, new_topology, sample, error);
    mesh_free(&mesh);
    return status;
}

/* The last sample goes first, so that the host never has two. */
static Status read_voxels(const Prop *prop, size_t index, PropSample *sample, Error *error) {
    Voxels voxels;
    prop_sample_free(sample);
    TRY(clip_read_voxels(prop->input->clip, index, &voxels, error));
    sample->words[PROP_VERTICES] = voxels.words;
    sample->vectors[PROP_VERTICES] = voxels.facts.vectors;
    return STATUS_OK;
}

/* A topology is always taken from its first sample, so that a resumed run has the same words. */
Status prop_sample_read(const Prop *prop, size_t index, PropSample *sample, Error *error) {
    if (clip_has_voxels(prop->input->clip))
        return read_voxels(prop, index, sample, error);
    for (PropArray array = 0; array < PROP_ARRAY_COUNT; array++) {
        if (!sample->words[array])
            sample->words[array] = memory_allocate(prop->room[array], 4 * sizeof(uint32_t));
        if (!sample->words[array])
            return error_memory(error);
    }
    size_t topology = clip_sample(prop->input->clip, index)->topology;
    bool known = sample->knows_topology && sample->topology == topology;
    sample->knows_topology = known;
    if (!known)
        TRY(read_and_pack(prop, topology, true, sample, error));
    sample->knows_topology = true;
    sample->topology = topology;
    return known || index != topology ? read_and_pack(prop, index, false, sample, error)
                                      : STATUS_OK;
}

void prop_sample_free(PropSample *sample) {
    for (PropArray array = 0; array < PROP_ARRAY_COUNT; array++)
        memory_free(sample->words[array]);
    box_tree_free(&sample->tree);
    *sample = (PropSample){0};
}

bool prop_array_follows_topology(const Prop *prop, PropArray array) {
    return array == PROP_FACES || (array == PROP_NODES && prop->material);
}
