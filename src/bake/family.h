/* Bakes that lie side by side in one folder: the wedges of a sweep, and the shards of a bake. */
#pragma once

#include "bake/bake.h"
#include "bake/folder.h"
#include "base/text.h"

enum {
    FAMILY_INDEX_VERSION = 1,
    FAMILY_MAX_INDEX_BYTES = 64 << 20,
};

typedef struct MemberName {
    char string[40];
} MemberName;

/* "wedge-3" and "shard-0-of-8". */
MemberName family_wedge_name(size_t wedge);
MemberName family_shard_name(uint32_t shard, uint32_t shard_count);

/* Start from `FolderList list = {0}`. */
typedef struct FolderList {
    char **paths;
    size_t count, capacity;
} FolderList;

Status family_add(FolderList *list, const char *path, Error *error);
void family_free(FolderList *list);

/* Adds the shard folders in `directory`, in order. */
Status family_list_shards(const char *directory, FolderList *list, Error *error);

/* The index in `directory`, and its list of wedges; both null if there is none. Destroy the
 * document whatever the result. */
Status family_load_index(const char *directory, JsonDocument **document, const Json **wedges,
                         Error *error);

/* Adds the folders that the index in `directory` names, whether they exist or not. Adds none if
 * there is no index. */
Status family_list_wedges(const char *directory, FolderList *list, Error *error);

typedef enum FamilyKind {
    FAMILY_NONE,
    FAMILY_BAKE,
    FAMILY_WEDGES,
    FAMILY_SHARDS,
} FamilyKind;

/* What `path` holds. For wedges and shards, adds all that belong there, whether they exist or not.
 */
Status family_survey(const char *path, FamilyKind *kind, FolderList *members, Error *error);
Status family_kind(const char *path, FamilyKind *kind, Error *error);

/* Refuses a folder of wedges or shards where one bake is wanted. */
Status family_require_single(const char *directory, Error *error);

/* Refuses two shards whose frames could not be merged. */
Status family_check_siblings(const Bake *model, const Bake *shard, Error *error);

/* The same for the shards that family_survey listed, as far as they exist. Also refuses one that is
 * not the shard that its folder is named after. */
Status family_check_shards(const FolderList *shards, Error *error);

/* Compares the text of an index with the one in `directory`. A sweep may gain wedges at its end,
 * which makes the old index `outdated`, but is refused if a number would change its meaning. */
Status family_check_index(const char *directory, const Text *index, bool *outdated, Error *error);
