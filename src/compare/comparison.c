#include "compare/comparison.h"

#include "base/suggest.h"

Status comparison_add(Comparison *comparison, int32_t frame, const Difference *difference,
                      Error *error) {
    comparison->compared++;
    difference_add(&comparison->total, difference);
    if (!difference_found(difference))
        return STATUS_OK;
    if (comparison->differing.count == 0)
        comparison->first = *difference;
    return frame_list_add(&comparison->differing, (FrameRange){frame, frame, 1}, error);
}

Status comparison_add_lone_frames(Comparison *comparison, const FrameList *a, const FrameList *b,
                                  Error *error) {
    TRY(frame_list_subtract(a, b, &comparison->only[SIDE_A], error));
    return frame_list_subtract(b, a, &comparison->only[SIDE_B], error);
}

bool comparison_failed(const Comparison *comparison) {
    return comparison->differing.count > 0 || comparison->only[SIDE_A].count > 0 ||
           comparison->only[SIDE_B].count > 0;
}

static Status check_name(const Difference *total, const char *option, const char *name,
                         Error *error) {
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < total->attribute_count; i++) {
        if (strcmp(total->attributes[i].name, name) == 0)
            return STATUS_OK;
        suggest_offer(&suggestion, total->attributes[i].name);
    }
    const char *best = suggestion.best;
    return error_set(error, STATUS_INVALID, "%s: the frames have no attribute \"%s\"%s%s%s", option,
                     name, best ? "; did you mean \"" : "", best ? best : "", best ? "\"?" : "");
}

Status comparison_check_names(const Comparison *comparison, const Tolerance *tolerance,
                              Error *error) {
    if (comparison->compared == 0)
        return STATUS_OK;
    for (size_t i = 0; i < tolerance->absolute.count; i++)
        TRY(check_name(&comparison->total, "--atol", tolerance->absolute.named[i].name, error));
    for (size_t i = 0; i < tolerance->relative.count; i++)
        TRY(check_name(&comparison->total, "--rtol", tolerance->relative.named[i].name, error));
    return STATUS_OK;
}

void comparison_free(Comparison *comparison) {
    frame_list_free(&comparison->differing);
    frame_list_free(&comparison->only[SIDE_A]);
    frame_list_free(&comparison->only[SIDE_B]);
}
