#include "base/stop.h"

#include "base/clock.h"

#include <signal.h>
#include <stddef.h>

/* Well inside the 30 s that Slurm allows between SIGTERM and SIGKILL. */
static const double GRACE_SECONDS = 3;
static const double QUESTION_SECONDS = 0.05;

static _Thread_local Stop *adopted;

Stop *stop_adopt(Stop *stop) {
    Stop *before = adopted;
    adopted = stop;
    return before;
}

Stop *stop_for_workers(void) {
    return adopted && !adopted->ask ? adopted : NULL;
}

void stop_request(Stop *stop, int signal_number) {
    int none = 0;
    if (atomic_compare_exchange_strong(&stop->signal, &none, signal_number))
        stop->deadline_milliseconds = (long long)((clock_seconds() + GRACE_SECONDS) * 1000);
}

bool stop_is_overdue(const Stop *stop) {
    long long deadline = stop->deadline_milliseconds;
    return deadline != 0 && clock_seconds() * 1000 > (double)deadline;
}

int stop_signal(void) {
    Stop *stop = adopted;
    if (stop && stop->ask && !stop->signal && clock_seconds() >= stop->next_question) {
        if (stop->next_question > 0 && stop->ask(stop->context))
            stop_request(stop, SIGINT);
        stop->next_question = clock_seconds() + QUESTION_SECONDS;
    }
    return stop ? stop->signal : 0;
}

bool stop_overdue(void) {
    return stop_signal() && stop_is_overdue(adopted);
}
