#include "frame/frame.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

const AttributeTypeInfo ATTRIBUTE_TYPES[ATTRIBUTE_FRAME_TYPE_COUNT] = {
    [ATTRIBUTE_FLOAT] = {"float", 1, false}, [ATTRIBUTE_VEC2] = {"vec2", 2, false},
    [ATTRIBUTE_VEC3] = {"vec3", 3, false},   [ATTRIBUTE_VEC4] = {"vec4", 4, false},
    [ATTRIBUTE_INT] = {"int", 1, true},      [ATTRIBUTE_UINT] = {"uint", 1, true},
    [ATTRIBUTE_DVEC3] = {"dvec3", 3, false},
};

const AttributeRoleInfo ATTRIBUTE_ROLES[ROLE_COUNT] = {
    [ROLE_VECTOR] = {"vector", ATTRIBUTE_VEC3},
    [ROLE_NORMAL] = {"normal", ATTRIBUTE_VEC3},
    [ROLE_POINT] = {"point", ATTRIBUTE_VEC3},
    [ROLE_QUATERNION] = {"quaternion", ATTRIBUTE_VEC4},
};

const Attribute BUILTIN_ATTRIBUTES[BUILTIN_COUNT] = {
    [BUILTIN_P] = {"P", ATTRIBUTE_VEC3, ROLE_NONE},
    [BUILTIN_V] = {"v", ATTRIBUTE_VEC3, ROLE_NONE},
    [BUILTIN_ID] = {"id", ATTRIBUTE_INT, ROLE_NONE},
    [BUILTIN_AGE] = {"age", ATTRIBUTE_FLOAT, ROLE_NONE},
    [BUILTIN_LIFE] = {"life", ATTRIBUTE_FLOAT, ROLE_NONE},
    [BUILTIN_MASS] = {"mass", ATTRIBUTE_FLOAT, ROLE_NONE},
    [BUILTIN_PSCALE] = {"pscale", ATTRIBUTE_FLOAT, ROLE_NONE},
    [BUILTIN_CD] = {"Cd", ATTRIBUTE_VEC3, ROLE_NONE},
    [BUILTIN_ALPHA] = {"Alpha", ATTRIBUTE_FLOAT, ROLE_NONE},
};

static int find_name(const Attribute *attributes, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(attributes[i].name, name) == 0)
            return (int)i;
    return -1;
}

int attribute_find_builtin(const char *name) {
    return find_name(BUILTIN_ATTRIBUTES, BUILTIN_COUNT, name);
}

bool attribute_is_builtin(const Attribute *attribute) {
    int builtin = attribute_find_builtin(attribute->name);
    if (attribute->type == ATTRIBUTE_DVEC3)
        return builtin == BUILTIN_P || builtin == BUILTIN_V;
    return builtin >= 0 && BUILTIN_ATTRIBUTES[builtin].type == attribute->type;
}

const char *attribute_type_name(const Attribute *attribute) {
    return attribute->role ? ATTRIBUTE_ROLES[attribute->role].name
                           : ATTRIBUTE_TYPES[attribute->type].name;
}

static bool is_word(const char *word, const char *text, size_t length) {
    return strlen(word) == length && memcmp(word, text, length) == 0;
}

bool attribute_parse_type(Attribute *attribute, const char *name, size_t length) {
    for (AttributeType type = 0; type < ATTRIBUTE_FRAME_TYPE_COUNT; type++) {
        if (is_word(ATTRIBUTE_TYPES[type].name, name, length)) {
            attribute->type = type;
            attribute->role = ROLE_NONE;
            return true;
        }
    }
    for (AttributeRole role = ROLE_NONE + 1; role < ROLE_COUNT; role++) {
        if (is_word(ATTRIBUTE_ROLES[role].name, name, length)) {
            attribute->type = ATTRIBUTE_ROLES[role].type;
            attribute->role = role;
            return true;
        }
    }
    return false;
}

void attribute_offer_role(Attribute *attribute, AttributeRole role) {
    if (role != ROLE_NONE && ATTRIBUTE_ROLES[role].type == attribute->type &&
        attribute_find_builtin(attribute->name) < 0)
        attribute->role = role;
}

