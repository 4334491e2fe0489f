/* What the vtp writer and reader share. */
#pragma once

#include "formats/formats.h"

/* Begins an XML attribute of our own in a DataArray, which VTK passes over. */
#define VTP_ROLE " LodestoneType=\""

/* VTK's name for the components of an attribute. */
const char *vtp_type_name(AttributeType type);

/* Reads the encoding that we write: raw, uncompressed, appended arrays. */
Status vtp_read(const char *bytes, size_t size, const char *path, Frame **frame, Error *error);
bool vtp_map(const FileEnds *ends, FileMap *map);
