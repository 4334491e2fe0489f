#include "scene/reader.h"

#include "base/stop.h"
#include "base/suggest.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_QUOTE = 80, /* of the user's own text, in bytes */
    LONGEST_CAUSE = 1024,
};

Node node_member(const Node *object, const char *key) {
    return (Node){json_member(object->json, key), object, key};
}

static bool is_ignored(const char *key) {
    return key && (strcmp(key, "comment") == 0 || strcmp(key, "$schema") == 0);
}

static Node node_from(const Json *json, const Node *parent, size_t index) {
    while (is_ignored(json_key(json)))
        json = json_next(json);
    return (Node){json, parent, json_key(json), index};
}

Node node_first(const Node *container) {
    return node_from(json_first(container->json), container, 0);
}

Node node_next(const Node *item) {
    return node_from(json_next(item->json), item->parent, item->index + 1);
}

size_t node_count(const Node *container) {
    size_t count = 0;
    FOR_EACH_NODE (item, container)
        count++;
    return count;
}

void *reader_allocate(Reader *reader, size_t count, size_t size) {
    void *block = arena_allocate(reader->arena, count, size);
    reader->out_of_memory |= !block;
    return block;
}

const char *reader_copy(Reader *reader, const char *string) {
    const char *copy = string ? arena_copy_string(reader->arena, string) : NULL;
    reader->out_of_memory |= !copy;
    return copy;
}

const char *reader_keep(Reader *reader, char *string) {
    const char *copy = reader_copy(reader, string);
    memory_free(string);
    return copy;
}

const char *reader_keep_text(Reader *reader, Text *text) {
    if (text->failed)
        text_free(text);
    return reader_keep(reader, text->bytes);
}

/* Keeps a message to one line of moderate length, whatever the scene holds. */
static void print_briefly(Text *text, const char *string) {
    size_t i = 0;
    for (; string[i] && (i < LONGEST_QUOTE || (string[i] & 0xC0) == 0x80); i++)
        text_append_bytes(text, (unsigned char)string[i] < ' ' ? "?" : string + i, 1);
    text_append(text, string[i] ? "..." : "");
}

static void print_path(Text *text, const Node *node) {
    if (node->parent->parent)
        print_path(text, node->parent);
    if (!node->key) {
        text_printf(text, "[%zu]", node->index);
        return;
    }
    text_append(text, node->parent->parent ? "." : "");
    print_briefly(text, node->key);
}

static const Json *nearest_value(const Node *node) {
    while (!node->json)
        node = node->parent;
    return node->json;
}

const char *reader_place(Reader *reader, const Node *node) {
    Text text = {0};
    json_print_place(reader->document, nearest_value(node), &text);
    if (node->parent) {
        text_append(&text, ": ");
        print_path(&text, node);
    }
    return reader_keep_text(reader, &text);
}

void reader_note_path(Reader *reader, const char *path) {
    ScenePath *noted = path ? reader_allocate(reader, 1, sizeof *noted) : NULL;
    if (noted) {
        *noted = (ScenePath){path, reader->store->paths};
        reader->store->paths = noted;
    }
}

