#include "bake/description.h"

#include "bake/folder.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "frame/pattern.h"
#include "frame/width.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Lossless, unconverted and with ids, so that merging can do exactly what one task would have. */
static BakeOutput shard_output(const BakeOutput *merged) {
    BakeOutput output = {.formats = {format_find("npy")},
                         .format_count = 1,
                         .layout = merged->layout,
                         .scale = 1,
                         .meters_per_unit = merged->meters_per_unit * merged->scale,
                         .up_axis = 'Y'};
    FrameInfo *layout = &output.layout;
    if (frame_find(layout, "id") < 0 && layout->attribute_count < FRAME_MAX_ATTRIBUTES)
        layout->attributes[layout->attribute_count++] = BUILTIN_ATTRIBUTES[BUILTIN_ID];
    return output;
}

void description_make_shard(BakeDescription *description, uint32_t shard, uint32_t shard_count) {
    description->shard = shard;
    description->shard_count = shard_count;
    description->merged = description->output;
    description->output = shard_output(&description->merged);
}

Status description_set_instance(BakeDescription *description, const char *directory,
                                const char *model, bool absolute, Error *error) {
    LinkPath *instance = &description->instance;
    TRY(link_relate(absolute ? "/" : directory, model, instance, error));
    if (absolute)
        snprintf(instance->string, sizeof instance->string, "%s", model);
    return format_check_instance(instance->string, error) == STATUS_OK
               ? STATUS_OK
               : error_prefix(error, "%s: ", instance->string);
}

Status description_move(BakeDescription *description, const char *from, const char *to,
                        Error *error) {
    const char *model = description->instance.string;
    if (model[0] == '\0' || model[0] == '/')
        return STATUS_OK;
    return description_set_instance(description, to, folder_path(from, model).string, false, error);
}

static int compare_formats(const void *a, const void *b) {
    return strcmp((*(const Format *const *)a)->name, (*(const Format *const *)b)->name);
}

void description_sort_formats(BakeOutput *output) {
    qsort(output->formats, output->format_count, sizeof(const Format *), compare_formats);
}

static const BakeOutput *final_output(const BakeDescription *description) {
    return description->shard_count > 0 ? &description->merged : &description->output;
}

void description_advise(const BakeDescription *description, const char *directory,
                        const Reporter *reporter) {
    const BakeOutput *output = final_output(description);
    bool usd = false;
    for (size_t i = 0; i < output->format_count; i++)
        usd |= output->formats[i] == format_find("usdc");
    if (usd && (strchr(description->name, '\\') || strchr(description->pattern, '\\')))
        report(reporter, REPORT_WARNING,
               "%s: USD takes a backslash for a slash, so %s.usda will not find its frames; set an "
               "output.name and output.pattern that have none",
               directory, description->name);
    const char *model = description->instance.string;
    if (!model[0])
        return;
    LinkPath path;
    FileFacts facts;
    Error error = {0};
    if (!usd)
        report(reporter, REPORT_NOTE,
               "%s: only the format usdc has instances; the others hold points", directory);
    else if (link_relate(".", model[0] == '/' ? model : folder_path(directory, model).string, &path,
                         &error) == STATUS_OK &&
             file_examine(path.string, &facts, &error) == STATUS_OK && facts.kind != FILE_REGULAR)
        report(reporter, REPORT_WARNING,
               "%s: there is no such model, so the instances will be empty until there is",
               model[0] == '/' ? model : path.string);
}

/* Narrowed positions count for more than rounded colours. */
static int rate_loss(const Format *format, const FrameInfo *layout) {
    bool narrows = format->float32_only && width_has_doubles(layout);
    return (narrows ? 4 : 0) + (format->rounds_color ? 2 : 0) + (format->quantize ? 1 : 0);
}

size_t description_best_format(const BakeOutput *output) {
    size_t best = 0;
    for (size_t i = 1; i < output->format_count; i++)
        if (rate_loss(output->formats[i], &output->layout) <
            rate_loss(output->formats[best], &output->layout))
            best = i;
    return best;
}

static bool same_formats(const BakeOutput *a, const BakeOutput *b) {
    for (size_t i = 0; i < a->format_count && i < b->format_count; i++)
        if (a->formats[i] != b->formats[i])
            return false;
    return a->format_count == b->format_count;
}

bool description_is_sound_shard(const BakeDescription *description) {
    BakeOutput expected = shard_output(&description->merged);
    const BakeOutput *output = &description->output;
    return same_formats(output, &expected) &&
           frame_same_attributes(&output->layout, &expected.layout) &&
           frame_find(&output->layout, "id") >= 0 && output->scale == 1 && output->up_axis == 'Y';
}

Status description_identify(BakeDescription *description, Error *error) {
    BakeDescription essence = *description;
    essence.id = 0;
    essence.corrections.recorded = false;
    essence.frames = (FrameList){0};
    essence.instance = (LinkPath){""}; /* the fingerprint says whether there is one */
    if (!essence.fast)
        essence.maker = (BakeMaker){0};
    Text text = {0};
    JsonWriter json = {.text = &text};
    json_begin_object(&json, NULL, JSON_INLINE);
    description_write(&essence, &json);
    json_end_object(&json);
    description->id = hash_bytes(text_string(&text), text.length);
    Status status = text_check(&text, error);
    text_free(&text);
    return status;
}

