/* USD's names for our attributes, and the two text layers that make a bake's frames one asset:
 * NAME.usda, which plays them as value clips, and the manifest that such clips need. */
#include "formats/usd/usd.h"

#include "base/memory.h"
#include "formats/descriptors.h"

#include <inttypes.h>
#include <stdio.h>

#define PRIMVAR "primvars:"
#define RENAMED_PRIMVAR "primvars:user:"
#define MANIFEST_SUFFIX ".manifest.usda"

/* Each array is written by itself, so these two fill `out` without gaps. */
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

/* The other attributes become primvars under their own names. */
static const UsdProperty STANDARD[BUILTIN_COUNT] = {
    [BUILTIN_P] = {"points", "point3f[]", CRATE_VEC3F, false},
    [BUILTIN_V] = {"velocities", "vector3f[]", CRATE_VEC3F, false},
    [BUILTIN_ID] = {"ids", "int64[]", CRATE_INT64, false, encode_ids},
    [BUILTIN_PSCALE] = {"widths", "float[]", CRATE_FLOAT, true, encode_widths},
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
    static const char *const reserved[] = {"points",      "velocities",    "widths",
                                           "normals",     "accelerations", "displayOpacity",
                                           "displayColor"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (strcmp(name, reserved[i]) == 0)
            return true;
    return false;
}

UsdProperty usd_property(const Attribute *attribute) {
    int builtin = attribute_find_builtin(attribute->name);
    if (builtin >= 0 && STANDARD[builtin].type_name)
        return STANDARD[builtin];
    UsdProperty property =
        attribute->role ? ROLE_PRIMVARS[attribute->role] : PRIMVARS[attribute->type];
    snprintf(property.name, sizeof property.name, "%s%s",
             is_reserved(attribute->name) ? RENAMED_PRIMVAR : PRIMVAR, attribute->name);
    return property;
}

Span usd_attribute_name(Span property) {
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

/* Between triple marks, only a triple mark needs escaping. "./" keeps it from the search path. */
static void append_asset(Text *text, const char *name, const char *suffix) {
    const char *mark = strchr(name, '@') ? "@@@" : "@";
    Span rest = span_of_string(name), before;
    text_printf(text, "%s./", mark);
    while (span_take_until(&rest, "@@@", &before))
        text_printf(text, "%.*s\\@@@", (int)span_length(before), before.at);
    text_printf(text, "%s%s%s", rest.at, suffix, mark);
}

/* Clips give only values. Without its interpolation here, a primvar would be a constant. */
static void append_declarations(Text *text, const FrameInfo *layout) {
    text_append(text, "{\n    float3[] extent\n");
    for (size_t i = 0; i < layout->attribute_count; i++) {
        UsdProperty property = usd_property(&layout->attributes[i]);
        text_printf(text, "    %s %s%s\n", property.type_name, property.name,
                    property.interpolated ? " (interpolation = \"vertex\")" : "");
    }
    text_append(text, "}\n");
}

static void append_stage(Text *text, const FormatSequence *sequence) {
    const FormatContext *context = sequence->context;
    text_printf(text,
                "#usda 1.0\n(\n    defaultPrim = \"" USD_PRIM "\"\n    upAxis = \"%c\"\n"
                "    startTimeCode = %" PRId32 "\n    endTimeCode = %" PRId32,
                context->up_axis, sequence->numbers[0], sequence->numbers[sequence->count - 1]);
    text_append(text, "\n    metersPerUnit = ");
    append_decimal(text, context->meters_per_unit);
    text_append(text, "\n    framesPerSecond = ");
    append_decimal(text, context->fps);
    text_append(text, "\n    timeCodesPerSecond = ");
    append_decimal(text, context->fps);
    text_append(text, "\n)\n\n");
}

/* Every file is listed, since with a template a missing frame would silently hold the last. */
static void append_clips(Text *text, const FormatSequence *sequence) {
    text_append(text, "            string primPath = \"/" USD_PRIM "\"\n"
                      "            asset manifestAssetPath = ");
    append_asset(text, sequence->context->name, MANIFEST_SUFFIX);
    text_append(text, "\n            asset[] assetPaths = [\n");
    for (size_t i = 0; i < sequence->count; i++) {
        text_append(text, "                ");
        append_asset(text, sequence->file_names[i], "");
        text_append(text, ",\n");
    }
    text_append(text, "            ]\n            double2[] active = [\n");
    for (size_t i = 0; i < sequence->count; i++)
        text_printf(text, "                (%" PRId32 ", %zu),\n", sequence->numbers[i], i);
    text_append(text, "            ]\n            double2[] times = [\n");
    for (size_t i = 0; i < sequence->count; i++)
        text_printf(text, "                (%" PRId32 ", %" PRId32 "),\n", sequence->numbers[i],
                    sequence->numbers[i]);
    text_append(text, "            ]\n");
}

static Status write_root(const FormatSequence *sequence, Draft *draft, Error *error) {
    Text text = {0};
    append_stage(&text, sequence);
    text_append(&text, "def Points \"" USD_PRIM "\" (\n    clips = {\n"
                       "        dictionary default = {\n");
    append_clips(&text, sequence);
    text_append(&text, "        }\n    }\n)\n");
    append_declarations(&text, sequence->layout);
    return output_text(&text, draft, error);
}

static Status write_manifest(const FormatSequence *sequence, Draft *draft, Error *error) {
    Text text = {0};
    text_append(&text, "#usda 1.0\n\nover \"" USD_PRIM "\"\n");
    append_declarations(&text, sequence->layout);
    return output_text(&text, draft, error);
}

/* Twice a radius can pass the largest float. */
static void quantize_usdc(Frame *frame) {
    float *radii = frame_column(frame, "pscale", ATTRIBUTE_FLOAT);
    for (uint64_t row = 0; radii && row < frame->source.info.count; row++)
        radii[row] = 2 * radii[row] / 2;
}

/* The manifest comes first, so that the root never names a layer that is not there. */
static const FormatCompanion COMPANIONS[] = {{MANIFEST_SUFFIX, write_manifest},
                                             {".usda", write_root}};

const Format FORMAT_USDC = {
    .name = "usdc",
    .magic = CRATE_MAGIC,
    .needs_position = true,
    .float32_only = true, /* as the schema of Points demands */
    .wants_radius = true,
    .trips_blender = true,
    .write = usdc_write,
    .estimate_size = usdc_estimate_size,
    .quantize = quantize_usdc,
    .read = usdc_read,
    .companions = COMPANIONS,
    .companion_count = COUNT_OF(COMPANIONS),
};
