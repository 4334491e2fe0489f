#include "bake/family.h"

#include "bake/stamps.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "json/json.h"
#include "json/writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

MemberName family_wedge_name(size_t wedge) {
    MemberName name;
    snprintf(name.string, sizeof name.string, "wedge-%zu", wedge);
    return name;
}

MemberName family_shard_name(uint32_t shard, uint32_t shard_count) {
    MemberName name;
    snprintf(name.string, sizeof name.string, "shard-%u-of-%u", shard, shard_count);
    return name;
}

Status family_add(FolderList *list, const char *path, Error *error) {
    if (!memory_reserve(&list->paths, &list->capacity, list->count + 1, sizeof(char *)))
        return error_memory(error);
    list->paths[list->count] = memory_copy_string(path);
    return list->paths[list->count++] ? STATUS_OK : error_memory(error);
}

void family_free(FolderList *list) {
    for (size_t i = 0; i < list->count; i++)
        memory_free(list->paths[i]);
    memory_free(list->paths);
    *list = (FolderList){0};
}

typedef struct ShardSearch {
    const char *directory;
    FolderList *list;
} ShardSearch;

static Status add_if_shard(void *context, const char *name, Error *error) {
    const ShardSearch *search = context;
    const char *first_dash = strchr(name, '-');
    if (!first_dash)
        return STATUS_OK;
    MemberName expected = family_shard_name((uint32_t)strtoul(first_dash + 1, NULL, 10),
                                            (uint32_t)strtoul(strrchr(name, '-') + 1, NULL, 10));
    if (strcmp(name, expected.string) != 0)
        return STATUS_OK;
    return family_add(search->list, folder_path(search->directory, name).string, error);
}

static int compare_paths(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

Status family_list_shards(const char *directory, FolderList *list, Error *error) {
    size_t before = list->count;
    TRY(directory_list(directory, add_if_shard, &(ShardSearch){directory, list}, error));
    if (list->count > before)
        qsort(list->paths + before, list->count - before, sizeof(char *), compare_paths);
    return STATUS_OK;
}

/* Those that are there, and their siblings. */
static Status list_all_shards(const char *directory, FolderList *list, Error *error) {
    FolderList present = {0};
    bool listed[BAKE_MAX_SHARDS + 1] = {0};
    Status status = family_list_shards(directory, &present, error);
    for (size_t i = 0; i < present.count && status == STATUS_OK; i++) {
        uint32_t count = (uint32_t)strtoul(strrchr(present.paths[i], '-') + 1, NULL, 10);
        if (count > BAKE_MAX_SHARDS || listed[count])
            continue;
        listed[count] = true;
        for (uint32_t shard = 0; shard < count && status == STATUS_OK; shard++)
            status = family_add(
                list, folder_path(directory, family_shard_name(shard, count).string).string, error);
    }
    family_free(&present);
    return status;
}

Status family_load_index(const char *directory, JsonDocument **document, const Json **wedges,
                         Error *error) {
    *document = NULL;
    *wedges = NULL;
    FolderPath path = folder_path(directory, FOLDER_WEDGES);
    FileFacts facts;
    TRY(file_examine(path.string, &facts, error));
    if (facts.kind == FILE_MISSING)
        return STATUS_OK;
    TRY(json_load(path.string, FAMILY_MAX_INDEX_BYTES, document, error));
    const Json *root = json_root(*document);
    const char *kind = json_string(json_member(root, "lodestone"));
    int64_t version;
    *wedges = json_member(root, "wedges");
    if (!kind || strcmp(kind, "wedges") != 0 || json_type(*wedges) != JSON_ARRAY ||
        !json_integer(json_member(root, "version"), 1, FAMILY_INDEX_VERSION, &version))
        return error_set(error, STATUS_INVALID,
                         "%s: not an index of wedges that this release can read", path.string);
    return STATUS_OK;
}

Status family_list_wedges(const char *directory, FolderList *list, Error *error) {
    JsonDocument *document;
    const Json *wedges;
    Status status = family_load_index(directory, &document, &wedges, error);
    size_t count = status == STATUS_OK ? json_count(wedges) : 0;
    json_destroy(document);
    /* The names are made here, not read, so an index cannot lead out of its folder. */
    for (size_t i = 0; i < count && status == STATUS_OK; i++)
        status =
            family_add(list, folder_path(directory, family_wedge_name(i).string).string, error);
    return status;
}

Status family_survey(const char *path, FamilyKind *kind, FolderList *members, Error *error) {
    FileFacts facts;
    bool is_bake;
    TRY(file_examine(path, &facts, error));
    TRY(bake_exists(path, &is_bake, error));
    *kind = is_bake ? FAMILY_BAKE : FAMILY_NONE;
    if (is_bake || facts.kind != FILE_DIRECTORY)
        return STATUS_OK;
    TRY(family_list_wedges(path, members, error));
    bool wedges = members->count > 0;
    if (!wedges)
        TRY(list_all_shards(path, members, error));
    if (members->count > 0)
        *kind = wedges ? FAMILY_WEDGES : FAMILY_SHARDS;
    return STATUS_OK;
}

Status family_kind(const char *path, FamilyKind *kind, Error *error) {
    FolderList members = {0};
    Status status = family_survey(path, kind, &members, error);
    family_free(&members);
    return status;
}

Status family_require_single(const char *directory, Error *error) {
    FamilyKind kind;
    FolderList members = {0};
    Status status = family_survey(directory, &kind, &members, error);
    if (status == STATUS_OK && kind == FAMILY_WEDGES)
        status = error_set(error, STATUS_INVALID, "%s holds %zu wedges; name one, such as %s",
                           directory, members.count, members.paths[0]);
    else if (status == STATUS_OK && kind == FAMILY_SHARDS)
        status =
            error_set(error, STATUS_INVALID,
                      "%s holds shards; name one, or join them with `lodestone merge`", directory);
    family_free(&members);
    return status;
}

static Status check_corrections(const Bake *model, const Bake *shard, Error *error) {
    const CorrectionList *a = &bake_description(model)->corrections;
    const CorrectionList *b = &bake_description(shard)->corrections;
    if (correction_list_equal(a, b))
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "%s and %s may disagree: their releases differ by the correction %s; run the "
                     "shard in %s again with --force --frames and any one of its frames, which "
                     "compares them all, or with --force alone (see docs/upgrading.md)",
                     bake_directory(model), bake_directory(shard),
                     correction_list_label_difference(a, b).string,
                     bake_directory(a->count < b->count ? model : shard));
}