void reader_mistake(Reader *reader, const Node *node, const char *format, ...) {
    if (reader_is_spent(reader))
        return;
    Mistake *mistake = &reader->mistakes[reader->mistake_count++];
    *mistake = (Mistake){json_place(reader->document, nearest_value(node)), node->json,
                         node->parent ? node->parent->json : NULL};
    if (json_is_mended(node->json))
        return; /* counted, but the JSON reader has said it better */
    char cause[LONGEST_CAUSE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const char *place = reader_place(reader, node);
    if (place)
        mistake->message = reader_keep(reader, text_format("%s: %s", place, cause));
}

static void note_text(Reader *reader, const Node *node, Text *cause) {
    reader->out_of_memory |= cause->failed;
    reader_mistake(reader, node, "%s", text_string(cause));
    text_free(cause);
}

static const char *cure_for_string(const char *string) {
    if (strcmp(string, "true") == 0 || strcmp(string, "false") == 0)
        return "; remove the quotes";
    if (string[strspn(string, "0123456789+-.,eE ")] != '\0' || !strpbrk(string, "0123456789"))
        return "";
    return strchr(string, ',') ? "; a number takes a decimal point, not a comma, and no quotes"
                               : "; remove the quotes";
}

void reader_warn(Reader *reader, const Node *node, char *message) {
    const char *kept = reader_keep(reader, message);
    const char *place = kept && reader->mistake_count == 0 ? reader_place(reader, node) : NULL;
    if (place)
        report(reader->reporter, REPORT_WARNING, "%s: %s", place, kept);
}

void reader_expected(Reader *reader, const Node *node, const char *expected) {
    static const char *const found[] = {
        [JSON_ABSENT] = "nothing",       [JSON_NULL] = "null",
        [JSON_BOOL] = "true or false",   [JSON_NUMBER] = "a number",
        [JSON_STRING] = "the string \"", [JSON_ARRAY] = "a list",
        [JSON_OBJECT] = "an object",
    };
    Text cause = {0};
    text_printf(&cause, "expected %s, not %s", expected, found[json_type(node->json)]);
    const char *string = json_string(node->json);
    if (string) {
        print_briefly(&cause, string);
        text_printf(&cause, "\"%s", cure_for_string(string));
    } else if (json_type(node->json) == JSON_ARRAY) {
        text_printf(&cause, " of %zu", json_count(node->json));
    }
    note_text(reader, node, &cause);
}

void reader_unknown(Reader *reader, const Node *node, const char *noun, const char *word,
                    const char *const *known) {
    if (reader_is_spent(reader))
        return;
    Suggestion suggestion = {.word = word};
    for (size_t i = 0; known[i]; i++)
        suggest_offer(&suggestion, known[i]);
    Text cause = {0};
    text_printf(&cause, "unknown %s", noun);
    if (word != node->key) {
        text_append(&cause, " \"");
        print_briefly(&cause, word);
        text_append(&cause, "\"");
    }
    if (suggestion.best)
        text_printf(&cause, "; did you mean \"%s\"?", suggestion.best);
    for (size_t i = 0; !suggestion.best && known[i]; i++)
        text_printf(&cause, "%s%s", i == 0 ? "; use " : known[i + 1] ? ", " : " or ", known[i]);
    note_text(reader, node, &cause);
}

bool reader_accept(Reader *reader, const Node *node, Status status, const Error *error) {
    reader->out_of_memory |= status == STATUS_MEMORY;
    reader->interrupted |= status == STATUS_INTERRUPTED;
    if (status != STATUS_OK)
        reader_mistake(reader, node, "%s", error->message);
    return status == STATUS_OK;
}

bool reader_container(Reader *reader, const Node *node, JsonType type, size_t most) {
    if (json_type(node->json) != type) {
        reader_expected(reader, node, type == JSON_ARRAY ? "a list, [...]" : "an object, {...}");
        return false;
    }
    size_t count = node_count(node);
    if (count > most)
        reader_mistake(reader, node, "%zu entries are more than the limit of %zu", count, most);
    return count <= most;
}

bool reader_lacks(const Reader *reader, const Node *object, const char *key) {
    for (size_t i = 0; i < reader->mistake_count; i++) {
        Suggestion suggestion = {.word = json_key(reader->mistakes[i].value)};
        if (suggestion.word && reader->mistakes[i].container == object->json)
            suggest_offer(&suggestion, key);
        if (suggestion.best)
            return false;
    }
    return !node_has(object, key);
}

static bool comes_before(JsonPlace a, JsonPlace b) {
    return a.line < b.line || (a.line == b.line && a.column < b.column);
}

/* By insertion, which keeps the order of those in one place. */
static void sort_mistakes(Mistake *mistakes, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Mistake moving = mistakes[i];
        size_t slot = i;
        for (; slot > 0 && comes_before(moving.place, mistakes[slot - 1].place); slot--)
            mistakes[slot] = mistakes[slot - 1];
        mistakes[slot] = moving;
    }
}

Status reader_conclude(Reader *reader, Error *error) {
    if (reader->out_of_memory)
        return error_memory(error);
    if (reader->interrupted)
        return stop_error(error);
    sort_mistakes(reader->mistakes, reader->mistake_count);
    size_t shown = 0;
    for (; shown < reader->mistake_count; shown++) {
        const char *message = reader->mistakes[shown].message;
        if (error->status != STATUS_OK &&
            strlen(error->message) > ERROR_CAPACITY - 2 * LONGEST_CAUSE)
            break;
        if (message)
            error_add(error, STATUS_INVALID, "%s", message);
    }
    if (shown < reader->mistake_count || reader_is_spent(reader))
        error_add(error, STATUS_INVALID, "%s: too many mistakes to list them all", reader->path);
    /* Only a scene that spells out the stand-in for a mended value gets here in silence. */
    if (reader->mistake_count > 0 && error->status == STATUS_OK)
        error_add(error, STATUS_INVALID, "%s: holds U+FFFE, which is no character", reader->path);
    return reader->mistake_count > 0 ? STATUS_INVALID : STATUS_OK;
}
