#include "formats/table.h"

#include "base/memory.h"
#include "base/text.h"
#include "formats/srgb.h"
#include "frame/width.h"

#include <math.h>
#include <stdlib.h>

enum {
    STRIP_ROWS = 1024, /* all columns are taken from these while they are in the cache */
    EXACT_IN_FLOAT = 1 << 24,
};

/* One column on its way into one component of an attribute. */
typedef struct Transfer {
    TableColumn from;
    char *to;
    AttributeType type;
    double white;         /* the whole number that stands for 1 in a colour or an alpha; else 0 */
    Narrowing *narrowing; /* for a position; else null */
    unsigned component;
} Transfer;

typedef struct Builder {
    const Table *table;
    Frame *frame; /* that is being filled */
    Frame *first;
    size_t transfer_count;
    Transfer transfers[4 * FRAME_MAX_ATTRIBUTES];
} Builder;

typedef struct Range {
    double low, high;
    bool whole; /* but for gaps */
    bool gaps;
} Range;

void table_add(Table *table, TableColumn column) {
    if (!column.declared.kind)
        column.declared = column.stored;
    if (table->count == TABLE_MAX_COLUMNS)
        table->too_wide = true;
    else if (memory_reserve(&table->columns, &table->capacity, table->count + 1, sizeof column))
        table->columns[table->count++] = column;
    else
        table->failed = true;
}

void table_add_vector(Table *table, TableColumn first, uint64_t components, size_t step) {
    for (unsigned i = 0; components <= 4 && i < components; i++) {
        TableColumn column = first;
        column.data += table->rows > 0 ? i * step : 0;
        column.components = (unsigned)components;
        table_add(table, column);
    }
}

void table_free(Table *table) {
    memory_free(table->columns);
    remarks_free(&table->remarks);
    *table = (Table){0};
}

static Range measure(const Table *table, const TableColumn *const *columns, unsigned count) {
    Range range = {0, 0, true};
    for (unsigned i = 0; i < count; i++) {
        const TableColumn *column = columns[i];
        for (uint64_t row = 0; row < table->rows && range.whole; row++) {
            double value = scalar_read(column->stored, column->data + row * column->stride);
            range.gaps |= !isfinite(value);
            if (!isfinite(value))
                continue;
            range.whole = fabs(value) < 0x1p53 && value == (double)(int64_t)value;
            range.low = value < range.low ? value : range.low;
            range.high = value > range.high ? value : range.high;
        }
    }
    return range;
}

static bool fits(Range range, double low, double high) {
    return range.whole && range.low >= low && range.high <= high;
}

static bool is_stored_as(const TableColumn *column, AttributeType type) {
    Scalar wanted = scalar_of_attribute(type);
    return column->stored.kind == wanted.kind && column->stored.bytes == wanted.bytes;
}

/* Integers stay integers. So do whole numbers in text, if a float would round them. */
static AttributeType choose_scalar_type(const Table *table, const TableColumn *column) {
    static const AttributeType types[] = {ATTRIBUTE_FLOAT, ATTRIBUTE_INT, ATTRIBUTE_UINT};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (is_stored_as(column, types[i]))
            return types[i];
    Range range = measure(table, &column, 1);
    if (range.gaps ||
        (column->declared.kind == SCALAR_FLOAT && fits(range, -EXACT_IN_FLOAT, EXACT_IN_FLOAT)))
        return ATTRIBUTE_FLOAT;
    if (fits(range, INT32_MIN, INT32_MAX))
        return ATTRIBUTE_INT;
    return fits(range, 0, UINT32_MAX) ? ATTRIBUTE_UINT : ATTRIBUTE_FLOAT;
}

/* Colour in whole numbers has 8 or 16 bits. Where the type does not say so, the values do. */
static double choose_white(const Table *table, const ColumnGroup *group) {
    Scalar declared = group->members[0]->declared;
    if (declared.kind != SCALAR_FLOAT && declared.bytes <= 2)
        return declared.bytes == 1 ? UINT8_MAX : UINT16_MAX;
    if (table->literal || span_is(group->name, BUILTIN_ATTRIBUTES[group->builtin].name))
        return 0;
    Range range = measure(table, group->members, group->count);
    if (fits(range, 0, 1) || !fits(range, 0, UINT16_MAX))
        return 0;
    return range.high <= UINT8_MAX ? UINT8_MAX : UINT16_MAX;
}

