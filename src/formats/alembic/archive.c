#include "formats/alembic/archive.h"

#include "base/gzip.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROOT_TOP = 2,
    ROOT_METADATA,
    ROOT_SAMPLINGS,
    ROOT_METADATA_TABLE,
    OBJECT_DIGEST_BYTES = 32, /* after the headers of its children */
    SAMPLING_LEAST_BYTES = 24,
};

typedef struct PathEntry {
    const char *path;
    size_t object;
} PathEntry;

/* In order of name; 0 for none. */
typedef struct Family {
    size_t first_child, next_sibling;
} Family;

typedef struct Opener {
    Catalog *catalog;
    Text bytes, path;
    Compound properties;
    Numbers numbers;
    ObjectList stored; /* as the file has them */
    PathEntry *by_path;
    Family *families; /* of each that is stored */
} Opener;

static Status read_samplings(Opener *opener, OgawaGroup root, Error *error) {
    Catalog *catalog = opener->catalog;
    TRY(catalog_load(catalog, root, ROOT_SAMPLINGS, &opener->bytes, error));
    OgawaCursor cursor = {opener->bytes.bytes, opener->bytes.length};
    Sampling *samplings =
        arena_allocate(&catalog->arena, cursor.left / SAMPLING_LEAST_BYTES + 1, sizeof(Sampling));
    if (!samplings)
        return error_memory(error);
    catalog->samplings = samplings;
    for (; cursor.left > 0; catalog->sampling_count++)
        TRY(sampling_parse(&cursor, &catalog->arena, samplings + catalog->sampling_count, error));
    return STATUS_OK;
}

static Status read_metadata_table(Opener *opener, OgawaGroup root, Error *error) {
    Catalog *catalog = opener->catalog;
    TRY(catalog_load(catalog, root, ROOT_METADATA_TABLE, &opener->bytes, error));
    char *table = arena_allocate(&catalog->arena, opener->bytes.length, 1);
    if (!table)
        return error_memory(error);
    memcpy(table, opener->bytes.bytes, opener->bytes.length);
    OgawaCursor cursor = {table, opener->bytes.length};
    catalog->metadata[catalog->metadata_count++] = span_of("", 0);
    while (cursor.left > 0 && catalog->metadata_count < COUNT_OF(catalog->metadata)) {
        Span metadata = ogawa_take_span(&cursor, 1);
        if (cursor.overrun)
            return ogawa_damaged(error, "its table of metadata cannot be read");
        catalog->metadata[catalog->metadata_count++] = metadata;
    }
    return STATUS_OK;
}

static Status read_origin(Opener *opener, OgawaGroup root, AlembicOrigin *origin, Error *error) {
    static const char *const FPS_KEYS[] = {"_ai_DCC_FPS", "FramesPerTimeUnit"};
    TRY(catalog_load(opener->catalog, root, ROOT_METADATA, &opener->bytes, error));
    Span metadata = span_of(opener->bytes.bytes, opener->bytes.length);
    double fps;
    for (size_t i = 0; i < COUNT_OF(FPS_KEYS); i++)
        if (span_number(metadata_value(metadata, FPS_KEYS[i]), &fps) && fps > 0 && isfinite(fps))
            origin->fps = fps;
    Span application = metadata_value(metadata, "_ai_Application");
    if (span_empty(application))
        return STATUS_OK;
    return catalog_keep_name(opener->catalog, application, &origin->application, error);
}

/* Adds one below `parent`, with its path and nothing else. */
static Status add_object(Opener *opener, ObjectList *list, size_t parent, Span name, int depth,
                         Error *error) {
    if (depth > ALEMBIC_MAX_DEPTH)
        return error_set(error, STATUS_INVALID,
                         "objects are nested more than %d deep, or within themselves; export them "
                         "with their hierarchy flattened",
                         ALEMBIC_MAX_DEPTH);
    if (list->count > ALEMBIC_MAX_OBJECTS)
        return error_set(error, STATUS_INVALID,
                         "more than %d objects, counting instances; join some, or export fewer",
                         ALEMBIC_MAX_OBJECTS);
    if (!memory_reserve(&list->items, &list->capacity, list->count + 1, sizeof(AlembicObject)))
        return error_memory(error);
    Text *path = &opener->path;
    text_truncate(path, 0);
    if (list->count > 0)
        text_printf(path, "%s/", list->items[parent].path);
    text_append_bytes(path, name.at, span_length(name));
    TRY(text_check(path, error));
    AlembicObject *object = &list->items[list->count++];
    TRY(catalog_keep_name(opener->catalog, span_of(text_string(path), path->length), &object->path,
                          error));
    object->name = object->path + path->length - span_length(name);
    object->parent = parent;
    object->depth = depth;
    return STATUS_OK;
}

