#include "bake/checkpoint.h"

#include "bake/temporary.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

enum {
    MAX_HEADER_BYTES = 1 << 20,
    PIECE_BYTES = 256 * 1024,
};

typedef struct Preamble {
    char magic[12];
    uint32_t header_bytes;
} Preamble;

static const Preamble PREAMBLE = {"LODESTATE\n"};

static const char *const FALLBACK_NAMES[FALLBACK_COUNT] = {"coupled", "single_steps",
                                                           "split_kernels"};

typedef struct Checkpoint {
    FrameSource source;
    RunState state;
    FileReader *file;
    uint64_t offsets[FRAME_MAX_ATTRIBUTES];
} Checkpoint;

static void write_run_state(JsonWriter *json, const RunState *state) {
    json_write_integer(json, "number", state->frame);
    json_write_integer(json, "count", (int64_t)state->rows);
    json_write_integer(json, "next_id", state->next_id);
    json_begin_array(json, "fallbacks", JSON_INLINE);
    for (int i = 0; i < FALLBACK_COUNT; i++)
        if (state->fallbacks >> i & 1)
            json_write_string(json, NULL, FALLBACK_NAMES[i]);
    json_end_array(json);
    if (state->has_first_energy && isfinite(state->first_energy))
        json_write_number(json, "first_energy", state->first_energy);
}

static void write_header(const BakeDescription *description, const SavedRun *saved, Text *text) {
    const FrameInfo *info = &saved->columns->info;
    JsonWriter json = {.text = text};
    json_begin_object(&json, NULL, JSON_LINES);
    json_write_integer(&json, "version", CHECKPOINT_VERSION);
    field_write_hash(&json, "bake", description->id);
    json_write_integer(&json, "numerics", description->numerics);
    field_write_fingerprint(&json, "fingerprint", &description->fingerprint);
    field_write_stamp(&json, "samples", sample_log_stamp(description->samples, saved->state.frame));
    json_write_integer(&json, "shard", description->shard);
    json_write_integer(&json, "shard_count", description->shard_count);
    write_run_state(&json, &saved->state);
    json_write_number(&json, "time", info->time);
    field_write_attributes(&json, "attributes", info);
    json_end_object(&json);
}

typedef struct ColumnCopy {
    Draft *draft;
    size_t attribute, row_bytes;
} ColumnCopy;

static Status copy_block(void *context, const FrameBlock *block, Error *error) {
    const ColumnCopy *copy = context;
    return draft_write(copy->draft, block->columns[copy->attribute], block->rows * copy->row_bytes,
                       error);
}

static Status write_file(const Text *header, FrameSource *state, Draft *draft, Error *error) {
    TRY(text_check(header, error));
    Preamble preamble = PREAMBLE;
    preamble.header_bytes = (uint32_t)header->length;
    TRY(draft_write(draft, &preamble, sizeof preamble, error));
    TRY(draft_write(draft, header->bytes, header->length, error));
    for (size_t i = 0; i < state->info.attribute_count; i++) {
        ColumnCopy copy = {draft, i, attribute_row_bytes(state->info.attributes[i].type)};
        TRY(state->scan(state, frame_mask_of(i), copy_block, &copy, error));
    }
    uint64_t checksum = draft_hash(draft);
    TRY(draft_write(draft, &checksum, sizeof checksum, error));
    return draft_commit(draft, error);
}

Status checkpoint_save(const Lease *lease, const BakeDescription *description,
                       const SavedRun *saved, Error *error) {
    const char *directory = lease->bake.string;
    TRY(directory_create(folder_shelf(directory, SHELF_CHECKPOINTS).string, error));
    TRY(directory_sync(folder_path(directory, FOLDER_HIDDEN).string, error));
    FolderPath path = folder_shelf_file(directory, SHELF_CHECKPOINTS, saved->state.frame);
    Draft *draft;
    TRY(temporary_open(lease, path.string, NULL, true, &draft, error));
    Text header = {0};
    write_header(description, saved, &header);
    Status status = write_file(&header, saved->columns, draft, error);
    text_free(&header);
    draft_destroy(draft);
    return status;
}

