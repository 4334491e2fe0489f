#include "formats/alembic/schemas.h"

#include "formats/spelling.h"

typedef struct KnownSchema {
    const char *prefix; /* a version follows */
    SchemaKind kind;
    const char *kind_name;
    const char *structure[STRUCTURE_COUNT];
} KnownSchema;

static const KnownSchema KNOWN[] = {
    {"AbcGeom_Xform_", SCHEMA_TRANSFORM, "transform"},
    {"AbcGeom_PolyMesh_", SCHEMA_MESH, "mesh", {".faceCounts", ".faceIndices"}},
    {"AbcGeom_SubD_", SCHEMA_MESH, "mesh", {".faceCounts", ".faceIndices"}},
    {"AbcGeom_Points_", SCHEMA_POINTS, "points", {NULL, ".pointIds"}},
    {"AbcGeom_Curve_",
     SCHEMA_CURVES,
     "curves",
     {"nVertices", NULL, "curveBasisAndType", ".orders", ".knots"}},
    {"AbcGeom_Camera_", SCHEMA_OTHER, "camera"},
    {"AbcGeom_Light_", SCHEMA_OTHER, "light"},
    {"AbcGeom_NuPatch_", SCHEMA_OTHER, "NURBS surface"},
    {"AbcGeom_FaceSet_", SCHEMA_GROUP, "face set"},
};

/* The attributes that the schemas have a place for, which come before any others of their names. */
static const char *const STANDARD[] = {".velocities", ".pointIds", ".widths", "width", "N", "uv"};

/* Names with a meaning, besides those of spelling.h. */
static const struct {
    const char *theirs;
    Attribute ours;
    double factor;
} MEANINGS[] = {
    {".velocities", {"v", ATTRIBUTE_VEC3, ROLE_NONE}, 1},
    {".pointIds", {"id", ATTRIBUTE_INT, ROLE_NONE}, 1},
    {".widths", {"pscale", ATTRIBUTE_FLOAT, ROLE_NONE}, .5},
    {"widths", {"pscale", ATTRIBUTE_FLOAT, ROLE_NONE}, .5},
    {"width", {"pscale", ATTRIBUTE_FLOAT, ROLE_NONE}, .5},
    {"N", {"N", ATTRIBUTE_VEC3, ROLE_NONE}, 1},
    {"normal", {"N", ATTRIBUTE_VEC3, ROLE_NONE}, 1},
    {"uv", {"uv", ATTRIBUTE_VEC2, ROLE_NONE}, 1},
    {"st", {"uv", ATTRIBUTE_VEC2, ROLE_NONE}, 1},
};

static const char *const SCOPE_NAMES[SCOPE_COUNT] = {"vtx", "fvr", "var", "uni", "con"};

typedef struct GeometryReader {
    Catalog *catalog;
    Compound geometry, others, indexed;
    size_t count;
    Param params[FRAME_MAX_ATTRIBUTES];
    Param color; /* the first, whatever its name; absent if there is none */
} GeometryReader;

static Status keep(Catalog *catalog, const void *bytes, size_t size, const void **copy,
                   Error *error) {
    TRY(catalog_spend(catalog, size, error));
    void *space = arena_allocate(&catalog->arena, 1, size);
    if (!space)
        return error_memory(error);
    *copy = memcpy(space, bytes, size);
    return STATUS_OK;
}

static bool is_taken(const GeometryReader *reader, const char *name) {
    for (size_t i = 0; i < reader->count; i++)
        if (strcmp(reader->params[i].attribute.name, name) == 0)
            return true;
    return strcmp(name, "P") == 0;
}

static Status add_param(GeometryReader *reader, Param param, Attribute attribute, Error *error) {
    if (is_taken(reader, attribute.name))
        return STATUS_OK;
    if (reader->count + 1 == FRAME_MAX_ATTRIBUTES)
        return error_set(error, STATUS_INVALID, "more than %d attributes; export fewer",
                         FRAME_MAX_ATTRIBUTES);
    param.attribute = attribute;
    reader->params[reader->count++] = param;
    return STATUS_OK;
}

