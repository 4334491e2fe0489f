/* Translation alone. What the translated kernels compute is tested in e2e/test_kernels.py. */
#include "base/directory.h"
#include "base/draft.h"
#include "dialect/dialect.h"
#include "unit.h"

#include <stdlib.h>
#include <unistd.h>

#define BIT(builtin) ((DialectAttributes)1 << (builtin))
#define MAIN(body) "void main() { uint id = TDIndex(); " body " }"

static const DialectAttributes RGB = BIT(BUILTIN_CD), ALPHA = BIT(BUILTIN_ALPHA),
                               HEAT = BIT(BUILTIN_COUNT);

static const Value NUMBER = {.components = 1, .numbers = {1.5}}, ZERO = {.components = 1};
static const Value VECTORS[] = {{.components = 3}, {.components = 3}};
static const Uniform UNIFORMS[] = {
    {"number", "s.json:2:1: number", .parts = &NUMBER, .part_count = 1},
    {"vector", "s.json:3:1: vector", .parts = VECTORS, .part_count = 1},
    {"list", "s.json:4:1: list", .parts = VECTORS, .part_count = 2, .outer_length = 2},
    {"zero", "s.json:5:1: zero", .parts = &ZERO, .part_count = 1},
};
static const SceneKernel KERNEL = {"k.glsl", "s.json:1:1: kernel", UNIFORMS, COUNT_OF(UNIFORMS)};
static const CustomAttribute CUSTOM = {.attribute = {"heat", ATTRIBUTE_FLOAT, ROLE_NONE}};
static const Scene SCENE = {.path = "s.json",
                            .kernels = &KERNEL,
                            .kernel_count = 1,
                            .neighbors = {.radius = {.given = true}, .most = 12},
                            .attributes = &CUSTOM,
                            .attribute_count = 1};

static char folder[] = "/tmp/lodestone-test-XXXXXX";

