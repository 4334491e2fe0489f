/* The two ends of a cache: its header, and the index that properties.h and archive.h describe. */
#include "formats/alembic/cache.h"

#include "formats/output.h"

#define POINTS "schema=AbcGeom_Points_v1;schemaBaseType=AbcGeom_GeomBase_v1"
#define TRANSFORM "schema=AbcGeom_Xform_v3"

enum {
    LIBRARY_VERSION = 10709, /* of the Alembic whose layout this is */
    WORD = 4,
};

typedef struct FileHeader {
    char magic[5];
    unsigned char finished, version[2];
    uint64_t root, identity;
} FileHeader;

/* With no root, that of an unfinished file. */
static FileHeader header_of(const Cache *cache, uint64_t root) {
    return (FileHeader){{'O', 'g', 'a', 'w', 'a'}, root ? 0xFF : 0, {0, 1}, root, cache->identity};
}

Status cache_recognize(const Cache *cache, FileReader *file, bool *begun, bool *finished,
                       Error *error) {
    FileHeader found = {0};
    if (file_size(file) >= sizeof found)
        TRY(file_read_at(file, 0, &found, sizeof found, error));
    FileHeader expected = header_of(cache, found.root);
    *begun = memcmp(&found, &expected, sizeof found) == 0;
    /* The root ends the file, with its count and six children. */
    *finished = *begun && found.root > 0 && found.root + 7 * sizeof(uint64_t) == file_size(file);
    return STATUS_OK;
}

Status cache_begin(const Cache *cache, Patchwork *file, Error *error) {
    FileHeader header = header_of(cache, 0);
    TRY(patchwork_resize(file, 0, error));
    patchwork_expect(file, cache->starts[cache->frame_count]);
    return patchwork_write(file, 0, &header, sizeof header, error);
}

/* Appends to the file. A failure is sticky. */
typedef struct Index {
    const Cache *cache;
    Patch patch;
    Status status;
    Error *error;
} Index;

/* A compound, or the children of an object, before it is written. Start from {0}. */
typedef struct Members {
    size_t count;
    uint64_t children[CACHE_MAX_SERIES + 2];
    Text headers;
} Members;

static void put_bytes(Index *index, const void *bytes, size_t size) {
    if (index->status == STATUS_OK)
        index->status = patch_write(&index->patch, bytes, size, index->error);
}

/* Gives where it was put. */
static uint64_t put_number(Index *index, uint64_t number) {
    uint64_t place = index->patch.offset + index->patch.pending.length;
    put_bytes(index, &number, sizeof number);
    return place;
}

static uint64_t put_data(Index *index, const void *bytes, size_t size) {
    uint64_t place = put_number(index, size);
    put_bytes(index, bytes, size);
    return place | OGAWA_DATA;
}

/* Frees the text. */
static uint64_t put_text(Index *index, Text *text) {
    index->patch.pending.failed |= text->failed;
    uint64_t place = put_data(index, text_string(text), text->length);
    text_free(text);
    return place;
}

static uint64_t put_group(Index *index, const uint64_t *children, size_t count) {
    uint64_t place = put_number(index, count);
    for (size_t i = 0; i < count; i++)
        put_number(index, children[i]);
    return place;
}

static uint64_t put_members(Index *index, Members *members) {
    members->children[members->count++] = put_text(index, &members->headers);
    return put_group(index, members->children, members->count);
}

static void append_string(Text *text, const char *string) {
    append_integer(text, strlen(string), WORD, false);
    text_append(text, string);
}

/* `word` is 0 for a compound. */
static void add_property(Members *members, uint64_t group, uint32_t word, size_t samples,
                         const char *name, const char *metadata) {
    Text *headers = &members->headers;
    members->children[members->count++] = group;
    append_integer(headers,
                   word | 2U << HEADER_WIDTH_AT | (uint32_t)METADATA_INLINE << HEADER_METADATA_AT,
                   WORD, false);
    if (word != 0)
        append_integer(headers, samples, WORD, false);
    if (word & HEADER_HAS_SAMPLING)
        append_integer(headers, 1, WORD, false);
    append_string(headers, name);
    append_string(headers, metadata);
}

static void add_series(Index *index, Members *members, size_t which, const char *name) {
    const Cache *cache = index->cache;
    const Series *series = &cache->series[which];
    bool array = series->content != SERIES_BOUNDS, steady = true;
    uint64_t group = put_number(index, cache->frame_count * (array ? 2 : 1));
    for (size_t frame = 0; frame < cache->frame_count; frame++) {
        put_number(index, cache_sample_offset(cache, frame, which) | OGAWA_DATA);
        if (array)
            put_number(index, OGAWA_DATA); /* one dimension, which follows from the size */
        steady &= !array || cache->counts[frame] == cache->counts[0];
    }
    uint32_t word = (array ? HEADER_ARRAY : HEADER_SCALAR) | series->type << HEADER_TYPE_AT |
                    series->extent << HEADER_EXTENT_AT | HEADER_HAS_SAMPLING |
                    (steady ? HEADER_SAME_SIZE : 0) |
                    (cache->frame_count == 1 ? HEADER_CONSTANT : 0);
    add_property(members, group, word, cache->frame_count, name, series->metadata);
}

