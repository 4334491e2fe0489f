/* How attributes appear in USD.
 *
 * A frame is always a Points prim. In a bake of instances it also has the arrays of a
 * PointInstancer, and NAME.usda is such a prim, which takes those from the frames by their names.
 */
#pragma once

#include "formats/file_map.h"
#include "formats/usd/crate.h"

typedef struct UsdProperty {
    char name[FRAME_NAME_CAPACITY + sizeof "primvars:user:"];
    const char *type_name;
    CrateType element;
    bool interpolated; /* must be declared to have a value a vertex */
    RowField field;
    bool shares;      /* has no array of its own, but that of its attribute */
    bool foreign;     /* to the schema of Points */
    bool points_only; /* a PointInstancer has no use for it */
} UsdProperty;

/* The first are the attributes' own, in their order. */
typedef struct UsdProperties {
    size_t count;
    UsdProperty items[CRATE_MAX_PROPERTIES];
} UsdProperties;

/* `info` has no dvec3. */
UsdProperty usd_property(const FrameInfo *info, size_t attribute);
void usd_list_properties(const FrameInfo *info, bool instanced, UsdProperties *list);

/* The name of the attribute whose own property this is; empty for none. */
Span usd_attribute_name(Span property);

AttributeRole usd_role(Span type_name);

Status usdc_write(FrameSource *source, const FormatContext *context, Draft *draft, Error *error);
uint64_t usdc_estimate_size(const FrameInfo *info, const FormatContext *context);

bool usdc_map(const FileEnds *ends, FileMap *map);
Status usdc_read(const char *bytes, size_t size, const char *path, Frame **frame, Error *error);
