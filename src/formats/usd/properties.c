/* USD's names and types for our attributes. */
#include "formats/usd/usd.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>

#define PRIMVAR "primvars:"
#define RENAMED_PRIMVAR "primvars:user:"
/* No primvar's name may end in ":indices", so an attribute of that name has this as a second. */
#define INDICES_PRIMVAR RENAMED_PRIMVAR "indices_"

/* Each array is written by itself, so the encoders fill `out` without gaps. */
static void encode_ids(const void *values, size_t rows, char *out, size_t stride) {
    (void)stride;
    for (size_t row = 0; row < rows; row++) {
        int64_t id = ((const int32_t *)values)[row];
        memcpy(out + row * sizeof id, &id, sizeof id);
    }
}

static void encode_widths(const void *values, size_t rows, char *out, size_t stride) {
    (void)stride;
    for (size_t row = 0; row < rows; row++) {
        float diameter = 2 * ((const float *)values)[row];
        memcpy(out + row * sizeof diameter, &diameter, sizeof diameter);
    }
}

static void decode_widths(const char *stored, size_t stride, size_t rows, void *values) {
    memcpy(values, stored, rows * stride);
    for (size_t row = 0; row < rows; row++)
        ((float *)values)[row] /= 2;
}

static void decode_ids(const char *stored, size_t stride, size_t rows, void *values) {
    for (size_t row = 0; row < rows; row++)
        memcpy((int32_t *)values + row, stored + row * stride, sizeof(int32_t));
}

static void encode_zeros(const void *values, size_t rows, char *out, size_t stride) {
    (void)values;
    memset(out, 0, rows * stride);
}

static void encode_scales(const void *values, size_t rows, char *out, size_t stride) {
    for (const float *radius = values; rows > 0; rows--, radius++, out += stride)
        memcpy(out, (float[]){*radius, *radius, *radius}, 3 * sizeof(float));
}

/* The nearest float16, of a number whose magnitude is at most 1. */
static uint16_t to_half(double value) {
    int exponent;
    frexp(fmax(fabs(value), 0x1p-14), &exponent);
    /* A normal number's leading 1 adds itself to the exponent, as does a carry from rounding. */
    int bits = (exponent + 13) * 1024 + (int)nearbyint(ldexp(fabs(value), 11 - exponent));
    return (uint16_t)(bits | (signbit(value) ? 0x8000 : 0));
}

/* USD wants them of unit length. One that has no direction stands for no turn. */
static void unit_quaternion(const float *q, double unit[4]) {
    double squares = 0;
    for (int i = 0; i < 4; i++)
        squares += (double)q[i] * q[i];
    bool sound = squares > 0 && isfinite(squares);
    for (int i = 0; i < 4; i++)
        unit[i] = sound ? q[i] / sqrt(squares) : i == 3;
}

static void encode_turns(const void *values, size_t rows, char *out, size_t stride) {
    for (const float *q = values; rows > 0; rows--, q += 4, out += stride) {
        double unit[4];
        unit_quaternion(q, unit);
        for (size_t i = 0; i < 4; i++)
            memcpy(out + i * sizeof(float), &(float){(float)unit[i]}, sizeof(float));
    }
}

static void encode_half_turns(const void *values, size_t rows, char *out, size_t stride) {
    for (const float *q = values; rows > 0; rows--, q += 4, out += stride) {
        double unit[4];
        unit_quaternion(q, unit);
        for (size_t i = 0; i < 4; i++)
            memcpy(out + i * sizeof(uint16_t), &(uint16_t){to_half(unit[i])}, sizeof(uint16_t));
    }
}

/* The other attributes become primvars under their own names. */
static const UsdProperty STANDARD[BUILTIN_COUNT] = {
    [BUILTIN_P] = {"points", "point3f[]", CRATE_VEC3F, false, .points_only = true},
    [BUILTIN_V] = {"velocities", "vector3f[]", CRATE_VEC3F, false},
    [BUILTIN_ID] =
        {"ids", "int64[]", CRATE_INT64, false, {0, sizeof(int64_t), encode_ids, decode_ids}},
    [BUILTIN_PSCALE] = {"widths",
                        "float[]",
                        CRATE_FLOAT,
                        true,
                        {0, sizeof(float), encode_widths, decode_widths},
                        .points_only = true},
    [BUILTIN_CD] = {PRIMVAR "displayColor", "color3f[]", CRATE_VEC3F, true},
    [BUILTIN_ALPHA] = {PRIMVAR "displayOpacity", "float[]", CRATE_FLOAT, true},
};

