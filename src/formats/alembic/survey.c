/* What a file holds, from its index and the sizes of samples. */
#include "formats/alembic/archive.h"

#include <math.h>

static void note_samples(void *context, const Property *property) {
    AlembicFacts *facts = context;
    if (!property_changes(property))
        return;
    facts->sample_count = size_max(facts->sample_count, property->sample_count);
    facts->start = fmin(facts->start, sampling_time(property->sampling, 0));
    facts->end = fmax(facts->end, sampling_time(property->sampling, property->sample_count - 1));
}

/* Particles often begin with none. */
static Status count_most_vertices(FileReader *file, const Property *positions, uint64_t *most,
                                  Error *error) {
    for (uint32_t sample = positions->first_change; sample <= positions->last_change; sample++) {
        uint64_t numbers;
        TRY(property_count(file, positions, sample, &numbers, error));
        *most = size_max(*most, numbers / 3);
    }
    return STATUS_OK;
}

static Status survey_geometry(const Alembic *archive, size_t object, AlembicFacts *facts,
                              Error *error) {
    const AlembicObject *objects = archive->objects.items;
    const Schema *schema = objects[object].schema;
    const Geometry *geometry = schema->geometry;
    FileReader *file = archive->catalog.file;
    TRY(property_count(file, &geometry->positions, 0, &facts->vertex_count, error));
    TRY(property_count(file, &geometry->structure[STRUCTURE_COUNTS], 0, &facts->part_count, error));
    facts->hidden = objects[object].always_hidden;
    facts->vertex_count /= 3;
    facts->most_vertices = facts->vertex_count;
    TRY(count_most_vertices(file, &geometry->positions, &facts->most_vertices, error));
    if (schema->kind != SCHEMA_POINTS)
        facts->part_name = schema->kind == SCHEMA_MESH ? "faces" : "curves";
    for (int i = 0; i < STRUCTURE_COUNT; i++)
        facts->changes_topology |= property_changes(&geometry->structure[i]);
    for (size_t i = object; i > 0; i = objects[i].parent)
        schema_visit(objects[i].schema, note_samples, facts);
    facts->attributes[facts->attribute_count++] = BUILTIN_ATTRIBUTES[BUILTIN_P];
    for (size_t i = 0; i < geometry->param_count; i++)
        facts->attributes[facts->attribute_count++] = geometry->params[i].attribute;
    return STATUS_OK;
}

Status alembic_survey(const Alembic *archive, AlembicVisitor *visit, void *context, Error *error) {
    for (size_t i = 1; i < archive->objects.count; i++) {
        const AlembicObject *object = &archive->objects.items[i];
        if (!object->schema->geometry && object->schema->kind != SCHEMA_OTHER)
            continue;
        AlembicFacts facts = {object->path,      object->schema->kind_name,
                              .sample_count = 1, .readable = object->schema->geometry != NULL,
                              .start = INFINITY, .end = -INFINITY};
        if (facts.readable && survey_geometry(archive, i, &facts, error) != STATUS_OK)
            return archive_blame(archive, i, error);
        visit(context, &facts);
    }
    return STATUS_OK;
}
