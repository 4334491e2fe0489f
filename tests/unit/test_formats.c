/* Every format that is written: what goes in comes back. */
#include "unit.h"

#include "base/file.h"
#include "base/memory.h"
#include "formats/formats.h"
#include "formats/srgb.h"
#include "frame/width.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

static const FormatContext CONTEXT = {"test", 24, 1, 'Y', FORMAT_DEFAULT_PRIM};

/* Built-ins out of order, every type, and custom names that a reader might take for others. */
static const Attribute EVERYTHING[] = {
    {"heat", ATTRIBUTE_FLOAT, ROLE_NONE},   {"Cd", ATTRIBUTE_VEC3, ROLE_NONE},
    {"id", ATTRIBUTE_INT, ROLE_NONE},       {"P", ATTRIBUTE_VEC3, ROLE_NONE},
    {"uv", ATTRIBUTE_VEC2, ROLE_NONE},      {"pscale", ATTRIBUTE_FLOAT, ROLE_NONE},
    {"orient", ATTRIBUTE_VEC4, ROLE_NONE},  {"Alpha", ATTRIBUTE_FLOAT, ROLE_NONE},
    {"kind", ATTRIBUTE_INT, ROLE_NONE},     {"flags", ATTRIBUTE_UINT, ROLE_NONE},
    {"v", ATTRIBUTE_VEC3, ROLE_NONE},       {"age", ATTRIBUTE_FLOAT, ROLE_NONE},
    {"life", ATTRIBUTE_FLOAT, ROLE_NONE},   {"mass", ATTRIBUTE_FLOAT, ROLE_NONE},
    {"radius", ATTRIBUTE_FLOAT, ROLE_NONE}, {"x", ATTRIBUTE_FLOAT, ROLE_NONE},
    {"uv_x", ATTRIBUTE_INT, ROLE_NONE},     {"uv_y", ATTRIBUTE_FLOAT, ROLE_NONE},
    {"widths", ATTRIBUTE_FLOAT, ROLE_NONE}, {"displayColor", ATTRIBUTE_VEC2, ROLE_NONE},
    {"offsets", ATTRIBUTE_UINT, ROLE_NONE}, {"color", ATTRIBUTE_VEC4, ROLE_NONE},
    {"extent", ATTRIBUTE_VEC3, ROLE_NONE},
};
static const Attribute POSITIONS[] = {{"P", ATTRIBUTE_VEC3, ROLE_NONE}};
static const Attribute LOOKALIKES[] = {{"P", ATTRIBUTE_VEC3, ROLE_NONE},
                                       {"radius", ATTRIBUTE_FLOAT, ROLE_NONE},
                                       {"velocity", ATTRIBUTE_VEC3, ROLE_NONE}};

static const Attribute DOUBLES[] = {{"id", ATTRIBUTE_INT, ROLE_NONE},
                                    {"P", ATTRIBUTE_DVEC3, ROLE_NONE},
                                    {"pscale", ATTRIBUTE_FLOAT, ROLE_NONE},
                                    {"v", ATTRIBUTE_DVEC3, ROLE_NONE}};

static Frame *make_frame(const Attribute *attributes, size_t count, size_t rows, Error *error) {
    static const float special[] = {0, -0.0F, FLT_MAX, -FLT_MAX, FLT_TRUE_MIN, 1, 0.5F};
    Frame *frame;
    assert_ok(frame_create(rows, &frame, error));
    uint32_t random = 7;
    for (size_t i = 0; i < count; i++) {
        void *column;
        assert_ok(frame_add(frame, attributes[i].name, attributes[i].type, &column, error));
        for (size_t at = 0; at < rows * ATTRIBUTE_TYPES[attributes[i].type].components; at++) {
            random = random * 1664525 + 1013904223;
            if (ATTRIBUTE_TYPES[attributes[i].type].integer)
                ((uint32_t *)column)[at] = random;
            else if (attributes[i].type == ATTRIBUTE_DVEC3)
                ((double *)column)[at] = at == 1 ? -0.0 : random / 3e9 - 0.5;
            else
                ((float *)column)[at] =
                    at < COUNT_OF(special) ? special[at] : (float)random * 0x1p-31F - 0.5F;
        }
    }
    frame_measure_bounds(frame);
    return frame;
}

