/* The keys that limit a force, a collider or a kernel to some particles, times or places. */
#pragma once

#include "scene/keys.h"

/* The field is Groups. The scene's sources must have been read. */
extern const KeyKind KIND_GROUPS;

/* The field is a Region. */
extern const KeyKind KIND_REGION;
extern const Section REGION_SECTION;

/* clang-format off */
#define SCOPE_KEYS(type) \
    {"only", &KIND_GROUPS, "It acts only on the particles of the sources with these names.", \
     AT(type, scope.only)}, \
    {"from", &KIND_SCALAR, "When it begins to act; by default, it always has.", \
     AT(type, scope.from), .flags = KEY_INSTANT | KEY_NO_DEFAULT}, \
    {"until", &KIND_SCALAR, "When it ceases to; by default, never.", \
     AT(type, scope.until), .flags = KEY_INSTANT | KEY_NO_DEFAULT}
/* clang-format on */

/* Of one name, or a list of them. 0 after a mistake. */
Groups groups_read(Reader *reader, const Node *node);

void scope_check(Reader *reader, const Node *owner, const Scope *scope);
