/* Writes binary little-endian PLY, with the property names that viewers know. */
#include "formats/ply/ply.h"

#include "base/memory.h"
#include "formats/descriptors.h"
#include "formats/file_map.h"
#include "formats/srgb.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    QUANTIZE_ROWS = 1024
};

static const char *const BUILTIN_NAMES[BUILTIN_COUNT][3] = {
    [BUILTIN_P] = {"x", "y", "z"}, [BUILTIN_V] = {"vx", "vy", "vz"},
    [BUILTIN_ID] = {"id"},         [BUILTIN_AGE] = {"age"},
    [BUILTIN_LIFE] = {"life"},     [BUILTIN_MASS] = {"mass"},
    [BUILTIN_PSCALE] = {"radius"}, [BUILTIN_CD] = {"red", "green", "blue"},
    [BUILTIN_ALPHA] = {"alpha"},
};

static bool is_taken(const PlyNames *names, const char *name) {
    for (size_t builtin = 0; builtin < BUILTIN_COUNT; builtin++)
        for (size_t i = 0; i < 3 && BUILTIN_NAMES[builtin][i]; i++)
            if (strcmp(BUILTIN_NAMES[builtin][i], name) == 0)
                return true;
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->names[i], name) == 0)
            return true;
    return false;
}

/* A custom "radius" must not pass for pscale, so it becomes "radius_2". The normal N is what
 * viewers shade by: nx, ny and nz. */
static void name_custom(PlyNames *names, const Attribute *attribute, unsigned component) {
    static const char *const suffixes[] = {"_x", "_y", "_z", "_w"};
    const char *suffix = ATTRIBUTE_TYPES[attribute->type].components > 1 ? suffixes[component] : "";
    bool shades = attribute->role == ROLE_NORMAL && strcmp(attribute->name, "N") == 0;
    char name[PLY_NAME_CAPACITY];
    snprintf(name, sizeof name, "%s%s", shades ? "n" : attribute->name, suffix + shades);
    for (unsigned serial = 2; is_taken(names, name); serial++)
        snprintf(name, sizeof name, "%s%s_%u", attribute->name, suffix, serial);
    memcpy(names->names[names->count], name, sizeof name);
}

void ply_name_properties(const FrameInfo *info, PlyNames *names) {
    names->count = 0;
    for (size_t i = 0; i < info->attribute_count; i++) {
        const Attribute *attribute = &info->attributes[i];
        int builtin = attribute_find_builtin(attribute->name);
        bool known = attribute_is_builtin(attribute);
        for (unsigned c = 0; c < ATTRIBUTE_TYPES[attribute->type].components; c++, names->count++) {
            if (known)
                snprintf(names->names[names->count], PLY_NAME_CAPACITY, "%s",
                         BUILTIN_NAMES[builtin][c]);
            else
                name_custom(names, attribute, c);
        }
    }
}

static unsigned char alpha_code(float alpha) {
    alpha = alpha > 0 ? alpha : 0;
    return (unsigned char)((alpha < 1 ? alpha : 1) * 255 + 0.5F);
}

static void encode_alpha(const void *values, size_t rows, char *out, size_t stride) {
    const float *alphas = values;
    for (size_t row = 0; row < rows; row++)
        out[row * stride] = (char)alpha_code(alphas[row]);
}

static void decode_alpha(const char *stored, size_t stride, size_t rows, void *values) {
    for (size_t row = 0; row < rows; row++)
        ((float *)values)[row] = (float)((unsigned char)stored[row * stride] / 255.0);
}

static void decode_color(const char *stored, size_t stride, size_t rows, void *values) {
    const float *levels = srgb_levels();
    for (float *color = values; rows > 0; rows--, stored += stride)
        for (size_t channel = 0; channel < 3; channel++)
            *color++ = levels[(unsigned char)stored[channel]];
}

/* Colour has 8 bits, since VTK and others show float colour as black. */
static RowLayout plan_row(const FrameInfo *info) {
    RowLayout layout = row_layout_plain(info);
    int color = frame_find(info, "Cd"), alpha = frame_find(info, "Alpha");
    if (color >= 0)
        layout.fields[color] = (RowField){(size_t)color, 3, srgb_encode, decode_color};
    if (alpha >= 0)
        layout.fields[alpha] = (RowField){(size_t)alpha, 1, encode_alpha, decode_alpha};
    return layout;
}

