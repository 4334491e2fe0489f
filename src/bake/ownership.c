#include "bake/ownership.h"

#include "bake/manifest.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/link.h"
#include "base/path.h"

#include <string.h>

typedef struct OwnerSearch {
    const char *directory;
    const Bake *existing;
    const BakeDescription *description;
    const FrameList *asked;
} OwnerSearch;

static bool owns_frame(const Bake *bake, int32_t frame) {
    return bake_has_frame(bake, frame) ||
           frame_list_contains(&bake_description(bake)->frames, frame);
}

static Status refuse_if_present(void *context, const char *path, Error *error) {
    (void)context;
    FileFacts facts;
    TRY(file_examine(path, &facts, error));
    if (facts.kind == FILE_MISSING)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "%s: this file is not part of a bake here, and would be overwritten; move it, "
                     "choose another folder with -o, or add --force",
                     path);
}

static Status refuse_if_foreign(void *context, const char *name, Error *error) {
    const OwnerSearch *search = context;
    bool matches;
    int32_t frame;
    TRY(description_match_file(search->description, name, &matches, &frame, error));
    if (!matches || (search->existing && owns_frame(search->existing, frame)))
        return STATUS_OK;
    /* Beyond the expected frames, an earlier attempt may have left a file without a record. The
     * writer tells that from a stranger's by its bytes. */
    bool written = frame_list_contains(&search->description->frames, frame) ||
                   (!search->existing && frame_list_contains(search->asked, frame));
    return written ? refuse_if_present(NULL, folder_path(search->directory, name).string, error)
                   : STATUS_OK;
}

Status ownership_check(const char *directory, const Bake *existing,
                       const BakeDescription *description, const FrameList *asked, Error *error) {
    if (existing && frame_list_equal(&bake_description(existing)->frames, &description->frames))
        return STATUS_OK;
    FileFacts facts;
    TRY(file_examine(directory, &facts, error));
    if (facts.kind != FILE_DIRECTORY)
        return STATUS_OK;
    if (!existing)
        TRY(manifest_visit_companions(directory, description, refuse_if_present, NULL, error));
    return directory_list(directory, refuse_if_foreign,
                          &(OwnerSearch){directory, existing, description, asked}, error);
}

/* A walk over the files that a bake has, or will have, under the names of frames. */
typedef struct FrameWalk {
    const char *directory;
    const BakeDescription *description;
    const Bake *bake;        /* its frames, or if it is null... */
    const FrameList *frames; /* ...these */
    DerivedVisitor *visit;
    void *context;
} FrameWalk;

static Status visit_if_frame(void *context, const char *name, Error *error) {
    const FrameWalk *walk = context;
    bool matches;
    int32_t frame;
    TRY(description_match_file(walk->description, name, &matches, &frame, error));
    if (!matches ||
        !(walk->bake ? owns_frame(walk->bake, frame) : frame_list_contains(walk->frames, frame)))
        return STATUS_OK;
    return walk->visit(walk->context, folder_path(walk->directory, name).string, error);
}

static Status visit_files(FrameWalk *walk, Error *error) {
    TRY(manifest_visit_companions(walk->directory, walk->description, walk->visit, walk->context,
                                  error));
    return directory_list(walk->directory, visit_if_frame, walk, error);
}

/* A bake that cannot be read has no files that can be told. */
static Status visit_owned(const char *directory, const Reporter *reporter, DerivedVisitor *visit,
                          void *context, Error *error) {
    Bake *bake;
    Status status = bake_open(directory, &bake, error);
    if (status == STATUS_INVALID) {
        report(reporter, REPORT_WARNING,
               "%s; replacing it, and leaving any frames that it may have listed", error->message);
        return STATUS_OK;
    }
    TRY(status);
    status = visit_files(
        &(FrameWalk){directory, bake_description(bake), bake, NULL, visit, context}, error);
    bake_close(bake);
    return status;
}

static Status protect_file(void *context, const char *path, Error *error) {
    return readset_protect(context, path, error);
}

static Status protect_bookkeeping(const char *directory, const ReadSet *reads, Error *error) {
    TRY(readset_protect(reads, folder_path(directory, FOLDER_MANIFEST).string, error));
    TRY(readset_protect(reads, folder_path(directory, FOLDER_DESCRIPTION).string, error));
    TRY(readset_protect(reads, folder_path(directory, FOLDER_SCENE).string, error));
    TRY(readset_protect_folder(reads, folder_shelf(directory, SHELF_RECORDS).string, error));
    return readset_protect_folder(reads, folder_shelf(directory, SHELF_CHECKPOINTS).string, error);
}

