/* The plain kinds of key: numbers, switches and choices. */
#include "scene/keys.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const Limit POSITIVE = {0, INFINITY, true}, NOT_NEGATIVE = {0, INFINITY}, FRACTION = {0, 1};

static const double FLOAT_OVERFLOW = 0x1.ffffffp127; /* the least that rounds to infinity */
static const double SHORTEST_DIRECTION = 1e-15;      /* its square is still a normal float */

/* "12f", "-3.5f". */
static bool parse_frames(const char *string, double *frames) {
    size_t length = string ? strspn(string, "-0123456789.") : 0;
    if (length == 0 || strcmp(string + length, "f") != 0)
        return false;
    char *end;
    *frames = strtod(string, &end);
    return end == string + length;
}

static const char *describe_number(unsigned flags) {
    if (flags & KEY_INSTANT)
        return "seconds, or a frame such as \"12f\"";
    if (flags & KEY_DURATION)
        return "seconds, or frames such as \"12f\"";
    if (flags & KEY_SWITCH)
        return "true, false or a number";
    return flags & KEY_WHOLE ? "a whole number" : "a number";
}

static bool convert_number(Reader *reader, const Node *node, unsigned flags, double *number) {
    bool on;
    if (json_number(node->json, number))
        return true;
    if ((flags & KEY_SWITCH) && json_bool(node->json, &on)) {
        *number = on;
        return true;
    }
    if ((flags & (KEY_INSTANT | KEY_DURATION)) && parse_frames(json_string(node->json), number)) {
        const Timeline *time = &reader->store->scene.time;
        *number = (*number - (flags & KEY_INSTANT ? time->start : 0)) / time->fps;
        return true;
    }
    reader_expected(reader, node, describe_number(flags));
    return false;
}

static bool check_number(Reader *reader, const Node *node, const Form *form, double number) {
    const Limit *limit = form->limit ? form->limit : &(Limit){-INFINITY, INFINITY};
    if (!(fabs(number) < FLOAT_OVERFLOW))
        reader_mistake(reader, node, "%g is too large; the most is about 3.4e38", number);
    else if ((form->flags & KEY_WHOLE) && number != floor(number))
        reader_mistake(reader, node, "must be a whole number, not %.15g", number);
    else if (number < limit->least || (limit->above && number == limit->least))
        reader_mistake(reader, node, "must be %s %.15g, not %.15g",
                       limit->above ? "more than" : "at least", limit->least, number);
    else if (number > limit->most)
        reader_mistake(reader, node, "must be at most %.15g, not %.15g", limit->most, number);
    else if (limit->above && number < FLT_MIN)
        reader_mistake(reader, node, "%g is too small; the least is about 1.2e-38", number);
    else
        return true;
    return false;
}

bool number_read(Reader *reader, const Node *node, const Form *form, double *number) {
    double read;
    if (!convert_number(reader, node, form->flags, &read) ||
        !check_number(reader, node, form, read))
        return false;
    *number = read;
    return true;
}

static bool read_vector(Reader *reader, const Node *node, const Form *form, double *numbers) {
    size_t count = json_type(node->json) == JSON_ARRAY ? json_count(node->json) : 0;
    if (count > form->components) {
        reader_mistake(
            reader, node,
            "expected a list of %u numbers, not of %zu; a decimal comma has to be a point",
            form->components, count);
        return false;
    }
    if (count < form->components) {
        char expected[64];
        snprintf(expected, sizeof expected, "%sa list of %u numbers",
                 form->flags & KEY_BROADCAST ? "a number or " : "", form->components);
        reader_expected(reader, node, expected);
        return false;
    }
    bool good = true;
    FOR_EACH_NODE (item, node)
        good &= number_read(reader, &item, form, &numbers[item.index]);
    return good;
}

