#include "bake/fields.h"
#include "cli/describe.h"
#include "formats/frame_file.h"
#include "frame/views.h"

#include <math.h>

/* Of one component, over its finite values. */
typedef struct Spread {
    double least, most, sum;
    uint64_t count;
} Spread;

typedef struct FrameStatistics {
    FrameInfo info;
    Spread spreads[FRAME_MAX_ATTRIBUTES][4];
    DigestView view;
    uint64_t digests[FRAME_MAX_ATTRIBUTES];
} FrameStatistics;

static void spread_over(Spread *total, AttributeType type, const void *column, unsigned component,
                        size_t rows) {
    unsigned components = ATTRIBUTE_TYPES[type].components;
    Spread spread = *total;
    for (size_t row = 0; row < rows; row++) {
        double value = attribute_component(type, column, row * components + component);
        if (isfinite(value))
            spread = (Spread){fmin(spread.least, value), fmax(spread.most, value),
                              spread.sum + value, spread.count + 1};
    }
    *total = spread;
}

static Status survey_block(void *context, const FrameBlock *block, Error *error) {
    (void)error;
    FrameStatistics *statistics = context;
    for (size_t i = 0; i < statistics->info.attribute_count; i++)
        for (unsigned c = 0; c < ATTRIBUTE_TYPES[statistics->info.attributes[i].type].components;
             c++)
            spread_over(&statistics->spreads[i][c], statistics->info.attributes[i].type,
                        block->columns[i], c, block->rows);
    return STATUS_OK;
}

static Status survey_frame(FrameSource *source, FrameStatistics *statistics, Error *error) {
    statistics->info = source->info;
    for (size_t i = 0; i < FRAME_MAX_ATTRIBUTES; i++)
        for (unsigned c = 0; c < 4; c++)
            statistics->spreads[i][c] = (Spread){INFINITY, -INFINITY};
    source = view_digest(&statistics->view, source);
    TRY(source->scan(source, frame_mask_all(&source->info), survey_block, statistics, error));
    return view_digest_finish(&statistics->view, statistics->digests, error);
}

static void write_components(JsonWriter *json, const char *key, AttributeType type,
                             const double *values) {
    json_begin_array(json, key, JSON_INLINE);
    for (unsigned i = 0; i < ATTRIBUTE_TYPES[type].components; i++) {
        if (ATTRIBUTE_TYPES[type].integer || type == ATTRIBUTE_DVEC3)
            json_write_number(json, NULL, values[i]);
        else
            json_write_float(json, NULL, (float)values[i]);
    }
    json_end_array(json);
}

static void write_attribute(const FrameStatistics *statistics, size_t index, JsonWriter *json) {
    const Attribute *attribute = &statistics->info.attributes[index];
    const AttributeTypeInfo *type = &ATTRIBUTE_TYPES[attribute->type];
    uint64_t rows = statistics->info.count;
    double least[4] = {0};
    double most[4] = {0};
    double mean[4] = {0};
    uint64_t not_finite = 0;
    for (unsigned i = 0; i < type->components; i++) {
        Spread spread = statistics->spreads[index][i];
        least[i] = spread.least;
        most[i] = spread.most;
        mean[i] = spread.count > 0 ? spread.sum / (double)spread.count : NAN;
        not_finite += rows - spread.count;
    }
    json_begin_object(json, attribute->name, JSON_LINES);
    json_write_string(json, "type", attribute_type_name(attribute));
    write_components(json, "min", attribute->type, least);
    write_components(json, "max", attribute->type, most);
    write_components(json, "mean", attribute->type, mean);
    json_write_integer(json, "not_finite", (int64_t)not_finite);
    field_write_hash(json, "digest", statistics->digests[index]);
    json_end_object(json);
}

/* Doubts about one column are for a scene that uses it. */
static void warn_of_remarks(const Cli *cli, const char *path, const Frame *frame) {
    for (size_t i = 0; i < frame->remarks.count; i++) {
        const Remark *remark = &frame->remarks.items[i];
        if (remark->kind != REMARK_DOUBT || !remark->attribute || remark->line > 0)
            report(cli->reporter, REPORT_WARNING, "%s", remark->message);
    }
    if (frame->spare)
        report(cli->reporter, REPORT_WARNING,
               "%s: only %zu of its attributes are listed; a scene can use the others too", path,
               frame->source.info.attribute_count);
}

static Status describe_frame(FrameSource *source, const Format *format, JsonWriter *json,
                             Error *error) {
    FrameStatistics statistics;
    TRY(survey_frame(source, &statistics, error));
    const FrameInfo *info = &source->info;
    json_write_string(json, "kind", "frame");
    json_write_string(json, "format", format->name);
    json_write_integer(json, "count", (int64_t)info->count);
    field_write_bounds(json, "bounds", &info->bounds, info);
    json_begin_object(json, "attributes", JSON_LINES);
    for (size_t i = 0; i < info->attribute_count; i++)
        write_attribute(&statistics, i, json);
    json_end_object(json);
    return STATUS_OK;
}

Status describe_frame_file(const Cli *cli, const char *path, JsonWriter *json, Error *error) {
    FrameFile *file;
    Frame *frame = NULL;
    const Format *format;
    TRY(frame_file_open(path, &file, error));
    Status status = file ? view_measure(frame_file_source(file), error)
                         : format_load(path, &frame, &format, error);
    if (status == STATUS_OK && !file)
        warn_of_remarks(cli, path, frame);
    if (status == STATUS_OK)
        status = file
                     ? describe_frame(frame_file_source(file), frame_file_format(file), json, error)
                     : describe_frame(&frame->source, format, json, error);
    frame_file_close(file);
    frame_destroy(frame);
    return status;
}