Status ownership_protect_bake(const char *directory, const ReadSet *reads, Error *error) {
    bool exists;
    TRY(bake_exists(directory, &exists, error));
    if (!exists)
        return STATUS_OK;
    TRY(protect_bookkeeping(directory, reads, error));
    return visit_owned(directory, NULL, protect_file, (void *)reads, error);
}

Status ownership_protect_frames(const char *directory, const BakeDescription *description,
                                const FrameList *frames, const ReadSet *reads, Error *error) {
    FileFacts facts;
    TRY(file_examine(directory, &facts, error));
    if (facts.kind != FILE_DIRECTORY)
        return STATUS_OK;
    TRY(protect_bookkeeping(directory, reads, error));
    return visit_files(
        &(FrameWalk){directory, description, NULL, frames, protect_file, (void *)reads}, error);
}

static Status refuse_owned(const char *path, const char *directory, Error *error) {
    return error_set(error, STATUS_INVALID,
                     "%s: this file belongs to the bake in %s, and would be overwritten; name "
                     "another",
                     path, directory);
}

typedef struct Claimant {
    const char *name;
    bool owned;
} Claimant;

static Status note_if_named(void *context, const char *path, Error *error) {
    (void)error;
    Claimant *claimant = context;
    claimant->owned |= strcmp(path_name(path), claimant->name) == 0;
    return STATUS_OK;
}

/* By name alone, since a running task may be about to write it. */
static Status owns_name(const char *directory, const char *name, bool *owned, Error *error) {
    Claimant claimant = {name, strcmp(name, FOLDER_MANIFEST) == 0};
    Bake *bake;
    TRY(bake_open(directory, &bake, error));
    const BakeDescription *description = bake_description(bake);
    FrameWalk walk = {directory, description, bake, NULL, note_if_named, &claimant};
    Status status =
        manifest_visit_companions(directory, description, note_if_named, &claimant, error);
    if (status == STATUS_OK)
        status = visit_if_frame(&walk, name, error);
    bake_close(bake);
    *owned = claimant.owned;
    return status;
}

Status ownership_require_unowned(const char *path, Error *error) {
    LinkPath folder;
    TRY(link_resolve(path, &folder, error));
    char *hidden = strstr(folder.string, "/" FOLDER_HIDDEN "/");
    char *slash = hidden ? hidden : strrchr(folder.string, '/');
    if (!slash)
        return STATUS_OK;
    *slash = '\0';
    bool owned;
    TRY(bake_exists(folder.string, &owned, error));
    Status status =
        owned && !hidden ? owns_name(folder.string, slash + 1, &owned, error) : STATUS_OK;
    if (status != STATUS_OK) /* another program's manifest.json makes no bake */
        return status == STATUS_INVALID ? STATUS_OK : status;
    return owned ? refuse_owned(path, folder.string, error) : STATUS_OK;
}

static Status remove_file(void *context, const char *path, Error *error) {
    return lease_remove(context, path, error);
}

static Status clear_shelves(const Lease *lease, Error *error) {
    TRY(lease_remove(lease, folder_path(lease->bake.string, FOLDER_SCENE).string, error));
    TRY(lease_clear_shelf(lease, SHELF_CHECKPOINTS, INT32_MIN, INT32_MAX, error));
    return lease_clear_shelf(lease, SHELF_RECORDS, INT32_MIN, INT32_MAX, error);
}

Status ownership_remove_bake(const Lease *lease, const Reporter *reporter, Error *error) {
    const char *directory = lease->bake.string;
    TRY(lease_revoke_others(lease, error));
    bool exists;
    TRY(bake_exists(directory, &exists, error));
    if (!exists)
        return STATUS_OK;
    TRY(visit_owned(directory, reporter, remove_file, (void *)lease, error));
    TRY(lease_remove(lease, folder_path(directory, FOLDER_MANIFEST).string, error));
    TRY(clear_shelves(lease, error));
    TRY(lease_remove(lease, folder_path(directory, FOLDER_DESCRIPTION).string, error));
    /* A task may have joined the bake meanwhile. From here on, none can find it. */
    TRY(lease_revoke_others(lease, error));
    return clear_shelves(lease, error);
}
