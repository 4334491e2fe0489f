/* What a conversion's result will be. */
#include "job/convert_parts.h"

#include "bake/stamps.h"
#include "frame/width.h"
#include "scene/load.h"

#include <float.h>
#include <stdio.h>

/* Names that are being picked from a list. Start from {flag, known, count}. */
typedef struct Picker {
    const char *flag;
    const char *const *known;
    size_t count, picked;
    size_t picks[FRAME_MAX_ATTRIBUTES]; /* places among the known */
} Picker;

static Status pick_name(Picker *picker, const char *name, bool *found, Error *error) {
    size_t place = 0;
    while (place < picker->count && strcmp(picker->known[place], name) != 0)
        place++;
    *found = place < picker->count;
    for (size_t i = 0; i < picker->picked; i++)
        if (picker->picks[i] == place)
            return error_set(error, STATUS_INVALID, "%s: \"%s\" is listed twice", picker->flag,
                             name);
    if (*found)
        picker->picks[picker->picked++] = place;
    return STATUS_OK;
}

/* As in a scene, an array's name stands for its elements, which frames number from 0. */
static Status pick_elements(Picker *picker, const char *name, Error *error) {
    bool found = true;
    for (unsigned i = 0; found; i++) {
        char element[2 * FRAME_NAME_CAPACITY];
        snprintf(element, sizeof element, "%s%u", name, i);
        TRY(pick_name(picker, element, &found, error));
    }
    return STATUS_OK;
}

static Status refuse_name(const Picker *picker, const char *name, Error *error) {
    Text names = {0};
    for (size_t i = 0; i < picker->count; i++)
        text_printf(&names, "%s%s", i > 0 ? ", " : "", picker->known[i]);
    error_replace(error, STATUS_INVALID, "%s: there is no \"%s\"; choose among %s", picker->flag,
                  name, text_string(&names));
    text_free(&names);
    return STATUS_INVALID;
}

static Status pick_names(Picker *picker, const char *list, Error *error) {
    for (; list; list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL) {
        char name[FRAME_NAME_CAPACITY + 1];
        list += strspn(list, " ");
        snprintf(name, sizeof name, "%.*s", (int)strcspn(list, ","), list);
        size_t before = picker->picked;
        bool found;
        TRY(pick_name(picker, name, &found, error));
        if (!found)
            TRY(pick_elements(picker, name, error));
        if (picker->picked == before)
            return refuse_name(picker, name, error);
    }
    return STATUS_OK;
}

Status conversion_choose_formats(const char *list, BakeOutput *output, Error *error) {
    const char *known[FORMAT_MAX_SELECTED];
    Picker picker = {"--format", known};
    for (size_t i = 0; i < FORMAT_COUNT && picker.count < FORMAT_MAX_SELECTED; i++)
        if (FORMATS[i]->write)
            known[picker.count++] = FORMATS[i]->name;
    if (strstr(list, "abc"))
        return error_set(error, STATUS_INVALID,
                         "--format: Alembic is one file for all frames; write -o FILE.abc instead");
    TRY(pick_names(&picker, list, error));
    output->format_count = picker.picked;
    for (size_t i = 0; i < output->format_count; i++)
        output->formats[i] = format_find(known[picker.picks[i]]);
    description_sort_formats(output);
    return STATUS_OK;
}

Status conversion_check_layout(const char *path, const BakeOutput *output, Error *error) {
    static const Format alembic = {"Alembic", .needs_position = true};
    if (convert_writes_alembic(path))
        return format_check(&alembic, &output->layout, error);
    for (size_t i = 0; i < output->format_count; i++)
        TRY(format_check(output->formats[i], &output->layout, error));
    return STATUS_OK;
}

static Status choose_attributes(const char *list, FrameInfo *layout, Error *error) {
    const FrameInfo all = *layout;
    const char *known[FRAME_MAX_ATTRIBUTES];
    Picker picker = {"--attributes", known, all.attribute_count};
    for (size_t i = 0; i < all.attribute_count; i++)
        known[i] = all.attributes[i].name;
    TRY(pick_names(&picker, list, error));
    layout->attribute_count = picker.picked;
    for (size_t i = 0; i < layout->attribute_count; i++)
        layout->attributes[i] = all.attributes[picker.picks[i]];
    return STATUS_OK;
}

