/* Sources that present another source differently, a block at a time and without a copy of the
 * whole. A view borrows its inner source, needs no clean-up, and must not be moved. */
#pragma once

#include "base/hash.h"
#include "frame/frame.h"

/* Finds a source's count and bounds by a scan. */
Status view_measure(FrameSource *source, Error *error);

typedef struct SelectView {
    FrameSource source, *inner;
    int indices[FRAME_MAX_ATTRIBUTES];
} SelectView;

/* The attributes of `layout`, in its order. `inner` has them all. Without P there are no bounds. */
FrameSource *view_select(SelectView *view, FrameSource *inner, const FrameInfo *layout);

typedef struct JoinView {
    FrameSource source, *inner;
    int highs[FRAME_MAX_ATTRIBUTES], lows[FRAME_MAX_ATTRIBUTES]; /* in `inner`; a low may be -1 */
} JoinView;

/* Each pair of vec3 columns, "P" with ".P_low" and "v" with ".v_low", as one dvec3 of their sums
 * in the place of the first. Gives `inner` itself if it has no pair. If P is one, this scans once,
 * for the bounds. */
Status view_join(JoinView *view, FrameSource *inner, FrameSource **joined, Error *error);

typedef struct NarrowView {
    FrameSource source, *inner;
} NarrowView;

/* Each dvec3 as the nearest vec3. Gives `inner` itself if it has none. */
FrameSource *view_narrow(NarrowView *view, FrameSource *inner);

typedef struct KeepView {
    FrameSource source, *inner;
    int id;
    uint64_t threshold;
} KeepView;

/* About `fraction` of the rows, chosen by id alone: a particle is in every frame or in none, and a
 * smaller fraction picks among those of a larger one. `inner` has `id`. Below a fraction of 1 this
 * scans once, for the count and the bounds. */
Status view_keep(KeepView *view, FrameSource *inner, double fraction, FrameSource **kept,
                 Error *error);

typedef struct ConvertView {
    FrameSource source, *inner;
    double scale; /* rounded to a float for attributes of floats */
    bool z_up;
} ConvertView;

/* P, v, pscale, vectors, points and the bounds times a positive `scale`. An `up_axis` of 'Z' also
 * turns (x, y, z) into (x, -z, y) in those, in normals and in the axes of quaternions: such a
 * quaternion does to a turned model what the old one did to the model. Gives `inner` itself if
 * nothing would change. */
FrameSource *view_convert(ConvertView *view, FrameSource *inner, double scale, char up_axis);

static inline bool view_converts(double scale, char up_axis) {
    return scale != 1 || up_axis != 'Y';
}

typedef struct DigestView {
    FrameSource source, *inner;
    AttributeMask hashed;
    Hasher hashers[FRAME_MAX_ATTRIBUTES];
} DigestView;

/* The same rows. Each attribute is hashed during the first scan that asks for it. */
FrameSource *view_digest(DigestView *view, FrameSource *inner);

/* The XXH3 of each attribute's array. Scans only for attributes that no scan has asked for. */
Status view_digest_finish(DigestView *view, uint64_t digests[FRAME_MAX_ATTRIBUTES], Error *error);
