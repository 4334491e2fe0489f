/* The rows of FORMATS, each defined beside its code. */
#pragma once

#include "formats/formats.h"

extern const Format FORMAT_PLY, FORMAT_NPY, FORMAT_USDC, FORMAT_BGEO, FORMAT_BHCLASSIC, FORMAT_VTP;
extern const Format FORMAT_CSV, FORMAT_XYZ, FORMAT_OBJ, FORMAT_STL;
