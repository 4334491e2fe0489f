/* One call into the library, from a program whose threads we do not own.
 *
 * Between call_begin and call_end the thread has our conventions and our Stop. The engine may
 * report on any thread, and after the call, so messages wait in a Mailbox until a call on its owner
 * ends. */
#pragma once

#include "base/conventions.h"
#include "base/report.h"
#include "base/stop.h"
#include "base/text.h"
#include "frame/frame.h"

#include <lodestone.h>
#include <pthread.h>

/* Must not be moved. */
typedef struct Mailbox {
    Reporter reporter;
    pthread_mutex_t lock;
    Text letters; /* each is its level in a byte, and then a string */
} Mailbox;

void mailbox_init(Mailbox *mailbox);
void mailbox_release(Mailbox *mailbox);

/* Must not be moved. */
typedef struct Call {
    LodestoneCall *caller;
    Conventions conventions;
    Stop stop, *stop_before;
    Error error;
} Call;

void call_begin(Call *call, LodestoneCall *caller);

/* Gives the thread back, and then delivers what waits in `mailbox`, which may be null. */
LodestoneStatus call_end(Call *call, Status status, Mailbox *mailbox);

/* Takes `frame`, also when it fails. */
Status frame_publish(Frame *frame, LodestoneFrame **published, Error *error);
