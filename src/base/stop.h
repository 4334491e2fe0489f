/* Requests to stop, which long loops poll.
 *
 * Whoever calls into the engine owns a Stop, and has its thread adopt it. Without one, nothing
 * stops. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>

/* Start from {0}, or from {ask, context}. */
typedef struct Stop {
    /* Null, or what the adopting thread asks now and then. Such a Stop may end before the threads
     * that it starts do, so they go without; any other they adopt too. */
    bool (*ask)(void *context);
    void *context;
    double next_question;
    atomic_int signal;
    atomic_llong deadline_milliseconds;
} Stop;

/* Gives the one that the thread had. Either may be null. */
Stop *stop_adopt(Stop *stop);

/* What a thread that this one starts should adopt. */
Stop *stop_for_workers(void);

/* Safe in a signal handler, like the next. Only the first request counts. */
void stop_request(Stop *stop, int signal_number);
bool stop_is_overdue(const Stop *stop);

/* The signal that asked this thread to stop, or 0. Work should end at the next point that can be
 * resumed. */
int stop_signal(void);

/* True once a request has waited so long that unfinished work should be dropped. */
bool stop_overdue(void);

/* Fills `error` for a stop that was requested, and gives STATUS_INTERRUPTED. */
#define stop_error(error)                                                                          \
    error_set(error, STATUS_INTERRUPTED, "stopped by signal %d", stop_signal())
