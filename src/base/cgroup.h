/* The memory that a scheduler or a container allows this process. */
#pragma once

#include <stdint.h>

/* The lowest limit of its control group and of those above it, in version 1 or 2. UINT64_MAX if
 * there is none, or none can be read. `root` is put before every path, and is "" but in tests. */
uint64_t cgroup_memory_limit(const char *root);
