/* What has been changed since a golden or a bake was made. */
#include "job/check_explain.h"

#include "bake/kept.h"
#include "dialect/dialect.h"
#include "scene/resolved.h"

#include <stdio.h>
#include <string.h>

static const char OUTPUT[] = "scene.output", SAMPLES[] = "samples";

/* A scene of now, and what is known of it as it was. */
typedef struct Inquiry {
    const Program *program;
    Fingerprint before, now;
    int numerics;
    int32_t last; /* of the frames then */
    SampleStamp stamp;
    bool other_frames;
    FileDigests files; /* borrowed */
    bool of_bake;
    Explanation *explanation;
} Inquiry;

static void add_stamp(Fingerprint *fingerprint, SampleStamp stamp) {
    if (stamp.sum != 0 && fingerprint->count < FINGERPRINT_MAX_PARTS)
        fingerprint_add(fingerprint, SAMPLES, stamp.sum);
}

/* With a part for the samples of animated inputs, up to frame `last`. */
static void take_fingerprint(const Program *program, int32_t last, Fingerprint *fingerprint) {
    program_fingerprint(program, fingerprint);
    add_stamp(fingerprint, sample_log_stamp(scene_samples(program_scene(program)), last));
}

static int32_t last_frame(const FrameList *frames) {
    int32_t first, last = 0;
    frame_list_span(frames, &first, &last);
    return last;
}

static Status record_input(void *files, const SceneInput *input, Error *error) {
    return file_digests_add(files, input->path, input->digest, error);
}

Status explain_record(const Program *program, Digests *run, Error *error) {
    const Scene *scene = program_scene(program);
    int32_t last = last_frame(&scene->output.frames);
    take_fingerprint(program, last, &run->fingerprint);
    run->samples = sample_log_stamp(scene_samples(scene), last);
    for (size_t k = 0; k < scene->kernel_count; k++) {
        const Dialect *kernel = program->kernels[k];
        for (size_t i = 0; dialect_file(kernel, i); i++)
            TRY(file_digests_add(&run->files, dialect_file(kernel, i),
                                 dialect_file_digest(kernel, i), error));
    }
    return scene_visit_inputs(scene, last, record_input, &run->files, error);
}

static bool has_changed(const Inquiry *inquiry, const char *part) {
    const FingerprintPart *before = fingerprint_find(&inquiry->before, part);
    const FingerprintPart *now = fingerprint_find(&inquiry->now, part);
    return before && now ? before->hash != now->hash : before != now;
}

static bool kernel_has_changed(const Inquiry *inquiry, size_t kernel) {
    char part[FINGERPRINT_NAME_CAPACITY];
    snprintf(part, sizeof part, "kernel.%zu", kernel);
    return has_changed(inquiry, part);
}

/* A key that names a file, or says how to read it, is in the fingerprint only by what it gives. */
static bool key_matters(const void *context, const char *key) {
    const Inquiry *inquiry = context;
    char part[FINGERPRINT_NAME_CAPACITY];
    snprintf(part, sizeof part, "scene.%s", key);
    if (has_changed(inquiry, part))
        return true;
    if (strcmp(key, "time") == 0 || strcmp(key, "output") == 0)
        return inquiry->other_frames;
    bool files = has_changed(inquiry, "inputs") || has_changed(inquiry, SAMPLES);
    for (size_t k = 0; k < SCENE_MAX_KERNELS; k++)
        files |= kernel_has_changed(inquiry, k);
    return files;
}

static Status blame_file(Explanation *explanation, const char *path, const char *how,
                         Error *error) {
    for (size_t i = 0; i < explanation->file_count; i++)
        if (strcmp(explanation->files[i].path, path) == 0)
            return STATUS_OK;
    if (explanation->file_count == EXPLANATION_MAX_FILES)
        return STATUS_OK;
    char *copy = memory_copy_string(path);
    if (!copy)
        return error_memory(error);
    explanation->files[explanation->file_count].path = copy;
    explanation->files[explanation->file_count++].how = how;
    return STATUS_OK;
}

static Status examine_kernel(const Inquiry *inquiry, const Dialect *kernel, Error *error) {
    /* A bake knows a kernel only as a whole, and by its place in the list. */
    if (inquiry->of_bake)
        return blame_file(inquiry->explanation, dialect_file(kernel, 0),
                          "is not the kernel that was in its place, with what it includes", error);
    for (size_t i = 0; dialect_file(kernel, i); i++)
        if (file_digests_contradict(&inquiry->files, dialect_file(kernel, i),
                                    dialect_file_digest(kernel, i)))
            TRY(blame_file(inquiry->explanation, dialect_file(kernel, i), "has other code", error));
    return STATUS_OK;
}

static Status examine_input(void *context, const SceneInput *input, Error *error) {
    const Inquiry *inquiry = context;
    const Scene *scene = program_scene(inquiry->program);
    uint64_t digest = input->digest;
    /* A scene that ends sooner has not read all the samples. */
    if (!has_changed(inquiry, input->animated ? SAMPLES : "inputs") ||
        (input->animated && scene->time.end < inquiry->last))
        return STATUS_OK;
    const SampleEntry *sample =
        input->animated
            ? sample_log_find_change(scene_samples(scene), INT64_MIN, inquiry->last, inquiry->stamp)
            : NULL;
    if (inquiry->of_bake && !sample)
        scene_input_digest(scene, input->path, &digest);
    if (!sample && !file_digests_contradict(&inquiry->files, input->path, digest))
        return STATUS_OK;
    return blame_file(inquiry->explanation, sample ? sample->file : input->path,
                      "gives other values", error);
}

