/* Frame files. Each format is a descriptor, defined beside its code, and a row of FORMATS. */
#pragma once

#include "base/draft.h"
#include "base/text.h"
#include "frame/frame.h"

/* What a file says about its numbers. Sources arrive already converted. */
typedef struct FormatContext {
    const char *name; /* the bake's */
    double fps, meters_per_unit;
    char up_axis;         /* 'Y' or 'Z' */
    const char *prim;     /* what the particles are called in a file that holds a scene */
    const char *instance; /* null, or the model that each stands for, as seen from the bake */
} FormatContext;

/* The same in every bake, so that a look made for one fits the next. */
#define FORMAT_DEFAULT_PRIM "particles"

/* The frames of a bake in one format, for the files that tie them into an animation. */
typedef struct FormatSequence {
    const FormatContext *context;
    const FrameInfo *layout; /* the attributes of every frame */
    size_t count;            /* at least 1, in ascending order */
    const int32_t *numbers;
    const double *times;
    const char *const *file_names;
} FormatSequence;

/* A file named NAME + suffix, beside the frames. */
typedef struct FormatCompanion {
    const char *suffix;
    Status (*write)(const FormatSequence *sequence, Draft *draft, Error *error);
} FormatCompanion;

/* The polygons of a mesh file; see mesh.h. */
typedef struct Faces Faces;

/* What a scene says about a table that it reads. */
typedef struct TableHints {
    const char *const *names; /* of the columns, in place of any header's */
    size_t name_count;
    bool wants_color, skips_invalid;
} TableHints;

/* How a frame's attributes become a file's rows; see output.h. */
typedef struct RowLayout RowLayout;

/* For reading our own frames in pieces; see file_map.h. */
typedef struct FileEnds FileEnds;
typedef struct FileMap FileMap;

/* Writers keep no state, so any number may run at once. */
typedef struct Format {
    const char *name; /* in scenes and --format, and the file extension */
    /* Writes in file order and bounded memory. Null for a format that is only read. */
    Status (*write)(FrameSource *source, const FormatContext *context, Draft *draft, Error *error);
    /* About the size of such a frame's file. */
    uint64_t (*estimate_size)(const FrameInfo *info, const FormatContext *context);
    /* Gives attributes Lodestone's names and meanings. `path` is for messages. */
    Status (*read)(const char *bytes, size_t size, const char *path, Frame **frame, Error *error);
    /* False for a file that `write` did not make. Every format that is written has it. */
    bool (*map)(const FileEnds *ends, FileMap *map);
    const FormatCompanion *companions;
    size_t companion_count;

    /* As `read`, and collects the polygons. Null for a format that holds none. */
    Status (*read_mesh)(const char *bytes, size_t size, const char *path, Frame **frame,
                        Faces *faces, Error *error);
    /* As `read`. Null unless it is a table of text. */
    Status (*read_table)(const char *bytes, size_t size, const char *path, const TableHints *hints,
                         Frame **frame, Error *error);
    /* Null, or the layout of the one output_rows that is all that `write` asks of its source, which
     * may then be packed. It has every attribute in order, little-endian. An encoder in it makes
     * a byte of each float, which is 0 for 0 and below and never falls as the float rises. */
    RowLayout (*plan_rows)(const FrameInfo *info);
    /* Null for a format that loses nothing. */
    void (*quantize)(Frame *frame);
    const char *magic; /* how its files begin; null for plain text */
    bool needs_position;
    bool rounds_color;  /* Cd and Alpha have 8 bits */
    bool float32_only;  /* a dvec3 is written as the nearest vec3 */
    bool wants_radius;  /* its renderers otherwise choose a size that has nothing to do with the
                           scene */
    bool trips_blender; /* which gives up on its attributes at a uint or a plain vec4 */
    uint64_t max_rows;  /* 0 for no limit */
} Format;

enum {
    FORMAT_MAX_SELECTED = 8
};

/* Files are read whole. A pipe has no size to check beforehand, so it gets a lower limit. */
#define FORMAT_MAX_FILE_BYTES UINT64_C(64000000000)
#define FORMAT_MAX_PIPE_BYTES UINT64_C(256000000)

extern const Format *const FORMATS[];
extern const size_t FORMAT_COUNT;

/* The format of that name that can be written, or null. */
const Format *format_find(const char *name);

/* Can it name a prim? So can any attribute's name. */
bool format_is_identifier(const char *name);
#define FORMAT_IDENTIFIER_RULE "a name of up to 63 letters, digits and _, with no digit first"

/* Refuses a path that is not that of a model which USD can refer to. */
Status format_check_instance(const char *path, Error *error);

/* Can `format` hold such a frame? Every writer asks this itself; ask sooner to refuse sooner. */
Status format_check(const Format *format, const FrameInfo *info, Error *error);

/* Reads a frame file or a point file of any format, and fills in its bounds. `format` may be null.
 * P and v are dvec3 only in a frame that we wrote so. Any other file's wider numbers are narrowed,
 * and kept as the frame's `originals`. */
Status format_load(const char *path, Frame **frame, const Format **format, Error *error);

/* The same for a file already in memory, which it may unpack and convert in place. */
Status format_parse(Text *file, const char *path, Frame **frame, const Format **format,
                    Error *error);

/* Rounds the values of `frame` to what `format` can hold, such as PLY's 8-bit colour. */
void format_quantize(const Format *format, Frame *frame);

/* Reads a file as vertices, with P as a vec3, and what joins them. Both are the caller's to free,
 * even after a failure. */
Status format_load_faces(const char *path, Frame **vertices, Faces *faces, Error *error);
Status format_parse_faces(Text *file, const char *path, Frame **vertices, Faces *faces,
                          Error *error);
