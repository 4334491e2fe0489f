#include "base/conventions.h"

/* glibc has the C locale ready, so making it cannot fail. */
Conventions conventions_adopt_locale(void) {
    Conventions before = {.ours = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    before.locale = uselocale(before.ours);
    fegetenv(&before.arithmetic);
    return before;
}

Conventions conventions_adopt(void) {
    Conventions before = conventions_adopt_locale();
    fesetenv(FE_DFL_ENV);
    return before;
}

void conventions_restore(const Conventions *before) {
    fesetenv(&before->arithmetic);
    uselocale(before->locale);
    if (before->ours)
        freelocale(before->ours);
}
