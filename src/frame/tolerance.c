#include "frame/tolerance.h"

#include <string.h>

static const double *find(const Allowance *allowance, const char *name) {
    for (size_t i = 0; i < allowance->count; i++)
        if (strcmp(allowance->named[i].name, name) == 0)
            return &allowance->named[i].amount;
    return NULL;
}

bool allowance_add(Allowance *allowance, const char *name, size_t length, double amount) {
    if (allowance->count == FRAME_MAX_ATTRIBUTES || length >= FRAME_NAME_CAPACITY)
        return false;
    char *copy = memcpy(allowance->named[allowance->count].name, name, length);
    copy[length] = '\0';
    if (find(allowance, copy))
        return false;
    allowance->named[allowance->count++].amount = amount;
    return true;
}

static double amount_for(const Allowance *allowance, const char *attribute) {
    const double *amount = find(allowance, attribute);
    return amount ? *amount : allowance->others;
}

Leeway tolerance_for(const Tolerance *tolerance, const char *attribute) {
    return (Leeway){amount_for(&tolerance->absolute, attribute),
                    amount_for(&tolerance->relative, attribute)};
}