static Status read_source(Opener *opener, AlembicObject *object, Error *error) {
    const Member *member = compound_find(&opener->properties, ".instanceSource");
    if (!member || member->property.type != NUMBER_STRING)
        return ogawa_damaged(error, "an instance names no object");
    TRY(property_read(opener->catalog->file, &member->property, 0, &opener->numbers, error));
    TRY(catalog_spend(opener->catalog, opener->numbers.count, error));
    const char *source = opener->numbers.count > 0 ? opener->numbers.bytes.bytes : "?";
    return catalog_keep_name(opener->catalog, span_of_string(source), &object->source, error);
}

static Status read_properties(Opener *opener, OgawaGroup group, Span metadata,
                              AlembicObject *object, Error *error) {
    Catalog *catalog = opener->catalog;
    OgawaGroup properties = {0};
    if (group.count > 0)
        TRY(ogawa_group(catalog->file, group, 0, &properties, error));
    TRY(compound_read(catalog, properties, &opener->properties, error));
    if (span_is(metadata_value(metadata, "isInstance"), "1"))
        return read_source(opener, object, error);
    Schema *schema = arena_allocate(&catalog->arena, 1, sizeof *schema);
    if (!schema)
        return error_memory(error);
    object->schema = schema;
    return schema_read(catalog, metadata, &opener->properties, schema, error);
}

typedef struct ObjectHeader {
    Span name, metadata;
    OgawaGroup group;
} ObjectHeader;

static Status read_object(Opener *opener, ObjectHeader header, size_t parent, int depth,
                          Error *error);

static Status read_children(Opener *opener, OgawaGroup group, Text *headers, size_t parent,
                            int depth, Error *error) {
    if (group.count < 2)
        return STATUS_OK;
    TRY(catalog_load(opener->catalog, group, group.count - 1, headers, error));
    OgawaCursor cursor = {headers->bytes,
                          headers->length - size_min(headers->length, OBJECT_DIGEST_BYTES)};
    for (uint64_t child = 1; cursor.left > 0; child++) {
        Span name = ogawa_take_span(&cursor, 4);
        unsigned number = ogawa_take_number(&cursor, 1);
        Span metadata = catalog_take_metadata(opener->catalog, &cursor, number, 4);
        if (cursor.overrun || span_empty(name))
            return ogawa_damaged(error, "an object's header cannot be read");
        ObjectHeader header = {name, metadata};
        TRY(ogawa_group(opener->catalog->file, group, child, &header.group, error));
        TRY(read_object(opener, header, parent, depth + 1, error));
    }
    return STATUS_OK;
}

static Status read_object(Opener *opener, ObjectHeader header, size_t parent, int depth,
                          Error *error) {
    ObjectList *stored = &opener->stored;
    size_t index = stored->count;
    TRY(add_object(opener, stored, parent, header.name, depth, error));
    AlembicObject *object = &stored->items[index];
    if (read_properties(opener, header.group, header.metadata, object, error) != STATUS_OK)
        return error_prefix(error, "%s: ", index > 0 ? object->path : "/");
    Text headers = {0};
    Status status = read_children(opener, header.group, &headers, index, depth, error);
    text_free(&headers);
    return status;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const PathEntry *)a)->path, ((const PathEntry *)b)->path);
}

/* Blender writes the same objects in another order each time, which should move no particle. */
static Status sort_by_path(Opener *opener, Error *error) {
    const AlembicObject *stored = opener->stored.items;
    size_t count = opener->stored.count;
    PathEntry *entries = opener->by_path = memory_allocate(count, sizeof(PathEntry));
    opener->families = memory_allocate(count, sizeof(Family));
    if (!entries || !opener->families)
        return error_memory(error);
    for (size_t i = 0; i < count; i++)
        entries[i] = (PathEntry){stored[i].path, i};
    qsort(entries, count, sizeof *entries, compare_paths);
    for (size_t i = count; i-- > 1;) {
        if (compare_paths(&entries[i], &entries[i - 1]) == 0)
            return ogawa_damaged(error, "two objects have the same path");
        Family *above = &opener->families[stored[entries[i].object].parent];
        opener->families[entries[i].object].next_sibling = above->first_child;
        above->first_child = entries[i].object;
    }
    return STATUS_OK;
}

