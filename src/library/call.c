#include "library/call.h"

#include <assert.h>
#include <stdio.h>

static_assert(LODESTONE_DAMAGED == (int)STATUS_DIFFERENT &&
                  LODESTONE_INVALID == (int)STATUS_INVALID &&
                  LODESTONE_DEVICE == (int)STATUS_DEVICE &&
                  LODESTONE_OUTPUT == (int)STATUS_OUTPUT &&
                  LODESTONE_NOT_FINITE == (int)STATUS_NOT_FINITE &&
                  LODESTONE_MEMORY == (int)STATUS_MEMORY &&
                  LODESTONE_STOPPED == (int)STATUS_INTERRUPTED,
              "the public statuses are the engine's");

const char *lodestone_version(void) {
    return LODESTONE_VERSION;
}

static void post(void *context, ReportLevel level, const char *message) {
    Mailbox *mailbox = context;
    pthread_mutex_lock(&mailbox->lock);
    text_printf(&mailbox->letters, "%c%s%c", level, message, '\0');
    pthread_mutex_unlock(&mailbox->lock);
}

void mailbox_init(Mailbox *mailbox) {
    *mailbox = (Mailbox){{post, mailbox}};
    pthread_mutex_init(&mailbox->lock, NULL);
}

void mailbox_release(Mailbox *mailbox) {
    text_free(&mailbox->letters);
    pthread_mutex_destroy(&mailbox->lock);
}

static void deliver(Mailbox *mailbox, const LodestoneCall *caller) {
    pthread_mutex_lock(&mailbox->lock);
    Text letters = mailbox->letters;
    mailbox->letters = (Text){0};
    pthread_mutex_unlock(&mailbox->lock);
    for (size_t at = 0; at < letters.length; at += strlen(letters.bytes + at + 1) + 2) {
        void (*receive)(void *, const char *) =
            letters.bytes[at] == REPORT_WARNING ? caller->warn : caller->note;
        if (receive)
            receive(caller->context, letters.bytes + at + 1);
    }
    text_free(&letters);
}

/* The caller's function runs under the caller's conventions, and may change them. It may also free
 * other objects, which must not ask it again. */
static bool ask(void *context) {
    Call *call = context;
    if (!call->caller->should_stop)
        return false;
    fenv_t ours;
    fegetenv(&ours);
    conventions_restore(&call->conventions);
    stop_adopt(NULL);
    bool stop = call->caller->should_stop(call->caller->context);
    stop_adopt(&call->stop);
    call->conventions = conventions_adopt_locale();
    fesetenv(&ours);
    return stop;
}

void call_begin(Call *call, LodestoneCall *caller) {
    call->caller = caller;
    call->conventions = conventions_adopt();
    call->stop = (Stop){ask, call};
    call->stop_before = stop_adopt(&call->stop);
    call->error.status = STATUS_OK;
    call->error.message[0] = '\0';
}

LodestoneStatus call_end(Call *call, Status status, Mailbox *mailbox) {
    stop_adopt(call->stop_before);
    conventions_restore(&call->conventions);
    snprintf(call->caller->message, sizeof call->caller->message, "%s",
             status == STATUS_OK            ? ""
             : status == STATUS_INTERRUPTED ? "stopped"
                                            : call->error.message);
    if (mailbox)
        deliver(mailbox, call->caller);
    return (LodestoneStatus)status;
}