static Status encode(const Format *format, FrameSource *source, Text *file, Error *error) {
    char path[64];
    snprintf(path, sizeof path, "/tmp/lodestone-formats-%d", (int)getpid());
    Draft *draft;
    assert_ok(draft_open(&(DraftOptions){.path = path}, &draft, error));
    Status status = format->write(source, &CONTEXT, draft, error);
    if (status == STATUS_OK) {
        assert_ok(draft_commit(draft, error));
        assert_ok(file_read(path, UINT32_MAX, file, error));
        unlink(path);
    }
    draft_destroy(draft);
    return status;
}

static void assert_same_frame(const Frame *expected, const Frame *found) {
    const FrameInfo *info = &expected->source.info;
    assert_int_equal(found->source.info.count, info->count);
    assert_int_equal(found->source.info.attribute_count, info->attribute_count);
    assert_memory_equal(&found->source.info.bounds, &info->bounds, sizeof(Bounds));
    for (size_t i = 0; i < info->attribute_count; i++) {
        const Attribute *attribute = &info->attributes[i];
        const void *column = frame_column(found, attribute->name, attribute->type);
        if (!column || memcmp(column, expected->columns[i],
                              info->count * attribute_row_bytes(attribute->type)) != 0)
            fail_test("%s did not come back", attribute->name);
    }
}

static void round_trip(const Attribute *attributes, size_t count, size_t rows, Error *error) {
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        const Format *format = FORMATS[i], *detected;
        if (!format->write)
            continue;
        Frame *frame = make_frame(attributes, count, rows, error), *back;
        Text file = {0};
        char name[32];
        snprintf(name, sizeof name, "frame.%s", format->name);
        assert_ok(encode(format, &frame->source, &file, error));
        double estimate = (double)format->estimate_size(&frame->source.info, &CONTEXT);
        assert_true(fabs(estimate - (double)file.length) < 100.0 * (double)(count + 2));
        assert_ok(format_parse(&file, name, &back, &detected, error));
        assert_ptr_equal(detected, format);
        format_quantize(format, frame);
        if (format->float32_only)
            assert_ok(width_narrow(frame, error));
        frame_measure_bounds(frame);
        assert_same_frame(frame, back);
        frame_destroy(frame);
        frame_destroy(back);
        text_free(&file);
    }
}

TEST(every_attribute_reads_back_with_its_name_type_and_bits) {
    static const size_t sizes[] = {0, 1, 3, FRAME_BLOCK_ROWS + 5};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        round_trip(EVERYTHING, COUNT_OF(EVERYTHING), sizes[i], error);
        round_trip(POSITIONS, COUNT_OF(POSITIONS), sizes[i], error);
        round_trip(LOOKALIKES, COUNT_OF(LOOKALIKES), sizes[i], error);
        round_trip(DOUBLES, COUNT_OF(DOUBLES), sizes[i], error);
        round_trip(DOUBLES + 1, 1, sizes[i], error);
    }
}

TEST(the_most_attributes_with_the_longest_names_read_back) {
    Attribute attributes[FRAME_MAX_ATTRIBUTES] = {{"P", ATTRIBUTE_VEC3, ROLE_NONE}};
    for (int i = 1; i < FRAME_MAX_ATTRIBUTES; i++) {
        snprintf(attributes[i].name, FRAME_NAME_CAPACITY, "a%062d", i);
        attributes[i].type = ATTRIBUTE_VEC4;
    }
    Frame *frame = make_frame(attributes, FRAME_MAX_ATTRIBUTES, 20, error), *back;
    for (size_t i = 0; i < FORMAT_COUNT && FORMATS[i]->write; i++) {
        Text file = {0};
        assert_ok(encode(FORMATS[i], &frame->source, &file, error));
        assert_ok(format_parse(&file, "frame", &back, NULL, error));
        assert_same_frame(frame, back);
        frame_destroy(back);
        text_free(&file);
    }
    frame_destroy(frame);
}

typedef struct Dribble {
    FrameSource source;
    const Frame *frame;
    size_t fetches;
} Dribble;

static Status scan_in_dribbles(FrameSource *source, AttributeMask wanted, FrameVisitor *visit,
                               void *context, Error *error) {
    Dribble *dribble = (Dribble *)source;
    dribble->fetches += (size_t)__builtin_popcountll(wanted);
    for (FrameBlock run = {0}; run.first < source->info.count; run.first += run.rows) {
        run.rows = size_min(run.rows % 11 + 1, source->info.count - run.first);
        for (size_t i = 0; i < source->info.attribute_count; i++)
            run.columns[i] = (const char *)dribble->frame->columns[i] +
                             run.first * attribute_row_bytes(source->info.attributes[i].type);
        TRY(frame_visit_run(&source->info, wanted, &run, visit, context, error));
    }
    return STATUS_OK;
}

