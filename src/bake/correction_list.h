/* The corrections that frames were made with, among those that can touch their scene. Two sets of
 * frames of one scene are sure to agree only if their lists do. Here they are just names, which may
 * be a later release's; job/corrections.h knows what they mean. */
#pragma once

#include "json/json.h"
#include "json/writer.h"

enum {
    CORRECTION_MAX_COUNT = 32,
    CORRECTION_NAME_CAPACITY = 32,
};

/* The one that changes what is read from a file, and so the fingerprint too. */
#define CORRECTION_OF_INPUTS "point_files"

/* Zeroed, it is that of a file from before corrections were recorded, which was made with none. */
typedef struct CorrectionList {
    bool recorded;
    size_t count;
    char names[CORRECTION_MAX_COUNT][CORRECTION_NAME_CAPACITY];
} CorrectionList;

/* False if the list is full, or the name is too long or not made of a to z, 0 to 9 and _. */
bool correction_list_add(CorrectionList *list, const char *name);

bool correction_list_has(const CorrectionList *list, const char *name);

bool correction_list_equal(const CorrectionList *a, const CorrectionList *b);

/* The names that only one of two lists has, between commas. */
typedef struct CorrectionLabel {
    char string[2 * CORRECTION_MAX_COUNT * (CORRECTION_NAME_CAPACITY + 4)];
} CorrectionLabel;

CorrectionLabel correction_list_label_difference(const CorrectionList *a, const CorrectionList *b);

/* The member "corrections" of an object, which a list that is not `recorded` lacks. */
void correction_list_write(const CorrectionList *list, JsonWriter *json);
bool correction_list_read(const Json *object, CorrectionList *list);