Status family_check_siblings(const Bake *model, const Bake *shard, Error *error) {
    BakeDescription expected = *bake_description(model);
    expected.shard = bake_description(shard)->shard;
    Text names = {0};
    size_t changes = description_name_changes(&expected, bake_description(shard), &names);
    Status status = text_check(&names, error);
    if (status == STATUS_OK && changes > 0)
        status = error_set(error, STATUS_INVALID,
                           "%s and %s are not shards of one bake: they differ in %s",
                           bake_directory(model), bake_directory(shard), names.bytes);
    text_free(&names);
    TRY(status);
    return check_corrections(model, shard, error);
}

static Status check_shard_name(const Bake *shard, Error *error) {
    const BakeDescription *description = bake_description(shard);
    MemberName name = family_shard_name(description->shard, description->shard_count);
    if (strcmp(path_name(bake_directory(shard)), name.string) == 0)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID, "%s: holds %s, not the shard that it is named after",
                     bake_directory(shard),
                     description->shard_count ? name.string : "a whole bake");
}

static Status check_pair(Bake *model, Bake *shard, Error *error) {
    TRY(family_check_siblings(model, shard, error));
    SampleLog samples;
    Status status = stamps_gather((Bake *[]){model, shard}, 2, &samples, error);
    sample_log_free(&samples);
    return status;
}

/* `model` is the latest shard before this one, or null; this one takes its place. */
static Status check_next_shard(const char *directory, Bake **model, Error *error) {
    bool exists;
    TRY(bake_exists(directory, &exists, error));
    if (!exists)
        return STATUS_OK;
    Bake *shard;
    TRY(bake_open(directory, &shard, error));
    Status status = check_shard_name(shard, error);
    if (status == STATUS_OK && *model &&
        bake_description(*model)->shard_count == bake_description(shard)->shard_count)
        status = check_pair(*model, shard, error);
    bake_close(*model);
    *model = shard;
    return status;
}

Status family_check_shards(const FolderList *shards, Error *error) {
    Bake *model = NULL;
    Status status = STATUS_OK;
    for (size_t i = 0; i < shards->count && status == STATUS_OK; i++)
        status = check_next_shard(shards->paths[i], &model, error);
    bake_close(model);
    return status;
}

static Status compare_wedges(const char *directory, const Json *stored, const Json *wanted,
                             Error *error) {
    Text before = {0}, after = {0};
    const Json *a = json_first(stored), *b = json_first(wanted);
    for (; a && b; a = json_next(a), b = json_next(b)) {
        json_write_value(&(JsonWriter){.text = &before}, NULL, a);
        json_write_value(&(JsonWriter){.text = &after}, NULL, b);
    }
    Status status = before.failed || after.failed ? error_memory(error) : STATUS_OK;
    if (status == STATUS_OK && strcmp(text_string(&before), text_string(&after)) != 0)
        status = error_set(error, STATUS_INVALID,
                           "%s: the scene's wedges have changed since this index was written; undo "
                           "that, bake them all again with --force alone, or choose another folder "
                           "with -o",
                           folder_path(directory, FOLDER_WEDGES).string);
    text_free(&before);
    text_free(&after);
    return status;
}

Status family_check_index(const char *directory, const Text *index, bool *outdated, Error *error) {
    JsonDocument *old_document, *new_document = NULL;
    const Json *stored;
    Status status = family_load_index(directory, &old_document, &stored, error);
    if (status == STATUS_OK)
        status = json_parse(index->bytes, index->length, FOLDER_WEDGES, &new_document, error);
    if (status == STATUS_OK) {
        const Json *wanted = json_member(json_root(new_document), "wedges");
        *outdated = json_count(stored) < json_count(wanted);
        status = compare_wedges(directory, stored, wanted, error);
    }
    json_destroy(new_document);
    json_destroy(old_document);
    return status;
}