static int enter_folder(void **state) {
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static Status remove_entry(void *context, const char *name, Error *error) {
    (void)context;
    return directory_remove_entry(name, error);
}

static int remove_folder(void **state) {
    (void)state;
    Error error = {0};
    return directory_list(".", remove_entry, NULL, &error) != STATUS_OK ||
           directory_remove_entry(folder, &error) != STATUS_OK;
}

static void save(const char *path, const char *text, size_t length) {
    Error *error = &(Error){0};
    assert_ok(draft_save(&(DraftOptions){.path = path}, text, length, error));
}

static Status translate_in(const Scene *scene, const char *text, Dialect **dialect, Error *error) {
    save(KERNEL.path, text, strlen(text));
    return dialect_translate(&(DialectRequest){scene, .first_uniform_word = 10}, dialect, error);
}

static Status translate(const char *text, Dialect **dialect, Error *error) {
    return translate_in(&SCENE, text, dialect, error);
}

static Dialect *translated(const char *text) {
    Dialect *dialect;
    Error *error = &(Error){0};
    assert_ok(translate(text, &dialect, error));
    return dialect;
}

static uint64_t hash_of(const char *text) {
    Dialect *dialect = translated(text);
    uint64_t hash = dialect->hash;
    dialect_destroy(dialect);
    return hash;
}

static void assert_refused(const char *text, const char *words) {
    Dialect *dialect;
    Error *error = &(Error){0};
    if (translate(text, &dialect, error) == STATUS_OK)
        fail_test("accepted: %s", text);
    assert_null(dialect);
    assert_fails(error->status, STATUS_INVALID, words);
}

/* The hash covers exactly the preprocessed tokens, so it shows two texts to mean the same. */
TEST(the_preprocessor_follows_the_rules_of_c) {
    static const char *const CASES[][2] = {
        {"#define A B\n#define B 2\nA\n#undef B\n#define B 3\nA", "2 3"},
        {"#define F(x, y) (x) * (y)\nF(sin(1), F(2, 3))", "(sin(1)) * ((2) * (3))"},
        {"#define F (x)\n#define x 1\nF", "(1)"},
        {"#define sin(x) sin(-x)\nsin(sin(1))", "sin(-sin(-1))"},
        {"#define sin cos\n#define cos sin\nsin(1) cos(1)", "sin(1) cos(1)"},
        {"#define id(x) x\nid + id\n(2)", "id + 2"},
        {"#define G F\n#define F(x) x\n#define NONE() 4\nG(3) NONE()", "3 4"},
        {"#define J(a, b, c) a##b##c\n#define N 3\nJ(1, , 2) J(, , ) J(N, , ) J(v, ec, 3)(0)",
         "12 3 vec3(0)"},
        {"#define J(a, b) a ## b\n#define K(a, b) J(a, b)\n#define N 3\nK(vec, N)(1)", "vec3(1)"},
        {"#define F(a, b) a b\nF(1,\n#if 0\n2\n#else\n3\n#endif\n)", "1 3"},
        {"#define LONG 1 \\\r\n + /* \n */ 2\nLO\\\nNG // \\\n hidden", "1 + 2"},
        {"#if 1 + 2 * 3 == 7 && (1 << 4) > 0x0f && -1 < 0 && 7 % 4 >= 3u\n1\n#endif", "1"},
        {"#if defined X || !defined(LODESTONE) || UNSET\n1\n#elif 0 && 1 / 0\n2\n#else\n3\n#endif",
         "3"},
        {"#ifdef X\n#if (\n#error 'no\n#else\n$\n#endif\n#elif 1\n1\n#elif 1\n2\n#endif", "1"},
        {"#version 460 core\n # \n#extension GL_X : enable\n#pragma x\n#line 90\n__LINE__", "7"},
        {"1e+3-1 0xe+1 .5.x\xC2\xA0+\xE3\x80\x80+ // \xFF\n", "1e+3 - 1 0xe + 1 .5 .x + +"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char *text = text_format(MAIN("\n%s\n"), CASES[i][0]);
        char *expanded = text_format(MAIN("%s"), CASES[i][1]);
        if (hash_of(text) != hash_of(expanded))
            fail_test("%s is not %s", CASES[i][0], CASES[i][1]);
        memory_free(text);
        memory_free(expanded);
    }
    assert_int_not_equal(hash_of(MAIN("id ++ id;")), hash_of(MAIN("id + + id;")));
}

TEST(a_struct_may_share_a_member_name_with_a_uniform_block) {
    Dialect *dialect = translated(
        "uniform B { vec3 vector; } b; struct S { vec4 vector; };" MAIN("Color[id] = b.vector;"));
    assert_int_equal(dialect->uniform_words, 3);
    assert_int_equal(dialect->writes, RGB);
    dialect_destroy(dialect);
}

TEST(guards_and_pragma_once_end_a_circle) {
    const char *guarded = "#ifndef G\n#define G\n#include \"once\"\nfloat a;\n#endif";
    const char *once = "#pragma once\n#include <guarded.glsl>\n#include \"./once.glsl\"\nfloat b;";
    save("guarded.glsl", guarded, strlen(guarded));
    save("once.glsl", once, strlen(once));
    assert_int_equal(hash_of("#include \"guarded.glsl\"\n#include \"once\"\n" MAIN("")),
                     hash_of("float b; float a;" MAIN("")));
}

TEST(every_way_of_writing_is_seen) {
    static const char *const WRITES[] = {
        MAIN("heat[id] = 1.0;"),
        MAIN("oTDPoint_heat[TDIndex()].x *= 2.0;"),
        MAIN("if (id > 0u) ++heat[id];"),
        MAIN("if (id > 0u) {} else ((heat[id])).x--;"),
        MAIN("modf(1.5, heat[id]);"),
        MAIN("for (int heat = 0; heat < 2; heat++) if (true) id++; else id--; heat[id] = 1.0;"),
        MAIN("{ float heat[2]; } heat[id] = 1.0;"),
        MAIN("float heat = (heat[id] = 1.0);"),
        "#define SET(a) a[id] = 1.0\n" MAIN("SET(heat);"),
        "void set(float a, inout float b) {}" MAIN("set(1.0, heat[id]);"),
        "float heat(float heat[2]) { return 1.0; }" MAIN("heat[id] = 1.0;"),
        "void b(); void a() { b(); }" MAIN("a();") "void b() { heat[0] = 1.0; }",
    };
    static const char *const NONE[] = {
        MAIN("float x = heat[id]; x = (heat[id]) == 1.0 ? abs(heat[id]) : x;"),
        MAIN("float heat[2]; heat[id] = 1.0;"),
        MAIN("for (float a, heat[2]; a < 1.0;) if (true) a++; else heat[id] = 1.0;"),
        "struct S { float heat[2]; } s;" MAIN("s.heat[id] = 1.0;"),
        "void set(float a, out float b) {}" MAIN("float x; set(heat[id], x);"),
        "void unused() { heat[0] = 1.0; force[0].x = 1.0; lodestone_kill(); }" MAIN(""),
    };
    for (size_t i = 0; i < COUNT_OF(WRITES) + COUNT_OF(NONE); i++) {
        const char *text = i < COUNT_OF(WRITES) ? WRITES[i] : NONE[i - COUNT_OF(WRITES)];
        Dialect *dialect = translated(text);
        if (dialect->writes != (i < COUNT_OF(WRITES) ? HEAT : 0) || dialect->writes_force ||
            dialect->kills)
            fail_test("wrong writes: %s", text);
        dialect_destroy(dialect);
    }
}

#define READ(row) "force[id] = TDIn_P(0, " row ");"

TEST(the_rows_that_a_kernel_reads_are_told_apart) {
    static const struct {
        RowReads reads;
        const char *text;
        bool sweeps;
    } CASES[] = {
        {ROWS_OWN, MAIN("force[id] = TDIn_P() + P[id] + TDIn_P(id) + TDIn_P(1, 3);")},
        {ROWS_OWN, MAIN("int i = int((id));" READ("i") READ("gl_GlobalInvocationID.x"))},
        {ROWS_OWN, "vec3 at(int i) { return P[i]; }" MAIN("force[id] = at(int(id));")},
        {ROWS_OWN, "vec3 unused() { return TDIn_P(0, 5); }" MAIN("")},
        {ROWS_UNKNOWN, MAIN(READ("id + 0u") READ("id + 1u - 1u") READ("(id + 1u) - 1u"))},
        {ROWS_UNKNOWN, MAIN(READ("min(id, TDNumElements() - 1u)") READ("id % TDNumElements()"))},
        {ROWS_UNKNOWN, MAIN("uint x = id % 8u, y = id / 8u;" READ("y * 8u + x"))},
        {ROWS_UNKNOWN, MAIN(READ("uint(float(id) + 0.5)") READ("TDIn_id()") READ("int(heat[id])"))},
        {ROWS_UNKNOWN, MAIN("float f = id;" READ("uint(f)"))},
        {ROWS_UNKNOWN, MAIN(READ("gl_GlobalInvocationID.y"))},
        {ROWS_UNKNOWN, MAIN("uint i = id; if (heat[id] > 0.0) i = 0u;" READ("i"))},
        {ROWS_UNKNOWN, "void move(inout uint i) { i *= 2u; }" MAIN("move(id);" READ("id"))},
        {ROWS_UNKNOWN, "vec3 at(uint i) { return P[i]; }" MAIN("at(id); at(id / 2u);")},
        {ROWS_UNKNOWN, "uint TDIndex() { return 1u; }" MAIN(READ("id"))},
        {ROWS_UNKNOWN, MAIN(READ("id + uint(vector.x)"))},
        {ROWS_UNKNOWN, MAIN("if (id > 2u && number > 2.0) {" READ("id + 1u") "}")},
        {ROWS_UNKNOWN, MAIN("if (number < 2.0) return;" READ("id + 1u"))},
        {ROWS_UNKNOWN, MAIN("force[id] = number > 2.0 ? TDIn_P(0, 0) : vec3(0.0);")},
        {ROWS_UNKNOWN, "vec3 lead() { return P[0]; }" MAIN("if (false) force[id] = lead();")},
        {ROWS_OTHER, MAIN(READ("0"))},
        {ROWS_OTHER, MAIN("force[id] = P[id ^ 1u];")},
        {ROWS_OTHER, MAIN(READ("(id + 1u) % TDNumElements()"))},
        {ROWS_OTHER, MAIN(READ("id + uint(number)"))},
        {ROWS_OTHER, MAIN(READ("id > 0u ? id - 1u : id"))},
        {ROWS_GATED, MAIN("if (number > 2.0) heat[id] = 1.0; if (heat[id] > 0.0)" READ("id - 1u"))},
        {ROWS_OTHER, MAIN("for (int k = -1; k <= 1; k++)" READ("int(id) + k"))},
        {ROWS_OTHER, MAIN(READ("uint(lodestone_random(0u) * 9.0)"))},
        {ROWS_OWN, MAIN("if (lodestone_alive(id + 1u)) heat[id] = 1.0;")},
        {ROWS_UNKNOWN, "uint take(); uint i = TDIndex();" MAIN(
                           "take();" READ("i")) "uint take() { return (i) *= 2u; }"},
        {ROWS_UNKNOWN, MAIN("switch (int(number)) { case 7:" READ("id + 1u") "}")},
        {ROWS_UNKNOWN, MAIN("for (int k = 1; k <= zero; k++)" READ("id + k"))},
        {ROWS_UNKNOWN, MAIN("if (number > 1.0) {} else " READ("id + 1u"))},
        {ROWS_GATED, MAIN("if (heat[id] > 9.0) return;" READ("id + 1u"))},
        {ROWS_OTHER, MAIN("if (number > 1.0 && id > 0u)" READ("id - 1u"))},
        {ROWS_OTHER,
         MAIN("if (number == 0.0) return; uint j = 0u; while (j < TDNumElements()) {" READ(
             "j") "j++; }"),
         true},
        {ROWS_OTHER, "vec3 at(ivec2 c, ivec2 d) { ivec2 o = c + d; return P[o.y * 8 + o.x]; }" MAIN(
                         "at(ivec2(id % 8u, id / 8u), ivec2(0, -1));")},
        {ROWS_OTHER,
         MAIN("uint n = TDNumElements(); for (uint j = 0u; j < n; ++j) if (j != id)" READ("j")),
         true},
        {ROWS_OTHER, MAIN("for (uint j = id + 1u; j < TDInputNumPoints(0); j += 1u)" READ("j")),
         true},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Dialect *dialect = translated(CASES[i].text);
        if (dialect->others.rows != CASES[i].reads)
            fail_test("%d is not %d: %s", dialect->others.rows, CASES[i].reads, CASES[i].text);
        assert_int_equal(dialect->others.sweeps, CASES[i].sweeps);
        assert_int_equal(dialect->reads_of_others == 0, CASES[i].reads == ROWS_OWN);
        dialect_destroy(dialect);
    }
}

#define EACH "lodestone_for_neighbors"

TEST(neighbours_are_other_rows) {
    static const struct {
        const char *text, *glsl;
        bool meets, lists, reads;
    } CASES[] = {
        {MAIN(EACH "(j)" READ("j")), "LS_FOR_NEIGHBORS(j)", true, false, true},
        {MAIN(EACH "(uint ls_j) if (heat[id] > 0.0) force[id] = P[ls_j];"),
         "LS_FOR_NEIGHBORS( ls_user0_ls_j)", true, false, true},
        {MAIN(EACH "(id) {}" READ("id")), "LS_FOR_NEIGHBORS(id)", true},
        {MAIN("for (uint i = id; i == id;)" EACH "(j) {}" READ("id")), "", true},
        {"vec3 at(int i) { return P[i]; }" MAIN(EACH "(j)" EACH "(k) at(int(k));"), "", true, false,
         true},
        {MAIN("heat[id] = TDIn_NumNebrs(0, id + 1u);"), "ls_neighbor_count(row)", false, true},
        {MAIN("heat[id] = TDIn_Nebr() + cTDArraySize_Nebr;"), "+ 12u", false, true},
        {MAIN("if (NumNebrs[id] > 0u)" READ("Nebr[id * 12u]")), "", false, true, true},
        {MAIN("uint j = TDIn_Nebr(0, id, 1);" READ("j")), "ls_neighbor(row, element)", false, true,
         true},
        {"void unused() {" EACH "(j) P[j]; TDIn_Nebr(); }" MAIN(""), "for(uint j = 0u; false;)"},
        {"void " EACH "(uint j) {}" MAIN(EACH "(id); uint Nebr[1];" READ("id") "Nebr[0] = 1u;"),
         "ls_user0_" EACH "(id)"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Dialect *dialect = translated(CASES[i].text);
        if (dialect->meets_neighbors != CASES[i].meets ||
            dialect->lists_neighbors != CASES[i].lists ||
            dialect->others.rows != (CASES[i].reads ? ROWS_OTHER : ROWS_OWN) ||
            dialect->reads_of_others != (CASES[i].reads ? BIT(BUILTIN_P) : 0) ||
            !strstr(text_string(&dialect->glsl), CASES[i].glsl))
            fail_test("%s became %s", CASES[i].text, text_string(&dialect->glsl));
        dialect_destroy(dialect);
    }
}

TEST(neighbours_need_their_key_unless_the_name_is_the_scenes) {
    static const char *const USES[] = {MAIN(EACH "(j) {}"), MAIN("TDIn_Nebr();"),
                                       MAIN("NumNebrs[id];"), MAIN("cTDArraySize_Nebr;")};
    Scene scene = SCENE;
    scene.neighbors = (Neighbors){0};
    Dialect *dialect;
    for (size_t i = 0; i < COUNT_OF(USES); i++)
        assert_fails(translate_in(&scene, USES[i], &dialect, error), STATUS_INVALID,
                     "add \"neighbors\": {\"radius\"");
    scene.attributes = &(const CustomAttribute){.attribute = {"Nebr", ATTRIBUTE_UINT, ROLE_NONE}};
    assert_ok(translate_in(&scene, MAIN("Nebr[id] = TDIn_Nebr() + 1u;"), &dialect, error));
    assert_int_equal(dialect->writes, HEAT);
    assert_false(dialect->lists_neighbors);
    dialect_destroy(dialect);
}

TEST(only_the_attributes_in_use_are_marked) {
    const struct {
        const char *text;
        DialectAttributes reads, writes;
    } cases[] = {
        {MAIN("force[id] = TDIn_P(1, 0) * TDIn_weight(1u, 0);"), 0, 0},
        {"const int FROM = 2 - 1;" MAIN("PartForce[id] = TDIn_P(FROM, 0);"), 0, 0},
        {MAIN("force[id] = TDIn_P(id, 0) + TDInPoint_PartVel();"), BIT(BUILTIN_P) | BIT(BUILTIN_V)},
        {MAIN("Cd[id] = vec3(1.0);"), RGB, RGB},
        {MAIN("Cd[id] *= 0.5;"), RGB, RGB},
        {MAIN("Color[id].rgb = vec4(TDIn_Cd(), 1.0).bgr;"), RGB, RGB},
        {MAIN("Cd[id] = vec4(1.0);"), RGB | ALPHA, RGB | ALPHA},
        {MAIN("Color[id] *= 0.5;"), RGB | ALPHA, RGB | ALPHA},
        {MAIN("Color[id].a = TDIn_Cd().r;"), RGB | ALPHA, ALPHA},
        {MAIN("vec4 c = TDIn_Cd(); Cd[id] = c.rgb;"), RGB | ALPHA, RGB},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Dialect *dialect = translated(cases[i].text);
        if (dialect->reads != cases[i].reads || dialect->writes != cases[i].writes ||
            dialect->writes_force != !cases[i].writes)
            fail_test("wrong attributes: %s", cases[i].text);
        dialect_destroy(dialect);
    }
}

TEST(uniforms_in_use_take_consecutive_words) {
    Dialect *dialect = translated("uniform vec3 unused, list[4], vector;" MAIN("list; number;"));
    assert_int_equal(dialect->uniform_count, 2);
    assert_int_equal(dialect->uniform_words, 7);
    assert_ptr_equal(dialect->uniforms[0].uniform, &UNIFORMS[2]);
    assert_int_equal(dialect->uniforms[0].first_word, 10);
    assert_int_equal(dialect->uniforms[1].first_word, 16);
    dialect_destroy(dialect);
}

TEST(mistakes_name_their_line_and_cause) {
    static const char *const CASES[][2] = {
        {"", "k.glsl:1: the kernel has no \"void main()\""},
        {"\n/* never", "k.glsl:2: this comment never ends"},
        {"\n\nfloat a\xEF\xBC\x9B", "k.glsl:3: \"\xEF\xBC\x9B\" (U+FF1B) is not allowed"},
        {"float \x1B;", "0x1B is not text\n     1 | float ?;"},
        {"void main() {\n sin(1.0;\n}", "k.glsl:2: syntax error: \"(\" has no matching \")\""},
        {"void main() {}\n}", "k.glsl:2: syntax error: \"}\" closes nothing"},
        {MAIN("\nvec3 p = TDIn_P()\np.x++;"), "k.glsl:2: syntax error: \";\" or an operator"},
        {"\n#if 1\n", "k.glsl:2: #if has no #endif"},
        {"#endif", "#endif has no #if"},
        {"#if 1\n#else\n#elif 1\n#endif", "k.glsl:3: #elif comes after #else"},
        {"#if 1.5\n#endif", "whole numbers"},
        {"#if 1 / 0\n#endif", "whole numbers"},
        {"#error too old", "#error\n     1 | #error too old"},
        {"#import x", "unknown directive"},
        {"#define F(a,) a", "parameters of \"F\""},
        {"#define F(a) a\n\nF(1, 2)", "k.glsl:3: the macro \"F\" takes 1 argument"},
        {"#define F(a) a\nF(1", "lacks its \")\""},
        {"#define F(a) a ## +\nF(1)", "## cannot join"},
        {"\n#include \"gone.glsl\"", "k.glsl:2: cannot find the include \"gone.glsl\""},
        {"\n#include \"k.glsl\"", "k.glsl:2: circular include"},
        {"#include k.glsl", "needs a file name"},
        {"#define H haet[id]\n" MAIN("H = 1.0;"), "k.glsl:2: unknown attribute \"haet\"; did you "
                                                  "mean \"heat\"? to declare it"},
        {MAIN("TDIn_heat(1, 0);"), "\"heat\" of input 1, the attractors"},
        {MAIN("TDIn_P(2, id);"), "there is no input 2"},
        {MAIN("TDIn_P(1);"), "takes an input and then a row"},
        {MAIN("PartId[id] = 1;"), "\"PartId\" cannot be written"},
        {MAIN("P = vec3(0);"), "write P[TDIndex()]"},
        {MAIN("flaot x;"), "unknown type \"flaot\""},
        {MAIN("TDSimplexNois(vec2(0));"), "did you mean \"TDSimplexNoise\"?"},
        {MAIN("ls_self.P;"), "\"ls_self\" is not declared"},
        {MAIN("a; numbr;"), "\"numbr\" is not declared; did you mean \"number\"?"},
        {"\nuniform float gain;" MAIN("gain;"), "k.glsl:2: the uniform \"gain\" has no value"},
        {"uniform int number;" MAIN("number;"), "whole numbers of 32 bits (s.json:2:1: number)"},
        {"uniform vec4 vector;" MAIN("vector;"), "type vec4, but the scene gives 3 numbers"},
        {"uniform vec3 list[1];" MAIN("list;"), "type vec3[1], but the scene gives 6 numbers"},
        {"uniform vec2 list[3];" MAIN("list;"), "in lists of another length"},
        {"uniform vec3 list[9999];" MAIN("list;"), "at most 16384 numbers"},
        {"uniform double number;" MAIN("number;"), "must be a float, int, uint or bool"},
        {"\nuniform samplerCube s;" MAIN(""), "k.glsl:2: \"samplerCube\": the only samplers"},
        {MAIN("texelFetch(sTD2DInputs[0], ivec2(0), 0);"), "samplers"},
        {"shared float x[4];" MAIN(""), "shared memory"},
        {"layout(std430, binding = 0) readonly buffer B { float x[]; };" MAIN(""), "buffers"},
        {"out vec4 colour;" MAIN(""), "no inputs or outputs"},
        {MAIN("barrier();"), "barriers"},
        {MAIN("atomicAdd(heat[0], 1.0);"), "atomic"},
        {MAIN("TDIn_NebrP(0, id, 1);"), "read theirs as in TDIn_P(0, TDIn_Nebr(0, id, k))"},
        {MAIN("Nebr[id * 12u] = 1u;"), "\"Nebr\" cannot be written"},
        {MAIN("NumNebrs[id]++;"), "\"NumNebrs\" cannot be written"},
        {MAIN("lodestone_for_neighbors(i, j) {}"), "names one new variable"},
        {MAIN("lodestone_for_neighbors(int j) {}"), "names one new variable"},
        {MAIN("lodestone_for_neighbors(j) {} j;"), "\"j\" is not declared"},
        {MAIN("cTDArraySize_haet;"), "unknown attribute \"haet\"; did you mean \"heat\""},
        {MAIN("TDIn_trail(0, id, id % 4u);"), "{\"trail\": {\"type\": ..., \"size\": ...}}"},
        {MAIN("TDIn_trail(0, id, 0u);"), "unknown attribute \"trail\""},
        {MAIN("heat[id][0] = 1.0;"),
         "\"heat\" is one float, which has no such component; an array"},
        {MAIN("TDIn_P()[2 + 1];"), "\"P\" is one vec3"},
        {MAIN("TDInputNumPrims();"), "primitives"},
        {MAIN("oTDVert_N[id] = vec3(0);"), "vertices"},
        {MAIN("cTDQuadsType;"), "primitives"},
        {MAIN("I[id] = 0u;"), "index buffer"},
        {MAIN("cTDTemplateArraySize_heat;"), "Copy POP"},
        {MAIN("TDInputNumPoints_Trails();"), "extra outputs"},
        {MAIN("TDAttrib_heat();"), "GLSL MAT"},
        {MAIN("Nebr[id][0];"), "element k is TDIn_Nebr(0, id, k)"},
        {MAIN("TDDimensions();"), "did you mean \"TDDimension\"?"},
        {MAIN("cTDArraySizeVert_N;"), "vertices"},
        {MAIN("gl_LocalInvocationID.x;"), "work groups"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_refused(CASES[i][0], CASES[i][1]);
}

static void assert_repetition_refused(const char *start, const char *piece, int count,
                                      const char *words) {
    Text text = {0};
    text_append(&text, start);
    while (count-- > 0)
        text_append(&text, piece);
    assert_refused(text_string(&text), words);
    text_free(&text);
}

TEST(limits_are_refused_by_name) {
    assert_repetition_refused("", "(", 300, "brackets are nested more than 256");
    assert_repetition_refused("", "#if 1\n", 300, "conditionals are nested more than 256");
    assert_repetition_refused("#if ", "-(", 9999, "whole numbers");
    assert_repetition_refused("", "long", 300, "longer than 960");
    assert_repetition_refused("", "          ", 400001, "k.glsl");
    assert_refused("#define A(x) x x x x x x x x\nA(A(A(A(A(A(A(1)))))))", "expand too far");
    assert_repetition_refused("", ";", 500001, "500000 tokens");
    assert_repetition_refused("", "for (int i;;)", 20000, "too involved");
    for (int i = 0; i < 33; i++) {
        char *name = text_format("%d", i), *text = text_format("#include \"%d\"", i + 1);
        save(name, text, strlen(text));
        memory_free(name);
        memory_free(text);
    }
    assert_refused("#include \"0\"", "31:1: includes are nested more than 32 deep");
}

TEST(every_prefix_is_translated_or_refused) {
    static const char TEXT[] =
        "#version 450\n#define T(a, b) a##b /* c */\n#if defined(T) && 2 > 1\n"
        "void main();\nlayout(local_size_x = 8) in;\nuniform B { vec3 list[2]; } b;\n#endif\n"
        "struct S { vec4 c; } s = S(vec4(0));\nfloat g[] = {1.0, 2e-3}, h;\n"
        "vec3 mix(S a, out float b) { return Cd[0]; }\n"
        "void main() { for (int i = 0; i < 2; i++) if (i > 0) T(C, d)[i] = b.list[i] * number; }";
    Status status = STATUS_INVALID;
    for (size_t length = 0; length < sizeof TEXT; length++) {
        Dialect *dialect;
        save(KERNEL.path, TEXT, length);
        status = dialect_translate(&(DialectRequest){&SCENE}, &dialect, error);
        if (status != STATUS_OK)
            assert_fails(status, STATUS_INVALID, "k.glsl:");
        dialect_destroy(dialect);
    }
    assert_int_equal(status, STATUS_OK);
}

TEST(compiler_messages_are_restated_in_the_users_names) {
    Dialect *dialect = translated("float f() { return f(); }\n" MAIN("f(1);"));
    error_replace(error, STATUS_INVALID,
                  "ls_source_0_0:2: 'ls_user0_f': not ls_td_TDIndex or ls_exact_sin\n"
                  "generated.glsl: Linking compute stage: Recursion detected: ls_user0_f( calling "
                  "ls_user0_f(");
    dialect_explain(&dialect, 1, error);
    assert_string_equal(error->message,
                        "k.glsl:2: 'f': not TDIndex or sin\n"
                        "     2 | " MAIN("f(1);") "\n"
                                                  "k.glsl:1: Recursion detected: f( calling f(\n"
                                                  "     1 | float f() { return f(); }");
    dialect_destroy(dialect);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_preprocessor_follows_the_rules_of_c),
        cmocka_unit_test(a_struct_may_share_a_member_name_with_a_uniform_block),
        cmocka_unit_test(guards_and_pragma_once_end_a_circle),
        cmocka_unit_test(every_way_of_writing_is_seen),
        cmocka_unit_test(the_rows_that_a_kernel_reads_are_told_apart),
        cmocka_unit_test(neighbours_are_other_rows),
        cmocka_unit_test(neighbours_need_their_key_unless_the_name_is_the_scenes),
        cmocka_unit_test(only_the_attributes_in_use_are_marked),
        cmocka_unit_test(uniforms_in_use_take_consecutive_words),
        cmocka_unit_test(mistakes_name_their_line_and_cause),
        cmocka_unit_test(limits_are_refused_by_name),
        cmocka_unit_test(every_prefix_is_translated_or_refused),
        cmocka_unit_test(compiler_messages_are_restated_in_the_users_names),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
