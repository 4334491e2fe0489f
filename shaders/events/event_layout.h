/* How events lie in memory, in the common subset of C and GLSL.
 *
 * A step appends its events to `ls_events` in whatever order the device takes the rows. For each it
 * adds a pair to `ls_event_pairs`, whose key is of the spawn and the parent's row. One parent's
 * events are appended in order of time, so a stable sort of the pairs gives the order of the ids.
 */
#ifndef LS_EVENT_LAYOUT_H
#define LS_EVENT_LAYOUT_H

/* The words before the first event. The host sets them before each step. */
#define LS_EVENTS_ROOM 0 /* also where the pairs' values begin, after their keys */
#define LS_EVENTS_ROWS 1 /* what each spawn adds to a key */
#define LS_EVENTS_COUNT 2
#define LS_EVENTS_SPILLED 3 /* 1 if some found no room */
#define LS_EVENTS_TALLIES 4 /* for each spawn */
#define LS_EVENTS_HEADER 36

/* One event, in words. */
#define LS_EVENT_PLACE 0    /* and then the share of the step that had passed */
#define LS_EVENT_NORMAL 4   /* or zero; and then the surface's speed along it */
#define LS_EVENT_VELOCITY 8 /* the parent's, as it came there */
#define LS_EVENT_PARENT 11
#define LS_EVENT_SERIAL 12   /* among those of its kind in the parent's life */
#define LS_EVENT_BEQUESTS 13 /* what children may inherit */

/* A spawn's vectors in the step constants. */
#define LS_SPAWN_WHOSE 0 /* the parents' groups, and the trigger */
#define LS_SPAWN_WHEN 1  /* min_impact, rate, and the shares of the step between which it is on */
#define LS_SPAWN_VECTORS 2U
#define LS_ON_COLLISION 0U
#define LS_ON_DEATH 1U
#define LS_ON_LIFE 2U

#endif
