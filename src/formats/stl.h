/* STL has no mark of its own. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Is the file of the size that a binary one's header promises, or does it begin as an ASCII one? */
bool stl_recognize(const char *bytes, size_t size);
