#include "unit.h"

#include "base/directory.h"
#include "base/draft.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/suggest.h"
#include "base/trig.h"
#include "base/unicode.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

TEST(an_overflowing_size_is_not_allocated) {
    Arena arena = {0};
    assert_null(memory_allocate(SIZE_MAX / 2, 4));
    assert_null(arena_allocate(&arena, SIZE_MAX / 2, 4));
}

TEST(a_long_message_ends_on_a_whole_character) {
    for (int i = 0; i < 2000; i++)
        error_add(error, STATUS_INVALID, "力力力");
    size_t length = strlen(error->message), size = 0;
    assert_string_equal(error->message + length - 3, "...");
    for (size_t at = 0; at < length; at += size) {
        uint32_t code_point;
        size = unicode_decode(error->message + at, length - at, &code_point);
        assert_int_not_equal(size, 0);
    }
}

TEST(windows_text_becomes_plain_utf8) {
    static const char utf16[] = "\xFF\xFE"
                                "a\0\r\0\n\0\x3D\xD8\x00\xDE";
    Text text = {0};
    text_append_bytes(&text, utf16, sizeof utf16 - 1);
    assert_ok(unicode_normalize(&text, "f", error));
    assert_string_equal(text.bytes, "a\n\xF0\x9F\x98\x80");
    text_truncate(&text, 0);
    text_append_bytes(&text, utf16, sizeof utf16 - 3);
    assert_fails(unicode_normalize(&text, "f", error), STATUS_INVALID, "f:2: damaged UTF-16");
    text_free(&text);
}

TEST(only_a_near_word_is_suggested) {
    Suggestion near = {.word = "wieght"}, far = {.word = "banana"};
    static const char *const keys[] = {"position", "weight", "height"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        suggest_offer(&near, keys[i]);
        suggest_offer(&far, keys[i]);
    }
    assert_string_equal(near.best, "weight");
    assert_null(far.best);
}

TEST(sine_and_cosine_match_the_c_library) {
    for (int i = -500; i <= 500; i++) {
        double turns = i / 301.0, sine, cosine;
        trig_sin_cos(turns, &sine, &cosine);
        assert_true(fabs(sine - sin(2 * M_PI * turns)) < 4e-15);
        assert_true(fabs(cosine - cos(2 * M_PI * turns)) < 4e-15);
    }
}

TEST(a_draft_has_no_name_until_it_is_committed) {
    char folder[] = "/tmp/lodestone-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *path = path_join(folder, "frame");
    Draft *draft;
    FileFacts facts;
    assert_ok(draft_open(&(DraftOptions){.path = path, .sync = true}, &draft, error));
    assert_ok(draft_write(draft, "abc", 3, error));
    assert_ok(file_examine(path, &facts, error));
    assert_int_equal(facts.kind, FILE_MISSING);
    assert_ok(draft_commit(draft, error));

    uint64_t size, hash;
    assert_ok(file_hash(path, &size, &hash, error));
    assert_int_equal(hash, draft_hash(draft));
    assert_string_equal(hash_label(hash).string, "78af5f94892f3950");
    Text text = {0};
    assert_fails(file_read(path, 2, &text, error), STATUS_INVALID, "limit of 2 B");
    text_free(&text);
    draft_destroy(draft);
    assert_ok(directory_remove_entry(path, error));
    assert_ok(directory_remove_entry(folder, error));
    memory_free(path);
}

enum {
    MEBIBYTE = 1024 * 1024,
    LONG_BYTES = 24 * MEBIBYTE,
};

typedef struct LongFile {
    char folder[32], *path, *temporary, *bytes;
    Draft *draft;
    IdleThreads idle;
} LongFile;

static void begin_long_file(LongFile *file, Error *error) {
    *file = (LongFile){"/tmp/lodestone-test-XXXXXX", .idle = 1};
    assert_non_null(mkdtemp(file->folder));
    file->path = path_join(file->folder, "frame");
    file->temporary = path_join(file->folder, "draft");
    file->bytes = memory_allocate(LONG_BYTES, 1);
    for (uint32_t at = 0; at < LONG_BYTES; at++)
        file->bytes[at] = (char)(at * at >> 17);
    assert_ok(draft_open(&(DraftOptions){file->path, file->temporary}, &file->draft, error));
    draft_accept_help(file->draft, &file->idle);
}

