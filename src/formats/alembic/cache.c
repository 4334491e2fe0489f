/* The series of a cache, and their samples. */
#include "formats/alembic/cache.h"

#include "base/hash.h"

#include <float.h>
#include <stdio.h>

/* What precedes a sample's values. `size` is Ogawa's, and counts the key. */
typedef struct SampleHead {
    uint64_t size, hash, value_bytes;
} SampleHead;

static Series describe_parameter(const FrameInfo *layout, size_t index) {
    static const char *const roles[ROLE_COUNT] = {
        [ROLE_VECTOR] = "vector", [ROLE_NORMAL] = "normal", [ROLE_POINT] = "point"};
    const Attribute *attribute = &layout->attributes[index];
    Series series = {attribute->name, "",
                     (int)index,      SERIES_COPY,
                     NUMBER_FLOAT32,  ATTRIBUTE_TYPES[attribute->type].components};
    const char *type = "float32_t", *meaning = roles[attribute->role];
    if (ATTRIBUTE_TYPES[attribute->type].integer) {
        series.type = attribute->type == ATTRIBUTE_INT ? NUMBER_INT32 : NUMBER_UINT32;
        type = attribute->type == ATTRIBUTE_INT ? "int32_t" : "uint32_t";
    }
    if (!meaning && (series.extent == 2 || series.extent == 3))
        meaning = strcmp(attribute->name, "Cd") == 0 ? "rgb" : "vector";
    snprintf(series.metadata, sizeof series.metadata,
             "arrayExtent=1;geoScope=vtx;%s%s%sisGeomParam=true;podExtent=%u;podName=%s",
             meaning ? "interpretation=" : "", meaning ? meaning : "", meaning ? ";" : "",
             series.extent, type);
    return series;
}

/* Ids are required, and some importers crash without velocities. */
static void list_series(Cache *cache) {
    const FrameInfo *layout = cache->layout;
    int position = frame_find(layout, "P"), id = frame_find(layout, "id");
    int velocity = frame_find(layout, "v"), radius = frame_find(layout, "pscale");
    Series *next = cache->series;
    *next++ = (Series){
        "P", "geoScope=var;interpretation=point", position, SERIES_COPY, NUMBER_FLOAT32, 3, true};
    *next++ = (Series){".pointIds", "geoScope=var", id, SERIES_IDS, NUMBER_UINT64, 1, true};
    *next++ = (Series){".velocities",
                       "interpretation=vector",
                       velocity,
                       velocity >= 0 ? SERIES_COPY : SERIES_ZEROS,
                       NUMBER_FLOAT32,
                       3,
                       true};
    for (int i = 0; i < (int)layout->attribute_count; i++) {
        if (i == position || i == id || i == velocity)
            continue;
        Series *series = next++;
        *series = describe_parameter(layout, (size_t)i);
        if (i == radius) {
            series->name = ".widths";
            series->content = SERIES_WIDTHS;
            series->standard = true;
        }
    }
    *next++ =
        (Series){".selfBnds", "interpretation=box", -1, SERIES_BOUNDS, NUMBER_FLOAT64, 6, true};
    cache->series_count = (size_t)(next - cache->series);
}