/* Gaps make floats of whole numbers, which must not round them. */
static bool is_rounded(const Table *table, const TableColumn *column) {
    Range range = measure(table, &column, 1);
    return fits(range, INT32_MIN, UINT32_MAX) && !fits(range, -EXACT_IN_FLOAT, EXACT_IN_FLOAT);
}

static void pass_on_remarks(Builder *builder, const ColumnGroup *group,
                            const Attribute *attribute) {
    for (RemarkKind kind = REMARK_DOUBT; kind <= REMARK_FAULT; kind++) {
        Remark earliest = {0};
        for (unsigned i = 0; i < group->count && i < ATTRIBUTE_TYPES[attribute->type].components;
             i++) {
            const Remark *remark = group->members[i]->remark;
            if (remark && remark->kind == kind &&
                (!earliest.message || remark->line < earliest.line))
                earliest = *remark;
        }
        if (!earliest.message)
            continue;
        if (kind == REMARK_GAPS && group->builtin < 0 && group->count == 1 &&
            is_rounded(builder->table, group->members[0]))
            earliest.kind = REMARK_FAULT;
        earliest.attribute = (char *)attribute->name;
        remarks_add(&builder->first->remarks, earliest);
    }
}

static Status add_attribute(Builder *builder, const ColumnGroup *group, const Attribute *attribute,
                            Error *error) {
    void *values;
    Status status = frame_add(builder->frame, attribute->name, attribute->type, &values, error);
    if (status != STATUS_OK)
        return error_prefix(error, "%s: ", builder->table->path);
    pass_on_remarks(builder, group, attribute);
    bool color = group->builtin == BUILTIN_CD || group->builtin == BUILTIN_ALPHA;
    double white = color ? choose_white(builder->table, group) : 0;
    if (group->builtin == BUILTIN_CD)
        builder->frame->color_white = (uint32_t)white;
    for (unsigned i = 0; i < group->count && i < ATTRIBUTE_TYPES[attribute->type].components; i++) {
        Transfer *transfer = &builder->transfers[builder->transfer_count++];
        *transfer = (Transfer){*group->members[i],
                               (char *)values + i * attribute_component_bytes(attribute->type),
                               attribute->type, white, .component = i};
        transfer->narrowing = group->builtin == BUILTIN_P ? &builder->frame->narrowing : NULL;
        /* Some writers declare their colour bytes signed. */
        if (white > 0 && transfer->from.stored.kind == SCALAR_SIGNED)
            transfer->from.stored.kind = SCALAR_UNSIGNED;
    }
    return STATUS_OK;
}

/* Could a float fail to hold a component of this position or velocity? */
static bool needs_doubles(const ColumnGroup *group) {
    if (group->builtin != BUILTIN_P && group->builtin != BUILTIN_V)
        return false;
    for (unsigned i = 0; i < 3; i++)
        if (group->members[i]->stored.bytes > 2 &&
            !is_stored_as(group->members[i], ATTRIBUTE_FLOAT))
            return true;
    return false;
}

static bool is_declared_float64(const Table *table, const TableColumn *column) {
    return !table->untyped && column->declared.kind == SCALAR_FLOAT &&
           column->declared.bytes == sizeof(double);
}

static Status add_builtin(Builder *builder, const ColumnGroup *group, Error *error) {
    /* Labels too large to be our ids, such as a catalogue's, are no reason to refuse a file. */
    if (group->builtin == BUILTIN_ID && !is_stored_as(group->members[0], ATTRIBUTE_INT)) {
        Range range = measure(builder->table, group->members, 1);
        if (range.gaps || !fits(range, INT32_MIN, INT32_MAX))
            return STATUS_OK;
    }
    if (!span_empty(group->name) && span_length(group->name) < FRAME_NAME_CAPACITY)
        memcpy(builder->frame->spellings[group->builtin], group->name.at, span_length(group->name));
    Attribute attribute = BUILTIN_ATTRIBUTES[group->builtin];
    if (needs_doubles(group)) {
        attribute.type = ATTRIBUTE_DVEC3;
        builder->frame->stored_as_float64 |= is_declared_float64(builder->table, group->members[0]);
    }
    return add_attribute(builder, group, &attribute, error);
}

