/* Choosing grids in an OpenVDB file, which a module reads. */
#include "base/gzip.h"
#include "formats/voxels/parts.h"

static const unsigned CHANNELS_FOR[] = {
    [VOXELS_FLOW] = 3, [VOXELS_TEXTURE] = 0, [VOXELS_DENSITY] = 1};

Status vdb_open(const char *path, VdbFile *file, Error *error) {
    char message[MODULE_MESSAGE_BYTES] = "";
    const void *module;
    *file = (VdbFile){0};
    TRY(voxels_load_module("vdb", &module, error));
    file->module = module;
    TRY(gzip_open(path, &file->bytes, error));
    file->handle =
        file->module->open(file_locate(file->bytes), &file->entries, &file->count, message);
    return file->handle ? STATUS_OK : voxels_module_failure("OpenVDB", message, error);
}

void vdb_close(VdbFile *file) {
    if (file->handle)
        file->module->close(file->handle);
    file_close(file->bytes);
}

const char *vdb_obstacle(const VdbEntry *entry) {
    if (entry->channels == 0)
        return "it holds neither floats nor vectors of them";
    return entry->linear ? NULL : "it is a frustum; resample it to a linear transform";
}

Status vdb_read(const VdbFile *file, const size_t *grids, size_t count, GridSink *sink,
                Error *error) {
    char message[MODULE_MESSAGE_BYTES] = "";
    for (size_t i = 0; i < count; i++) {
        const VdbEntry *entry = &file->entries[grids[i]];
        if (vdb_obstacle(entry))
            return error_set(error, STATUS_INVALID, "grid \"%s\": %s", entry->name,
                             vdb_obstacle(entry));
    }
    if (file->module->read(file->handle, grids, count, sink, message))
        return STATUS_OK;
    (void)voxels_module_failure("OpenVDB", message, error);
    return error_prefix(
        error, "grid \"%.*s\": ", (int)strlen(file->entries[grids[0]].name) - (count == 3 ? 2 : 0),
        file->entries[grids[0]].name);
}

/* The grids NAME.x, NAME.y and NAME.z, or with underscores, if `first` is the first of them. */
static bool find_components(const VdbFile *file, size_t first, size_t grids[3]) {
    const char *name = file->entries[first].name;
    size_t length = strlen(name), found = 0;
    if (length < 3 || name[length - 1] != 'x' || !strchr("._", name[length - 2]))
        return false;
    for (size_t i = 0; i < file->count; i++) {
        const VdbEntry *entry = &file->entries[i];
        if (strlen(entry->name) != length || strncmp(entry->name, name, length - 1) != 0)
            continue;
        unsigned axis = (unsigned)(entry->name[length - 1] - 'x');
        if (axis < 3 && entry->channels == 1) {
            grids[axis] = i;
            found |= 1U << axis;
        }
    }
    return found == 7;
}

typedef struct Choice {
    size_t grids[3], count;
    size_t candidates;
} Choice;

static void offer(Choice *choice, const size_t *grids, size_t count) {
    memcpy(choice->grids, grids, count * sizeof *grids);
    choice->count = count;
    choice->candidates++;
}

static Choice choose(const VdbFile *file, const VoxelRequest *request) {
    const char *wanted = request->grid;
    unsigned channels = CHANNELS_FOR[request->use];
    Choice whole = {0}, joined = {0};
    for (size_t i = 0, grids[3]; i < file->count; i++) {
        const VdbEntry *entry = &file->entries[i];
        bool suits = channels ? entry->channels == channels : entry->channels > 0;
        if (suits && (!wanted || strcmp(entry->name, wanted) == 0))
            offer(&whole, &i, 1);
        if (channels != 1 && find_components(file, i, grids) &&
            (!wanted ||
             (text_starts_with(entry->name, wanted) && strlen(entry->name) == strlen(wanted) + 2)))
            offer(&joined, grids, 3);
    }
    if (!wanted)
        whole.candidates += whole.candidates > 0 ? joined.candidates : 0;
    return whole.candidates > 0 ? whole : joined;
}

static Status refuse_choice(const VdbFile *file, const VoxelRequest *request, size_t candidates,
                            Error *error) {
    static const char *const KINDS[] = {
        [VOXELS_FLOW] = "vector ", [VOXELS_TEXTURE] = "", [VOXELS_DENSITY] = "scalar "};
    Text text = {0};
    if (candidates > 1)
        text_printf(&text, "has several %sgrids; choose one with \"grid\"", KINDS[request->use]);
    else
        text_printf(&text, "has no %sgrid", KINDS[request->use]);
    if (candidates == 0 && request->grid)
        text_printf(&text, " named \"%s\"", request->grid);
    for (size_t i = 0; i < file->count; i++)
        text_printf(&text, "%s\"%s\" (%s)", i == 0 ? "; its grids are " : ", ",
                    file->entries[i].name, file->entries[i].type);
    Status status =
        text.failed ? error_memory(error) : error_set(error, STATUS_INVALID, "%s", text.bytes);
    text_free(&text);
    return status;
}

Status vdb_read_chosen(const VdbFile *file, const VoxelRequest *request, GridSink *sink,
                       Error *error) {
    Choice choice = choose(file, request);
    if (choice.candidates != 1)
        return refuse_choice(file, request, choice.candidates, error);
    return vdb_read(file, choice.grids, choice.count, sink, error);
}