static Status find_details(Inquiry *inquiry, EditsRequest *request, Error *error) {
    const Scene *scene = program_scene(inquiry->program);
    request->matters = key_matters;
    request->context = inquiry;
    TRY(edits_find(request, &inquiry->explanation->edits, error));
    for (size_t k = 0; k < scene->kernel_count; k++)
        if (kernel_has_changed(inquiry, k))
            TRY(examine_kernel(inquiry, inquiry->program->kernels[k], error));
    return scene_visit_inputs(scene, inquiry->last, examine_input, inquiry, error);
}

static void forget_output(Inquiry *inquiry) {
    fingerprint_forget(&inquiry->before, OUTPUT);
    fingerprint_forget(&inquiry->now, OUTPUT);
}

static Status name_changes(const Inquiry *inquiry, Error *error) {
    Text *changes = &inquiry->explanation->changes;
    text_truncate(changes, 0);
    size_t count = fingerprint_name_changes(&inquiry->before, &inquiry->now, changes);
    if (inquiry->numerics != NUMERICS_VERSION)
        text_printf(changes, "%snumerics version (%d to %d)", count > 0 ? ", " : "",
                    inquiry->numerics, NUMERICS_VERSION);
    return text_check(changes, error);
}

Status explain_since_golden(const Program *program, const char *scene, const char *wedge,
                            const Golden *golden, size_t run, Explanation *explanation,
                            Error *error) {
    const Digests *old = &golden->runs[run];
    Inquiry inquiry = {.program = program,
                       .before = old->fingerprint,
                       .numerics = golden->numerics,
                       .last = last_frame(&old->frames),
                       .stamp = old->samples,
                       .other_frames =
                           !frame_list_equal(&old->frames, &program_scene(program)->output.frames),
                       .files = old->files,
                       .explanation = explanation};
    take_fingerprint(program, inquiry.last, &inquiry.now);
    TRY(name_changes(&inquiry, error));
    if (!golden->scene.bytes || (explanation->changes.length == 0 && !inquiry.other_frames))
        return STATUS_OK;
    TRY(find_details(
        &inquiry, &(EditsRequest){{golden->scene.bytes, scene}, {old->wedge.bytes, wedge}}, error));
    /* Its name, formats and units are not pinned. */
    if (!explanation->edits.in_output)
        forget_output(&inquiry);
    return name_changes(&inquiry, error);
}

static Status list_kept_inputs(const Json *kept, FileDigests *files, Error *error) {
    for (const Json *input = json_first(json_member(kept, "inputs")); input;
         input = json_next(input)) {
        const char *path = json_string(json_member(input, "path"));
        uint64_t digest;
        if (path && field_read_hash(json_member(input, "digest"), &digest))
            TRY(file_digests_add(files, path, digest, error));
    }
    return STATUS_OK;
}

static Status find_details_in_kept(Inquiry *inquiry, const Json *kept, const SceneFile *file,
                                   Error *error) {
    Text old = {0}, new = {0};
    synopsis_scene(json_member(kept, "resolved"), &old);
    synopsis_scene(scene_file_root(file), &new);
    Status status = old.failed || new.failed ? error_memory(error) : STATUS_OK;
    if (status == STATUS_OK)
        status = list_kept_inputs(kept, &inquiry->files, error);
    if (status == STATUS_OK)
        status =
            find_details(inquiry, &(EditsRequest){{old.bytes, new.bytes}, .resolved = true}, error);
    file_digests_free(&inquiry->files);
    text_free(&old);
    text_free(&new);
    return status;
}

Status explain_since_bake(const Program *program, const SceneFile *file, const Bake *bake,
                          const Reporter *reporter, Explanation *explanation, Error *error) {
    const Scene *scene = program_scene(program);
    const BakeDescription *description = bake_description(bake);
    size_t count;
    const int32_t *frames = bake_frames(bake, &count);
    Inquiry inquiry = {.program = program,
                       .before = description->fingerprint,
                       .numerics = description->numerics,
                       .last = count > 0 ? frames[count - 1] : INT32_MIN,
                       .of_bake = true,
                       .explanation = explanation};
    if (count > 0 && scene_samples(scene)->count > 0) {
        BakeRecord record;
        TRY(bake_read_record(bake, inquiry.last, &record, error));
        inquiry.stamp = record.samples;
        add_stamp(&inquiry.before, record.samples);
    }
    take_fingerprint(program, inquiry.last, &inquiry.now);
    /* The scene's frames are given the bake's `keep` and units, so only the attributes count. */
    if (frame_same_attributes(&description->output.layout, program_output(program)))
        forget_output(&inquiry);
    TRY(name_changes(&inquiry, error));
    if (explanation->changes.length == 0)
        return STATUS_OK;
    JsonDocument *kept;
    TRY(kept_load(bake, reporter, &kept, error));
    if (!kept)
        return STATUS_OK;
    Status status = find_details_in_kept(&inquiry, json_root(kept), file, error);
    json_destroy(kept);
    TRY(status);
    if (!explanation->edits.in_output)
        forget_output(&inquiry);
    return name_changes(&inquiry, error);
}