static size_t element_bytes(const Series *series) {
    bool wide = series->type == NUMBER_UINT64 || series->type == NUMBER_FLOAT64;
    return series->extent * (wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

static SampleHead head_of(const Cache *cache, size_t frame, size_t index, uint64_t hash) {
    const Series *series = &cache->series[index];
    uint64_t bytes =
        element_bytes(series) * (series->content == SERIES_BOUNDS ? 1 : cache->counts[frame]);
    return (SampleHead){bytes + SAMPLE_KEY_BYTES, hash, bytes};
}

uint64_t cache_sample_offset(const Cache *cache, size_t frame, size_t series) {
    uint64_t offset = cache->starts[frame];
    for (size_t i = 0; i < series; i++)
        offset += sizeof(SampleHead) + head_of(cache, frame, i, 0).value_bytes;
    return offset;
}

Status cache_plan(Cache *cache, Error *error) {
    list_series(cache);
    cache->starts = memory_allocate(cache->frame_count + 1, sizeof *cache->starts);
    if (!cache->starts)
        return error_memory(error);
    cache->starts[0] = CACHE_HEADER_BYTES;
    for (size_t frame = 0; frame < cache->frame_count; frame++)
        cache->starts[frame + 1] = cache_sample_offset(cache, frame, cache->series_count);
    return STATUS_OK;
}

void cache_free(Cache *cache) {
    memory_free(cache->starts);
    cache->starts = NULL;
}

Status cache_check_frame(const Cache *cache, size_t frame, FileReader *file, bool *whole,
                         Error *error) {
    *whole = cache->starts[frame + 1] <= file_size(file);
    for (size_t i = 0; *whole && i < cache->series_count; i++) {
        uint64_t offset = cache_sample_offset(cache, frame, i);
        SampleHead found;
        TRY(file_read_at(file, offset, &found, sizeof found, error));
        SampleHead expected = head_of(cache, frame, i, 0);
        if (found.size == expected.size)
            TRY(file_hash_part(file, offset + sizeof found, expected.value_bytes, &expected.hash,
                               error));
        *whole = memcmp(&found, &expected, sizeof found) == 0;
    }
    return STATUS_OK;
}

/* One scan of a frame serves all its series. */
typedef struct FrameWriter {
    const Cache *cache;
    Patchwork *file;
    Patch patches[CACHE_MAX_SERIES];
    Hasher hashers[CACHE_MAX_SERIES];
    union {
        uint64_t ids[FRAME_BLOCK_ROWS];
        float floats[3 * FRAME_BLOCK_ROWS];
    } made;
} FrameWriter;

static const void *make_values(FrameWriter *writer, const Series *series, const FrameBlock *block) {
    const void *values = series->attribute >= 0 ? block->columns[series->attribute] : NULL;
    if (series->content == SERIES_COPY)
        return values;
    if (series->content == SERIES_IDS)
        for (size_t row = 0; row < block->rows; row++)
            writer->made.ids[row] = values ? ((const uint32_t *)values)[row] : block->first + row;
    else if (values)
        for (size_t row = 0; row < block->rows; row++)
            writer->made.floats[row] = 2 * ((const float *)values)[row];
    else
        memset(&writer->made, 0, block->rows * element_bytes(series));
    return &writer->made;
}

static Status put_values(FrameWriter *writer, size_t series, const void *values, size_t size,
                         Error *error) {
    hash_update(&writer->hashers[series], values, size);
    return patch_write(&writer->patches[series], values, size, error);
}

static Status write_block(void *context, const FrameBlock *block, Error *error) {
    FrameWriter *writer = context;
    for (size_t i = 0; i + 1 < writer->cache->series_count; i++) {
        const Series *series = &writer->cache->series[i];
        TRY(put_values(writer, i, make_values(writer, series, block),
                       block->rows * element_bytes(series), error));
    }
    return STATUS_OK;
}

static Status write_samples(FrameWriter *writer, size_t frame, FrameSource *source, Error *error) {
    const Cache *cache = writer->cache;
    const FrameInfo *info = &source->info;
    for (size_t i = 0; i < cache->series_count; i++) {
        writer->patches[i] =
            (Patch){writer->file, cache_sample_offset(cache, frame, i) + sizeof(SampleHead)};
        hash_begin(&writer->hashers[i]);
    }
    TRY(source->scan(source, frame_mask_all(info), write_block, writer, error));
    double box[6]; /* an empty one is inside out */
    for (int axis = 0; axis < 3; axis++) {
        box[axis] = info->count > 0 ? info->bounds.min[axis] : DBL_MAX;
        box[3 + axis] = info->count > 0 ? info->bounds.max[axis] : -DBL_MAX;
    }
    TRY(put_values(writer, cache->series_count - 1, box, sizeof box, error));
    for (size_t i = 0; i < cache->series_count; i++) {
        TRY(patch_flush(&writer->patches[i], error));
        SampleHead head = head_of(cache, frame, i, hash_end(&writer->hashers[i]));
        TRY(patchwork_write(writer->file, cache_sample_offset(cache, frame, i), &head, sizeof head,
                            error));
    }
    return STATUS_OK;
}

Status cache_write_frame(const Cache *cache, size_t frame, FrameSource *source, Patchwork *file,
                         Error *error) {
    FrameWriter *writer = memory_resize(NULL, 1, sizeof(FrameWriter));
    if (!writer)
        return error_memory(error);
    writer->cache = cache;
    writer->file = file;
    Status status = write_samples(writer, frame, source, error);
    for (size_t i = 0; i < cache->series_count; i++)
        text_free(&writer->patches[i].pending);
    memory_free(writer);
    return status;
}