bool frame_same_attributes(const FrameInfo *a, const FrameInfo *b) {
    for (size_t i = 0; i < a->attribute_count && i < b->attribute_count; i++)
        if (strcmp(a->attributes[i].name, b->attributes[i].name) != 0 ||
            a->attributes[i].type != b->attributes[i].type ||
            a->attributes[i].role != b->attributes[i].role)
            return false;
    return a->attribute_count == b->attribute_count;
}

int frame_find(const FrameInfo *info, const char *name) {
    return find_name(info->attributes, info->attribute_count, name);
}

/* Ordering the zeros makes bounds independent of the order of the rows. */
static bool precedes(float a, float b) {
    return a < b || (a == b && signbit(a) && !signbit(b));
}

void bounds_include(Bounds *bounds, bool first, const float *positions, size_t rows) {
    if (first && rows > 0) {
        memcpy(bounds->min, positions, sizeof bounds->min);
        memcpy(bounds->max, positions, sizeof bounds->max);
    }
    for (size_t row = 0; row < rows; row++, positions += 3) {
        for (int axis = 0; axis < 3; axis++) {
            if (precedes(positions[axis], bounds->min[axis]))
                bounds->min[axis] = positions[axis];
            if (precedes(bounds->max[axis], positions[axis]))
                bounds->max[axis] = positions[axis];
        }
    }
}

static float round_down(double value) {
    float nearest = (float)value;
    return nearest > value ? nextafterf(nearest, -INFINITY) : nearest;
}

static void include_doubles(Bounds *bounds, bool first, const double *positions, size_t rows) {
    for (size_t row = 0; row < rows; row++, positions += 3) {
        bool inside = !first || row > 0;
        for (int axis = 0; axis < 3; axis++)
            inside &= positions[axis] > bounds->min[axis] && positions[axis] < bounds->max[axis];
        if (inside)
            continue;
        float corners[6];
        for (int axis = 0; axis < 3; axis++) {
            corners[axis] = round_down(positions[axis]);
            corners[3 + axis] = -round_down(-positions[axis]);
        }
        bounds_include(bounds, first && row == 0, corners, 2);
    }
}

void bounds_include_column(Bounds *bounds, bool first, AttributeType type, const void *positions,
                           size_t rows) {
    if (type == ATTRIBUTE_DVEC3)
        include_doubles(bounds, first, positions, rows);
    else
        bounds_include(bounds, first, positions, rows);
}

Status frame_visit_run(const FrameInfo *info, AttributeMask wanted, const FrameBlock *run,
                       FrameVisitor *visit, void *context, Error *error) {
    for (size_t done = 0; done < run->rows; done += FRAME_BLOCK_ROWS) {
        FrameBlock block = {.first = run->first + done,
                            .rows = size_min(FRAME_BLOCK_ROWS, run->rows - done)};
        for (size_t i = 0; i < info->attribute_count; i++)
            if (wanted & frame_mask_of(i))
                block.columns[i] = (const char *)run->columns[i] +
                                   done * attribute_row_bytes(info->attributes[i].type);
        TRY(visit(context, &block, error));
    }
    return STATUS_OK;
}

static Status scan_memory(FrameSource *source, AttributeMask wanted, FrameVisitor *visit,
                          void *context, Error *error) {
    const Frame *frame = (const Frame *)source;
    FrameBlock run = {.rows = source->info.count};
    memcpy(run.columns, frame->columns, sizeof run.columns);
    return frame_visit_run(&source->info, wanted, &run, visit, context, error);
}

Status frame_create(uint64_t count, Frame **frame, Error *error) {
    *frame = memory_allocate(1, sizeof(Frame));
    if (!*frame)
        return error_memory(error);
    (*frame)->source.info.count = count;
    (*frame)->source.scan = scan_memory;
    return STATUS_OK;
}

