/* What an object's properties mean: where its numbers are, and what Lodestone calls them. */
#pragma once

#include "formats/alembic/properties.h"
#include "frame/frame.h"

typedef enum SchemaKind {
    SCHEMA_GROUP,
    SCHEMA_TRANSFORM,
    SCHEMA_MESH, /* a PolyMesh, or the cage of a SubD */
    SCHEMA_POINTS,
    SCHEMA_CURVES,
    SCHEMA_OTHER, /* such as a camera */
} SchemaKind;

/* What an attribute has one value for. */
typedef enum ValueScope {
    SCOPE_VERTEX,
    SCOPE_CORNER,
    SCOPE_VARYING, /* each end of a curve's spans; on anything else, each vertex */
    SCOPE_PART,    /* each face or curve */
    SCOPE_OBJECT,
    SCOPE_COUNT,
} ValueScope;

/* An attribute of one object. Its values are `factor` times the file's. */
typedef struct Param {
    Attribute attribute;
    Property values, indices; /* with indices, those say which value each takes */
    ValueScope scope;         /* as declared, which is not always true */
    unsigned stride, first;   /* numbers in a value, and the first of those that is taken */
    double factor;
} Param;

/* The properties that must be alike in two samples for them to be interpolated. */
typedef enum Structure {
    STRUCTURE_COUNTS,   /* of each face's corners, or each curve's control points */
    STRUCTURE_VERTICES, /* each corner's vertex, or each point's id */
    STRUCTURE_BASIS,    /* and the rest, of curves */
    STRUCTURE_ORDERS,
    STRUCTURE_KNOTS,
    STRUCTURE_COUNT,
} Structure;

typedef struct Geometry {
    Property positions, weights;
    Property structure[STRUCTURE_COUNT];
    size_t param_count;
    const Param *params;
} Geometry;

typedef struct Transform {
    Property operations, values, inherits;
} Transform;

typedef struct Schema {
    SchemaKind kind;
    const char *kind_name;
    Property visible; /* 0 hidden, 1 visible, -1 as its parent is */
    const Transform *transform;
    const Geometry *geometry;
} Schema;

/* From an object's metadata and its properties. What it points to is the catalog's. */
Status schema_read(Catalog *catalog, Span metadata, const Compound *properties, Schema *schema,
                   Error *error);

typedef void PropertyVisitor(void *context, const Property *property);

/* Visits all that it has, absent or not. */
void schema_visit(const Schema *schema, PropertyVisitor *visit, void *context);