/* In parts of many sizes, through the room and past it. */
static Status write_until(LongFile *file, size_t end, Error *error) {
    static const size_t sizes[] = {1, SPOOL_ROOM_BYTES, 300001, 4099, 1200007, 35};
    for (size_t turn = 0, at; (at = draft_size(file->draft)) < end; turn++) {
        size_t size = size_min(sizes[turn / 40 % COUNT_OF(sizes)], end - at);
        if (size > SPOOL_ROOM_BYTES || turn % 5 == 0) {
            TRY(draft_write(file->draft, file->bytes + at, size, error));
            turn += size > SPOOL_ROOM_BYTES ? 19 : 0;
            continue;
        }
        memcpy(draft_room(file->draft), file->bytes + at, size);
        TRY(draft_advance(file->draft, size, error));
    }
    return STATUS_OK;
}

static void end_long_file(LongFile *file, Error *error) {
    draft_destroy(file->draft);
    assert_int_equal(file->idle, 1);
    assert_ok(directory_remove_entry(file->path, error));
    assert_ok(directory_remove_entry(file->folder, error));
    memory_free(file->bytes);
    memory_free(file->temporary);
    memory_free(file->path);
}

TEST(a_helper_comes_and_goes_and_changes_no_byte) {
    LongFile file;
    begin_long_file(&file, error);
    draft_expect(file.draft, LONG_BYTES);
    assert_ok(write_until(&file, MEBIBYTE, error));
    assert_int_equal(file.idle, 1);
    assert_ok(write_until(&file, 9 * MEBIBYTE, error));
    assert_int_equal(file.idle, 0);
    file.idle--; /* another frame needs the thread */
    assert_ok(write_until(&file, 15 * MEBIBYTE, error));
    assert_int_equal(file.idle, 0);
    file.idle++;
    assert_ok(write_until(&file, LONG_BYTES - 5, error));
    assert_int_equal(file.idle, 0);
    assert_ok(draft_commit(file.draft, error));

    uint64_t size, hash;
    assert_ok(file_hash(file.path, &size, &hash, error));
    assert_int_equal(size, LONG_BYTES - 5);
    assert_int_equal(hash, hash_bytes(file.bytes, size));
    assert_int_equal(hash, draft_hash(file.draft));
    end_long_file(&file, error);
}

TEST(a_helpers_failure_is_reported_whichever_piece_it_is_in) {
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    for (rlim_t most = 6 * MEBIBYTE; most < 8 * MEBIBYTE; most += MEBIBYTE / 4) {
        LongFile file;
        begin_long_file(&file, error);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){most, usual.rlim_max}), 0);
        Status status = write_until(&file, 8 * MEBIBYTE, error);
        if (status == STATUS_OK)
            status = draft_commit(file.draft, error);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
        assert_fails(status, STATUS_OUTPUT, "frame: cannot write: File too large");
        assert_int_equal(file.idle, 0);
        end_long_file(&file, error);
    }
}

TEST(no_room_is_reserved_for_a_draft_that_replaces_a_file) {
    LongFile file;
    begin_long_file(&file, error);
    assert_ok(draft_save(&(DraftOptions){.path = file.path}, "old", 3, error));
    draft_expect(file.draft, LONG_BYTES);
    struct stat facts;
    assert_int_equal(stat(file.temporary, &facts), 0);
    assert_true(facts.st_blocks * 512 < MEBIBYTE);
    end_long_file(&file, error);
}

static Status count_and_fail_once(void *argument, Error *error) {
    atomic_int *runs = argument;
    return ++*runs == 7 ? error_set(error, STATUS_OUTPUT, "seventh") : STATUS_OK;
}

TEST(every_task_runs_and_the_failure_is_kept) {
    Pool *pool;
    atomic_int runs = 0;
    assert_ok(pool_create(3, &pool, error));
    for (int i = 0; i < 100; i++)
        pool_submit(pool, count_and_fail_once, &runs, error);
    assert_fails(pool_wait(pool, error), STATUS_OUTPUT, "seventh");
    assert_int_equal(runs, 100);
    pool_destroy(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_overflowing_size_is_not_allocated),
        cmocka_unit_test(a_long_message_ends_on_a_whole_character),
        cmocka_unit_test(windows_text_becomes_plain_utf8),
        cmocka_unit_test(only_a_near_word_is_suggested),
        cmocka_unit_test(sine_and_cosine_match_the_c_library),
        cmocka_unit_test(a_draft_has_no_name_until_it_is_committed),
        cmocka_unit_test(a_helper_comes_and_goes_and_changes_no_byte),
        cmocka_unit_test(a_helpers_failure_is_reported_whichever_piece_it_is_in),
        cmocka_unit_test(no_room_is_reserved_for_a_draft_that_replaces_a_file),
        cmocka_unit_test(every_task_runs_and_the_failure_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
