/* Why a scene's frames are not its golden's: what was changed, and how far the result moved. */
#pragma once

#include "compare/golden.h"
#include "compare/movement.h"
#include "program/program.h"
#include "scene/edits.h"

enum {
    EXPLANATION_MAX_FILES = 16
};

/* Start zeroed. It borrows nothing, and may be moved. */
typedef struct Explanation {
    bool compared;
    Comparison comparison; /* A is the scene, B the golden */
    Movement movement;
    Text changes; /* the parts of the fingerprint that differ, between commas */
    Edits edits;
    struct {
        char *path;
        const char *how; /* to follow the path */
    } files[EXPLANATION_MAX_FILES];
    size_t file_count;
    CorrectionList corrections; /* that only one side was made with, if frames differ */
    Text report;                /* whole lines, but for the last one's end */
    Text headline;              /* the report in one line; may be empty */
} Explanation;

/* Fills in what a golden keeps of a run besides its frames and its wedge. */
Status explain_record(const Program *program, Digests *run, Error *error);

/* These fill in the changes, the edits and the files. */

/* `scene` and `wedge` are the synopses of now. The first is needed only if the golden has one. */
Status explain_since_golden(const Program *program, const char *scene, const char *wedge,
                            const Golden *golden, size_t run, Explanation *explanation,
                            Error *error);

/* `program` is of the wedge that was last built from `file`. */
Status explain_since_bake(const Program *program, const SceneFile *file, const Bake *bake,
                          const Reporter *reporter, Explanation *explanation, Error *error);

/* Fills in the rest, once the comparison is made. `before` is what the golden was made with. */
Status explain_conclude(const Program *program, const CorrectionList *before,
                        Explanation *explanation, Error *error);

/* The members alone, in an object that the caller opens and closes. */
void explain_write(const Explanation *explanation, JsonWriter *json);

/* Leaves it zeroed. */
void explain_free(Explanation *explanation);