static Status choose_units(const ConvertChanges *changes, BakeOutput *output, Error *error) {
    double before = output->scale;
    if (changes->meters_per_unit > 0 && changes->meters_per_unit != output->meters_per_unit) {
        output->scale = output->scale * output->meters_per_unit / changes->meters_per_unit;
        output->meters_per_unit = changes->meters_per_unit;
    }
    output->scale = changes->scale > 0 ? changes->scale : output->scale;
    if (changes->up_axis)
        output->up_axis = changes->up_axis;
    if (output->scale / before >= FLT_MIN && output->scale / before <= FLT_MAX)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID, "a change of scale from %g to %g is beyond a float",
                     before, output->scale);
}

static Status choose_keep(const Conversion *conversion, double keep, BakeDescription *result,
                          Error *error) {
    const char *directory = bake_directory(conversion->source);
    if (keep > result->keep)
        return error_set(error, STATUS_INVALID,
                         "--keep: %s has only %g of the scene's particles; give no more than that",
                         directory, result->keep);
    if (keep < result->keep &&
        frame_find(&bake_description(conversion->source)->output.layout, "id") < 0)
        return error_set(error, STATUS_INVALID,
                         "--keep: particles are chosen by id, which %s lacks; bake it with \"id\" "
                         "among output.attributes",
                         directory);
    result->keep = keep;
    return STATUS_OK;
}

static Status choose_prim(const Conversion *conversion, BakeDescription *result, Error *error) {
    const ConvertChanges *changes = &conversion->options->changes;
    if (changes->prim && !format_is_identifier(changes->prim))
        return error_set(error, STATUS_INVALID, "--prim: expected " FORMAT_IDENTIFIER_RULE);
    if (changes->prim)
        snprintf(result->prim, sizeof result->prim, "%s",
                 strcmp(changes->prim, FORMAT_DEFAULT_PRIM) ? changes->prim : "");
    if (changes->instance && changes->instance[0])
        return description_set_instance(result, conversion->output, changes->instance,
                                        changes->instance[0] == '/', error);
    if (changes->instance)
        result->instance.string[0] = '\0';
    return description_move(result, bake_directory(conversion->source), conversion->output, error);
}

/* Its attributes are left out unless `listed`, as in a scene that does not name them. */
static uint64_t digest_output(const BakeDescription *description, bool listed) {
    const BakeOutput *stored = &description->output;
    const char *names[FRAME_MAX_ATTRIBUTES];
    Output output = {.name = description->name,
                     .pattern = description->pattern[0] ? description->pattern : NULL,
                     .format_count = stored->format_count,
                     .attributes = names,
                     .attribute_count = listed ? stored->layout.attribute_count : 0,
                     .prim = description->prim[0] ? description->prim : NULL,
                     .instance =
                         description->instance.string[0] ? description->instance.string : NULL,
                     .keep = description->keep,
                     .scale = stored->scale,
                     .meters_per_unit = stored->meters_per_unit,
                     .up_axis = stored->up_axis};
    for (size_t i = 0; i < stored->format_count; i++)
        output.formats[i] = stored->formats[i];
    for (size_t i = 0; i < output.attribute_count; i++)
        names[i] = stored->layout.attributes[i].name;
    return scene_output_digest(&output);
}

/* The result gets the fingerprint of a run with its output, so that such a run can add to it. If
 * its frames may differ from that run's, one more part keeps the two apart. */
static void update_fingerprint(Conversion *conversion, bool faithful) {
    const BakeDescription *source = bake_description(conversion->source);
    Fingerprint *fingerprint = &conversion->description.fingerprint;
    bool listed = conversion->options->changes.attributes != NULL;
    FingerprintPart *part = (FingerprintPart *)fingerprint_find(fingerprint, "scene.output");
    if (part) {
        uint64_t attributes = listed ? 0 : part->hash - digest_output(source, false);
        part->hash = digest_output(&conversion->description, listed) + attributes;
    }
    part = (FingerprintPart *)fingerprint_find(fingerprint, BAKE_PART_CONVERTED);
    if (part)
        part->hash = source->id;
    else if (!faithful && fingerprint->count < FINGERPRINT_MAX_PARTS)
        fingerprint_add(fingerprint, BAKE_PART_CONVERTED, source->id);
}

