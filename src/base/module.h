/* Optional parts of the program, each a shared object named lodestone-NAME.so. They are looked for
 * in $LODESTONE_MODULES if that is set; else beside the program or the shared library, and in
 * ../lib/lodestone and ../lodestone from there. */
#pragma once

#include "base/error.h"

/* Gives the address of one of its symbols. It stays loaded. Safe on several threads. */
Status module_load(const char *name, const char *symbol, const void **address, Error *error);