static const UsdProperty PRIMVARS[ATTRIBUTE_TYPE_COUNT] = {
    [ATTRIBUTE_FLOAT] = {"", "float[]", CRATE_FLOAT, true},
    [ATTRIBUTE_VEC2] = {"", "float2[]", CRATE_VEC2F, true},
    [ATTRIBUTE_VEC3] = {"", "float3[]", CRATE_VEC3F, true},
    [ATTRIBUTE_VEC4] = {"", "float4[]", CRATE_VEC4F, true},
    [ATTRIBUTE_INT] = {"", "int[]", CRATE_INT, true},
    [ATTRIBUTE_UINT] = {"", "uint[]", CRATE_UINT, true},
};

static const UsdProperty ROLE_PRIMVARS[ROLE_COUNT] = {
    [ROLE_VECTOR] = {"", "vector3f[]", CRATE_VEC3F, true},
    [ROLE_NORMAL] = {"", "normal3f[]", CRATE_VEC3F, true},
    [ROLE_POINT] = {"", "point3f[]", CRATE_VEC3F, true},
    [ROLE_QUATERNION] = {"", "quatf[]", CRATE_QUATF, true},
};

/* A primvar of such a name would replace a standard one, or is not allowed. */
static bool is_reserved(const char *name) {
    static const char *const reserved[] = {
        "points",        "velocities",     "widths",       "normals",
        "accelerations", "displayOpacity", "displayColor", NULL};
    return text_is_among(name, reserved);
}

UsdProperty usd_property(const FrameInfo *info, size_t attribute) {
    const Attribute *own = &info->attributes[attribute];
    int builtin = attribute_find_builtin(own->name);
    UsdProperty property = own->role ? ROLE_PRIMVARS[own->role] : PRIMVARS[own->type];
    if (builtin >= 0 && STANDARD[builtin].type_name)
        property = STANDARD[builtin];
    else
        snprintf(property.name, sizeof property.name, "%s%s",
                 is_reserved(own->name) ? RENAMED_PRIMVAR : PRIMVAR, own->name);
    if (!property.field.encode)
        property.field = row_field_plain(info, attribute);
    property.field.attribute = attribute;
    return property;
}

/* Readers from before `orientationsf` take the float16 of `orientations`. */
static const struct {
    Attribute from;
    UsdProperty property;
} INSTANCER[] = {
    {{"P", ATTRIBUTE_VEC3}, {"positions", "point3f[]", CRATE_VEC3F, .shares = true}},
    {{"P", ATTRIBUTE_VEC3}, {"protoIndices", "int[]", CRATE_INT, false, {0, 4, encode_zeros}}},
    {{"pscale", ATTRIBUTE_FLOAT},
     {"scales", "float3[]", CRATE_VEC3F, false, {0, 12, encode_scales}}},
    {{"orient", ATTRIBUTE_VEC4, ROLE_QUATERNION},
     {"orientationsf", "quatf[]", CRATE_QUATF, false, {0, 16, encode_turns}}},
    {{"orient", ATTRIBUTE_VEC4, ROLE_QUATERNION},
     {"orientations", "quath[]", CRATE_QUATH, false, {0, 8, encode_half_turns}}},
};

void usd_list_properties(const FrameInfo *info, bool instanced, UsdProperties *list) {
    for (list->count = 0; list->count < info->attribute_count; list->count++)
        list->items[list->count] = usd_property(info, list->count);
    int indices = frame_find(info, "indices");
    if (indices >= 0) {
        UsdProperty *twin = &list->items[list->count++];
        *twin = list->items[indices];
        twin->shares = true;
        memcpy(twin->name, INDICES_PRIMVAR, sizeof INDICES_PRIMVAR);
    }
    for (size_t i = 0; instanced && i < COUNT_OF(INSTANCER); i++) {
        int from = frame_find(info, INSTANCER[i].from.name);
        if (from < 0 || info->attributes[from].role != INSTANCER[i].from.role)
            continue;
        UsdProperty *added = &list->items[list->count++];
        *added = INSTANCER[i].property;
        added->field.attribute = (size_t)from;
        added->foreign = true;
    }
}

Span usd_attribute_name(Span property) {
    if (span_is(property, INDICES_PRIMVAR))
        return span_of_string("");
    for (size_t i = 0; i < BUILTIN_COUNT; i++)
        if (STANDARD[i].type_name && span_is(property, STANDARD[i].name))
            return span_of_string(BUILTIN_ATTRIBUTES[i].name);
    if (span_take_prefix(&property, RENAMED_PRIMVAR) || span_take_prefix(&property, PRIMVAR))
        return property;
    return span_of_string("");
}

AttributeRole usd_role(Span type_name) {
    for (AttributeRole role = ROLE_NONE + 1; role < ROLE_COUNT; role++)
        if (span_is(type_name, ROLE_PRIMVARS[role].type_name))
            return role;
    return ROLE_NONE;
}