static Status read_blocks(Checkpoint *checkpoint, AttributeMask wanted, char *buffer,
                          FrameVisitor *visit, void *context, Error *error) {
    const FrameInfo *info = &checkpoint->source.info;
    for (uint64_t first = 0; first < info->count; first += FRAME_BLOCK_ROWS) {
        FrameBlock block = {first, size_min(FRAME_BLOCK_ROWS, info->count - first)};
        char *column = buffer;
        for (size_t i = 0; i < info->attribute_count; i++) {
            if (!(wanted & frame_mask_of(i)))
                continue;
            size_t row_bytes = attribute_row_bytes(info->attributes[i].type);
            TRY(file_read_at(checkpoint->file, checkpoint->offsets[i] + first * row_bytes, column,
                             block.rows * row_bytes, error));
            block.columns[i] = column;
            column += block.rows * row_bytes;
        }
        TRY(visit(context, &block, error));
    }
    return STATUS_OK;
}

static Status scan_file(FrameSource *source, AttributeMask wanted, FrameVisitor *visit,
                        void *context, Error *error) {
    char *buffer = memory_allocate(size_min(FRAME_BLOCK_ROWS, source->info.count),
                                   frame_row_bytes(&source->info));
    if (!buffer)
        return error_memory(error);
    Status status = read_blocks((Checkpoint *)source, wanted, buffer, visit, context, error);
    memory_free(buffer);
    return status;
}

#define damaged(path, error) error_set(error, STATUS_INVALID, "%s: a damaged checkpoint", path)

static bool belongs_to(const Json *header, const BakeDescription *description) {
    uint64_t id;
    int64_t same;
    Fingerprint fingerprint;
    Text names = {0};
    bool belongs =
        field_read_hash(json_member(header, "bake"), &id) && id == description->id &&
        json_integer(json_member(header, "numerics"), description->numerics, description->numerics,
                     &same) &&
        json_integer(json_member(header, "shard"), description->shard, description->shard, &same) &&
        json_integer(json_member(header, "shard_count"), description->shard_count,
                     description->shard_count, &same) &&
        field_read_fingerprint(json_member(header, "fingerprint"), &fingerprint) &&
        fingerprint_name_changes(&fingerprint, &description->fingerprint, &names) == 0;
    text_free(&names);
    return belongs;
}

static bool read_fallbacks(const Json *list, Fallbacks *fallbacks) {
    for (const Json *item = json_first(list); item; item = json_next(item)) {
        const char *name = json_string(item);
        int i = 0;
        while (name && i < FALLBACK_COUNT && strcmp(name, FALLBACK_NAMES[i]) != 0)
            i++;
        if (!name || i == FALLBACK_COUNT)
            return false;
        *fallbacks |= 1U << i;
    }
    return !list || json_type(list) == JSON_ARRAY;
}

/* The first release stored neither the next id nor the fallbacks. */
static bool read_run_state(const Json *header, RunState *state) {
    int64_t frame, rows, next_id = NEXT_ID_UNKNOWN;
    const Json *next = json_member(header, "next_id");
    if (!json_integer(json_member(header, "number"), INT32_MIN, INT32_MAX, &frame) ||
        !json_integer(json_member(header, "count"), 0, INT32_MAX, &rows) ||
        (next && !json_integer(next, rows, INT32_MAX, &next_id)))
        return false;
    *state = (RunState){(int32_t)frame, (uint64_t)rows, next_id};
    const Json *energy = json_member(header, "first_energy");
    state->has_first_energy = energy != NULL;
    if (energy && !json_number(energy, &state->first_energy))
        return false;
    return read_fallbacks(json_member(header, "fallbacks"), &state->fallbacks);
}

static Status read_header(const Json *header, const char *path, const BakeDescription *description,
                          Checkpoint *checkpoint, Error *error) {
    FrameInfo *info = &checkpoint->source.info;
    int64_t version;
    if (!json_integer(json_member(header, "version"), 1, INT32_MAX, &version))
        return damaged(path, error);
    if (version > CHECKPOINT_VERSION)
        return error_set(error, STATUS_INVALID, "%s: a checkpoint from a newer release", path);
    if (!read_run_state(header, &checkpoint->state) ||
        !json_number(json_member(header, "time"), &info->time) ||
        !field_read_attributes(json_member(header, "attributes"), info))
        return damaged(path, error);
    info->number = checkpoint->state.frame;
    info->count = checkpoint->state.rows;
    if (!belongs_to(header, description))
        return error_set(error, STATUS_INVALID, "%s: a checkpoint of another bake", path);
    SampleStamp stamp;
    if (!field_read_stamp(json_member(header, "samples"), &stamp))
        return damaged(path, error);
    if (description->samples && !sample_log_agrees(description->samples, info->number, stamp))
        return error_set(error, STATUS_INVALID,
                         "%s: a checkpoint from before an input file changed", path);
    return STATUS_OK;
}