size_t description_name_changes(const BakeDescription *before, const BakeDescription *after,
                                Text *names) {
    const BakeOutput *a = final_output(before), *b = final_output(after);
    const BakeMaker *first = &before->maker, *second = &after->maker;
    bool pinned = before->fast && after->fast && first->device[0] && second->device[0];
    const struct {
        bool changed;
        const char *name;
        const char *part; /* of the fingerprint, which would say the same less exactly */
    } aspects[] = {
        {before->numerics != after->numerics, "the numerics version"},
        {before->fast != after->fast, "the math mode", "scene.math"},
        {pinned && first->identity != second->identity,
         "the device or its driver (fast math cannot mix them)"},
        {pinned && (first->build != second->build || strcmp(first->release, second->release) != 0),
         "the build of Lodestone (fast math cannot mix them)"},
        {before->shard != after->shard || before->shard_count != after->shard_count, "the shard"},
        {before->fps != after->fps, "time.fps"},
        {strcmp(before->name, after->name) != 0, "output.name", "scene.output"},
        {strcmp(before->pattern, after->pattern) != 0, "output.pattern", "scene.output"},
        {strcmp(before->prim, after->prim) != 0, "output.prim", "scene.output"},
        {!before->instance.string[0] != !after->instance.string[0], "output.instance",
         "scene.output"},
        {!same_formats(a, b), "output.formats", "scene.output"},
        {!frame_same_attributes(&a->layout, &b->layout), "output.attributes", "scene.output"},
        {before->keep != after->keep, "output.keep", "scene.output"},
        {a->up_axis != b->up_axis, "output.up_axis", "scene.output"},
        {a->scale != b->scale, "output.scale", "scene.output"},
        {a->meters_per_unit != b->meters_per_unit, "output.meters_per_unit", "scene.output"},
    };
    Fingerprint parts[] = {before->fingerprint, after->fingerprint};
    for (size_t i = 0; i < COUNT_OF(aspects); i++) {
        if (aspects[i].changed && aspects[i].part) {
            fingerprint_forget(&parts[0], aspects[i].part);
            fingerprint_forget(&parts[1], aspects[i].part);
        }
    }
    size_t changes = fingerprint_name_changes(&parts[0], &parts[1], names);
    for (size_t i = 0; i < COUNT_OF(aspects); i++)
        if (aspects[i].changed)
            text_printf(names, "%s%s", changes++ ? ", " : "", aspects[i].name);
    return changes;
}

Status description_name_file(const BakeDescription *description, int32_t frame, size_t format,
                             BakeFileName *name, Error *error) {
    Text text = {0};
    frame_pattern_expand(description->pattern[0] ? description->pattern : NULL, description->name,
                         frame, description->output.formats[format]->name, &text);
    snprintf(name->string, sizeof name->string, "%s", text_string(&text));
    Status status = text_check(&text, error);
    text_free(&text);
    return status;
}

/* The names of frames -1 and 2 part where the number starts, and the 2 is where it ends: that
 * shows where the number lies in any name. */
static Status match_format(const BakeDescription *description, size_t format, const char *name,
                           bool *matches, int32_t *frame, Error *error) {
    BakeFileName negative, positive, expected;
    TRY(description_name_file(description, -1, format, &negative, error));
    TRY(description_name_file(description, 2, format, &positive, error));
    size_t prefix = 0;
    while (negative.string[prefix] == positive.string[prefix])
        prefix++;
    size_t suffix = strlen(positive.string + prefix + strspn(positive.string + prefix, "0")) - 1;
    size_t length = strlen(name);
    char digits[32];
    if (length <= prefix + suffix || length - prefix - suffix >= sizeof digits)
        return STATUS_OK;
    snprintf(digits, length - prefix - suffix + 1, "%s", name + prefix);
    *frame = (int32_t)strtol(digits, NULL, 10);
    TRY(description_name_file(description, *frame, format, &expected, error));
    *matches = strcmp(expected.string, name) == 0;
    return STATUS_OK;
}

Status description_match_file(const BakeDescription *description, const char *name, bool *matches,
                              int32_t *frame, Error *error) {
    *matches = false;
    for (size_t i = 0; i < description->output.format_count && !*matches; i++)
        TRY(match_format(description, i, name, matches, frame, error));
    return STATUS_OK;
}

FormatContext description_format_context(const BakeDescription *description) {
    return (FormatContext){
        .name = description->name,
        .fps = description->fps,
        .meters_per_unit = description->output.meters_per_unit,
        .up_axis = description->output.up_axis,
        .prim = description->prim[0] ? description->prim : FORMAT_DEFAULT_PRIM,
        .instance = description->instance.string[0] ? description->instance.string : NULL};
}