/* Says what the source's files have lost of what is wanted, and returns whether that is nothing. */
static bool account_for_losses(Conversion *conversion) {
    const BakeOutput *source = &bake_description(conversion->source)->output;
    const Format *format = source->formats[description_best_format(source)];
    const Reporter *reporter = conversion->options->request.reporter;
    const char *directory = bake_directory(conversion->source);
    BakeOutput *result = &conversion->description.output;
    bool narrowed = format->float32_only && width_has_doubles(&result->layout);
    bool rounded = format->rounds_color && (frame_find(&result->layout, "Cd") >= 0 ||
                                            frame_find(&result->layout, "Alpha") >= 0);
    if (narrowed || rounded)
        report(reporter, REPORT_NOTE,
               "%s: %s holds %s, and so will the result; a bake in npy loses nothing", directory,
               format->name, narrowed ? "P and v in float32" : "colour in 8 bits");
    if (narrowed)
        width_narrow_types(&result->layout);
    bool again = view_converts(source->scale, source->up_axis) &&
                 (result->scale != source->scale || result->up_axis != source->up_axis ||
                  conversion_thins(conversion));
    return !narrowed && !rounded && !again;
}

static Status describe(Conversion *conversion, Error *error) {
    const ConvertChanges *changes = &conversion->options->changes;
    BakeDescription *result = &conversion->description;
    BakeOutput *output = &result->output;
    *result = *bake_description(conversion->source);
    result->samples = &conversion->samples;
    if (changes->formats)
        TRY(conversion_choose_formats(changes->formats, output, error));
    if (changes->attributes)
        TRY(choose_attributes(changes->attributes, &output->layout, error));
    if (changes->keep > 0)
        TRY(choose_keep(conversion, changes->keep, result, error));
    TRY(conversion_check_layout(conversion->output, output, error));
    TRY(choose_units(changes, output, error));
    TRY(choose_prim(conversion, result, error));
    update_fingerprint(conversion, account_for_losses(conversion));
    return STATUS_OK;
}

static Status choose_frames(Conversion *conversion, Error *error) {
    const Bake *source = conversion->source;
    const FrameList *asked = conversion->options->request.frames;
    TRY(asked ? frame_list_unite(&conversion->frames, asked, error)
              : bake_list_all_frames(source, &conversion->frames, error));
    int32_t frame;
    for (int64_t after = INT64_MIN; frame_list_next(&conversion->frames, after, &frame);
         after = frame)
        if (!bake_has_frame(source, frame))
            return error_set(error, STATUS_INVALID,
                             "%s: frame %d is missing; make it with run --resume, or name only the "
                             "frames that are there with --frames",
                             bake_directory(source), frame);
    return STATUS_OK;
}

Status conversion_open(const ConvertOptions *options, const char *source, const char *output,
                       Conversion *conversion, Error *error) {
    *conversion = (Conversion){options, output, convert_writes_alembic(output)};
    TRY(bake_open(source, &conversion->source, error));
    if (bake_description(conversion->source)->shard_count > 0)
        return error_set(
            error, STATUS_INVALID,
            "%s: holds one shard; join the shards with `lodestone merge`, and convert that",
            source);
    TRY(stamps_gather(&conversion->source, 1, &conversion->samples, error));
    TRY(describe(conversion, error));
    return choose_frames(conversion, error);
}

void conversion_close(Conversion *conversion) {
    frame_list_free(&conversion->frames);
    sample_log_free(&conversion->samples);
    bake_close(conversion->source);
}

bool conversion_thins(const Conversion *conversion) {
    return conversion->description.keep < bake_description(conversion->source)->keep;
}

Status conversion_open_frame(const Conversion *conversion, int32_t number, ConvertedFrame *frame,
                             Error *error) {
    const BakeOutput *from = &bake_description(conversion->source)->output;
    const BakeOutput *to = &conversion->description.output;
    Status status =
        bake_open_frame(conversion->source, number, &frame->record, &frame->file, error);
    if (status == STATUS_DIFFERENT) {
        Error cause = *error;
        return error_set(error, STATUS_INVALID, "%s; repair the bake with run --resume",
                         cause.message);
    }
    TRY(status);
    FrameSource *view;
    TRY(view_keep(&frame->keep, frame_file_source(frame->file),
                  conversion_thins(conversion) ? conversion->description.keep : 1, &view, error));
    view = frame->selected = view_select(&frame->select, view, &to->layout);
    /* The quarter turn from Y up to Z up is undone by three more. */
    size_t turns = from->up_axis == to->up_axis ? 0 : to->up_axis == 'Z' ? 1 : 3;
    view = view_convert(&frame->turns[0], view, to->scale / from->scale, turns > 0 ? 'Z' : 'Y');
    for (size_t i = 1; i < turns; i++)
        view = view_convert(&frame->turns[i], view, 1, 'Z');
    frame->converted = conversion->alembic ? view_narrow(&frame->narrow, view) : view;
    return STATUS_OK;
}