TEST(block_sizes_change_no_byte_and_only_the_radius_is_fetched_twice) {
    Frame *frame = make_frame(EVERYTHING, COUNT_OF(EVERYTHING), 3001, error);
    for (size_t i = 0; i < FORMAT_COUNT && FORMATS[i]->write; i++) {
        Dribble dribble = {{frame->source.info, scan_in_dribbles}, frame, 0};
        Text whole = {0}, pieced = {0};
        assert_ok(encode(FORMATS[i], &frame->source, &whole, error));
        assert_ok(encode(FORMATS[i], &dribble.source, &pieced, error));
        assert_int_equal(whole.length, pieced.length);
        assert_memory_equal(whole.bytes, pieced.bytes, whole.length);
        assert_int_equal(dribble.fetches,
                         COUNT_OF(EVERYTHING) + (FORMATS[i] == format_find("usdc")));
        text_free(&whole);
        text_free(&pieced);
    }
    frame_destroy(frame);
}

TEST(every_truncated_frame_is_refused) {
    Frame *frame = make_frame(EVERYTHING, 6, 3, error), *back = NULL;
    for (size_t i = 0; i < FORMAT_COUNT && FORMATS[i]->write; i++) {
        Text file = {0};
        assert_ok(encode(FORMATS[i], &frame->source, &file, error));
        for (size_t size = 0; size < file.length; size++) {
            char *prefix = memory_allocate(size, 1);
            memcpy(prefix, file.bytes, size);
            assert_fails(FORMATS[i]->read(prefix, size, "cut", &back, error), STATUS_INVALID,
                         "cut:");
            assert_null(back);
            memory_free(prefix);
        }
        text_free(&file);
    }
    frame_destroy(frame);
}

TEST(what_a_format_cannot_hold_is_refused_by_name) {
    Text file = {0};
    FrameSource huge = {
        {.count = UINT64_C(1) << 31, .attribute_count = 1, .attributes = {POSITIONS[0]}}};
    assert_fails(encode(format_find("bgeo"), &huge, &file, error), STATUS_INVALID,
                 "bgeo holds at most 2147483647 particles");
    assert_fails(encode(format_find("vtp"), &huge, &file, error), STATUS_INVALID, "vtp holds");
    assert_ok(format_check(format_find("usdc"), &huge.info, error));
    Frame *frame = make_frame(EVERYTHING, 3, 2, error);
    assert_fails(encode(format_find("usdc"), &frame->source, &file, error), STATUS_INVALID,
                 "usdc cannot hold particles without positions");
    assert_ok(format_check(format_find("ply"), &frame->source.info, error));
    frame->source.info.attributes[0] = (Attribute){"it's", ATTRIBUTE_FLOAT, ROLE_NONE};
    assert_fails(encode(format_find("npy"), &frame->source, &file, error), STATUS_INVALID, "it's");
    assert_null(format_find("csv"));
    frame_destroy(frame);
}

static int code_of(float linear) {
    unsigned char codes[3];
    srgb_encode((const float[]){0, linear, 1}, 1, (char *)codes, 3);
    assert_true(codes[0] == 0 && codes[2] == 255);
    return codes[1];
}

static int code_by_formula(double linear) {
    return (int)(255 *
                     (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055) +
                 0.5);
}

TEST(colour_gets_the_nearest_srgb_code) {
    for (int code = 0; code < 255; code++) {
        assert_int_equal(code_of(srgb_levels()[code]), code);
        float edge = (float)srgb_decode((code + 0.5) / 255);
        const float near[] = {nextafterf(edge, 0), edge, nextafterf(edge, 1)};
        for (size_t i = 0; i < COUNT_OF(near); i++)
            assert_int_equal(code_of(near[i]), code_by_formula(near[i]));
    }
    for (int i = 0; i <= 100000; i++)
        assert_int_equal(code_of((float)i / 100000), code_by_formula((float)i / 100000));
    assert_int_equal(code_of(-3), 0);
    assert_int_equal(code_of(INFINITY), 255);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_attribute_reads_back_with_its_name_type_and_bits),
        cmocka_unit_test(the_most_attributes_with_the_longest_names_read_back),
        cmocka_unit_test(block_sizes_change_no_byte_and_only_the_radius_is_fetched_twice),
        cmocka_unit_test(every_truncated_frame_is_refused),
        cmocka_unit_test(what_a_format_cannot_hold_is_refused_by_name),
        cmocka_unit_test(colour_gets_the_nearest_srgb_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
