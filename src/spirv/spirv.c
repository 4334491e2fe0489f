#include "spirv/spirv.h"

#include "base/hash.h"
#include "base/memory.h"
#include "spirv/cache.h"
#include "spirv/glsl.h"
#include "spirv/library.h"
#include "spirv/rewrite.h"

static Status produce_exact(const SpirvRequest *request, Text *output, Error *error) {
    Text whole = {0}, native = {0};
    library_insert(request->source, request->ways.division, &whole);
    Status status = text_check(&whole, error);
    SpirvRequest with_library = *request;
    with_library.source = whole.bytes;
    if (status == STATUS_OK)
        status = glsl_translate(&with_library, &native, error);
    if (status == STATUS_OK)
        status = rewrite_exact(&native, request->ways, output, error);
    text_free(&native);
    text_free(&whole);
    return status;
}

static CacheKey key_of(const SpirvRequest *request) {
    uint32_t ways = request->exact ? ways_number(request->ways) : 0;
    Hasher hasher;
    hash_begin(&hasher);
    hash_update(&hasher, &ways, sizeof ways);
    hash_update_string(&hasher, request->source);
    return (CacheKey){request->exact ? "exact" : "fast", hash_end(&hasher)};
}

/* `output` starts empty, and is empty again after a failure. */
static Status produce_once(const SpirvRequest *request, Text *output, Error *error) {
    CacheKey key = key_of(request);
    if (cache_load(key, output))
        return STATUS_OK;
    Status status = request->exact ? produce_exact(request, output, error)
                                   : glsl_translate(request, output, error);
    if (status == STATUS_OK)
        cache_store(key, output->bytes, output->length);
    else
        text_free(output);
    return status;
}

Status spirv_compile(const SpirvRequest *request, Spirv *spirv, Error *error) {
    *spirv = (Spirv){0};
    Text code = {0};
    TRY(produce_once(request, &code, error));
    *spirv = (Spirv){(void *)code.bytes, code.length / sizeof(uint32_t)};
    return STATUS_OK;
}

void spirv_warm_up(void) {
    Text code = {0};
    const SpirvRequest nothing = {"#version 450\nvoid main() {}", .as_glsl_440 = true};
    (void)glsl_translate(&nothing, &code, &(Error){0});
    text_free(&code);
}

void spirv_free(Spirv *spirv) {
    memory_free(spirv->words);
    *spirv = (Spirv){0};
}
