/* gzip files. What unpacks stays within its limit, and unpacks the same under a higher one. */
#include "base/gzip.h"

#include <stdlib.h>

enum {
    LIMIT = 1 << 16
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Error error = {0};
    Text tight = {0}, loose = {0};
    text_append_bytes(&tight, bytes, size);
    text_append_bytes(&loose, bytes, size);
    Status status = gzip_unpack(&tight, "fuzz", LIMIT, &error);
    if (tight.length > (size > LIMIT ? size : LIMIT))
        abort();
    bool unpacked = gzip_unpack(&loose, "fuzz", (uint64_t)16 * LIMIT, &error) == STATUS_OK;
    if (status == STATUS_OK &&
        (!unpacked || tight.length != loose.length ||
         memcmp(text_string(&tight), text_string(&loose), tight.length) != 0))
        abort();
    text_free(&tight);
    text_free(&loose);
    return 0;
}
