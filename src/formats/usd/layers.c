/* The two text layers that make a bake's frames one asset: NAME.usda, which plays them as value
 * clips, and the manifest that such clips need. */
#include "formats/usd/usd.h"

#include "base/memory.h"
#include "formats/descriptors.h"
#include "frame/width.h"

#include <inttypes.h>

#define MANIFEST_SUFFIX ".manifest.usda"

/* Between triple marks, only a triple mark needs escaping. "./" keeps it from the search path. */
static void append_asset(Text *text, const char *name, const char *suffix) {
    const char *mark = strchr(name, '@') ? "@@@" : "@";
    Span rest = span_of_string(name), before;
    text_printf(text, "%s%s", mark, name[0] == '/' || text_starts_with(name, "../") ? "" : "./");
    while (span_take_until(&rest, "@@@", &before))
        text_printf(text, "%.*s\\@@@", (int)span_length(before), before.at);
    text_printf(text, "%s%s%s", rest.at, suffix, mark);
}

/* Clips give only values. Without its interpolation here, a primvar would be a constant. The extent
 * of instances depends on their model, so it is left for the reader to find. */
static void append_declarations(Text *text, const FormatSequence *sequence) {
    bool instanced = sequence->context->instance != NULL;
    FrameInfo layout = *sequence->layout;
    width_narrow_types(&layout);
    UsdProperties list;
    usd_list_properties(&layout, instanced, &list);
    text_append(text, instanced ? "" : "    float3[] extent\n");
    for (const UsdProperty *each = list.items; each < list.items + list.count; each++)
        if (!instanced || !each->points_only)
            text_printf(text, "    %s %s%s\n", each->type_name, each->name,
                        each->interpolated ? " (interpolation = \"vertex\")" : "");
}

/* The model has no type of its own here, which would replace that of the prim it refers to. */
static void append_prototype(Text *text, const FormatContext *context) {
    text_printf(text,
                "    rel prototypes = </%s/prototypes/model>\n\n"
                "    def Scope \"prototypes\"\n    {\n"
                "        def \"model\" (\n            references = ",
                context->prim);
    append_asset(text, context->instance, "");
    text_append(text, "\n        )\n        {\n        }\n    }\n");
}

static void append_stage(Text *text, const FormatSequence *sequence) {
    const FormatContext *context = sequence->context;
    text_printf(text,
                "#usda 1.0\n(\n    defaultPrim = \"%s\"\n    upAxis = \"%c\"\n"
                "    startTimeCode = %" PRId32 "\n    endTimeCode = %" PRId32,
                context->prim, context->up_axis, sequence->numbers[0],
                sequence->numbers[sequence->count - 1]);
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
    text_printf(text,
                "            string primPath = \"/%s\"\n            asset manifestAssetPath = ",
                sequence->context->prim);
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
    const FormatContext *context = sequence->context;
    Text text = {0};
    append_stage(&text, sequence);
    text_printf(&text, "def %s \"%s\" (\n    clips = {\n        dictionary default = {\n",
                context->instance ? "PointInstancer" : "Points", context->prim);
    append_clips(&text, sequence);
    text_append(&text, "        }\n    }\n)\n{\n");
    append_declarations(&text, sequence);
    if (context->instance)
        append_prototype(&text, context);
    text_append(&text, "}\n");
    return output_text(&text, draft, error);
}

static Status write_manifest(const FormatSequence *sequence, Draft *draft, Error *error) {
    Text text = {0};
    text_printf(&text, "#usda 1.0\n\nover \"%s\"\n{\n", sequence->context->prim);
    append_declarations(&text, sequence);
    text_append(&text, "}\n");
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
    .map = usdc_map,
    .companions = COMPANIONS,
    .companion_count = COUNT_OF(COMPANIONS),
};