bool numbers_read(Reader *reader, const Node *node, const Form *form, double *numbers) {
    double read[4] = {0}, largest = 0;
    bool single = form->components == 1 ||
                  ((form->flags & KEY_BROADCAST) && json_type(node->json) == JSON_NUMBER);
    if (!(single ? number_read : read_vector)(reader, node, form, read))
        return false;
    for (unsigned i = 0; i < form->components; i++) {
        read[i] = read[single ? 0 : i];
        largest = fmax(largest, fabs(read[i]));
    }
    if ((form->flags & KEY_NOT_ZERO) && largest < SHORTEST_DIRECTION) {
        reader_mistake(reader, node, "must not be zero");
        return false;
    }
    memcpy(numbers, read, form->components * sizeof(double));
    return true;
}

static uint64_t digest_unless_default(const Key *key, double number) {
    return number == key->initial[0] ? 0 : digest_bytes(0, &number, sizeof number);
}

static void reset_number(const Key *key, void *record) {
    *(double *)key_field(key, record) = key->initial[0];
}

static void read_number(Reader *reader, const Node *node, const Key *key, void *record) {
    numbers_read(reader, node, &(Form){1, key->flags, key->limit}, key_field(key, record));
}

static uint64_t digest_number(const Key *key, const void *record) {
    return digest_unless_default(key, *(const double *)key_field(key, record));
}

const KeyKind KIND_NUMBER = {reset_number, read_number, digest_number, schema_describe_number};

/* Memory is little-endian, so an integer of any size is the start of a larger one. */
static void store_integer(const Key *key, void *record, double number) {
    int64_t integer = (int64_t)number;
    memcpy(key_field(key, record), &integer, key->size);
}

static void reset_integer(const Key *key, void *record) {
    store_integer(key, record, key->initial[0]);
}

static void read_integer(Reader *reader, const Node *node, const Key *key, void *record) {
    double number;
    if (number_read(reader, node, &(Form){1, KEY_WHOLE, key->limit}, &number))
        store_integer(key, record, number);
}

static uint64_t digest_integer(const Key *key, const void *record) {
    int64_t integer = 0;
    memcpy(&integer, key_field(key, record), key->size);
    bool is_int32 = key->size == sizeof(int32_t) && key->limit->least < 0;
    return digest_unless_default(key, is_int32 ? (int32_t)integer : (double)integer);
}

const KeyKind KIND_INTEGER = {reset_integer, read_integer, digest_integer, schema_describe_number};

static void read_bool(Reader *reader, const Node *node, const Key *key, void *record) {
    if (!json_bool(node->json, key_field(key, record)))
        reader_expected(reader, node, "true or false");
}

static uint64_t digest_bool(const Key *key, const void *record) {
    return *(const bool *)key_field(key, record);
}

const KeyKind KIND_BOOL = {NULL, read_bool, digest_bool,
                           .schema = JSON_TEXT({"type" : "boolean", "default" : false})};

int choice_read(Reader *reader, const Node *node, const char *noun, const char *const *choices) {
    const char *word = json_string(node->json);
    if (!word) {
        reader_expected(reader, node, "a name in quotes");
        return -1;
    }
    for (int i = 0; choices[i]; i++)
        if (strcmp(choices[i], word) == 0)
            return i;
    reader_unknown(reader, node, noun, word, choices);
    return -1;
}

static void reset_choice(const Key *key, void *record) {
    memset(key_field(key, record), 0, sizeof(int));
}

static void read_choice(Reader *reader, const Node *node, const Key *key, void *record) {
    int choice = choice_read(reader, node, key->name, key->choices);
    if (choice >= 0)
        memcpy(key_field(key, record), &choice, sizeof choice);
}

static uint64_t digest_choice(const Key *key, const void *record) {
    int choice;
    memcpy(&choice, key_field(key, record), sizeof choice);
    return choice == 0 ? 0 : digest_named(key->choices[choice], 0);
}

const KeyKind KIND_CHOICE = {reset_choice, read_choice, digest_choice, schema_describe_choice};

uint64_t key_digest_string(const Key *key, const void *record) {
    const char *name = *(const char *const *)key_field(key, record);
    return name ? digest_named(name, 0) : 0;
}
