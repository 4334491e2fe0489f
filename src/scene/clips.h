/* The keys that name geometry. A record that takes some has a ClipInput, lists CLIP_KEYS in its
 * table, and calls clip_input_open from its `finish`. */
#pragma once

#include "scene/keys.h"

enum {
    CLIP_MAX_PATHS = 1024
};

extern const KeyKind KIND_OBJECT_PATHS, KIND_COLUMN_NAMES;
extern const char *const CLIP_AXIS_NAMES[], *const CLIP_COLOR_NAMES[];

/* The fingerprint has what these give, and not how they are spelled. */
/* clang-format off */
#define CLIP_KEY_AT(type, member, field) \
    .offset = (offsetof(type, member) + offsetof(ClipInput, field))

/* All but `file`, for a table in which that is optional. `only` is 0 or some ONLY()s. */
#define CLIP_OPTION_KEYS(type, member, only) \
    {"path", &KIND_OBJECT_PATHS, "An object in an Alembic file, or a list of them; by default, all.", \
     .offset = offsetof(type, member), .variants = (only)}, \
    {"up_axis", &KIND_CHOICE, "Which way is up in the file.", CLIP_KEY_AT(type, member, up_axis), \
     .variants = (only), .flags = KEY_UNHASHED, .choices = CLIP_AXIS_NAMES}, \
    {"color_space", &KIND_CHOICE, "Of the file's colours; auto takes whole numbers for sRGB.", \
     CLIP_KEY_AT(type, member, color_space), .variants = (only), .flags = KEY_UNHASHED, \
     .choices = CLIP_COLOR_NAMES}

#define CLIP_COLUMNS_KEY(type, member, only) \
    {"columns", &KIND_COLUMN_NAMES, "A name for each column of a table of text, in place of its header.", \
     CLIP_KEY_AT(type, member, hints), .variants = (only)}

/* Those of a file of points. */
#define CLIP_POINT_KEYS(type, member, only) \
    CLIP_OPTION_KEYS(type, member, only), \
    CLIP_COLUMNS_KEY(type, member, only), \
    {"skip_invalid", &KIND_BOOL, "Leaves out the rows that lack a finite number in a column that is used.", \
     CLIP_KEY_AT(type, member, hints.skips_invalid), .variants = (only), .flags = KEY_UNHASHED}

#define CLIP_KEYS(type, member) \
    {"file", &KIND_PATH, "An OBJ, PLY, STL or Alembic file, or a sequence such as hero.####.obj.", \
     CLIP_KEY_AT(type, member, file), .flags = KEY_REQUIRED}, \
    CLIP_OPTION_KEYS(type, member, 0)
/* clang-format on */

/* Sets `clip`, unless there is no file or a mistake, and puts it in the fingerprint. `node` is the
 * object that holds the keys. A frame may depend on no sample after the first that is at or past
 * it, except that the very first frame may depend on the next. */
void clip_input_open(Reader *reader, const Node *node, ClipInput *input, ClipKind kind);

/* The halves of that, for points. The first gives the Input that owns the clip, or null; with an
 * `instant`, a frame, the clip is the one sample that holds then. */
Input *clip_input_load(Reader *reader, const Node *node, ClipInput *input, ClipKind kind,
                       const double *instant);

/* Warns of what the reader doubted in an attribute that the scene uses. */
void clip_input_warn_of(Reader *reader, const Node *file, const Clip *clip, const char *attribute);

/* Puts an animated clip's samples in the scene's log, and gives its part of the fingerprint. */
uint64_t clip_input_log(Reader *reader, const Clip *clip);
