#include "frame/remarks.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

static void free_strings(Remark *remark) {
    memory_free(remark->attribute);
    memory_free(remark->message);
}

void remarks_add(Remarks *remarks, Remark remark) {
    bool named = remark.attribute != NULL;
    remark.attribute = named ? memory_copy_string(remark.attribute) : NULL;
    remark.message = memory_copy_string(remark.message);
    if (remark.message && (remark.attribute || !named) &&
        memory_reserve(&remarks->items, &remarks->capacity, remarks->count + 1, sizeof remark)) {
        remarks->items[remarks->count++] = remark;
        return;
    }
    free_strings(&remark);
    remarks->failed = true;
}

void remarks_add_all(Remarks *remarks, const Remarks *more) {
    for (size_t i = 0; i < more->count; i++)
        remarks_add(remarks, more->items[i]);
    remarks->corrected |= more->corrected;
    remarks->failed |= more->failed;
}

void remarks_doubt(Remarks *remarks, const char *attribute, const char *format, ...) {
    char message[ERROR_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    remarks_add(remarks,
                (Remark){REMARK_DOUBT, .attribute = (char *)attribute, .message = message});
}

static bool matches(const Remark *remark, RemarkKind kind, const char *attribute) {
    if (remark->kind != kind || !remark->attribute || !attribute)
        return remark->kind == kind && remark->attribute == attribute;
    return strcasecmp(remark->attribute, attribute) == 0;
}

const Remark *remarks_find(const Remarks *remarks, RemarkKind kind, const char *attribute) {
    for (size_t i = 0; i < remarks->count; i++)
        if (matches(&remarks->items[i], kind, attribute))
            return &remarks->items[i];
    return NULL;
}

void remarks_forget(Remarks *remarks, RemarkKind kind, const char *attribute) {
    size_t kept = 0;
    for (size_t i = 0; i < remarks->count; i++) {
        if (matches(&remarks->items[i], kind, attribute))
            free_strings(&remarks->items[i]);
        else
            remarks->items[kept++] = remarks->items[i];
    }
    remarks->count = kept;
}

void remarks_free(Remarks *remarks) {
    for (size_t i = 0; i < remarks->count; i++)
        free_strings(&remarks->items[i]);
    memory_free(remarks->items);
    *remarks = (Remarks){0};
}