static bool is_taken(const Builder *builder, const char *name) {
    for (const Frame *frame = builder->first; frame; frame = frame->spare)
        if (frame_find(&frame->source.info, name) >= 0)
            return true;
    return false;
}

static Status fault_twin(Builder *builder, const char *name, Error *error) {
    char *message = text_format("%s: two columns are named \"%s\"; rename or remove one",
                                builder->table->path, name);
    if (!message)
        return error_memory(error);
    remarks_add(&builder->first->remarks,
                (Remark){REMARK_FAULT, .attribute = (char *)name, .message = message});
    memory_free(message);
    return STATUS_OK;
}

static Status add_custom(Builder *builder, const ColumnGroup *group, Error *error) {
    static const AttributeType vectors[] = {[2] = ATTRIBUTE_VEC2, ATTRIBUTE_VEC3, ATTRIBUTE_VEC4};
    Attribute attribute = {0};
    if (span_empty(group->name) || span_length(group->name) >= sizeof attribute.name)
        return STATUS_OK; /* no scene could ask for it */
    memcpy(attribute.name, group->name.at, span_length(group->name));
    int namesake = attribute_find_builtin(attribute.name);
    if (namesake >= 0 && !builder->table->literal && group->count == 1)
        return STATUS_OK; /* such as a texture coordinate v */
    if (namesake >= 0) {
        remarks_doubt(
            &builder->first->remarks, attribute.name,
            "%s: \"%s\" is passed over, since it must be one %s; make it so, or rename it",
            builder->table->path, attribute.name,
            ATTRIBUTE_TYPES[BUILTIN_ATTRIBUTES[namesake].type].name);
        return STATUS_OK;
    }
    if (is_taken(builder, attribute.name))
        return fault_twin(builder, attribute.name, error);
    attribute.type = group->count > 1 ? vectors[group->count]
                                      : choose_scalar_type(builder->table, group->members[0]);
    TRY(add_attribute(builder, group, &attribute, error));
    FrameInfo *info = &builder->frame->source.info;
    attribute_offer_role(&info->attributes[info->attribute_count - 1], group->members[0]->role);
    return STATUS_OK;
}

static Status add_groups(Builder *builder, const ColumnGroup *groups, size_t count, Error *error) {
    ColumnGroup alpha = {.builtin = BUILTIN_ALPHA, .count = 1};
    for (const ColumnGroup *group = groups; group < groups + count; group++) {
        TRY((group->builtin >= 0 ? add_builtin : add_custom)(builder, group, error));
        if (group->builtin == BUILTIN_CD && group->count == 4) {
            alpha.name = group->members[3]->name;
            alpha.members[0] = group->members[3];
        }
    }
    if (alpha.members[0] && frame_find(&builder->frame->source.info, "Alpha") < 0)
        return add_builtin(builder, &alpha, error);
    return STATUS_OK;
}

static uint32_t convert(const Transfer *transfer, double value) {
    if (ATTRIBUTE_TYPES[transfer->type].integer)
        return (uint32_t)(int64_t)value;
    if (transfer->white > 0 && isfinite(value)) {
        double level = value > 0 ? fmin(value, transfer->white) : 0;
        value = transfer->type == ATTRIBUTE_FLOAT ? level / transfer->white
                : transfer->white == UINT8_MAX    ? srgb_levels()[(int)level]
                                                  : srgb_decode(level / transfer->white);
    }
    float single = (float)value;
    uint32_t bits;
    memcpy(&bits, &single, sizeof bits);
    return bits;
}

static void transfer_doubles(const Transfer *transfer, uint64_t first, size_t rows) {
    const TableColumn column = transfer->from;
    bool noted = transfer->narrowing && !is_stored_as(&column, ATTRIBUTE_FLOAT);
    for (uint64_t row = first; row < first + rows; row++) {
        double value = scalar_read(column.stored, column.data + row * column.stride);
        if (noted)
            narrowing_note(transfer->narrowing, transfer->component, value);
        memcpy(transfer->to + row * attribute_row_bytes(ATTRIBUTE_DVEC3), &value, sizeof value);
    }
}

