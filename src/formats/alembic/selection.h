/* The objects that a scene asks for, and what they have between them. */
#pragma once

#include "formats/alembic/archive.h"

/* An attribute that at least one of the objects has. */
typedef struct SelectedAttribute {
    Attribute attribute;
    bool at_corners; /* else at vertices */
} SelectedAttribute;

struct AlembicSelection {
    const Alembic *archive;
    ClipKind kind;
    size_t *objects; /* in the archive's order */
    size_t object_count;
    const char *knotless;
    double *times;
    size_t time_count;
    SelectedAttribute attributes[FRAME_MAX_ATTRIBUTES - 1]; /* besides P */
    size_t attribute_count;
};
