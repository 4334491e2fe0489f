/* What the parts of convert share. */
#pragma once

#include "frame/views.h"
#include "job/convert.h"

/* One bake on its way to another. */
typedef struct Conversion {
    const ConvertOptions *options;
    const char *output;
    bool alembic;
    Bake *source;
    BakeDescription description; /* of the result; borrows its frames from the source's */
    SampleLog samples;
    FrameList frames; /* to be converted */
} Conversion;

/* Opens the source, and describes the result. Close the conversion in any case. */
Status conversion_open(const ConvertOptions *options, const char *source, const char *output,
                       Conversion *conversion, Error *error);
void conversion_close(Conversion *conversion);

/* `list` has names between commas. */
Status conversion_choose_formats(const char *list, BakeOutput *output, Error *error);

/* Can what is written at `path` hold such frames? */
Status conversion_check_layout(const char *path, const BakeOutput *output, Error *error);

/* Does it leave out some of the source's particles? */
bool conversion_thins(const Conversion *conversion);

/* A frame of the source, and the views that make it one of the result. Must not be moved. */
typedef struct ConvertedFrame {
    BakeRecord record;
    FrameFile *file;
    KeepView keep;
    SelectView select;
    NarrowView narrow;
    ConvertView turns[3];
    FrameSource *selected, *converted; /* in the source's units, and in the result's */
} ConvertedFrame;

/* Close `frame->file` in any case. */
Status conversion_open_frame(const Conversion *conversion, int32_t number, ConvertedFrame *frame,
                             Error *error);

Status convert_to_bake(const Conversion *conversion, TaskTotals *totals, Error *error);
Status convert_to_alembic(const Conversion *conversion, TaskTotals *totals, Error *error);
