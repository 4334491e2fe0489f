#include "formats/formats.h"

#include "base/memory.h"
#include "base/path.h"
#include "formats/descriptors.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

const Format *const FORMATS[] = {
    &FORMAT_PLY, &FORMAT_NPY, &FORMAT_USDC, &FORMAT_BGEO, &FORMAT_BHCLASSIC,
    &FORMAT_VTP, &FORMAT_CSV, &FORMAT_XYZ,  &FORMAT_OBJ,  &FORMAT_STL,
};
const size_t FORMAT_COUNT = COUNT_OF(FORMATS);

const Format *format_find(const char *name) {
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (FORMATS[i]->write && strcmp(FORMATS[i]->name, name) == 0)
            return FORMATS[i];
    return NULL;
}

/* Such names need no quoting in any header, and USD allows no others. */
bool format_is_identifier(const char *name) {
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return name[0] > '9' && strlen(name) < FRAME_NAME_CAPACITY &&
           name[strspn(name, allowed)] == '\0';
}

Status format_check_instance(const char *path, Error *error) {
    static const char *const extensions[] = {"usd", "usda", "usdc", "usdz", "abc"};
    for (const char *at = path; *at; at++)
        if (*at == '\\' || (unsigned char)*at < ' ' || *at == '\x7F')
            return error_set(error, STATUS_INVALID,
                             "USD cannot refer to a path with a backslash or a control character");
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (strcasecmp(path_extension(path), extensions[i]) == 0)
            return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "USD can refer only to a .usd, .usda, .usdc, .usdz or .abc file; export the "
                     "model as one of those");
}

Status format_check(const Format *format, const FrameInfo *info, Error *error) {
    if (format->needs_position && frame_find(info, "P") < 0)
        return error_set(error, STATUS_INVALID,
                         "%s cannot hold particles without positions; add \"P\" to "
                         "output.attributes, or write npy or ply",
                         format->name);
    if (format->max_rows > 0 && info->count > format->max_rows)
        return error_set(error, STATUS_INVALID,
                         "%s holds at most %" PRIu64 " particles, and this frame has %" PRIu64
                         "; write npy, ply or usdc",
                         format->name, format->max_rows, info->count);
    if (info->attribute_count == 0)
        return error_set(error, STATUS_INVALID, "%s needs at least one attribute to write",
                         format->name);
    for (size_t i = 0; i < info->attribute_count; i++)
        if (!format_is_identifier(info->attributes[i].name))
            return error_set(error, STATUS_INVALID,
                             "%s cannot hold an attribute named \"%s\"; use letters, digits and _",
                             format->name, info->attributes[i].name);
    return STATUS_OK;
}

void format_quantize(const Format *format, Frame *frame) {
    if (format->quantize)
        format->quantize(frame);
}