static void transfer_words(const Transfer *transfer, uint64_t first, size_t rows) {
    const TableColumn column = transfer->from;
    size_t stride = attribute_row_bytes(transfer->type);
    char *to = transfer->to + first * stride;
    bool same_bits = is_stored_as(&column, transfer->type) && transfer->white == 0;
    for (uint64_t row = first; row < first + rows; row++, to += stride) {
        const char *from = column.data + row * column.stride;
        uint32_t bits;
        if (same_bits) {
            memcpy(&bits, from, sizeof bits);
            bits = column.stored.big_endian ? __builtin_bswap32(bits) : bits;
        } else {
            bits = convert(transfer, scalar_read(column.stored, from));
        }
        memcpy(to, &bits, sizeof bits);
    }
}

static void run_transfer(const Transfer *transfer, uint64_t first, size_t rows) {
    if (transfer->type == ATTRIBUTE_DVEC3)
        transfer_doubles(transfer, first, rows);
    else
        transfer_words(transfer, first, rows);
}

/* Only our own frames stay in float64. */
static Status settle_width(const Table *table, Frame *frame, Error *error) {
    if (!width_has_doubles(&frame->source.info))
        return STATUS_OK;
    if (!table->literal || !frame->stored_as_float64)
        TRY(width_narrow(frame, error));
    frame_measure_bounds(frame);
    return STATUS_OK;
}

static Status fill_frame(Builder *builder, const ColumnGroup *groups, size_t count, Error *error) {
    const Table *table = builder->table;
    builder->transfer_count = 0;
    TRY(add_groups(builder, groups, count, error));
    const float *positions = frame_column(builder->frame, "P", ATTRIBUTE_VEC3);
    for (uint64_t first = 0; first < table->rows && builder->transfer_count > 0;
         first += STRIP_ROWS) {
        size_t rows = size_min(STRIP_ROWS, table->rows - first);
        for (size_t i = 0; i < builder->transfer_count; i++)
            run_transfer(&builder->transfers[i], first, rows);
        if (positions)
            bounds_include(&builder->frame->source.info.bounds, first == 0, positions + 3 * first,
                           rows);
    }
    return settle_width(table, builder->frame, error);
}

static int rank(const ColumnGroup *group) {
    return group->builtin >= 0 ? 0 : group->count > 1 ? 1 : 2;
}

/* Built-in attributes, then vectors, then the rest. */
static int compare_groups(const void *left, const void *right) {
    const ColumnGroup *a = left, *b = right;
    if (rank(a) != rank(b))
        return rank(a) - rank(b);
    return (a->members[0] > b->members[0]) - (a->members[0] < b->members[0]);
}

static Status build(Builder *builder, ColumnGroup *groups, Error *error) {
    const Table *table = builder->table;
    size_t count, room = FRAME_MAX_ATTRIBUTES;
    TRY(table_group(table, groups, &count, error));
    for (size_t i = 0; i < count; i++)
        room -= groups[i].builtin == BUILTIN_CD && groups[i].count == 4; /* for its Alpha */
    if (count > room)
        qsort(groups, count, sizeof *groups, compare_groups);
    Frame **next = &builder->first;
    for (size_t done = 0; done == 0 || done < count; done += room) {
        TRY(frame_create(table->rows, next, error));
        builder->frame = *next;
        next = &builder->frame->spare;
        TRY(fill_frame(builder, groups + done, size_min(count - done, room), error));
    }
    if (builder->first->source.info.attribute_count == 0)
        return error_set(error, STATUS_INVALID, "%s: holds no columns of numbers", table->path);
    remarks_add_all(&builder->first->remarks, &table->remarks);
    return remarks_check(&builder->first->remarks, error);
}

Status table_finish(const Table *table, Frame **frame, Error *error) {
    *frame = NULL;
    if (table->too_wide)
        return error_set(error, STATUS_INVALID, "%s: more than %d columns", table->path,
                         TABLE_MAX_COLUMNS);
    Builder builder = {.table = table};
    ColumnGroup *groups = table->failed ? NULL : memory_allocate(table->count, sizeof(ColumnGroup));
    Status status = groups ? build(&builder, groups, error) : error_memory(error);
    memory_free(groups);
    if (status == STATUS_OK)
        *frame = builder.first;
    else
        frame_destroy(builder.first);
    return status;
}
