#include "base/hash.h"
#include "dialect/passes.h"

_Static_assert(MAX_TOKENS < 1 << SITE_KERNEL_SHIFT &&
                   SCENE_MAX_KERNELS <= 1 << (31 - SITE_KERNEL_SHIFT),
               "a site must fit 31 bits");
_Static_assert(MAX_SOURCES <= UINT8_MAX + 1, "Token.source must hold every file's number");

static uint64_t hash_tokens(const Tokens *tokens) {
    Hasher hasher;
    hash_begin(&hasher);
    for (size_t i = 0; i < tokens->count; i++)
        hash_update_string(&hasher, tokens->items[i].symbol->text);
    return hash_end(&hasher);
}

static Status run_passes(Translation *translation) {
    TRY(preprocess_run(translation));
    TRY(structure_run(translation));
    translation->result.hash = hash_tokens(&translation->tokens);
    TRY(scopes_run(translation));
    TRY(usage_run(translation));
    TRY(uniforms_adopt(translation));
    TRY(constants_run(translation));
    TRY(rewrite_run(translation));
    TRY(uniforms_load(translation));
    emit_run(translation);
    return STATUS_OK;
}

Status dialect_translate(const DialectRequest *request, Dialect **dialect, Error *error) {
    *dialect = NULL;
    Translation *translation = memory_allocate(1, sizeof *translation);
    if (!translation)
        return error_memory(error);
    translation->request = *request;
    translation->error = error;
    Status status = run_passes(translation);
    if (translation->out_of_memory || translation->prologue.failed || translation->setup.failed ||
        translation->finish.failed || translation->result.glsl.failed)
        status = error_memory(error);
    translation->error = NULL;
    if (status == STATUS_OK)
        *dialect = &translation->result;
    else
        dialect_destroy(&translation->result);
    return status;
}

const char *dialect_file(const Dialect *dialect, size_t index) {
    const Translation *translation = (const Translation *)dialect;
    return index < translation->source_count ? translation->sources[index].path : NULL;
}

uint64_t dialect_file_digest(const Dialect *dialect, size_t index) {
    return hash_tokens(&((const Translation *)dialect)->sources[index].tokens);
}

void dialect_destroy(Dialect *dialect) {
    if (!dialect)
        return;
    Translation *translation = (Translation *)dialect;
    for (size_t i = 0; i < translation->source_count; i++) {
        text_free(&translation->sources[i].text);
        memory_free(translation->sources[i].tokens.items);
    }
    memory_free(translation->tokens.items);
    text_free(&translation->prologue);
    text_free(&translation->setup);
    text_free(&translation->finish);
    arena_free(&translation->arena);
    text_free(&dialect->glsl);
    memory_free(dialect->uniforms);
    memory_free(translation);
}