Status frame_add(Frame *frame, const char *name, AttributeType type, void **column, Error *error) {
    FrameInfo *info = &frame->source.info;
    size_t name_size = strlen(name) + 1;
    if (name_size > FRAME_NAME_CAPACITY)
        return error_set(error, STATUS_INVALID, "attribute \"%s\": a name holds at most %d bytes",
                         name, FRAME_NAME_CAPACITY - 1);
    if (frame_find(info, name) >= 0)
        return error_set(error, STATUS_INVALID, "attribute \"%s\" appears twice", name);
    if (info->attribute_count == FRAME_MAX_ATTRIBUTES)
        return error_set(error, STATUS_INVALID, "more than %d attributes", FRAME_MAX_ATTRIBUTES);
    *column = memory_allocate(info->count, attribute_row_bytes(type));
    if (!*column)
        return error_memory(error);
    memcpy(info->attributes[info->attribute_count].name, name, name_size);
    info->attributes[info->attribute_count].type = type;
    frame->columns[info->attribute_count++] = *column;
    return STATUS_OK;
}

Status frame_create_like(const FrameInfo *info, uint64_t rows, Frame **frame, Error *error) {
    TRY(frame_create(rows, frame, error));
    for (size_t i = 0; i < info->attribute_count; i++) {
        void *column;
        TRY(frame_add(*frame, info->attributes[i].name, info->attributes[i].type, &column, error));
    }
    (*frame)->source.info = *info;
    (*frame)->source.info.count = rows;
    return STATUS_OK;
}

void frame_remove(Frame *frame, size_t attribute) {
    FrameInfo *info = &frame->source.info;
    memory_free(frame->columns[attribute]);
    memory_free(frame->originals[attribute]);
    size_t last = --info->attribute_count;
    for (size_t i = attribute; i < last; i++) {
        info->attributes[i] = info->attributes[i + 1];
        frame->columns[i] = frame->columns[i + 1];
        frame->originals[i] = frame->originals[i + 1];
        frame->z_up[i] = frame->z_up[i + 1];
    }
    info->attributes[last] = (Attribute){0};
    frame->columns[last] = frame->originals[last] = NULL;
    frame->z_up[last] = false;
}

static void *copy_column(const void *column, uint64_t rows, AttributeType type, bool *failed) {
    void *copy = column ? memory_allocate(rows, attribute_row_bytes(type)) : NULL;
    *failed |= column && !copy;
    return copy ? memcpy(copy, column, rows * attribute_row_bytes(type)) : NULL;
}

Status frame_clone(const Frame *frame, Frame **copy, Error *error) {
    const FrameInfo *info = &frame->source.info;
    TRY(frame_create(info->count, copy, error));
    **copy = *frame;
    (*copy)->spare = NULL;
    (*copy)->remarks = (Remarks){0};
    remarks_add_all(&(*copy)->remarks, &frame->remarks);
    bool failed = (*copy)->remarks.failed;
    for (size_t i = 0; i < info->attribute_count; i++) {
        (*copy)->columns[i] =
            copy_column(frame->columns[i], info->count, info->attributes[i].type, &failed);
        (*copy)->originals[i] =
            copy_column(frame->originals[i], info->count, ATTRIBUTE_DVEC3, &failed);
    }
    if (!failed)
        return STATUS_OK;
    frame_destroy(*copy);
    *copy = NULL;
    return error_memory(error);
}

void *frame_column(const Frame *frame, const char *name, AttributeType type) {
    int index = frame_find(&frame->source.info, name);
    bool found = index >= 0 && frame->source.info.attributes[index].type == type;
    return found ? frame->columns[index] : NULL;
}

void frame_measure_bounds(Frame *frame) {
    FrameInfo *info = &frame->source.info;
    int position = frame_find(info, "P");
    if (position >= 0)
        bounds_include_column(&info->bounds, true, info->attributes[position].type,
                              frame->columns[position], info->count);
}

void frame_destroy(Frame *frame) {
    if (!frame)
        return;
    for (size_t i = 0; i < frame->source.info.attribute_count; i++) {
        memory_free(frame->columns[i]);
        memory_free(frame->originals[i]);
    }
    remarks_free(&frame->remarks);
    frame_destroy(frame->spare);
    memory_free(frame);
}
