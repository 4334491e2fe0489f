/* What the colliders' descriptors share. */
#pragma once

#include "scene/descriptors.h"
#include "scene/sections.h"

extern const ColliderDescriptor COLLIDER_PLANE, COLLIDER_SPHERE, COLLIDER_BOX, COLLIDER_MESH;
