/* Bytes on their way into an open file. They reach it in large aligned pieces,
 * which lets the page cache use its large pages.
 *
 * A file takes one write at a time, and the system spends as long on it as a format does to make
 * the bytes. So while a thread is idle, it writes each piece of a long file as the next is filled.
 */
#pragma once

#include "base/pool.h"

#include <stdatomic.h>
#include <stdint.h>

enum {
    SPOOL_ROOM_BYTES = 16 * 1024,
    SPOOL_PIECE_BYTES = 256 * 1024, /* written while still in the L2 cache */
};

/* How many more threads may work. Spools take from it, and give back once it falls below zero. */
typedef atomic_int IdleThreads;

/* Must not be moved. After a failure it can only be released. */
typedef struct Spool {
    int descriptor;
    const char *path;  /* for messages */
    IdleThreads *idle; /* null to work alone */
    uint64_t size;     /* of all that it was given */
    char *front;       /* the bytes after the last whole piece, and then the room */
    size_t filled;
    char *back; /* the piece that the helper writes */
    Pool *helper;
    bool helped;
} Spool;

/* The descriptor is left for the caller to set, and to close. */
Status spool_init(Spool *spool, const char *path, Error *error);

/* Waits for the helper. Accepts a zeroed one. */
void spool_release(Spool *spool);

/* Says that this part of an open file will surely be written. */
void spool_reserve(int descriptor, uint64_t offset, uint64_t size);

/* A failure may be that of an earlier piece. */
Status spool_write(Spool *spool, const void *bytes, size_t size, Error *error);

/* The same for up to SPOOL_ROOM_BYTES that were put at spool_room. */
char *spool_room(const Spool *spool);
Status spool_advance(Spool *spool, size_t size, Error *error);

/* Writes all that is left. Nothing more may be given. */
Status spool_finish(Spool *spool, Error *error);