static void add_compound(Index *index, Members *members, Members *inner, const char *name,
                         const char *metadata) {
    add_property(members, put_members(index, inner), 0, 0, name, metadata);
}

/* An object with at most one child, which has the group `child`. Readers take objects whose two
 * hashes agree for copies of one another, so these differ between caches and between objects. */
static uint64_t put_object(Index *index, Members *properties, uint64_t child, const char *suffix,
                           const char *metadata) {
    Members members = {1, {put_members(index, properties)}};
    if (child) {
        const char *name = index->cache->context.prim;
        members.children[members.count++] = child;
        append_integer(&members.headers, strlen(name) + strlen(suffix), WORD, false);
        text_printf(&members.headers, "%s%s%c", name, suffix, METADATA_INLINE);
        append_string(&members.headers, metadata);
    }
    const uint64_t hashes[] = {index->cache->identity, members.children[0], index->cache->identity,
                               child};
    text_append_bytes(&members.headers, hashes, sizeof hashes);
    return put_members(index, &members);
}

static uint64_t put_points(Index *index) {
    const Cache *cache = index->cache;
    Members schema = {0}, others = {0}, properties = {0};
    for (size_t i = 0; i < cache->series_count; i++)
        add_series(index, cache->series[i].standard ? &schema : &others, i, cache->series[i].name);
    if (others.count > 0)
        add_compound(index, &schema, &others, ".arbGeomParams", "");
    add_compound(index, &properties, &schema, ".geom", POINTS);
    return put_object(index, &properties, 0, NULL, NULL);
}

/* One sample with no operations, which is the identity. */
static uint64_t put_transform(Index *index, uint64_t points) {
    static const char inherits[SAMPLE_KEY_BYTES + 1] = {1, [SAMPLE_KEY_BYTES] = true};
    Members schema = {0}, properties = {0};
    uint64_t sample = put_data(index, inherits, sizeof inherits);
    add_property(&schema, put_group(index, &sample, 1),
                 HEADER_SCALAR | NUMBER_BOOL << HEADER_TYPE_AT | 1U << HEADER_EXTENT_AT |
                     HEADER_SAME_SIZE | HEADER_CONSTANT,
                 1, ".inherits", "");
    add_compound(index, &properties, &schema, ".xform", TRANSFORM);
    return put_object(index, &properties, points, "Shape",
                      POINTS ";schemaObjTitle=AbcGeom_Points_v1:.geom");
}

static uint64_t put_top(Index *index, uint64_t transform) {
    Members properties = {0};
    add_series(index, &properties, index->cache->series_count - 1, ".childBnds");
    return put_object(index, &properties, transform, "",
                      TRANSFORM ";schemaObjTitle=AbcGeom_Xform_v3:.xform");
}

static void append_sampling(Text *text, size_t samples, double period, const int32_t *frames,
                            size_t count, double fps) {
    append_integer(text, samples, WORD, false);
    text_append_bytes(text, &period, sizeof period);
    append_integer(text, count, WORD, false);
    for (size_t i = 0; i < count; i++)
        text_append_bytes(text, &(double){frames[i] / fps}, sizeof(double));
}

/* The first is the one that every file has. Frames that keep one stride need only their start. */
static uint64_t put_samplings(Index *index) {
    const Cache *cache = index->cache;
    const int32_t *frames = cache->numbers;
    double fps = cache->context.fps,
           stride = cache->frame_count > 1 ? (double)frames[1] - frames[0] : 1;
    bool even = true;
    for (size_t i = 1; i < cache->frame_count; i++)
        even &= (double)frames[i] - frames[i - 1] == stride;
    Text table = {0};
    append_sampling(&table, 1, 1, &(int32_t){0}, 1, 1);
    append_sampling(&table, cache->frame_count, even ? stride / fps : SAMPLING_ACYCLIC, frames,
                    even ? 1 : cache->frame_count, fps);
    return put_text(index, &table);
}

static uint64_t put_metadata(Index *index) {
    Text text = {0};
    text_append(&text, "FramesPerTimeUnit=");
    append_decimal(&text, index->cache->context.fps);
    text_append(&text, ";_ai_Application=Lodestone;_ai_DCC_FPS=");
    append_decimal(&text, index->cache->context.fps);
    return put_text(index, &text);
}

Status cache_finish(const Cache *cache, Patchwork *file, uint64_t *size, Error *error) {
    Index index = {cache, {file, cache->starts[cache->frame_count]}, .error = error};
    uint64_t root[6] = {[5] = OGAWA_DATA}; /* no metadata is given by number */
    root[0] = put_data(&index, &(int32_t){0}, WORD);
    root[1] = put_data(&index, &(int32_t){LIBRARY_VERSION}, WORD);
    root[2] = put_top(&index, put_transform(&index, put_points(&index)));
    root[3] = put_metadata(&index);
    root[4] = put_samplings(&index);
    FileHeader header = header_of(cache, put_group(&index, root, COUNT_OF(root)));
    if (index.status == STATUS_OK)
        index.status = patch_flush(&index.patch, error);
    text_free(&index.patch.pending);
    TRY(index.status);
    *size = index.patch.offset;
    TRY(patchwork_resize(file, *size, error));
    return patchwork_write(file, 0, &header, sizeof header, error);
}