/* `buffer` is large enough for the header. */
static Status read_layout(Checkpoint *checkpoint, const char *path,
                          const BakeDescription *description, char *buffer, Error *error) {
    Preamble preamble;
    TRY(file_read_at(checkpoint->file, 0, &preamble, sizeof preamble, error));
    if (memcmp(preamble.magic, PREAMBLE.magic, sizeof preamble.magic) != 0 ||
        preamble.header_bytes > MAX_HEADER_BYTES)
        return damaged(path, error);
    TRY(file_read_at(checkpoint->file, sizeof preamble, buffer, preamble.header_bytes, error));
    JsonDocument *header;
    Status status = json_parse(buffer, preamble.header_bytes, path, &header, error);
    if (status != STATUS_OK)
        return status == STATUS_MEMORY ? status : damaged(path, error);
    FrameInfo *info = &checkpoint->source.info;
    status = read_header(json_root(header), path, description, checkpoint, error);
    json_destroy(header);
    TRY(status);
    uint64_t offset = sizeof preamble + preamble.header_bytes;
    for (size_t i = 0; i < info->attribute_count; i++) {
        checkpoint->offsets[i] = offset;
        offset += info->count * attribute_row_bytes(info->attributes[i].type);
    }
    return offset + sizeof(uint64_t) == file_size(checkpoint->file) ? STATUS_OK
                                                                    : damaged(path, error);
}

static Status check_sum(FileReader *file, const char *path, char *buffer, Error *error) {
    uint64_t stored, end = file_size(file) - sizeof stored;
    Hasher hasher;
    hash_begin(&hasher);
    for (uint64_t offset = 0; offset < end; offset += PIECE_BYTES) {
        size_t size = size_min(PIECE_BYTES, end - offset);
        TRY(file_read_at(file, offset, buffer, size, error));
        hash_update(&hasher, buffer, size);
    }
    TRY(file_read_at(file, end, &stored, sizeof stored, error));
    return stored == hash_end(&hasher) ? STATUS_OK : damaged(path, error);
}

Status checkpoint_open(const char *path, const BakeDescription *description, SavedRun *saved,
                       Error *error) {
    Checkpoint *checkpoint = memory_allocate(1, sizeof(Checkpoint));
    char *buffer = checkpoint ? memory_resize(NULL, MAX_HEADER_BYTES, 1) : NULL;
    Status status = buffer ? file_open(path, &checkpoint->file, error) : error_memory(error);
    if (status == STATUS_OK)
        status = read_layout(checkpoint, path, description, buffer, error);
    if (status == STATUS_OK)
        status = check_sum(checkpoint->file, path, buffer, error);
    memory_free(buffer);
    *saved = (SavedRun){.columns = (FrameSource *)checkpoint};
    if (status != STATUS_OK) {
        checkpoint_close(saved);
        return status;
    }
    checkpoint->source.scan = scan_file;
    saved->state = checkpoint->state;
    return STATUS_OK;
}

void checkpoint_close(SavedRun *saved) {
    if (saved->columns)
        file_close(((Checkpoint *)saved->columns)->file);
    memory_free(saved->columns);
    saved->columns = NULL;
}

static Status try_checkpoint(const char *path, const BakeDescription *description, int32_t frame,
                             const Reporter *reporter, SavedRun *saved, Error *error) {
    Status status = checkpoint_open(path, description, saved, error);
    if (status == STATUS_OK && saved->state.frame != frame) {
        checkpoint_close(saved);
        status = damaged(path, error);
    }
    if (status != STATUS_INVALID)
        return status;
    report(reporter, REPORT_WARNING, "%s; starting from an earlier frame", error->message);
    return STATUS_OK;
}

Status checkpoint_find(const char *directory, const BakeDescription *description, int32_t frame,
                       const Reporter *reporter, SavedRun *saved, Error *error) {
    *saved = (SavedRun){0};
    FrameNumbers found = {0};
    Status status = folder_list_shelf(directory, SHELF_CHECKPOINTS, &found, error);
    for (size_t i = found.count; i-- > 0 && status == STATUS_OK && !saved->columns;)
        if (found.items[i] <= frame)
            status = try_checkpoint(
                folder_shelf_file(directory, SHELF_CHECKPOINTS, found.items[i]).string, description,
                found.items[i], reporter, saved, error);
    memory_free(found.items);
    return status;
}
