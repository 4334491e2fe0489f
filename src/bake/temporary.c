#include "bake/temporary.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double ABANDONED_SECONDS = 3600;

/* OWNER-FRAME.tmp, where FRAME is in hex or is "x". */
FolderPath temporary_path(const Lease *lease, const int32_t *frame) {
    char target[16] = "x", name[160];
    if (frame)
        snprintf(target, sizeof target, "%" PRIx32, (uint32_t)*frame);
    snprintf(name, sizeof name, "%s-%s.tmp", folder_name_owned().string, target);
    return folder_path(lease->folder.string, name);
}

typedef struct TemporaryName {
    ProcessMark owner;
    bool for_frame;
    int32_t frame;
} TemporaryName;

static bool parse_name(const char *name, TemporaryName *parsed) {
    const char *rest = folder_parse_owner(name, &parsed->owner);
    if (!rest || *rest != '-')
        return false;
    name = rest + 1;
    char *end;
    parsed->frame = (int32_t)strtoul(name, &end, 16);
    parsed->for_frame = end != name;
    return strcmp(end, parsed->for_frame ? ".tmp" : "x.tmp") == 0;
}

Status temporary_open(const Lease *lease, const char *path, const int32_t *frame, bool sync,
                      Draft **draft, Error *error) {
    FolderPath temporary = temporary_path(lease, frame);
    return draft_open(&(DraftOptions){path, temporary.string, sync}, draft, error);
}

Status temporary_save(const Lease *lease, const char *path, const int32_t *frame, bool sync,
                      const Text *text, Error *error) {
    TRY(text_check(text, error));
    FolderPath temporary = temporary_path(lease, frame);
    return draft_save(&(DraftOptions){path, temporary.string, sync}, text->bytes, text->length,
                      error);
}

Status temporary_compare(Draft *draft, const char *path, bool *exists, bool *same, Error *error) {
    FileFacts facts;
    TRY(file_examine(path, &facts, error));
    *exists = facts.kind != FILE_MISSING;
    *same = facts.kind == FILE_REGULAR && facts.size == draft_size(draft);
    uint64_t hash = 0;
    if (*same)
        TRY(file_hash(path, &facts.size, &hash, error));
    *same = *same && hash == draft_hash(draft);
    return STATUS_OK;
}

Status temporary_commit_if_changed(Draft *draft, const char *path, bool *changed, Error *error) {
    bool exists, same = false;
    /* Another task may replace the file while it is read. It then simply counts as changed. */
    if (temporary_compare(draft, path, &exists, &same, error) == STATUS_OK && same)
        return STATUS_OK;
    *changed = true;
    return draft_commit(draft, error);
}

typedef struct CleanUp {
    const Lease *lease;
    const char *folder; /* being listed */
    const Bake *bake;
    bool complete, others;
    double now; /* 0 until it is needed */
} CleanUp;

/* Hosts' clocks disagree, so ages are measured on the file server's, which a new file shows. */
static Status read_server_clock(CleanUp *cleanup, Error *error) {
    FolderPath probe = temporary_path(cleanup->lease, NULL);
    Draft *draft;
    TRY(draft_open(&(DraftOptions){probe.string, probe.string}, &draft, error));
    FileFacts facts;
    Status status = file_examine(probe.string, &facts, error);
    draft_destroy(draft);
    cleanup->now = facts.modified;
    return status;
}

static Status judge_by_age(CleanUp *cleanup, const TemporaryName *name, const char *path,
                           bool *abandoned, Error *error) {
    bool recorded = name->for_frame && bake_has_frame(cleanup->bake, name->frame);
    if (!recorded && (name->for_frame || !cleanup->complete))
        return STATUS_OK;
    if (cleanup->now == 0)
        TRY(read_server_clock(cleanup, error));
    FileFacts facts;
    TRY(file_examine(path, &facts, error));
    *abandoned = facts.kind == FILE_REGULAR && cleanup->now - facts.modified > ABANDONED_SECONDS;
    return STATUS_OK;
}

static Status sweep_file(void *context, const char *name, Error *error) {
    CleanUp *cleanup = context;
    TemporaryName parsed;
    if (!parse_name(name, &parsed))
        return STATUS_OK;
    FolderPath path = folder_path(cleanup->folder, name);
    ProcessFate fate = process_fate(&parsed.owner);
    bool abandoned = fate == PROCESS_DEAD;
    if (fate == PROCESS_UNKNOWN)
        TRY(judge_by_age(cleanup, &parsed, path.string, &abandoned, error));
    cleanup->others |= !abandoned;
    return abandoned ? directory_remove_entry(path.string, error) : STATUS_OK;
}

/* A holder on another host may be alive however long it has been silent, so its lease stays. */
static Status sweep_entry(void *context, const char *name, Error *error) {
    CleanUp *cleanup = context;
    ProcessMark holder;
    if (!lease_parse_name(name, &holder))
        return sweep_file(cleanup, name, error);
    const char *outer = cleanup->folder;
    FolderPath folder = folder_path(outer, name);
    if (process_fate(&holder) == PROCESS_DEAD)
        return lease_revoke(folder.string, error);
    cleanup->folder = folder.string;
    Status status = directory_list(folder.string, sweep_file, cleanup, error);
    cleanup->folder = outer;
    return status;
}

Status temporary_sweep(const Lease *lease, const Bake *bake, bool complete, bool *others,
                       Error *error) {
    FolderPath folder = folder_path(lease->bake.string, FOLDER_TEMPORARY);
    CleanUp cleanup = {lease, folder.string, bake, complete};
    Status status = directory_list(folder.string, sweep_entry, &cleanup, error);
    *others = cleanup.others;
    return status;
}
