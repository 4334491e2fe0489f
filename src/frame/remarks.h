/* What a reader found doubtful or unusable in a file. A reader cannot know which columns a scene
 * will use, so it refuses none of them, and leaves a remark for whoever does use one. */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef enum RemarkKind {
    REMARK_DOUBT, /* worth a warning */
    REMARK_GAPS,  /* some rows have no value, and hold NaN */
    REMARK_FAULT, /* the values cannot be trusted */
} RemarkKind;

typedef struct Remark {
    RemarkKind kind;
    bool vital;      /* of a column that simulations use without a declaration */
    size_t line;     /* 0 if it has none */
    char *attribute; /* null for the file as a whole */
    char *message;   /* begins with the file's name */
} Remark;

/* Start from {0}. Running out of memory is sticky. */
typedef struct Remarks {
    Remark *items;
    size_t count, capacity;
    bool corrected; /* release 1.0.0 read other points from the file; see job/corrections.h */
    bool failed;
} Remarks;

/* Copies the strings. */
void remarks_add(Remarks *remarks, Remark remark);
void remarks_add_all(Remarks *remarks, const Remarks *more);

/* Adds a REMARK_DOUBT. `attribute` may be null. */
void remarks_doubt(Remarks *remarks, const char *attribute, const char *format, ...) PRINTF_LIKE(3);

/* The first of that kind about the attribute, in any case of letters; or null. */
const Remark *remarks_find(const Remarks *remarks, RemarkKind kind, const char *attribute);

/* Removes all such. */
void remarks_forget(Remarks *remarks, RemarkKind kind, const char *attribute);

void remarks_free(Remarks *remarks);

static inline Status remarks_check(const Remarks *remarks, Error *error) {
    return remarks->failed ? error_memory(error) : STATUS_OK;
}
