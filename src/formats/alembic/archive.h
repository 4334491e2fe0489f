/* The tree of objects in an open file.
 *
 * The root group holds two version numbers, the top object, the file's metadata, and the tables of
 * samplings and of metadata. An object's group holds its properties, its children, and their
 * headers. An instance is an object that names another, and stands for it with all that it holds.
 */
#pragma once

#include "formats/alembic/alembic.h"
#include "formats/alembic/schemas.h"

/* Each is followed by those below it, in order of name. The first is the top, which has none. */
typedef struct AlembicObject {
    const char *path, *name;
    size_t parent;
    int depth;
    bool always_hidden;
    size_t end; /* the first that is not below it */
    const Schema *schema;
    const char *source; /* the path that an instance names, until it is spelled out */
} AlembicObject;

typedef struct ObjectList {
    AlembicObject *items;
    size_t count, capacity;
} ObjectList;

struct Alembic {
    const char *path;
    Catalog catalog;
    AlembicOrigin origin;
    ObjectList objects;
};

/* Puts the file and the object in front of a message. */
Status archive_blame(const Alembic *archive, size_t object, Error *error);