static Status add_color(GeometryReader *reader, Param param, Error *error) {
    param.factor = param.values.type == NUMBER_UINT8 ? 1.0 / UINT8_MAX : 1;
    TRY(add_param(reader, param, BUILTIN_ATTRIBUTES[BUILTIN_CD], error));
    param.first = 3;
    return param.stride == 4 ? add_param(reader, param, BUILTIN_ATTRIBUTES[BUILTIN_ALPHA], error)
                             : STATUS_OK;
}

/* Null for a name that means nothing to us. */
static const Attribute *find_meaning(Span name, double *factor) {
    for (size_t i = 0; i < COUNT_OF(MEANINGS); i++) {
        if (span_is(name, MEANINGS[i].theirs)) {
            *factor = MEANINGS[i].factor;
            return &MEANINGS[i].ours;
        }
    }
    int builtin = spelling_builtin(name);
    return builtin >= 0 ? &BUILTIN_ATTRIBUTES[builtin] : NULL;
}

/* Colours may have an alpha, and texture coordinates a third number. */
static bool can_mean(const Attribute *meaning, unsigned stride) {
    unsigned components = ATTRIBUTE_TYPES[meaning->type].components;
    bool spare = strcmp(meaning->name, "Cd") == 0 || strcmp(meaning->name, "uv") == 0;
    return stride == components || (spare && stride == components + 1);
}

static AttributeType plain_type(const Param *param) {
    static const AttributeType floats[] = {
        [1] = ATTRIBUTE_FLOAT, ATTRIBUTE_VEC2, ATTRIBUTE_VEC3, ATTRIBUTE_VEC4};
    if (param->stride > 1 || param->values.type >= NUMBER_FLOAT16)
        return floats[param->stride];
    return param->values.type == NUMBER_UINT32 ? ATTRIBUTE_UINT : ATTRIBUTE_INT;
}

static Status name_param(GeometryReader *reader, const Member *member, Param param, Error *error) {
    Param meant = param;
    const Attribute *meaning = find_meaning(member->name, &meant.factor);
    if (meaning && can_mean(meaning, param.stride) && !is_taken(reader, meaning->name))
        return meaning == &BUILTIN_ATTRIBUTES[BUILTIN_CD]
                   ? add_color(reader, param, error)
                   : add_param(reader, meant, *meaning, error);
    if (reader->color.stride == 0 && param.stride >= 3 &&
        span_starts_with(metadata_value(member->metadata, "interpretation"), "rgb"))
        reader->color = param;
    Attribute own = {.type = plain_type(&param)};
    size_t length = span_length(member->name);
    if (length == 0 || length >= sizeof own.name || member->name.at[0] == '.' ||
        (meaning && span_is(member->name, meaning->name)))
        return STATUS_OK;
    memcpy(own.name, member->name.at, length);
    return strlen(own.name) == length ? add_param(reader, param, own, error) : STATUS_OK;
}

static ValueScope declared_scope(const Member *member) {
    Span name = metadata_value(member->metadata, "geoScope");
    for (int scope = 0; scope < SCOPE_COUNT; scope++)
        if (span_is(name, SCOPE_NAMES[scope]))
            return (ValueScope)scope;
    return member->compound || member->property.array ? SCOPE_VERTEX : SCOPE_OBJECT;
}

/* Passes over text, and values of more than four numbers. */
static Status read_param(GeometryReader *reader, const Member *member, Error *error) {
    Param param = {.values = member_numbers(member), .scope = declared_scope(member), .factor = 1};
    if (member->compound) {
        TRY(compound_read(reader->catalog, member->property.group, &reader->indexed, error));
        param.values = compound_numbers(&reader->indexed, ".vals");
        param.indices = compound_numbers(&reader->indexed, ".indices");
    }
    double repeats;
    if (!span_number(metadata_value(member->metadata, "arrayExtent"), &repeats) || !(repeats >= 1))
        repeats = 1;
    if (param.values.extent == 0 || param.values.extent * repeats > 4)
        return STATUS_OK;
    param.stride = param.values.extent * (unsigned)repeats;
    return name_param(reader, member, param, error);
}

