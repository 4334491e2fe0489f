/* Which columns belong together, and which of them are Lodestone's own attributes. */
#include "base/memory.h"
#include "formats/table.h"

enum {
    MAX_COMPONENTS = 4
};

typedef struct Candidate {
    Spelling spelling;
    bool taken;
    bool matters; /* it is built in, or part of a vector */
} Candidate;

typedef struct Grouping {
    const Table *table;
    Candidate *candidates; /* one a column */
} Grouping;

static int builtin_named(const Table *table, Span name) {
    int builtin = spelling_builtin(name);
    bool exact = builtin >= 0 && span_is(name, BUILTIN_ATTRIBUTES[builtin].name);
    return exact || !table->literal ? builtin : -1;
}

static bool is_vector(int builtin) {
    return builtin >= 0 && BUILTIN_ATTRIBUTES[builtin].type == ATTRIBUTE_VEC3;
}

/* A column that the file itself gives as a whole attribute. */
static ColumnGroup group_whole(const Grouping *grouping, size_t index) {
    const TableColumn *first = &grouping->table->columns[index];
    ColumnGroup group = {.name = grouping->candidates[index].spelling.whole,
                         .count = first->components ? first->components : 1};
    for (unsigned i = 0; i < group.count; i++)
        group.members[i] = first + i;
    int builtin = builtin_named(grouping->table, group.name);
    group.builtin = (is_vector(builtin) ? group.count >= 3 : group.count == 1) ? builtin : -1;
    return group;
}

static bool are_siblings(const Spelling *a, const Spelling *b) {
    return a->alphabet == b->alphabet && span_equal_any_case(a->stem, b->stem);
}

/* Finds the first free column for each component of the vector that `spelling` is part of. */
static void find_siblings(const Grouping *grouping, const Spelling *spelling,
                          const TableColumn *siblings[MAX_COMPONENTS + 1]) {
    for (size_t i = 0; i < grouping->table->count; i++) {
        const Candidate *other = &grouping->candidates[i];
        if (!other->taken && are_siblings(&other->spelling, spelling) &&
            !siblings[other->spelling.component])
            siblings[other->spelling.component] = &grouping->table->columns[i];
    }
}

/* Leaves `group` as it is unless the spelling of several columns makes this one a component. */
static Status group_by_spelling(const Grouping *grouping, size_t index, ColumnGroup *group,
                                Error *error) {
    const Spelling *spelling = &grouping->candidates[index].spelling;
    const TableColumn *siblings[MAX_COMPONENTS + 1] = {0};
    find_siblings(grouping, spelling, siblings);
    unsigned count = 0;
    while (count <= MAX_COMPONENTS && siblings[count])
        count++;
    int builtin = spelling_vector(spelling);
    bool motion = builtin == BUILTIN_P || builtin == BUILTIN_V;
    /* "tx" and "ty" without a third are no position, but they may be something else. */
    bool certain = builtin == BUILTIN_V || (motion && span_empty(spelling->stem));
    if (certain && count < 3 && !!siblings[0] + !!siblings[1] + !!siblings[2] == 2)
        return error_set(error, STATUS_INVALID,
                         "%s: \"%.*s\" is part of a %s whose %c is missing; add that column",
                         grouping->table->path, SPAN_SHOWN(spelling->whole),
                         builtin == BUILTIN_P ? "position" : "velocity", "xyz"[count]);
    /* The w of x, y, z, w is as likely a weight, and stays a column of its own. */
    if (motion && count == MAX_COMPONENTS)
        count = 3;
    unsigned least = builtin >= 0 || spelling->alphabet == ALPHABET_CHANNELS ? 3 : 2;
    if (count < least || count > MAX_COMPONENTS || spelling->component >= count ||
        (builtin < 0 && span_empty(spelling->stem)))
        return STATUS_OK;
    *group = (ColumnGroup){.name = spelling->stem, .builtin = builtin, .count = count};
    memcpy(group->members, siblings, sizeof group->members);
    return STATUS_OK;
}

