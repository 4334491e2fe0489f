/* The bake's own promises, with frames made up here in place of a simulation's. */
#include "unit.h"

#include "bake/checkpoint.h"
#include "bake/manifest.h"
#include "bake/merge.h"
#include "bake/task.h"
#include "bake/temporary.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "compare/sequence.h"
#include "frame/views.h"

#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static FrameRange three_frames = {-1, 1, 1};

static BakeDescription describe(void) {
    BakeDescription description = {.numerics = 1,
                                   .name = "shot",
                                   .fps = 24,
                                   .keep = 1,
                                   .output = {.formats = {format_find("ply")},
                                              .format_count = 1,
                                              .layout.attribute_count = 1,
                                              .scale = 2,
                                              .meters_per_unit = 1,
                                              .up_axis = 'Z'},
                                   .frames = {&three_frames, 1}};
    description.output.layout.attributes[0] = BUILTIN_ATTRIBUTES[BUILTIN_P];
    fingerprint_add(&description.fingerprint, "scene.field", 1);
    return description;
}

/* The ids below `end`, from `first` in strides. */
static Frame *make_frame(int32_t number, int32_t first, int32_t stride, int32_t end, Error *error) {
    Frame *frame;
    float *positions;
    int32_t *ids;
    size_t count = end > first ? size_divide_up((uint64_t)(end - first), (uint64_t)stride) : 0;
    assert_ok(frame_create(count, &frame, error));
    assert_ok(frame_add(frame, "P", ATTRIBUTE_VEC3, (void **)&positions, error));
    assert_ok(frame_add(frame, "id", ATTRIBUTE_INT, (void **)&ids, error));
    for (size_t row = 0; row < count; row++) {
        ids[row] = first + (int32_t)row * stride;
        for (int axis = 0; axis < 3; axis++)
            positions[3 * row + (size_t)axis] = (float)(ids[row] % (7 + axis) + number) / 3;
    }
    frame->source.info.number = number;
    bounds_include(&frame->source.info.bounds, true, positions, count);
    return frame;
}

/* The same frame as an engine in extended precision would have it. */
static void add_remainders(Frame *frame, Error *error) {
    float *lows;
    assert_ok(frame_add(frame, ".P_low", ATTRIBUTE_VEC3, (void **)&lows, error));
    const int32_t *ids = frame_column(frame, "id", ATTRIBUTE_INT);
    for (size_t at = 0; at < 3 * frame->source.info.count; at++)
        lows[at] = (float)(ids[at / 3] % 5 - 2) * 0x1p-40F;
}

/* The frames hold no rows, one row and `most_rows`. */
static void bake(const char *directory, const BakeDescription *description, int32_t most_rows,
                 Error *error) {
    Task *task;
    assert_ok(
        task_create(&(TaskOptions){directory, description, &description->frames}, &task, error));
    assert_ok(task_begin(task, NULL, error));
    for (int32_t number = -1; number <= 1; number++) {
        Frame *frame = make_frame(number, (int32_t)description->shard,
                                  (int32_t)size_max(description->shard_count, 1),
                                  number < 1 ? number + 1 : most_rows, error);
        const FrameInfo *layout = &description->output.layout;
        if (layout->attributes[0].type == ATTRIBUTE_DVEC3)
            add_remainders(frame, error);
        JoinView join;
        SelectView select;
        FrameSource *joined;
        assert_ok(view_join(&join, &frame->source, &joined, error));
        assert_ok(task_write(task, view_select(&select, joined, layout), NULL, error));
        frame_destroy(frame);
    }
    assert_ok(task_finish(task, STATUS_OK, error));
    assert_true(task_totals(task).complete);
    task_destroy(task);
}

static Text read_file(const char *path, Error *error) {
    Text text = {0};
    assert_ok(file_read(path, UINT32_MAX, &text, error));
    return text;
}

