#include "job/junit.h"

#include "base/draft.h"
#include "base/xml.h"

#include <string.h>

static void close_passed(const CheckResult *result, Text *text) {
    if (!*result->remarks) {
        text_append(text, "/>\n");
        return;
    }
    text_append(text, ">\n      <system-out>");
    xml_append(text, result->remarks);
    text_append(text, "</system-out>\n    </testcase>\n");
}

void junit_add(Junit *junit, const CheckResult *result) {
    Text *text = &junit->cases;
    junit->tests++;
    junit->seconds += result->seconds;
    text_append(text, "    <testcase classname=\"lodestone.check\" name=\"");
    xml_append(text, result->scene);
    if (result->wedged)
        text_printf(text, " (wedge %zu)", result->wedge);
    text_printf(text, "\" time=\"%.3f\"", result->seconds);
    if (result->error->status == STATUS_OK) {
        close_passed(result, text);
        return;
    }
    bool different = result->error->status == STATUS_DIFFERENT;
    junit->failures += different;
    junit->errors += !different;
    const char *element = different ? "failure" : "error";
    Error headline = *result->error;
    headline.message[strcspn(headline.message, "\n")] = '\0';
    text_printf(text, ">\n      <%s message=\"", element);
    const Text *better = &result->explanation->headline;
    xml_append(text, different && better->length > 0 ? better->bytes : headline.message);
    text_append(text, "\">");
    xml_append(text, result->error->message);
    text_printf(text, "</%s>\n    </testcase>\n", element);
}

static void open_element(const Junit *junit, const char *start, Text *text) {
    text_printf(text, "%s tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\">\n", start,
                junit->tests, junit->failures, junit->errors, junit->seconds);
}

Status junit_save(const Junit *junit, const char *path, Error *error) {
    TRY(text_check(&junit->cases, error));
    Text text = {0};
    text_append(&text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    open_element(junit, "<testsuites", &text);
    open_element(junit, "  <testsuite name=\"lodestone check\"", &text);
    text_append(&text, text_string(&junit->cases));
    text_append(&text, "  </testsuite>\n</testsuites>\n");
    Status status = text_check(&text, error);
    if (status == STATUS_OK)
        status =
            draft_save(&(DraftOptions){.path = path, .create_folder = true, .follow_link = true},
                       text.bytes, text.length, error);
    text_free(&text);
    return status;
}

void junit_free(Junit *junit) {
    text_free(&junit->cases);
}
