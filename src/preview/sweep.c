#include "preview/sweep.h"

#include "bake/family.h"
#include "base/unicode.h"
#include "preview/glyphs.h"
#include "preview/subjects.h"

enum {
    LONGEST_PHRASE = 1000
};

typedef struct Wedge {
    FolderPath path;
    FrameSequence sequence;
    Scenery scenery;
    Text caption;
    const Json *values; /* only while the sweep is opened */
} Wedge;

/* Whatever the user wrote becomes one phrase, with a box for each character that has no glyph. */
static void append_phrase(Text *caption, const Text *phrase) {
    caption->failed |= phrase->failed;
    for (size_t at = 0, count = 0; at < phrase->length && count < LONGEST_PHRASE; count++) {
        uint32_t character = 0;
        size_t size = unicode_decode(phrase->bytes + at, phrase->length - at, &character);
        char glyph = (char)(size == 1 && character >= ' ' ? character : GLYPH_UNKNOWN);
        text_append_bytes(caption, &glyph, 1);
        at += size_max(size, 1);
    }
    text_append(caption, "\n");
}

static void write_caption(Wedge *wedge, size_t number) {
    text_printf(&wedge->caption, "%s%s\n", family_wedge_name(number).string,
                wedge->sequence.bake ? "" : " (no frames)");
    for (const Json *value = json_first(wedge->values); value; value = json_next(value)) {
        Text phrase = {0};
        text_printf(&phrase, "%s=", json_key(value) ? json_key(value) : "");
        if (json_string(value))
            text_append(&phrase, json_string(value));
        else /* at a depth of 0, a list would end the line */
            json_write_value(&(JsonWriter){.text = &phrase, .depth = 1, .inline_depth = 1}, NULL,
                             value);
        append_phrase(&wedge->caption, &phrase);
        text_free(&phrase);
    }
}

static Status open_wedge(Wedge *wedge, const SceneryOptions *options, Error *error) {
    Error cause = {0};
    Status status = sequence_open(wedge->path.string, &wedge->sequence, &cause);
    if (status == STATUS_OK && !wedge->sequence.bake)
        status = error_set(&cause, STATUS_INVALID, "%s: this is a file", wedge->path.string);
    if (status == STATUS_OK)
        return scenery_load(wedge->sequence.bake, options, &wedge->scenery, error);
    sequence_close(&wedge->sequence);
    if (status != STATUS_INVALID)
        return error_set(error, status, "%s", cause.message);
    report(options->reporter, REPORT_WARNING, "%s; it is left empty", cause.message);
    return STATUS_OK;
}

static Status choose_wedges(const char *directory, const FrameList *chosen, size_t count,
                            FrameList *wedges, Error *error) {
    int32_t first = 0, last = (int32_t)count - 1;
    if (frame_list_span(chosen, &first, &last) && (first < 0 || (size_t)last >= count))
        return error_set(error, STATUS_INVALID, "--wedges: there is no wedge %d; %s has 0 to %zu",
                         first < 0 ? first : last, directory, count - 1);
    TRY(chosen->count > 0 ? frame_list_unite(wedges, chosen, error)
                          : frame_list_add(wedges, (FrameRange){0, (int32_t)count - 1, 1}, error));
    if (frame_list_size(wedges) <= SWEEP_MOST_WEDGES)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "%s: a picture holds at most %d wedges; choose some, as with --wedges 0-11",
                     directory, SWEEP_MOST_WEDGES);
}

/* One camera serves them all. */
static Status check_units(const Wedge *model, const Wedge *wedge, Error *error) {
    const BakeOutput *a = &bake_description(model->sequence.bake)->output;
    const BakeOutput *b = &bake_description(wedge->sequence.bake)->output;
    if (a->scale == b->scale && a->up_axis == b->up_axis)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "%s and %s differ in scale or up axis, so they cannot share a picture; "
                     "preview each, or choose like ones with --wedges",
                     model->path.string, wedge->path.string);
}