static Status read_params(GeometryReader *reader, Error *error) {
    for (size_t i = 0; i < COUNT_OF(STANDARD); i++) {
        const Member *member = compound_find(&reader->geometry, STANDARD[i]);
        if (member)
            TRY(read_param(reader, member, error));
    }
    TRY(compound_enter(reader->catalog, &reader->geometry, ".arbGeomParams", &reader->others,
                       error));
    for (size_t i = 0; i < reader->others.count; i++)
        TRY(read_param(reader, &reader->others.members[i], error));
    bool unnamed_color = reader->color.stride > 0 && !is_taken(reader, "Cd");
    return unnamed_color ? add_color(reader, reader->color, error) : STATUS_OK;
}

static Status fill_geometry(GeometryReader *reader, const KnownSchema *known,
                            const Compound *properties, Schema *schema, Error *error) {
    TRY(compound_enter(reader->catalog, properties, ".geom", &reader->geometry, error));
    const Member *positions = compound_find(&reader->geometry, "P");
    if (!positions || positions->property.extent != 3 || positions->property.type >= NUMBER_STRING)
        return ogawa_damaged(error, "it has no positions");
    Geometry geometry = {member_numbers(positions), compound_numbers(&reader->geometry, "w")};
    for (int i = 0; i < STRUCTURE_COUNT; i++)
        if (known->structure[i])
            geometry.structure[i] = compound_numbers(&reader->geometry, known->structure[i]);
    TRY(read_params(reader, error));
    const void *copy;
    TRY(keep(reader->catalog, reader->params, reader->count * sizeof(Param), &copy, error));
    geometry.params = copy;
    geometry.param_count = reader->count;
    TRY(keep(reader->catalog, &geometry, sizeof geometry, &copy, error));
    schema->geometry = copy;
    return STATUS_OK;
}

static Status read_geometry(Catalog *catalog, const KnownSchema *known, const Compound *properties,
                            Schema *schema, Error *error) {
    GeometryReader reader = {catalog};
    Status status = fill_geometry(&reader, known, properties, schema, error);
    compound_free(&reader.geometry);
    compound_free(&reader.others);
    compound_free(&reader.indexed);
    return status;
}

static Status read_transform(Catalog *catalog, const Compound *properties, Schema *schema,
                             Error *error) {
    Compound members = {0};
    Status status = compound_enter(catalog, properties, ".xform", &members, error);
    Transform transform = {compound_numbers(&members, ".ops"), compound_numbers(&members, ".vals"),
                           compound_numbers(&members, ".inherits")};
    compound_free(&members);
    TRY(status);
    const void *copy;
    TRY(keep(catalog, &transform, sizeof transform, &copy, error));
    schema->transform = copy;
    return STATUS_OK;
}

Status schema_read(Catalog *catalog, Span metadata, const Compound *properties, Schema *schema,
                   Error *error) {
    Span name = metadata_value(metadata, "schema");
    *schema = (Schema){SCHEMA_GROUP, "group", compound_numbers(properties, "visible")};
    for (const KnownSchema *known = KNOWN; known < KNOWN + COUNT_OF(KNOWN); known++) {
        if (!span_starts_with(name, known->prefix))
            continue;
        schema->kind = known->kind;
        schema->kind_name = known->kind_name;
        if (known->kind == SCHEMA_TRANSFORM)
            return read_transform(catalog, properties, schema, error);
        bool geometry = known->kind != SCHEMA_GROUP && known->kind != SCHEMA_OTHER;
        return geometry ? read_geometry(catalog, known, properties, schema, error) : STATUS_OK;
    }
    if (span_empty(name))
        return STATUS_OK;
    schema->kind = SCHEMA_OTHER;
    return catalog_keep_name(catalog, name, &schema->kind_name, error);
}

void schema_visit(const Schema *schema, PropertyVisitor *visit, void *context) {
    visit(context, &schema->visible);
    if (schema->transform) {
        visit(context, &schema->transform->operations);
        visit(context, &schema->transform->values);
        visit(context, &schema->transform->inherits);
    }
    const Geometry *geometry = schema->geometry;
    if (!geometry)
        return;
    visit(context, &geometry->positions);
    visit(context, &geometry->weights);
    for (int i = 0; i < STRUCTURE_COUNT; i++)
        visit(context, &geometry->structure[i]);
    for (size_t i = 0; i < geometry->param_count; i++) {
        visit(context, &geometry->params[i].values);
        visit(context, &geometry->params[i].indices);
    }
}