/* Moves `index` from an instance to what it stands for. */
static Status follow_instance(const Opener *opener, size_t *index, Error *error) {
    const AlembicObject *stored = opener->stored.items, *instance = &stored[*index];
    for (int hops = 0; stored[*index].source; hops++) {
        PathEntry wanted = {stored[*index].source};
        const PathEntry *found =
            bsearch(&wanted, opener->by_path, opener->stored.count, sizeof wanted, compare_paths);
        if (!found || hops == ALEMBIC_MAX_DEPTH)
            return error_set(error, STATUS_INVALID,
                             "%s: an instance of \"%s\", which the file does not hold; export it "
                             "again without instancing",
                             instance->path, wanted.path);
        *index = found->object;
    }
    return STATUS_OK;
}

static Status find_if_hidden(Opener *opener, AlembicObject *object, bool parent_hidden,
                             Error *error) {
    const Property *visible = &object->schema->visible;
    uint64_t count;
    if (property_changes(visible))
        return STATUS_OK;
    TRY(property_count(opener->catalog->file, visible, 0, &count, error));
    if (count > 1)
        return ogawa_damaged(error, "a sample has the wrong size");
    TRY(property_read(opener->catalog->file, visible, 0, &opener->numbers, error));
    double said = count > 0 ? numbers_at(&opener->numbers, 0) : -1;
    object->always_hidden = said >= 0 ? said == 0 : parent_hidden;
    return STATUS_OK;
}

static Status spell_out(Opener *opener, size_t from, ObjectList *objects, size_t parent, int depth,
                        Error *error) {
    const AlembicObject *stored = opener->stored.items;
    size_t index = objects->count;
    TRY(add_object(opener, objects, parent, span_of_string(stored[from].name), depth, error));
    TRY(follow_instance(opener, &from, error));
    objects->items[index].schema = stored[from].schema;
    if (index > 0)
        TRY(find_if_hidden(opener, &objects->items[index], objects->items[parent].always_hidden,
                           error));
    const Family *families = opener->families;
    for (size_t child = families[from].first_child; child; child = families[child].next_sibling)
        TRY(spell_out(opener, child, objects, index, depth + 1, error));
    objects->items[index].end = objects->count;
    return STATUS_OK;
}

static Status read_index(Opener *opener, Alembic *archive, Error *error) {
    OgawaGroup root;
    ObjectHeader top = {span_of("", 0), span_of("", 0)};
    TRY(ogawa_root(archive->catalog.file, &root, error));
    TRY(read_samplings(opener, root, error));
    TRY(read_metadata_table(opener, root, error));
    TRY(read_origin(opener, root, &archive->origin, error));
    TRY(ogawa_group(archive->catalog.file, root, ROOT_TOP, &top.group, error));
    TRY(read_object(opener, top, 0, 0, error));
    TRY(sort_by_path(opener, error));
    return spell_out(opener, 0, &archive->objects, 0, 0, error);
}

static Status open_file(const char *path, Alembic *archive, Error *error) {
    archive->path = arena_copy_string(&archive->catalog.arena, path);
    if (!archive->path)
        return error_memory(error);
    TRY(gzip_open(path, &archive->catalog.file, error));
    Opener opener = {&archive->catalog};
    Status status = read_index(&opener, archive, error);
    text_free(&opener.bytes);
    text_free(&opener.path);
    compound_free(&opener.properties);
    numbers_free(&opener.numbers);
    memory_free(opener.stored.items);
    memory_free(opener.by_path);
    memory_free(opener.families);
    return status == STATUS_OK ? status : error_prefix(error, "%s: ", path);
}

Status alembic_recognize(const char *path, bool *found, Error *error) {
    FileFacts facts;
    TRY(file_examine(path, &facts, error));
    *found = false;
    if (facts.kind != FILE_REGULAR)
        return STATUS_OK;
    char head[6] = {0};
    size_t length = sizeof head - 1;
    TRY(gzip_peek(path, head, &length, error));
    bool cut_short = strncmp(head, "Ogawa", length) == 0;
    *found = strcmp(head, "Ogawa") == 0 ||
             (gzip_has_extension(path, "abc") && (cut_short || text_starts_with(head, "\x89HDF")));
    return STATUS_OK;
}

Status alembic_open(const char *path, Alembic **archive, Error *error) {
    *archive = memory_allocate(1, sizeof(Alembic));
    Status status = *archive ? open_file(path, *archive, error) : error_memory(error);
    if (status != STATUS_OK) {
        alembic_close(*archive);
        *archive = NULL;
    }
    return status;
}

void alembic_close(Alembic *archive) {
    if (!archive)
        return;
    file_close(archive->catalog.file);
    arena_free(&archive->catalog.arena);
    memory_free(archive->objects.items);
    memory_free(archive);
}

AlembicOrigin alembic_origin(const Alembic *archive) {
    return archive->origin;
}

Status archive_blame(const Alembic *archive, size_t object, Error *error) {
    return error_prefix(error, "%s: %s: ", archive->path, archive->objects.items[object].path);
}