static const char *name_scalar(AttributeType type) {
    if (ATTRIBUTE_TYPES[type].integer)
        return ATTRIBUTE_TYPES[type].name;
    return type == ATTRIBUTE_DVEC3 ? "double" : "float";
}

static void append_header(Text *text, const FrameInfo *info, const RowLayout *layout) {
    text_append(text, "ply\nformat binary_little_endian 1.0\n");
    for (size_t i = 0; i < info->attribute_count; i++)
        text_printf(text, "comment " PLY_COMMENT_WORD " %s %s\n",
                    attribute_type_name(&info->attributes[i]), info->attributes[i].name);
    text_printf(text, "element vertex %" PRIu64 "\n", info->count);
    PlyNames names;
    ply_name_properties(info, &names);
    for (size_t i = 0, property = 0; i < info->attribute_count; i++) {
        const AttributeTypeInfo *type = &ATTRIBUTE_TYPES[info->attributes[i].type];
        const char *scalar =
            layout->fields[i].encode ? "uchar" : name_scalar(info->attributes[i].type);
        for (unsigned c = 0; c < type->components; c++)
            text_printf(text, "property %s %s\n", scalar, names.names[property++]);
    }
    text_append(text, "end_header\n");
}

static Status write_ply(FrameSource *source, const FormatContext *context, Draft *draft,
                        Error *error) {
    (void)context;
    TRY(format_check(&FORMAT_PLY, &source->info, error));
    RowLayout layout = plan_row(&source->info);
    Text header = {0};
    append_header(&header, &source->info, &layout);
    TRY(output_text(&header, draft, error));
    return output_rows(source, &layout, draft, error);
}

static uint64_t estimate_ply(const FrameInfo *info, const FormatContext *context) {
    (void)context;
    RowLayout layout = plan_row(info);
    return 72 + 72 * info->attribute_count + info->count * row_layout_bytes(&layout);
}

static void quantize_ply(Frame *frame) {
    float *colors = frame_column(frame, "Cd", ATTRIBUTE_VEC3);
    float *alphas = frame_column(frame, "Alpha", ATTRIBUTE_FLOAT);
    for (uint64_t first = 0; colors && first < frame->source.info.count; first += QUANTIZE_ROWS) {
        char codes[3 * QUANTIZE_ROWS];
        size_t rows = size_min(QUANTIZE_ROWS, frame->source.info.count - first);
        srgb_encode(colors + 3 * first, rows, codes, 3);
        decode_color(codes, 3, rows, colors + 3 * first);
    }
    for (uint64_t row = 0; alphas && row < frame->source.info.count; row++)
        alphas[row] = (float)(alpha_code(alphas[row]) / 255.0);
}

/* The comments say what the attributes are, and all the rest of the header follows from them. */
static bool map_ply(const FileEnds *ends, FileMap *map) {
    Span head = ends->head;
    span_take_line(&head);
    span_take_line(&head);
    while (span_take_prefix(&head, "comment " PLY_COMMENT_WORD " ")) {
        Span line = span_take_line(&head), type = span_take_word(&line);
        Attribute typed;
        if (!attribute_parse_type(&typed, type.at, span_length(type)) ||
            !file_map_add(map, span_take_word(&line), scalar_of_attribute(typed.type),
                          ATTRIBUTE_TYPES[typed.type].components, typed.role))
            return false;
    }
    if (!span_take_prefix(&head, "element vertex ") ||
        !span_count(span_take_line(&head), &map->info.count))
        return false;
    RowLayout layout = plan_row(&map->info);
    Text ours = {0};
    append_header(&ours, &map->info, &layout);
    return file_map_rows(map, ends, &ours, layout, 0);
}

static Status read_points(const char *bytes, size_t size, const char *path, Frame **frame,
                          Error *error) {
    return ply_read(bytes, size, path, frame, NULL, error);
}

const Format FORMAT_PLY = {
    .name = "ply",
    .magic = "ply",
    .write = write_ply,
    .estimate_size = estimate_ply,
    .plan_rows = plan_row,
    .rounds_color = true,
    .quantize = quantize_ply,
    .read = read_points,
    .map = map_ply,
    .read_mesh = ply_read,
};
