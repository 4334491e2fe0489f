#include "cli/describe.h"
#include "formats/alembic/alembic.h"

#include <math.h>

typedef struct Listing {
    JsonWriter *json;
    double fps; /* 0 if the file does not say */
} Listing;

static void write_range(JsonWriter *json, const char *key, double start, double end) {
    json_begin_array(json, key, JSON_INLINE);
    json_write_number(json, NULL, round(start * 1e6) / 1e6);
    json_write_number(json, NULL, round(end * 1e6) / 1e6);
    json_end_array(json);
}

static void write_geometry(const Listing *listing, const AlembicFacts *facts) {
    JsonWriter *json = listing->json;
    json_write_integer(json, "vertices", (int64_t)facts->vertex_count);
    if (facts->most_vertices > facts->vertex_count)
        json_write_integer(json, "most_vertices", (int64_t)facts->most_vertices);
    if (facts->part_name)
        json_write_integer(json, facts->part_name, (int64_t)facts->part_count);
    json_write_integer(json, "samples", (int64_t)facts->sample_count);
    if (facts->sample_count > 1) {
        write_range(json, "seconds", facts->start, facts->end);
        if (listing->fps > 0)
            write_range(json, "frames", facts->start * listing->fps, facts->end * listing->fps);
        json_write_string(json, "topology", facts->changes_topology ? "changing" : "constant");
    }
    if (facts->hidden)
        json_write_bool(json, "hidden", true);
    json_begin_object(json, "attributes", JSON_INLINE);
    for (size_t i = 0; i < facts->attribute_count; i++)
        json_write_string(json, facts->attributes[i].name,
                          ATTRIBUTE_TYPES[facts->attributes[i].type].name);
    json_end_object(json);
}

static void write_object(void *context, const AlembicFacts *facts) {
    const Listing *listing = context;
    json_begin_object(listing->json, facts->path, JSON_LINES);
    json_write_string(listing->json, "kind", facts->kind);
    if (facts->readable)
        write_geometry(listing, facts);
    json_end_object(listing->json);
}

Status describe_alembic(const char *path, JsonWriter *json, Error *error) {
    Alembic *archive;
    TRY(alembic_open(path, &archive, error));
    AlembicOrigin origin = alembic_origin(archive);
    json_write_string(json, "kind", "alembic");
    if (origin.application)
        json_write_string(json, "application", origin.application);
    if (origin.fps > 0)
        json_write_number(json, "fps", origin.fps);
    json_begin_object(json, "objects", JSON_LINES);
    Status status = alembic_survey(archive, write_object, &(Listing){json, origin.fps}, error);
    json_end_object(json);
    alembic_close(archive);
    return status;
}
