/* Reads one sample of a prop, and packs it as a slot holds it. */
#pragma once

#include "program/box_tree.h"
#include "program/props.h"

/* Start from {0}. What follows from the topology is kept from one sample to the next. */
typedef struct PropSample {
    uint32_t *words[PROP_ARRAY_COUNT];
    uint64_t vectors[PROP_ARRAY_COUNT];
    bool knows_topology;
    size_t topology;
    BoxTree tree;
} PropSample;

Status prop_sample_read(const Prop *prop, size_t index, PropSample *sample, Error *error);
void prop_sample_free(PropSample *sample);

/* Do all samples of one topology have the same words there? */
bool prop_array_follows_topology(const Prop *prop, PropArray array);
