/* How a thread reads, prints and rounds numbers. A program that links us may have changed all
 * three, and the same bits need C's own: the C locale, rounding to nearest, and subnormals kept. */
#pragma once

#include <fenv.h>
#include <locale.h>

typedef struct Conventions {
    locale_t locale, ours;
    fenv_t arithmetic;
} Conventions;

/* For this thread alone. Each gives what conventions_restore needs. */
Conventions conventions_adopt(void);

/* A new thread has its creator's arithmetic, but the process's locale. */
Conventions conventions_adopt_locale(void);

void conventions_restore(const Conventions *before);
