#include "cli/outcome.h"

#include "base/stop.h"
#include "cli/console.h"

#include <string.h>

static const struct {
    int exit_code;
    const char *name;
} STATUSES[] = {
    [STATUS_OK] = {0, "ok"},           [STATUS_DIFFERENT] = {1, "different"},
    [STATUS_INVALID] = {2, "invalid"}, [STATUS_DEVICE] = {3, "device"},
    [STATUS_OUTPUT] = {4, "output"},   [STATUS_NOT_FINITE] = {5, "not_finite"},
    [STATUS_MEMORY] = {3, "memory"},   [STATUS_INTERRUPTED] = {128, "interrupted"},
};

int cli_exit_code(Status status) {
    return STATUSES[status].exit_code + (status == STATUS_INTERRUPTED ? stop_signal() : 0);
}

const char *cli_status_name(Status status) {
    return STATUSES[status].name;
}

/* Keeps the warning, unless an earlier one said the same, as the wedges of a sweep often do. */
static bool keep_if_new(Outcome *outcome, const char *message) {
    Text *warnings = &outcome->warnings;
    pthread_mutex_lock(&outcome->lock);
    size_t at = 0;
    while (at < warnings->length && strcmp(warnings->bytes + at, message) != 0)
        at += strlen(warnings->bytes + at) + 1;
    bool is_new = at >= warnings->length;
    if (is_new)
        text_append_bytes(warnings, message, strlen(message) + 1);
    pthread_mutex_unlock(&outcome->lock);
    return is_new;
}

static void receive(void *context, ReportLevel level, const char *message) {
    Outcome *outcome = context;
    if (level == REPORT_WARNING ? keep_if_new(outcome, message) : !outcome->quiet)
        console_say(level == REPORT_WARNING ? TONE_WARNING : TONE_PLAIN, message);
}

static void open_document(Outcome *outcome) {
    text_free(&outcome->document);
    outcome->json = (JsonWriter){.text = &outcome->document};
    json_begin_object(&outcome->json, NULL, JSON_LINES);
}

void outcome_begin(Outcome *outcome, bool json, Cli *cli) {
    *outcome = (Outcome){.reporter = {receive, outcome}, .lock = PTHREAD_MUTEX_INITIALIZER};
    cli->reporter = &outcome->reporter;
    if (json) {
        open_document(outcome);
        cli->json = &outcome->json;
    }
}

static void close_document(Outcome *outcome, const Command *command, const Error *error) {
    JsonWriter *json = &outcome->json;
    if (json->depth != 1) /* the command failed in the middle of a member */
        open_document(outcome);
    json_write_string(json, "command", command ? command->name : NULL);
    json_write_bool(json, "ok", error->status == STATUS_OK);
    json_write_integer(json, "exit_code", cli_exit_code(error->status));
    const Text *warnings = &outcome->warnings;
    json_begin_array(json, "warnings", warnings->length ? JSON_LINES : JSON_INLINE);
    for (size_t at = 0; at < warnings->length; at += strlen(warnings->bytes + at) + 1)
        json_write_string(json, NULL, warnings->bytes + at);
    json_end_array(json);
    if (error->status != STATUS_OK) {
        json_begin_object(json, "error", JSON_LINES);
        json_write_string(json, "kind", cli_status_name(error->status));
        json_write_string(json, "message", error->message);
        json_end_object(json);
    }
    json_end_object(json);
}

static void print_document(Outcome *outcome, const Command *command, Error *error) {
    bool whole = !outcome->document.failed && !outcome->warnings.failed;
    close_document(outcome, command, error);
    if (whole && !outcome->document.failed) {
        console_write(outcome->document.bytes, outcome->document.length);
        return;
    }
    error_replace(error, STATUS_MEMORY, "out of memory");
    const char *quote = command ? "\"" : "";
    console_print("{\"command\": %s%s%s, \"ok\": false, \"exit_code\": %d, \"warnings\": [], "
                  "\"error\": {\"kind\": \"%s\", \"message\": \"%s\"}}\n",
                  quote, command ? command->name : "null", quote, cli_exit_code(error->status),
                  cli_status_name(error->status), error->message);
}

int outcome_finish(Outcome *outcome, const Command *command, Error *error) {
    if (outcome->json.text)
        print_document(outcome, command, error);
    text_free(&outcome->document);
    text_free(&outcome->warnings);
    Error lost_output = {0};
    console_finish(&lost_output);
    cli_show_error(error);
    cli_show_error(&lost_output);
    return cli_exit_code(error->status != STATUS_OK ? error->status : lost_output.status);
}
