/* The GLSL compiler, shaderc. It is started by the first call, not before. */
#pragma once

#include "base/text.h"
#include "spirv/spirv.h"

/* The file name in messages about lines that no #line directive covers. */
#define GLSL_UNNAMED_FILE "generated.glsl"

/* Appends SPIR-V to `output`: for Vulkan 1.1, or if it is yet to be made exact, for Vulkan 1.2 and
 * with its line numbers. Mistakes are STATUS_INVALID, with a line of message for each. */
Status glsl_translate(const SpirvRequest *request, Text *output, Error *error);
