/* The props of mesh shapes and of curves, each with only the planes that its owner reads. */
#pragma once

#include "program/props.h"

Status prop_shapes_list(const Scene *scene, Props *props, Error *error);
