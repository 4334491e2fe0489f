/* How the keys of a scene are described. Each kind of object has one table of Keys, from which its
 * parser, its hints, its part of the fingerprint and its JSON Schema all follow. */
#pragma once

#include "scene/reader.h"
#include "json/writer.h"

/* A null Limit allows whatever is finite as a float. */
typedef struct Limit {
    double least, most;
    bool above; /* `least` itself is too small */
} Limit;

extern const Limit POSITIVE, NOT_NEGATIVE, FRACTION;

typedef enum KeyFlag {
    KEY_REQUIRED = 1 << 0,
    KEY_NO_DEFAULT = 1 << 1, /* leaving it out means something that no value does */
    KEY_NOTICED = 1 << 2,    /* giving even its default changes the frames */
    KEY_UNHASHED = 1 << 3,   /* no part of the fingerprint, or in it through other keys */
    KEY_RANGE = 1 << 4,
    KEY_ANIMATED = 1 << 5,
    KEY_ORBIT = 1 << 6,
    KEY_BROADCAST = 1 << 7, /* one number stands for all of a vector's components */
    KEY_DURATION = 1 << 8,  /* "12f" is twelve frames */
    KEY_INSTANT = 1 << 9,   /* "12f" is frame twelve */
    KEY_NOT_ZERO = 1 << 10,
    KEY_WHOLE = 1 << 11,
    KEY_SWITCH = 1 << 12,     /* true is 1 and false is 0 */
    KEY_GRADIENT = 1 << 13,   /* a range whose ends are in any order */
    KEY_SCALAR_TOO = 1 << 14, /* a vector may be one number, which `finish` makes a vector */
    KEY_POSITION = KEY_ANIMATED | KEY_ORBIT,
} KeyFlag;

typedef struct Key Key;
typedef struct Section Section;

/* Any of these may be null. A key that has no `read` is read by the code that reads its object. */
typedef struct KeyKind {
    void (*reset)(const Key *key, void *record); /* to the default, if that is not all zero */
    void (*read)(Reader *reader, const Node *node, const Key *key, void *record);
    uint64_t (*digest)(const Key *key, const void *record); /* 0 at the default */
    void (*describe)(JsonWriter *json, const Key *key);     /* adds to the key's open schema */
    const char *schema;                                     /* more members for it, as an object */
} KeyKind;

struct Key {
    const char *name;
    const KeyKind *kind;
    const char *description;
    size_t offset, size;
    unsigned variants; /* the ONLY()s that it applies to; 0 for all */
    unsigned flags;
    double initial[3];
    const Limit *limit;
    const char *const *choices; /* null-ended, in the order of an enum; the first is the default */
    const Section *section;     /* of an object, or of a list's items */
    size_t count_offset, most;  /* of a list */
};

#define AT(type, member) .offset = offsetof(type, member), .size = sizeof(((type *)0)->member)
#define LIST_AT(type, member, count)                                                               \
    .offset = offsetof(type, member), .count_offset = offsetof(type, count)
#define ONLY(variant) (1U << (variant))
#define KEYS(table) .keys = (table), .key_count = COUNT_OF(table)
#define JSON_TEXT(...) #__VA_ARGS__

/* Checks what spans several keys, and resolves them. `sound` says that the object has had no
 * mistake so far. */
typedef void SectionFinish(Reader *reader, const Node *node, void *draft, bool sound);

typedef struct Variant {
    const char *name, *noun; /* "box", "a box" */
    const Key *keys;         /* a type's own, read after its section's */
    size_t key_count;
    SectionFinish *finish; /* a type's own, or null */
} Variant;

struct Section {
    const char *name; /* in the schema */
    const Key *keys;  /* read in this order */
    size_t key_count;
    size_t size;
    /* If not 0, keys are read into a larger struct that begins with the record, and those that lie
     * beyond the record are for `finish` alone. */
    size_t draft_size;
    /* Null, or ended by a null name. One is chosen by giving the key of its name, or else is the
     * first. */
    const Variant *variants;
    /* Null, or ended by null. The key "type" names one, and the record begins with its number. */
    const Variant *const *types;
    SectionFinish *finish;
    const char *schema; /* what `finish` demands, as members of a schema */
};

static inline void *key_field(const Key *key, const void *record) {
    return (char *)record + key->offset;
}

enum {
    SECTION_MAX_KEYS = 128,
    ANY_VARIANT = -1, /* one that is not known, to which every key might apply */
};

typedef struct KeyList {
    const Key *items[SECTION_MAX_KEYS];
    size_t count;
} KeyList;

/* section.c */

/* A variant or a type by its number, or null after the last. */
const Variant *section_variant(const Section *section, int variant);

/* The keys that apply to it, in the order of reading. */
KeyList section_keys(const Section *section, int variant);

/* Among those; or null. */
const Key *section_find_key(const Section *section, int variant, const char *name);

void section_reset(const Section *section, void *record);
void section_read(Reader *reader, const Node *node, const Section *section, void *record);
uint64_t section_digest(const Section *section, const void *record);
bool section_is_animated(const Section *section, const void *record);
uint64_t key_digest(const Key *key, const void *record);
void section_read_list(Reader *reader, const Node *node, const Key *key, void *record);
uint64_t section_digest_list(const Key *key, const void *record);
extern const KeyKind KIND_OBJECT, KIND_LIST, KIND_TYPE;

/* Never 0, which is kept for a default. Stored bakes depend on these two staying as they are. */
uint64_t digest_bytes(uint64_t before, const void *bytes, size_t size);
uint64_t digest_named(const char *name, uint64_t digest);

/* kinds.c. The fields are a bool, an integer of any size, a double and an enum. */
extern const KeyKind KIND_BOOL, KIND_INTEGER, KIND_NUMBER, KIND_CHOICE;

/* For a kind whose field is a string, which is null by default. */
uint64_t key_digest_string(const Key *key, const void *record);

/* What a number or a vector may be. */
typedef struct Form {
    unsigned components, flags;
    const Limit *limit;
} Form;

/* These are false after a mistake, and then leave the result as it was. */
bool number_read(Reader *reader, const Node *node, const Form *form, double *number);
bool numbers_read(Reader *reader, const Node *node, const Form *form, double *numbers);
int choice_read(Reader *reader, const Node *node, const char *noun, const char *const *choices);

/* paths.c. The field is a string. */
extern const KeyKind KIND_PATH, KIND_OUTPUT_PATH;

/* value_read.c. The field is a Value. */
extern const KeyKind KIND_SCALAR, KIND_VECTOR;
extern const Section RANGE_SECTION, KEYS_SECTION, ORBIT_SECTION, ORBIT_HOLDER_SECTION;
bool value_read(Reader *reader, const Node *node, const Form *form, Value *value);
uint64_t value_digest(const Value *value);

/* How many components the value seems to have, from 1 to 4. */
unsigned value_guess_components(const Json *json);

/* schema.c, for the kinds above. */
void schema_describe_number(JsonWriter *json, const Key *key);
void schema_describe_choice(JsonWriter *json, const Key *key);
void schema_describe_object(JsonWriter *json, const Key *key);
void schema_describe_list(JsonWriter *json, const Key *key);
