/* How attributes appear on a USD Points prim. */
#pragma once

#include "formats/output.h"
#include "formats/usd/crate.h"

/* The same in every bake, so that a look made for one fits the next. */
#define USD_PRIM "particles"

typedef struct UsdProperty {
    char name[FRAME_NAME_CAPACITY + sizeof "primvars:user:"];
    const char *type_name;
    CrateType element;
    bool interpolated;    /* must be declared to have a value a vertex */
    FieldEncoder *encode; /* null if the file holds what memory does */
} UsdProperty;

UsdProperty usd_property(const Attribute *attribute);

/* The name of the attribute that a property holds; empty for none. */
Span usd_attribute_name(Span property);

AttributeRole usd_role(Span type_name);

Status usdc_write(FrameSource *source, const FormatContext *context, Draft *draft, Error *error);
uint64_t usdc_estimate_size(const FrameInfo *info);
Status usdc_read(const char *bytes, size_t size, const char *path, Frame **frame, Error *error);
