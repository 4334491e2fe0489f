#include "cli/commands.h"
#include "cli/describe.h"

#include <string.h>

/* For people, the facts are shown as an outline of the same document that --json gives. */

enum {
    VALUE_COLUMN = 20,
    LONGEST_QUOTE = 400, /* of a scene, on one line */
    MOST_QUOTED_ITEMS = 20,
};

static bool is_container(const Json *value) {
    return json_type(value) == JSON_OBJECT || json_type(value) == JSON_ARRAY;
}

static bool is_outline(const Json *value) {
    return json_type(value) == JSON_OBJECT || is_container(json_first(value));
}

static bool ends_with(const char *string, const char *end) {
    size_t length = strlen(string);
    return length >= strlen(end) && strcmp(string + length - strlen(end), end) == 0;
}

static void append_plain(Text *text, const char *key, const Json *value) {
    double number;
    bool flag;
    const char *string = json_string(value);
    if (json_type(value) == JSON_ARRAY && json_first(value)) {
        for (const Json *item = json_first(value); item; item = json_next(item)) {
            append_plain(text, "", item);
            text_append(text, json_next(item) ? ", " : "");
        }
    } else if (json_number(value, &number) && ends_with(key, "bytes")) {
        text_append(text, text_size_label((uint64_t)number).string);
    } else if (json_number(value, &number)) {
        text_printf(text, "%.10g", number);
    } else if (json_bool(value, &flag)) {
        text_append(text, flag ? "yes" : "no");
    } else {
        text_append(text, string && *string ? string : "none");
    }
}

static void append_label(Text *text, int indent, const char *key) {
    text_printf(text, "%*s%-*s ", indent, "", VALUE_COLUMN - indent, key);
}

/* As JSON, which is how it was written, and which holds no control character. */
static void append_quote(Text *text, const Json *value) {
    size_t end = text->length + LONGEST_QUOTE;
    json_write_value(&(JsonWriter){.text = text}, NULL, value);
    if (text->length > end) {
        while ((text->bytes[end] & 0xC0) == 0x80)
            end--;
        text_truncate(text, end);
        text_append(text, "...\n");
    } else if (!is_container(value)) {
        text_append(text, "\n");
    }
}

static void append_scene(Text *text, const Json *scene, int indent) {
    for (const Json *member = json_first(scene); member; member = json_next(member)) {
        bool listed = json_type(member) == JSON_ARRAY && is_container(json_first(member));
        size_t count = listed ? json_count(member) : 1;
        const Json *item = listed ? json_first(member) : member;
        for (size_t i = 0; i < size_min(count, MOST_QUOTED_ITEMS); i++, item = json_next(item)) {
            append_label(text, indent, i == 0 ? json_key(member) : "");
            append_quote(text, item);
        }
        if (count > MOST_QUOTED_ITEMS)
            text_printf(text, "%*s and %zu more\n", VALUE_COLUMN, "", count - MOST_QUOTED_ITEMS);
    }
}

/* What a bake says of how it was made. */
static void append_kept_scene(Text *text, const Json *kept) {
    text_append(text, "scene\n");
    for (const Json *member = json_first(kept); member; member = json_next(member)) {
        const char *key = json_key(member);
        if (strcmp(key, "resolved") == 0) {
            text_append(text, "  resolved\n");
            append_scene(text, member, 4);
        } else if (strcmp(key, "inputs") != 0 && json_type(member) != JSON_NULL) {
            append_label(text, 2, key);
            append_quote(text, member);
        }
    }
}

static void append_outline(Text *text, const Json *container, int indent, bool in_drift) {
    size_t index = 0;
    for (const Json *item = json_first(container); item; item = json_next(item), index++) {
        const char *key = json_key(item) ? json_key(item) : "";
        /* Hashes tell a person nothing. */
        if (strcmp(key, "fingerprint") == 0 || strcmp(key, "lodestone") == 0)
            continue;
        if (indent == 0 && strcmp(key, "scene") == 0 && json_member(item, "resolved")) {
            append_kept_scene(text, item);
            continue;
        }
        size_t start = text->length;
        text_printf(text, "%*s%s", indent, "", key);
        if (json_type(container) == JSON_ARRAY)
            text_printf(text, "%zu", index);
        if (is_outline(item)) {
            text_append(text, "\n");
            append_outline(text, item, indent + 2, in_drift || strcmp(key, "drift") == 0);
            continue;
        }
        text_printf(text, "%*s ", VALUE_COLUMN - (int)size_min(text->length - start, VALUE_COLUMN),
                    "");
        /* A drift of "none" would pass for good news. */
        if (in_drift && json_type(item) == JSON_NULL)
            text_append(text, "unknown");
        else
            append_plain(text, key, item);
        text_append(text, "\n");
    }
}

static Status print_outline(const Cli *cli, Text *text, Error *error) {
    JsonWriter json = {.text = text};
    json_begin_object(&json, NULL, JSON_LINES);
    TRY(describe_path(cli, cli->operands[0], &json, error));
    json_end_object(&json);
    TRY(text_check(text, error));
    JsonDocument *document;
    TRY(json_parse(text->bytes, text->length, cli->operands[0], &document, error));
    text_truncate(text, 0);
    append_outline(text, json_root(document), 0, false);
    json_destroy(document);
    TRY(text_check(text, error));
    cli_print(cli, "%s", text_string(text));
    return STATUS_OK;
}

static Status run(Cli *cli, Error *error) {
    if (cli->json) {
        json_write_string(cli->json, "path", cli->operands[0]);
        return describe_path(cli, cli->operands[0], cli->json, error);
    }
    Text text = {0};
    Status status = print_outline(cli, &text, error);
    text_free(&text);
    return status;
}

const Command COMMAND_INFO = {
    .name = "info",
    .operands = "PATH",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Describe a scene, a bake, a golden, a frame, or an input file",
    .description = "Needs no device. Of a scene with wedges it lists them all and describes the "
                   "first. Of a bake it reads only the records; `verify` checks the files.",
    .groups = OPTIONS_SCENE,
    .examples = {{"lodestone info out/galaxy", "See which frames are there, and what made them"},
                 {"lodestone info scan.ply", "See what Lodestone reads from a point file"},
                 {"lodestone info hero.abc", "See the objects that a scene's `path` can pick"},
                 {"lodestone info smoke.vdb", "See a volume's grids, bounds and ranges"}},
    .run = run,
};