/* Other twins refuse only a scene that uses them. */
static Status check_distinct(const Grouping *grouping, size_t index, Error *error) {
    Span name = grouping->table->columns[index].name;
    if (grouping->table->columns[index].components > 0 || span_empty(name))
        return STATUS_OK;
    for (size_t i = 0; i < index; i++) {
        Span other = grouping->table->columns[i].name;
        if (grouping->candidates[i].matters && span_length(other) == span_length(name) &&
            memcmp(other.at, name.at, span_length(name)) == 0)
            return error_set(error, STATUS_INVALID,
                             "%s: two columns are named \"%.*s\"; rename or remove one",
                             grouping->table->path, SPAN_SHOWN(name));
    }
    return STATUS_OK;
}

/* Lodestone's own spelling comes first, then x, y, z, then the aliases. */
static int claim_strength(const ColumnGroup *group) {
    return span_is(group->name, BUILTIN_ATTRIBUTES[group->builtin].name) ? 2
                                                                         : span_empty(group->name);
}

/* Where two groups spell the same attribute, the weaker keeps its own name. */
static void settle_claims(ColumnGroup *groups, size_t count) {
    ColumnGroup *holders[BUILTIN_COUNT] = {0};
    for (ColumnGroup *group = groups; group < groups + count; group++) {
        if (group->builtin < 0)
            continue;
        ColumnGroup **holder = &holders[group->builtin], *loser = group;
        if (!*holder || claim_strength(group) > claim_strength(*holder)) {
            loser = *holder;
            *holder = group;
        }
        if (loser)
            loser->builtin = -1;
    }
}

/* Beside x, y and z, columns such as Px, Py and Pz may be a momentum, and x, y and z have no name
 * to keep if they lose. */
static Status check_one_position(const Table *table, const ColumnGroup *groups, size_t count,
                                 Error *error) {
    const TableColumn *chosen = NULL, *lost = NULL;
    for (const ColumnGroup *group = groups; group < groups + count; group++) {
        const TableColumn *first = group->members[0];
        Spelling spelling = spelling_parse(first->name);
        if (group->builtin == BUILTIN_P)
            chosen = first;
        else if (span_empty(group->name) && spelling_vector(&spelling) == BUILTIN_P)
            lost = first;
    }
    if (!chosen || !lost || chosen->components > 1)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "%s: \"%.*s\" and \"%.*s\" could each begin the position; rename the columns "
                     "that are not it",
                     table->path, SPAN_SHOWN(lost->name), SPAN_SHOWN(chosen->name));
}

static Status group_all(const Grouping *grouping, ColumnGroup *groups, size_t *count,
                        Error *error) {
    const Table *table = grouping->table;
    for (size_t i = 0; i < table->count; i++) {
        TRY(check_distinct(grouping, i, error));
        if (grouping->candidates[i].taken)
            continue;
        ColumnGroup *group = &groups[(*count)++];
        *group = group_whole(grouping, i);
        if (grouping->candidates[i].spelling.alphabet != ALPHABET_NONE)
            TRY(group_by_spelling(grouping, i, group, error));
        for (unsigned member = 0; member < group->count; member++) {
            Candidate *candidate = &grouping->candidates[group->members[member] - table->columns];
            candidate->taken = true;
            candidate->matters = group->builtin >= 0 || group->count > 1;
        }
    }
    settle_claims(groups, *count);
    return check_one_position(table, groups, *count, error);
}

Status table_group(const Table *table, ColumnGroup *groups, size_t *count, Error *error) {
    Grouping grouping = {table, memory_allocate(table->count, sizeof(Candidate))};
    if (!grouping.candidates)
        return error_memory(error);
    for (size_t i = 0; i < table->count; i++) {
        const TableColumn *column = &table->columns[i];
        Spelling plain = {.whole = column->name, .stem = column->name};
        bool guess = !table->literal && column->components <= 1;
        grouping.candidates[i].spelling = guess ? spelling_parse(column->name) : plain;
    }
    *count = 0;
    Status status = group_all(&grouping, groups, count, error);
    memory_free(grouping.candidates);
    return status;
}
