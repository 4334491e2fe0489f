#include "cli/signals.h"

#include "base/stop.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FORCED_EXIT_SECONDS = 5
};

static volatile sig_atomic_t is_patient;
static Stop stop; /* a handler may run on any thread, a driver's included */

static void exit_now(int signal_number) {
    _Exit(128 + (stop.signal ? stop.signal : signal_number));
}

/* Schedulers repeat SIGTERM and send it to whole process groups, so a repeat means nothing. */
static void ask_to_stop(int signal_number) {
    int saved_errno = errno;
    if (signal_number == SIGINT && stop_is_overdue(&stop))
        exit_now(signal_number);
    if (!stop.signal && !is_patient)
        alarm(FORCED_EXIT_SECONDS);
    stop_request(&stop, signal_number);
    errno = saved_errno;
}

static void handle(int signal_number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(signal_number, &action, NULL);
}

void signals_install(bool patient) {
    is_patient = patient;
    stop_adopt(&stop);
    handle(SIGALRM, exit_now);
    handle(SIGINT, ask_to_stop);
    handle(SIGTERM, ask_to_stop);
    struct sigaction inherited;
    if (sigaction(SIGHUP, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        handle(SIGHUP, ask_to_stop); /* but not under nohup */
    /* The write then fails, and is reported like any other. A closed log must not end a bake. */
    handle(SIGPIPE, SIG_IGN);
    handle(SIGXFSZ, SIG_IGN);
}
