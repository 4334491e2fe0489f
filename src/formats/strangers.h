/* Files that people bring and that we do not read. Each is named, with a cure that suits what the
 * file was wanted for. */
#pragma once

#include "formats/mesh.h"

/* `faces` is null where a frame is wanted, as by `info`. Call it before text is converted and again
 * after, since an editor may have put a byte-order mark in front. `has_magic` says that it begins
 * as one of our formats does. */
Status strangers_refuse(const Text *file, const char *path, const Faces *faces, bool has_magic,
                        Error *error);

/* For an Alembic file where one frame, or one sample, is read whole. */
Status strangers_refuse_alembic(const char *path, Error *error);

/* What to do about a file of another kind, where `wanted` is. */
const char *strangers_cure(FacesWanted wanted);