static void write_file(const char *path, const char *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static void assert_merge_is_whole(BakeDescription whole, Error *error) {
    enum {
        ROWS = 9 * FRAME_BLOCK_ROWS + 1 /* more than merging buffers */
    };
    bake("whole", &whole, ROWS, error);
    const char *inputs[] = {"a", "b", "c", "d", "e"};
    for (uint32_t i = 0; i < COUNT_OF(inputs); i++) {
        BakeDescription shard = whole;
        description_make_shard(&shard, (i * 2) % COUNT_OF(inputs), COUNT_OF(inputs));
        bake(inputs[i], &shard, ROWS, error);
    }
    MergeOptions options = {inputs, COUNT_OF(inputs), "merged", {.threads = 2}};
    assert_ok(merge_shards(&options, &(MergeTotals){0}, error));
    /* It holds the hash of every file. */
    Text expected = read_file("whole/manifest.json", error);
    Text merged = read_file("merged/manifest.json", error);
    assert_string_equal(merged.bytes, expected.bytes);
    text_free(&expected);
    text_free(&merged);
}

TEST(merged_shards_are_the_whole_bake) {
    assert_merge_is_whole(describe(), error);
}

TEST(float64_survives_merging_and_is_loaded_from_a_format_that_holds_it) {
    BakeDescription description = describe();
    description.output.layout.attributes[0].type = ATTRIBUTE_DVEC3;
    description.output.formats[1] = description.output.formats[0];
    description.output.formats[0] = format_find("bgeo");
    description.output.format_count = 2;
    assert_ok(directory_create("doubles", error));
    assert_int_equal(chdir("doubles"), 0);
    assert_merge_is_whole(description, error);
    FrameSequence sequence;
    Frame *frame;
    const Format *format;
    assert_ok(sequence_open("merged", &sequence, error));
    assert_ok(sequence_load(&sequence, 0, &frame, &format, error));
    const double expected[3] = {-0x1p-38, 0x1p-38, -0x1p-38};
    assert_memory_equal(frame_column(frame, "P", ATTRIBUTE_DVEC3), expected, sizeof expected);
    frame_destroy(frame);
    sequence_close(&sequence);
    assert_int_equal(chdir(".."), 0);
}

TEST(every_truncated_manifest_and_record_is_refused) {
    BakeDescription description = describe();
    description_make_shard(&description, 0, 2);
    bake("source", &description, 5, error);
    assert_ok(directory_create("copy", error));
    Text text = read_file("source/manifest.json", error);
    Bake *opened;
    for (size_t length = 0; length <= text.length; length++) {
        write_file("copy/manifest.json", text.bytes, length);
        assert_int_equal(bake_open("copy", &opened, error),
                         length + 1 < text.length ? STATUS_INVALID : STATUS_OK);
        bake_close(opened);
    }
    text_free(&text);
    const char *path = "source/.lodestone/frames/1.json";
    text = read_file(path, error);
    assert_ok(bake_open("source", &opened, error));
    for (size_t length = 0; length <= text.length; length++) {
        write_file(path, text.bytes, length);
        assert_int_equal(bake_read_record(opened, 1, &(BakeRecord){0}, error),
                         length + 1 < text.length ? STATUS_DIFFERENT : STATUS_OK);
    }
    bake_close(opened);
    text_free(&text);
}

static Status try_checkpoint(const BakeDescription *description, const char *bytes, size_t size,
                             Error *error) {
    write_file("trial.checkpoint", bytes, size);
    SavedRun saved;
    Status status = checkpoint_open("trial.checkpoint", description, &saved, error);
    checkpoint_close(&saved);
    return status;
}

static void assert_same_rows(FrameSource *a, FrameSource *b, Error *error) {
    uint64_t digests[2][FRAME_MAX_ATTRIBUTES] = {0};
    DigestView view;
    for (int side = 0; side < 2; side++) {
        view_digest(&view, side == 0 ? a : b);
        assert_ok(view_digest_finish(&view, digests[side], error));
    }
    assert_memory_equal(digests[0], digests[1], sizeof digests[0]);
}

TEST(a_checkpoint_comes_back_whole_or_not_at_all) {
    BakeDescription description = describe();
    bake("saved", &description, 1, error);
    Frame *large = make_frame(-4, 0, 1, FRAME_BLOCK_ROWS + 3, error);
    Frame *small = make_frame(6, 0, 1, 3, error);
    Lease lease;
    assert_ok(lease_take("saved", NULL, &lease, error));
    const RunState state = {
        -4, FRAME_BLOCK_ROWS + 3, 70000, FALLBACK_COUPLED | FALLBACK_SPLIT_KERNELS, true, -1.0 / 3};
    assert_ok(checkpoint_save(&lease, &description, &(SavedRun){state, &large->source}, error));
    assert_ok(checkpoint_save(&lease, &description, &(SavedRun){{6, 3, 3}, &small->source}, error));
    SavedRun saved;
    assert_ok(checkpoint_find("saved", &description, 5, NULL, &saved, error));
    assert_true(saved.state.frame == state.frame && saved.state.rows == state.rows);
    assert_true(saved.state.next_id == state.next_id && saved.state.fallbacks == state.fallbacks);
    assert_true(saved.state.has_first_energy && saved.state.first_energy == state.first_energy);
    assert_same_rows(saved.columns, &large->source, error);
    checkpoint_close(&saved);
    assert_ok(checkpoint_find("saved", &description, 6, NULL, &saved, error));
    assert_false(saved.state.has_first_energy);
    checkpoint_close(&saved);

    Text text = read_file("saved/.lodestone/checkpoints/6.checkpoint", error);
    for (size_t at = 0; at < text.length; at++) {
        assert_int_equal(try_checkpoint(&description, text.bytes, at, error), STATUS_INVALID);
        text.bytes[at] ^= 1;
        assert_int_equal(try_checkpoint(&description, text.bytes, text.length, error),
                         STATUS_INVALID);
        text.bytes[at] ^= 1;
    }
    assert_ok(try_checkpoint(&description, text.bytes, text.length, error));
    description.fingerprint.parts[0].hash++;
    assert_fails(try_checkpoint(&description, text.bytes, text.length, error), STATUS_INVALID,
                 "another bake");
    text_free(&text);
    frame_destroy(small);
    frame_destroy(large);
}

static FolderPath leave_temporary(ProcessMark owner, const char *frame, time_t age) {
    static unsigned serial = 1000;
    FolderPath path;
    snprintf(path.string, sizeof path.string,
             "swept/.lodestone/tmp/%" PRIx64 "-%" PRIx64 "-%" PRIx64 "-%" PRIx64 "-%x-%s.tmp",
             owner.host, owner.boot, owner.pid, owner.start, serial++, frame);
    write_file(path.string, "", 0);
    struct timespec times[2] = {{time(NULL) - age}, {time(NULL) - age}};
    assert_int_equal(utimensat(AT_FDCWD, path.string, times, 0), 0);
    return path;
}

TEST(only_abandoned_temporary_files_are_swept) {
    BakeDescription description = describe();
    bake("swept", &description, 1, error);
    ProcessMark live = process_mark(), ended = live, reused = live, distant = live;
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    assert_int_equal(waitpid(child, NULL, 0), child);
    ended.pid = (uint64_t)child;
    reused.start--;
    distant.boot++;
    distant.pid = ended.pid;
    const time_t day = 86400;
    const struct {
        FolderPath path;
        bool stays;
    } cases[] = {
        {leave_temporary(live, "1", day), true},     {leave_temporary(ended, "9", 0), false},
        {leave_temporary(reused, "9", 0), false},    {leave_temporary(distant, "1", 60), true},
        {leave_temporary(distant, "9", day), true},  {leave_temporary(distant, "1", day), false},
        {leave_temporary(distant, "x", day), false}, {leave_temporary(ended, "notes", day), true},
    };
    Lease lease;
    assert_ok(lease_take("swept", NULL, &lease, error));
    assert_ok(manifest_publish(&lease, false, &(Publication){0}, error));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if ((access(cases[i].path.string, F_OK) == 0) != cases[i].stays)
            fail_test("case %zu", i);
}

static Task *begin_task(const char *directory, const BakeDescription *description, TaskMode mode,
                        Error *error) {
    Task *task;
    assert_ok(task_create(
        &(TaskOptions){directory, description, &description->frames, mode, .threads = 1}, &task,
        error));
    assert_ok(task_begin(task, NULL, error));
    return task;
}

static Diagnostics make_diagnostics(int32_t number) {
    return (Diagnostics){number != 0,
                         0.1 + number / 3.0,
                         number < 0 ? NAN : -1e-310,
                         {-0.0, 0x1.fffffffffffffp1023, 1e15 + 0.125},
                         {M_PI, -M_E, number}};
}

TEST(diagnostics_read_back_exactly_whichever_task_wrote_them) {
    BakeDescription description = describe();
    for (int32_t number = -1; number <= 1; number++) {
        Task *task = begin_task("sums", &description, TASK_RESUME, error);
        Frame *frame = make_frame(number, 0, 1, 2, error);
        frame->source.info.diagnostics = make_diagnostics(number);
        SelectView select;
        assert_ok(task_write(task, view_select(&select, &frame->source, &description.output.layout),
                             NULL, error));
        assert_ok(task_finish(task, STATUS_OK, error));
        task_destroy(task);
        frame_destroy(frame);
    }
    assert_int_equal(rename("sums/.lodestone", "sums/hidden"), 0);
    Bake *opened;
    assert_ok(bake_open("sums", &opened, error));
    for (int32_t number = -1; number <= 1; number++) {
        BakeRecord record;
        Diagnostics expected = make_diagnostics(number);
        assert_ok(bake_read_record(opened, number, &record, error));
        assert_int_equal(record.diagnostics.present, expected.present);
        if (expected.present)
            assert_memory_equal(&record.diagnostics.kinetic, &expected.kinetic, 8 * sizeof(double));
    }
    bake_close(opened);
}

TEST(a_task_whose_bake_was_replaced_can_change_nothing) {
    BakeDescription description = describe();
    Task *old = begin_task("replaced", &description, TASK_NEW, error);
    const Lease *lease = task_lease(old);
    Draft *late; /* begun before the replacement, and finished after it */
    assert_ok(temporary_open(lease, "replaced/manifest.json", NULL, false, &late, error));
    Task *fresh = begin_task("replaced", &description, TASK_REPLACE, error);
    Text before = read_file("replaced/manifest.json", error);

    assert_int_equal(draft_commit(late, error), STATUS_OUTPUT);
    assert_fails(lease_remove(lease, "replaced/manifest.json", error), STATUS_INVALID, "replaced");
    Lease next;
    assert_fails(lease_take("next", lease, &next, error), STATUS_INVALID, "was replaced");
    assert_fails(task_finish(old, STATUS_OK, error), STATUS_INVALID, "was replaced");
    Text after = read_file("replaced/manifest.json", error);
    assert_string_equal(before.bytes, after.bytes);
    assert_ok(task_finish(fresh, STATUS_OK, error));
    text_free(&before);
    text_free(&after);
    draft_destroy(late);
    task_destroy(fresh);
    task_destroy(old);
}

TEST(force_does_not_reach_a_bake_begun_after_it) {
    BakeDescription description = describe();
    Task *slow;
    assert_ok(
        task_create(&(TaskOptions){"overtaken", &description, &description.frames, TASK_REPLACE},
                    &slow, error));
    bake("overtaken", &description, 1, error);
    assert_fails(task_begin(slow, NULL, error), STATUS_INVALID, "another run has begun");
    assert_int_equal(access("overtaken/.lodestone/frames/1.json", F_OK), 0);
    task_destroy(slow);
}

TEST(of_two_tasks_that_found_the_folder_empty_the_second_is_judged_again) {
    BakeDescription first = describe(), changed = first;
    changed.fingerprint.parts[0].hash++;
    Task *tasks[3];
    const TaskOptions options[] = {{"raced", &first, &first.frames, TASK_NEW},
                                   {"raced", &changed, &first.frames, TASK_RESUME},
                                   {"raced", &first, &first.frames, TASK_RESUME}};
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        assert_ok(task_create(&options[i], &tasks[i], error));
    bake("raced", &first, 1, error);
    assert_fails(task_begin(tasks[0], NULL, error), STATUS_INVALID, "already holds a bake");
    assert_fails(task_begin(tasks[1], NULL, error), STATUS_INVALID, "scene.field");
    assert_ok(task_begin(tasks[2], NULL, error));
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        task_destroy(tasks[i]);
}

TEST(a_file_is_matched_to_its_frame_only_by_its_exact_name) {
    static const struct {
        const char *pattern, *name;
        int32_t frame; /* 0 for no match */
    } CASES[] = {
        {"", "shot.0012.ply", 12},     {"", "shot.-003.ply", -3},   {"", "shot.12345.ply", 12345},
        {"", "shot.012.ply", 0},       {"", "shot.0012.npy", 0},    {"", "shot..ply", 0},
        {"20#02", "2010002.ply", 100}, {"-%03d-", "--01-.ply", -1},
    };
    BakeDescription description = describe();
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        snprintf(description.pattern, sizeof description.pattern, "%s", CASES[i].pattern);
        bool matches;
        int32_t frame;
        assert_ok(description_match_file(&description, CASES[i].name, &matches, &frame, error));
        assert_int_equal(matches ? frame : 0, CASES[i].frame);
    }
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merged_shards_are_the_whole_bake),
        cmocka_unit_test(float64_survives_merging_and_is_loaded_from_a_format_that_holds_it),
        cmocka_unit_test(diagnostics_read_back_exactly_whichever_task_wrote_them),
        cmocka_unit_test(every_truncated_manifest_and_record_is_refused),
        cmocka_unit_test(a_checkpoint_comes_back_whole_or_not_at_all),
        cmocka_unit_test(only_abandoned_temporary_files_are_swept),
        cmocka_unit_test(a_task_whose_bake_was_replaced_can_change_nothing),
        cmocka_unit_test(force_does_not_reach_a_bake_begun_after_it),
        cmocka_unit_test(of_two_tasks_that_found_the_folder_empty_the_second_is_judged_again),
        cmocka_unit_test(a_file_is_matched_to_its_frame_only_by_its_exact_name),
    };
    char scratch[] = "/tmp/lodestone-test-XXXXXX";
    if (!mkdtemp(scratch) || chdir(scratch) != 0)
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0 ? failures : 1;
}
