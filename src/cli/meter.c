#include "cli/meter.h"

#include "base/clock.h"
#include "cli/console.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

typedef struct Meter Meter;

typedef struct Style {
    const char *name;
    void (*show)(const Meter *meter, const Progress *progress);
    double interval;            /* least seconds between two showings */
    const char *before, *after; /* around the percentage, in a farm's style */
} Style;

struct Meter {
    pthread_mutex_t lock;
    const Style *style;
    bool reticent; /* says nothing of work that ends within the style's interval */
    double started, shown;
    uint64_t first_done, last_done;
    int last_percent;
    bool running;
};

enum {
    BAR_CELLS = 24,
    LINE_CAPACITY = 200,
};

static int percent_of(const Progress *progress) {
    if (progress->done >= progress->total)
        return 100;
    return (int)size_min((uint64_t)(100.0 * (double)progress->done / (double)progress->total), 99);
}

/* "12/240 frames, 31.5/s, 0:00:07 left" */
static void describe(const Meter *meter, const Progress *progress, char *line, size_t capacity) {
    double elapsed = clock_seconds() - meter->started;
    double rate = elapsed > 0 ? (double)(progress->done - meter->first_done) / elapsed : 0;
    char pace[64] = "";
    if (rate > 0 && progress->done < progress->total) {
        double left = (double)(progress->total - progress->done) / rate + 0.5;
        unsigned seconds = left < 1e9 ? (unsigned)left : 1000000000;
        snprintf(pace, sizeof pace, ", %.*f/s, %u:%02u:%02u left", rate < 1 ? 3 : 1, rate,
                 seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    snprintf(line, capacity, "%.60s%s%" PRIu64 "/%" PRIu64 " %.20s%s",
             progress->label ? progress->label : "", progress->label ? ": " : "", progress->done,
             progress->total, progress->unit ? progress->unit : "done", pace);
}

static void show_plain(const Meter *meter, const Progress *progress) {
    char line[LINE_CAPACITY];
    describe(meter, progress, line, sizeof line);
    console_say(TONE_PLAIN, line);
}

static void show_bar(const Meter *meter, const Progress *progress) {
    char line[BAR_CELLS + 3 + LINE_CAPACITY] = "[";
    for (int cell = 0; cell < BAR_CELLS; cell++)
        line[1 + cell] = cell < percent_of(progress) * BAR_CELLS / 100 ? '=' : ' ';
    line[BAR_CELLS + 1] = ']';
    line[BAR_CELLS + 2] = ' ';
    describe(meter, progress, line + BAR_CELLS + 3, LINE_CAPACITY);
    /* A line that wraps cannot be drawn over. */
    size_t end = size_min(console_columns() - 1, sizeof line - 1);
    while (end > 0 && ((unsigned char)line[end] & 0xC0) == 0x80)
        end--;
    line[end] = '\0';
    console_set_status(progress->done < progress->total ? line : NULL);
}

static void show_farm(const Meter *meter, const Progress *progress) {
    if (percent_of(progress) == meter->last_percent)
        return;
    console_print("%s%d%s\n", meter->style->before, percent_of(progress), meter->style->after);
    console_flush();
}

static const Style BAR = {"bar", show_bar, 0.1};
static const Style STYLES[] = {
    {"plain", show_plain, 10},
    {"openjd", show_farm, 0, "openjd_progress: ", ""},
    {"deadline", show_farm, 0, "Progress: ", "%"},
    {"tractor", show_farm, 0, "TR_PROGRESS ", "%"},
};

static void receive(void *context, const Progress *progress) {
    Meter *meter = context;
    pthread_mutex_lock(&meter->lock);
    double now = clock_seconds();
    bool starts = !meter->running || progress->done == 0 || progress->done < meter->last_done;
    bool ends = progress->done >= progress->total;
    if (starts) {
        meter->started = meter->shown = now;
        meter->first_done = progress->done;
    }
    bool due = now - meter->shown >= meter->style->interval;
    if (due || ((starts || ends) && !meter->reticent)) {
        meter->style->show(meter, progress);
        meter->shown = now;
        meter->last_percent = percent_of(progress);
    }
    meter->last_done = progress->done;
    meter->running = !ends;
    pthread_mutex_unlock(&meter->lock);
}

Status meter_attach(Cli *cli, Error *error) {
    static Meter meter = {.lock = PTHREAD_MUTEX_INITIALIZER, .last_percent = -1};
    static const ProgressMeter receiver = {receive, &meter};
    const char *name = cli_string(cli, "progress");
    if ((!name || strcmp(name, "auto") == 0) && !cli_has(cli, "quiet")) {
        meter.reticent = !console_is_terminal();
        meter.style = meter.reticent ? &STYLES[0] : &BAR;
    }
    for (size_t i = 0; name && i < COUNT_OF(STYLES); i++)
        if (strcmp(name, STYLES[i].name) == 0)
            meter.style = &STYLES[i];
    if (meter.style && meter.style->show == show_farm && cli->json)
        return error_set(error, STATUS_INVALID,
                         "--progress %s and --json both need stdout; choose one", name);
    cli->progress = meter.style ? &receiver : NULL;
    return STATUS_OK;
}
