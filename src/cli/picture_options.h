/* What the commands that draw pictures have in common. */
#pragma once

#include "cli/command.h"
#include "preview/plot.h"

/* Rows for a command's table of options. */
#define PICTURE_OPTIONS                                                                            \
    {"size", "WIDTH[xHEIGHT]", "The size of the whole picture in pixels"},                         \
        {"view", "VIEW",                                                                           \
         "front, back, left, right, top, bottom, or AZIMUTH,ELEVATION in degrees"},                \
        {"camera", "X,Y,Z",                                                                        \
         "Look from this place, in the frames' units and axes, with perspective"},                 \
        {"target", "X,Y,Z", "Look at this place; by default, the middle of the action"},           \
        {"fov", "DEGREES",                                                                         \
         "Use perspective, with this angle from top to bottom (40 with --camera)"},                \
        {"zoom", "X", "Magnify by this much; 1 fits the action"}, {                                \
        "exposure", "STOPS", "Brighten by this many stops, or darken if negative"                  \
    }

/* Fills in `options` from PICTURE_OPTIONS, with no choice of frames. */
Status cli_picture_options(const Cli *cli, const char *path, PreviewOptions *options, Error *error);

/* Draws the picture and says so; in JSON, as the member "picture". */
Status cli_draw(const Cli *cli, const PreviewSubject *subject, const PreviewOptions *options,
                Error *error);

/* The same for a plot. */
Status cli_plot(const Cli *cli, const Bake *bake, Conserved quantity, const PreviewOptions *options,
                Error *error);