static Status gather_rows(const char *directory, Sweep *sweep, Error *error) {
    const Wedge *model = NULL;
    for (size_t i = 0; i < sweep->count; i++) {
        Wedge *wedge = &sweep->items[i];
        TRY(text_check(&wedge->caption, error));
        sweep->captions[i] = text_string(&wedge->caption);
        sweep->rows[i] = subject_of_sequence(&wedge->sequence);
        sweep->rows[i].scenery = &wedge->scenery;
        if (!wedge->sequence.bake)
            continue;
        model = model ? model : wedge;
        TRY(check_units(model, wedge, error));
        TRY(frame_list_unite(&sweep->frames, &wedge->sequence.frames, error));
    }
    if (!model)
        return error_set(
            error, STATUS_INVALID,
            "%s: no wedge to be shown has frames; make them with `lodestone run --resume`",
            directory);
    const PreviewSubject *first = &sweep->rows[model - sweep->items];
    sweep->subject = (PreviewSubject){&sweep->frames,
                                      true,
                                      first->fps,
                                      first->up_axis,
                                      .wedges = sweep->rows,
                                      .captions = sweep->captions,
                                      .wedge_count = sweep->count};
    return STATUS_OK;
}

/* How many wedges it takes before anything but the last value changes. */
static size_t find_period(const Sweep *sweep) {
    size_t period = 0;
    Text first = {0}, other = {0};
    for (; period < sweep->count; period++) {
        Text *text = period == 0 ? &first : &other;
        text_truncate(text, 0);
        for (const Json *value = json_first(sweep->items[period].values); json_next(value);
             value = json_next(value))
            json_write_value(&(JsonWriter){.text = text}, "", value);
        if (strcmp(text_string(&first), text_string(text)) != 0)
            break;
    }
    text_free(&first);
    text_free(&other);
    return period < sweep->count ? period : 0;
}

static Status open_all(const char *directory, const Json *index, const SceneryOptions *options,
                       Sweep *sweep, Error *error) {
    size_t count = frame_list_size(&sweep->wedges), number = 0;
    sweep->items = memory_allocate(count, sizeof(Wedge));
    sweep->rows = memory_allocate(count, sizeof(PreviewSubject));
    sweep->captions = memory_allocate(count, sizeof(Caption));
    if (!sweep->items || !sweep->rows || !sweep->captions)
        return error_memory(error);
    for (const Json *entry = json_first(index); entry; entry = json_next(entry), number++) {
        if (!frame_list_contains(&sweep->wedges, (int32_t)number))
            continue;
        Wedge *wedge = &sweep->items[sweep->count++];
        wedge->path = folder_path(directory, family_wedge_name(number).string);
        wedge->values = json_member(entry, "values");
        TRY(open_wedge(wedge, options, error));
        write_caption(wedge, number);
    }
    TRY(gather_rows(directory, sweep, error));
    sweep->subject.period = find_period(sweep);
    return STATUS_OK;
}

Status sweep_open(const char *directory, const FrameList *chosen, const SceneryOptions *scenery,
                  Sweep *sweep, Error *error) {
    JsonDocument *document;
    const Json *index;
    Status status = family_load_index(directory, &document, &index, error);
    if (status == STATUS_OK && json_count(index) == 0)
        status = error_set(error, STATUS_INVALID, "%s: holds no sweep", directory);
    if (status == STATUS_OK)
        status = choose_wedges(directory, chosen, json_count(index), &sweep->wedges, error);
    if (status == STATUS_OK)
        status = open_all(directory, index, scenery, sweep, error);
    json_destroy(document);
    return status;
}

void sweep_close(Sweep *sweep) {
    for (size_t i = 0; i < sweep->count; i++) {
        sequence_close(&sweep->items[i].sequence);
        scenery_free(&sweep->items[i].scenery);
        text_free(&sweep->items[i].caption);
    }
    memory_free(sweep->items);
    memory_free(sweep->rows);
    memory_free(sweep->captions);
    frame_list_free(&sweep->wedges);
    frame_list_free(&sweep->frames);
    *sweep = (Sweep){0};
}
