#include "unit.h"

#include "base/directory.h"
#include "base/draft.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/pool.h"
#include "sim/selftest.h"
#include "spirv/cache.h"
#include "spirv/spirv.h"

#include <stdlib.h>

#define HEAD "#version 450\nuint ls_opaque_zero() { return 0u; }\n#line 10 \"my kernels/a.glsl\"\n"

static char folder[] = "/tmp/lodestone-cache-XXXXXX";

typedef struct Entries {
    size_t count;
    Text last_path;
} Entries;

static Status count_entry(void *context, const char *name, Error *error) {
    Entries *entries = context;
    entries->count++;
    text_truncate(&entries->last_path, 0);
    text_printf(&entries->last_path, "%s/%s", folder, name);
    return text_check(&entries->last_path, error);
}

static size_t count_entries(Error *error) {
    Entries entries = {0};
    assert_ok(directory_list(folder, count_entry, &entries, error));
    text_free(&entries.last_path);
    return entries.count;
}

static Status remove_entry(void *context, const char *name, Error *error) {
    char *path = path_join(context, name);
    Status status = directory_remove_entry(path, error);
    memory_free(path);
    return status;
}

static int empty_cache(void **state) {
    (void)state;
    setenv("LODESTONE_CACHE_DIR", folder, 1);
    return (int)directory_list(folder, remove_entry, folder, &(Error){0});
}

static bool holds(CacheKey key, const char *expected) {
    Text content = {0};
    bool found = cache_load(key, &content);
    assert_string_equal(text_string(&content), found ? expected : "");
    text_free(&content);
    return found;
}

TEST(cache_returns_only_what_was_stored_under_that_key) {
    assert_false(holds((CacheKey){"a", 1}, ""));
    cache_store((CacheKey){"a", 1}, "content", 7);
    assert_true(holds((CacheKey){"a", 1}, "content"));
    assert_false(holds((CacheKey){"a", 2}, ""));
    assert_false(holds((CacheKey){"b", 1}, ""));
}

TEST(cache_ignores_every_truncated_or_altered_entry) {
    CacheKey key = {"a", 1};
    cache_store(key, "content", 7);
    Entries entries = {0};
    Text sound = {0};
    assert_ok(directory_list(folder, count_entry, &entries, error));
    DraftOptions entry = {.path = entries.last_path.bytes};
    assert_ok(file_read(entry.path, 100, &sound, error));
    for (size_t i = 0; i < sound.length; i++) {
        assert_ok(draft_save(&entry, sound.bytes, i, error));
        assert_false(holds(key, ""));
        sound.bytes[i] ^= 1;
        assert_ok(draft_save(&entry, sound.bytes, sound.length, error));
        assert_false(holds(key, ""));
        sound.bytes[i] ^= 1;
    }
    cache_store(key, "content", 7);
    assert_true(holds(key, "content"));
    text_free(&sound);
    text_free(&entries.last_path);
}

static Status compile_exact(void *result, Error *error) {
    return spirv_compile(&(SpirvRequest){HEAD "void main() {}", true}, result, error);
}

TEST(racing_cached_and_uncachable_compiles_agree) {
    Spirv results[6];
    Pool *pool;
    assert_ok(pool_create(4, &pool, error));
    for (size_t i = 0; i < 4; i++)
        assert_ok(pool_submit(pool, compile_exact, &results[i], error));
    assert_ok(pool_wait(pool, error));
    pool_destroy(pool);
    assert_int_equal(count_entries(error), 1);
    assert_ok(compile_exact(&results[4], error));
    setenv("LODESTONE_CACHE_DIR", "/dev/null/cache", 1);
    assert_ok(compile_exact(&results[5], error));
    for (size_t i = COUNT_OF(results); i-- > 0;) {
        assert_int_equal(results[i].count, results[0].count);
        assert_memory_equal(results[i].words, results[0].words, results[0].count * 4);
        spirv_free(&results[i]);
    }
}

TEST(mistakes_name_the_users_file_and_line_in_both_modes) {
    static const char SOURCE[] = HEAD "void main() {\nfloat x = y;\n\nint z = ;\n}";
    for (int exact = 0; exact < 2; exact++) {
        Spirv spirv;
        assert_int_equal(spirv_compile(&(SpirvRequest){SOURCE, exact}, &spirv, error),
                         STATUS_INVALID);
        assert_string_equal(error->message,
                            "my kernels/a.glsl:11: 'y': undeclared identifier\n"
                            "my kernels/a.glsl:13: syntax error, unexpected SEMICOLON");
        assert_fails(spirv_compile(&(SpirvRequest){"#version 450\n\nwrong", exact}, &spirv, error),
                     STATUS_INVALID, "generated.glsl:3: ");
        assert_fails(spirv_compile(&(SpirvRequest){HEAD "void f(); void main() { f(); }", exact},
                                   &spirv, error),
                     STATUS_INVALID, "found: f(");
    }
    assert_int_equal(count_entries(error), 0);
}

TEST(only_builtins_that_the_host_might_fold_otherwise_have_stand_ins) {
    assert_string_equal(spirv_exact_builtin("sin"), "ls_exact_sin");
    assert_null(spirv_exact_builtin("floor"));
    assert_null(spirv_exact_builtin("si"));
}

TEST(the_self_test_passes_exact_math_once_and_fails_native_math) {
    Gpu *gpu;
    assert_ok(gpu_open(&(GpuOptions){0}, &gpu, error));
    ExactWays measured, remembered;
    assert_ok(selftest_require(gpu, &measured, error));
    double busy = gpu_busy_seconds(gpu);
    assert_true(busy > 0);
    assert_ok(selftest_require(gpu, &remembered, error));
    assert_int_equal(ways_number(remembered), ways_number(measured));
    assert_true(gpu_busy_seconds(gpu) == busy);
    assert_fails(selftest_try_fast_math(gpu, error), STATUS_DEVICE, "or use fast math");
    gpu_close(gpu);
}

int main(void) {
#define WITH_EMPTY_CACHE(test) cmocka_unit_test_teardown(test, empty_cache)
    const struct CMUnitTest tests[] = {
        WITH_EMPTY_CACHE(cache_returns_only_what_was_stored_under_that_key),
        WITH_EMPTY_CACHE(cache_ignores_every_truncated_or_altered_entry),
        WITH_EMPTY_CACHE(racing_cached_and_uncachable_compiles_agree),
        WITH_EMPTY_CACHE(mistakes_name_the_users_file_and_line_in_both_modes),
        WITH_EMPTY_CACHE(only_builtins_that_the_host_might_fold_otherwise_have_stand_ins),
        WITH_EMPTY_CACHE(the_self_test_passes_exact_math_once_and_fails_native_math),
    };
    if (!mkdtemp(folder))
        return 1;
    int failures = cmocka_run_group_tests(tests, empty_cache, NULL);
    return failures || directory_remove_entry(folder, &(Error){0}) != STATUS_OK;
}
