/* Where things are, for files that another process on another host will read. */
#pragma once

#include "base/text.h"

/* Appends `path` as seen from the root. Links stay as they are spelled, and it need not exist. */
Status absolute_path(const char *path, Text *absolute, Error *error);

/* Appends the absolute path of the running program. */
Status absolute_program(Text *absolute, Error *error);
