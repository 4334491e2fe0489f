#include "base/unicode.h"

#include <string.h>

static bool is_surrogate(uint32_t unit) {
    return unit >= 0xD800 && unit <= 0xDFFF;
}

size_t unicode_decode(const char *bytes, size_t length, uint32_t *code_point) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (length == 0)
        return 0;
    uint32_t value = (unsigned char)bytes[0];
    size_t size = value < 0x80 ? 1 : value < 0xE0 ? 2 : value < 0xF0 ? 3 : 4;
    if (size > length || (size > 1 && (value < 0xC0 || value > 0xF4)))
        return 0;
    if (size > 1)
        value &= 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if (((unsigned char)bytes[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | ((unsigned char)bytes[i] & 0x3F);
    }
    if (value < least[size] || value > 0x10FFFF || is_surrogate(value))
        return 0;
    *code_point = value;
    return size;
}

void unicode_append(Text *text, uint32_t code_point) {
    static const unsigned char leads[] = {0, 0x00, 0xC0, 0xE0, 0xF0};
    size_t size = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    unsigned char bytes[4];
    for (size_t i = size - 1; i > 0; i--, code_point >>= 6)
        bytes[i] = 0x80 | (code_point & 0x3F);
    bytes[0] = (unsigned char)(leads[size] | code_point);
    text_append_bytes(text, bytes, size);
}

static uint32_t unit_at(const Text *text, size_t offset, bool big_endian) {
    const unsigned char *bytes = (const unsigned char *)text->bytes + offset;
    return (uint32_t)bytes[!big_endian] << 8 | bytes[big_endian];
}

static Status convert_utf16(Text *text, bool big_endian, const char *name, Error *error) {
    Text converted = {0};
    size_t line = 1, offset = 0;
    for (; offset + 2 <= text->length; offset += 2) {
        uint32_t unit = unit_at(text, offset, big_endian);
        if (is_surrogate(unit)) {
            uint32_t low = offset + 4 <= text->length ? unit_at(text, offset + 2, big_endian) : 0;
            if (unit >= 0xDC00 || low < 0xDC00 || low > 0xDFFF)
                break;
            unit = 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00);
            offset += 2;
        }
        line += unit == '\n';
        unicode_append(&converted, unit);
    }
    bool whole = offset == text->length;
    text_free(text);
    *text = converted;
    if (!whole)
        return error_set(error, STATUS_INVALID,
                         "%s:%zu: damaged UTF-16 text; save the file again as UTF-8", name, line);
    return text_check(text, error);
}

Status unicode_normalize(Text *text, const char *name, Error *error) {
    if (text->length >= 2) {
        uint32_t first = unit_at(text, 0, true);
        if (first == 0xFEFF || (first > 0 && first < 0x80))
            TRY(convert_utf16(text, true, name, error));
        else if (first == 0xFFFE || (first > 0 && (first & 0x80FF) == 0))
            TRY(convert_utf16(text, false, name, error));
    }
    size_t kept = 0;
    size_t start = text->length >= 3 && memcmp(text->bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (start == 0 && !memchr(text_string(text), '\r', text->length))
        return STATUS_OK;
    for (size_t i = start; i < text->length; i++) {
        char byte = text->bytes[i];
        if (byte == '\r') {
            byte = '\n';
            i += text->bytes[i + 1] == '\n';
        }
        text->bytes[kept++] = byte;
    }
    text_truncate(text, kept);
    return STATUS_OK;
}
