"""Exact math at the level of shaders: agreement, accuracy, corners and refusals."""

import re
import subprocess

import exact_accuracy
import exact_agreement
import numpy as np
import pytest
from drivers import DRIVERS
from harness import FULL, ROOT, tuning

import shaders

SUITES = exact_agreement.suites(range(exact_agreement.KERNELS if FULL else 3))
INF, NAN = np.inf, np.nan
# The last is the way of GPUs, under the optimiser that Mesa's drivers for them share.
DRIVERS_AND_WAYS = DRIVERS | {"lavapipe26, fused": DRIVERS["lavapipe26"] | tuning(division=1)}


@pytest.fixture(scope="module")
def env(environment):
    return environment | DRIVERS["lavapipe"]


@pytest.fixture(scope="module")
def table():
    return exact_agreement.inputs()


def flushed(values):
    return np.where(np.abs(values) < 2.0**-126, np.copysign(np.zeros_like(values), values), values)


def bits(values):
    """As exact math shows floats: one NaN, and no subnormals."""
    floats = flushed(np.array(values, np.float32, ndmin=1))
    return np.where(np.isnan(floats), np.uint32(0x7FC00000), floats.view(np.uint32))


def column(table, name):
    words = table[:, shaders.COLUMNS[name]].copy()
    return words.view(np.int32) if name in "ijk" else bits(words.view(np.float32)).view(np.float32)


def agreed_results(expressions, table, environment):
    results = {}
    for driver, selection in DRIVERS_AND_WAYS.items():
        shader = exact_agreement.shader_for(expressions, env=environment | selection)
        results[driver] = shader.run(table, len(expressions))
        lines = exact_agreement.differences(
            expressions, table, results[driver], results["lavapipe"]
        )
        assert not lines, "\n".join([driver, *lines])
    subprocess.run(["spirv-val", "--target-env", "vulkan1.2", "-"], input=shader.spirv, check=True)
    return results["lavapipe"]


@pytest.mark.parametrize("name", SUITES)
def test_every_driver_gives_the_pinned_bits(name, table, environment):
    results = agreed_results(SUITES[name], table, environment)
    assert exact_agreement.unpinned(name, SUITES[name], results) == []


def test_drivers_agree_on_kernels_that_are_not_pinned(table, environment):
    for seed in range(1000, 1200 if FULL else 1001):
        agreed_results(exact_agreement.generated_kernel(seed), table, environment)


def test_drivers_agree_where_a_sum_cancels_into_the_subnormals(environment):
    """Mesa turns `p + q < 0` into `p < -q`, which skips the flush, if the sum has no other use."""
    forms = [f"{name}(SUM)" for name in [*exact_agreement.UNARY, "bool", "int", "normalize"]]
    for name in exact_agreement.BINARY:
        forms += [f"{name}(SUM, 0.0)", f"{name}(0.0, SUM)", f"{name}(SUM, z)", f"{name}(z, SUM)"]
    forms += [f"SUM {sign} 0.0" for sign in exact_agreement.COMPARISONS]
    forms += ["clamp(SUM, 0.0, 1.0)", "smoothstep(0.0, z, SUM)", "refract(SUM, z, 1.0)"]
    forms += ["faceforward(c.xy, vec2(1, 1.01), vec2(x, y)).x"]
    # No two share a sum.
    sums = [form.replace("SUM", f"(x * {1 + n / 1000} + y)") for n, form in enumerate(forms)]
    generator = np.random.default_rng(6)
    x, y = generator.uniform(2, 2.9, (2, 256)) * 2.0**-126 * generator.choice([-1, 1], 256)
    table = shaders.rows(x=x, y=-y, z=generator.uniform(-2, 2, (256, 4)))
    faced = agreed_results(sums, table, environment)[-1]
    assert np.array_equal(faced, bits(-column(table, "z")))


def test_comparisons_with_zero_count_subnormals_as_zero(environment):
    least = np.float32(2.0**-126)
    near = [0, 1e-45, np.nextafter(least, np.float32(0)), least, least * 2, 1, INF, NAN]
    values = np.array([*near, *np.negative(near)], np.float32)
    orders = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
    results = agreed_results(
        [f"x {sign} 0.0" for sign in orders], shaders.rows(x=values), environment
    )
    for found, order in zip(results, orders.values(), strict=True):
        assert np.array_equal(found.ravel() != 0, order(flushed(values), 0))


def test_no_driver_foresees_a_result_that_is_always_the_same(table, environment):
    """One that did would fold the product with zero, and lose its sign or its NaN."""
    ones = ["step(x, x)", "step((0, 2.0), 2.0)", "pow((0, 1.0), x)", "pow(x, 0.0)", "float(i == i)"]
    results = agreed_results([f"w * ({one} - 1.0)" for one in ones], table, environment)
    with np.errstate(invalid="ignore"):
        assert (results == bits(column(table, "w") * 0)).all()


def test_drivers_differ_in_fast_math(table, environment):
    kernel = SUITES["kernel 0"]
    ordinary = table[-2048::4]
    first, second = (
        exact_agreement.shader_for(kernel, "fast", environment | DRIVERS[driver])
        .run(ordinary, len(kernel))
        .view(np.float32)
        for driver in ("lavapipe", "swiftshader")
    )
    assert np.any((first != second) & np.isclose(first, second, rtol=1e-5, atol=0))


def test_errors_are_within_the_documented_bounds(env):
    page = (ROOT / "docs" / "determinism.md").read_text()
    count = exact_accuracy.FULL_SAMPLES if FULL else 2**13
    for function, worst, where in exact_accuracy.worst_errors(count, env):
        assert worst <= function.ulps, (function.expression, worst, where)
        assert exact_accuracy.table_row(function) in page


def test_division_and_square_root_are_correctly_rounded(table, env):
    """Quotients next to a midpoint between floats are the hard ones."""
    generator = np.random.default_rng(2)
    divisors, quotients = generator.integers(2**23, 2**24, (2, 2**20 if FULL else 2**16))
    dividends = np.float32(divisors * (quotients + 0.5))
    inputs = np.concatenate([table, shaders.rows(x=dividends, y=divisors)])
    x, y = column(inputs, "x"), column(inputs, "y")
    got = shaders.evaluate(["x / y", "sqrt(x)", "x / 4.0", "x / 3.0"], inputs, env=env)
    with np.errstate(all="ignore"):
        for expression, exact in [
            ("x / y", np.float64(x) / y),
            ("x / 4.0", np.float64(x) / 4),
            ("x / 3.0", np.float64(x) / 3),
            ("sqrt(x)", np.sqrt(np.float64(x))),
        ]:
            # Rounded to 24 bits first and flushed afterwards, as products are.
            fraction, exponent = np.frexp(exact)
            rounded = np.ldexp(np.float64(np.float32(fraction)), exponent)
            np.testing.assert_array_equal(got[expression], bits(flushed(rounded)), expression)


GUESSES = """
float off(float guess, int ulps) { return intBitsToFloat(floatBitsToInt(guess) + ulps); }
// How many of 256 significands go wrong with a guess that is `ulps` off.
uint failures(uint first, int ulps) {
    uint count = 0u;
    for (uint t = 0u; t < 256u; t++) {
        uint fraction = (first + t) & 0xffffffu, b = fraction & 0x7fffffu | 0x800000u;
        float m = uintBitsToFloat(0x3f800000u + fraction);
        count += uint(ls_math_root_from(m, off(inversesqrt(m), ulps)) != uint(sqrt(m) * 8388608.0));
        uint reciprocal = ls_math_reciprocal_from(b, off(8388608.0 / float(b), ulps)), upper, lower;
        umulExtended(reciprocal, b, upper, lower);
        count += uint(upper + (lower >> 31) != 0x400000u || abs(int(lower)) > 4 * int(b));
    }
    return count;
}
"""


def test_a_devices_first_guess_leaves_no_trace(env):
    """Vulkan allows a guess to be 2.5 units off. A full run tries every significand."""
    errors = (-25, -3, 2, 25)
    firsts = (
        np.arange(2**16) * 256 if FULL else np.r_[np.arange(64) * 2**18, 2**23 - 255, 2**24 - 255]
    )
    inputs = np.concatenate([shaders.rows(i=firsts, k=np.full_like(firsts, k)) for k in errors])
    (failures,) = shaders.evaluate(["failures(u, k)"], inputs, GUESSES, env=env).values()
    assert not failures.any()


def test_whole_numbers_divide_to_the_right_whole_number(env):
    generator = np.random.default_rng(3)
    n = np.int64(2 ** generator.uniform(0, 20, 2**14))
    i = np.maximum(
        generator.integers(0, 2**24 - 2, len(n)) // n * n + generator.integers(-1, 2, len(n)), 0
    )
    expressions = ["floor(float(i) / float(j))", "mod(float(i), float(j))"]
    quotient, rest = shaders.evaluate(expressions, shaders.rows(i=i, j=n), env=env).values()
    np.testing.assert_array_equal(quotient, bits(i // n))
    np.testing.assert_array_equal(rest, bits(i % n))


# The expression, its arguments x and y (or i, j and k, if they are ints), and each result.
# fmt: off
CORNERS = {
    "x / y": [
        (6., 3., 2.), (0.1, 0.1, 1.), (1., 0., INF), (1., -0., -INF), (0., 0., NAN),
        (-1., INF, -0.),
    ],
    "sqrt(x)": [(4., 2.), (0., 0.), (-0., -0.), (-1., NAN), (INF, INF)],
    "inversesqrt(x)": [(4., .5), (0., INF), (INF, 0.)],
    "length(vec3(x, y, 0))": [(0., 0., 0.), (3., 4., 5.)],
    "normalize(vec2(x, y)).x": [(49., 0., 1.), (0., 0., NAN)],
    "pow(x, y)": [
        (0., 2., 0.), (0., 1.3, 0.), (0., -1.3, INF), (0., 0., 1.), (NAN, 0., 1.), (1., NAN, 1.),
        (2., 10., 1024.), (10., 7., 1e7), (3., 5., 243.), (10., -2., 0.01), (9., .5, 3.),
        (-2., 2., 4.), (-2., 5., -32.), (-1., 1e9, 1.), (-2., .5, NAN), (.5, INF, 0.),
        (INF, -.5, 0.), (-0., -7., -INF),
    ],
    "exp(x)": [(0., 1.), (-INF, 0.), (INF, INF), (-100., 0.), (89., INF), (NAN, NAN)],
    "exp2(x)": [(-126., 2.**-126), (127., 2.**127), (3., 8.), (128., INF)],
    "log(x)": [(1., 0.), (0., -INF), (-0., -INF), (-1., NAN), (INF, INF)],
    "log2(x)": [(8., 3.), (2.**-126, -126.)],
    "sin(x)": [(0., 0.), (-0., -0.), (np.pi / 2, 1.), (INF, NAN)],
    "cos(x)": [(0., 1.), (np.pi, -1.), (NAN, NAN)],
    "atan(x, y)": [
        (0., 0., 0.), (-0., -1., -np.pi), (1., 0., np.pi / 2), (1., INF, 0.), (NAN, NAN, NAN),
    ],
    "acos(x)": [(1., 0.), (-1., np.pi), (2., NAN)],
    "tanh(x)": [(1e30, 1.), (-INF, -1.)],
    "acosh(x)": [(1., 0.), (.5, NAN), (-1e9, NAN), (INF, INF)],
    "atanh(x)": [(-1., -INF), (1e20, NAN)],
    "min(x, y)": [(0., -0., -0.), (-0., 0., -0.), (NAN, 1., 1.), (1., NAN, 1.), (2., 1., 1.)],
    "max(x, y)": [(0., -0., 0.), (-0., 0., 0.), (NAN, 1., 1.), (1., NAN, 1.), (1., 2., 2.)],
    "fract(x)": [(-1e-10, 1 - 2.**-24), (-.25, .75), (3., 0.)],
    "round(x)": [(2.5, 2.), (3.5, 4.), (-.4, -0.), (2.**23 + 1, 2.**23 + 1)],
    "x * 0.0": [(-1., -0.), (INF, NAN)],
    "x + 0.0": [(-0., 0.)],
    "x - x": [(INF, NAN)],
    "x * y * 1e30": [(1e-30, 1e-10, 0.), (1e-40, 1e30, 0.)],
    "x * x - y": [(1 + 2.**-12, 1., 2.**-11)],
    "fma(x, x, -y)": [(1 + 2.**-12, 1., 2.**-11)],
    "x != y": [(NAN, NAN, 1), (0., -0., 0)],
    "x < y || x >= y": [(NAN, 1., 0)],
    "int(x)": [(1e20, 2**31 - 1), (-1e20, -(2**31)), (NAN, 0), (-2.7, -2)],
    "uint(x)": [(-2.7, 0), (1e20, 2**32 - 1), (NAN, 0), (3e9, 3 * 10**9)],
    "i / j": [(-7, 2, -3), (5, 0, 2**31 - 1), (-(2**31), -1, -(2**31))],
    "i % j": [(-7, 3, -1), (7, -3, 1), (5, 0, 5)],
    "u / v": [(5, 0, 2**32 - 1), (-1, 2, 2**31 - 1)],
    "u % v": [(5, 0, 5), (17, 5, 2)],
    "u << j": [(1, 33, 2), (1, -1, 2**31)],
    "bitfieldExtract(i, j, k)": [(240, 4, 4, -1), (-1, 28, 8, -1), (-1, 3, 0, 0), (112, 36, 4, 7)],
    "bitfieldInsert(0u, u, j, k)": [(-1, 4, 4, 0xF0), (-1, 28, 8, 0xF0000000), (5, 0, 32, 5)],
    "vec3(1, 2, 3)[i]": [(-1, 1.), (1, 2.), (99, 3.)],
    "TABLE[u]": [(7, 7.), (-1, 39.)],
    "unset(x > 0.0, x)": [(5., 5.), (-5., 0.)],
    "no_return(x > 0.0, a.xy).x": [(5., 5.), (-5., 0.)],
    "output_of(x > 0.0)[1].y": [(5., 3.), (-5., 0.)],
    "never_set.places[i].y": [(1, 0.)],
    "folded(x)": [(-1., 0.), (INF, NAN)],
}
# fmt: on


def test_ordinary_results_and_corners(env):
    cases = [(expression, case) for expression, group in CORNERS.items() for case in group]
    inputs = np.concatenate(
        [
            shaders.rows(**{name: [value] for name, value in zip(names, case[:-1], strict=False)})
            for _, case in cases
            for names in ["ijk" if isinstance(case[0], int) else "xy"]
        ]
    )
    got = shaders.evaluate(CORNERS, inputs, exact_agreement.DECLARATIONS, env=env)
    wrong = [
        (expression, case, hex(got[expression][row]))
        for row, (expression, case) in enumerate(cases)
        if got[expression][row]
        != (case[-1] % 2**32 if isinstance(case[-1], int) else bits(case[-1]))
    ]
    assert wrong == []


def test_conversions_and_roundings_match_numpy(table, env):
    x, i = column(table, "x"), column(table, "i")
    halves = i.astype(np.uint16).view(np.float16)
    normal = np.isfinite(x) & (x != 0)
    unit = np.clip(np.nan_to_num(x), -1, 1)
    with np.errstate(all="ignore"):
        expected = {
            "float(i)": bits(i),
            "float(u)": bits(i.view(np.uint32)),
            "ceil(x)": bits(np.ceil(x)),
            "trunc(x)": bits(np.trunc(x)),
            "roundEven(x)": bits(np.rint(x)),
            "whole_part(x)": bits(np.modf(x)[1]),
            "fraction_part(a.xy).x": bits(np.modf(x)[0]),
            "exponent_of(x)": np.where(normal, np.frexp(x)[1], 0).astype(np.uint32),
            "fraction_of(x)": bits(np.frexp(x)[0]),
            "ldexp(x, i % 100)": bits(flushed(np.ldexp(np.float64(x), np.fmod(i, 100)))),
            "unpackHalf2x16(u).x": bits(halves),
            "packHalf2x16(vec2(0, x)) >> 16": np.where(
                np.isnan(x), 0x7E00, np.float16(x).view(np.uint16)
            ),
            "unpackUnorm4x8(u).y": bits((i >> 8 & 255) / 255),
            "unpackSnorm4x8(u).w": bits(np.maximum(i >> 24, -127) / 127),
            "unpackUnorm2x16(u).x": bits((i & 65535) / 65535),
            "unpackSnorm2x16(u).y": bits(np.maximum(i >> 16, -32767) / 32767),
            "packUnorm4x8(vec4(0, 0, x, 0)) >> 16": np.rint(np.maximum(unit, 0) * 255),
            "packSnorm2x16(vec2(x, 0))": np.rint(unit * 32767).astype(np.int16).view(np.uint16),
        }
    declarations = exact_agreement.DECLARATIONS + (
        "int exponent_of(float p) { int e; frexp(p, e); return e; }\n"
        "float fraction_of(float p) { int e; return frexp(p, e); }\n"
    )
    for expression, words in shaders.evaluate(expected, table, declarations, env=env).items():
        np.testing.assert_array_equal(words, expected[expression], expression)


def test_formulas_mean_what_the_native_ones_do(env):
    """Each value is folded to one float by weights, so that a misplaced component shows."""
    weigh = "".join(
        f"float weigh(vec{n} p) {{ return dot(p, vec{n}(vec4(1, 2, 3, 5))); }}\n" for n in "234"
    )
    weigh += "".join(
        f"float weigh(mat{n} p) {{ return weigh(p * vec{n}(vec4(7, 3, 2, 1))); }}\n" for n in "234"
    )
    weigh += "float weigh(float p) { return p; }\n"
    others = ["mix(a, b, c)", "smoothstep(-1.0, 2.0, a)", "clamp(a, -0.5, 0.7)", "mod(a, b)"]
    others += ["sign(a)", "step(a, b)", "radians(a)", "degrees(a)"]
    expressions = [f"weigh({e})" for e in exact_agreement.OPERATIONS["geometry"] + others]
    values = np.random.default_rng(4).uniform(-2, 2, (4, 256, 4))
    inputs = shaders.rows(**dict(zip("xyzw", values, strict=True)))
    exact = shaders.evaluate(expressions, inputs, weigh, env=env)
    for expression, words in shaders.evaluate(expressions, inputs, weigh, "fast", env).items():
        close = np.isclose(exact[expression].view(np.float32), words.view(np.float32), 1e-3, 1e-4)
        assert close.mean() > 0.99, expression


def test_literal_arithmetic_is_pinned(env):
    """The compiler folds literals in doubles, and rounds once. Stand-ins run on the device."""
    folded = {
        "0.1 + 0.2": bits(0.1 + 0.2),
        "1e8 + 1.0 - 1e8": bits(1),
        "1.0 / 3.0 * 3.0": bits(1),
        "sqrt(2.0)": bits(2**0.5),
        "sin(1e22)": bits(-0.8522008497671888),
        "1e-30 * 1e-10": 0,
        "-7 % 3": 2**32 - 1,
        "-7 / 2": 2**32 - 3,
        "5 / 0": 2**31 - 1,
        "5u % 0u": 5,
    }
    calls = [
        f"{name}(X)" for name in exact_agreement.UNARY if re.match("a?(sin|cos|tan)|exp|log", name)
    ]
    calls += [
        "pow(X, 1.7)",
        "atan(X, 3.0)",
        "length(vec2(X))",
        "normalize(vec2(X, 1))",
        "distance(X, 1.0)",
    ]
    calls += ["dot(vec2(X), vec2(0.3))", "cross(vec3(X), vec3(1, 0.3, 7))", "reflect(X, 0.7)"]
    calls += ["refract(X, 0.7, 0.1)", "faceforward(X, 1.0, 1.0)"]
    stand_ins = ["ls_exact_" + call.replace("X", "0.7") for call in calls]
    at_run_time = [call.replace("X", "x") for call in calls]
    expressions = [*folded, *stand_ins, *at_run_time, "ls_exact_sin(1e22)"]
    got = shaders.evaluate(expressions, shaders.rows(x=[0.7]), env=env)
    assert [e for e in folded if got[e] != folded[e]] == []
    assert [a for a, b in zip(stand_ins, at_run_time, strict=True) if got[a] != got[b]] == []
    assert got["ls_exact_sin(1e22)"] == bits(np.sin(np.float64(np.float32(1e22))))


@pytest.mark.parametrize(
    ("extension", "global_line", "statement", "name"),
    [
        ("", "", "double q = p; p = float(q * q);", "double precision"),
        ("", "dvec2 wide;", "p = float(wide.x);", "double precision"),
        ("GL_ARB_gpu_shader_int64", "", "p = float(int64_t(p));", "a 64-bit integer"),
        ("GL_EXT_shader_explicit_arithmetic_types", "", "p = float16_t(p);", "half precision"),
        ("GL_KHR_shader_subgroup_arithmetic", "", "p = subgroupAdd(p);", "a subgroup operation"),
        ("GL_KHR_shader_subgroup_basic", "", "p = gl_SubgroupSize;", "a subgroup variable"),
        (
            "GL_EXT_shader_atomic_float",
            "shared float s;",
            "atomicAdd(s, p);",
            "an atomic operation on floats",
        ),
        (
            "GL_AMD_shader_trinary_minmax",
            "",
            "p = min3(p, p, p);",
            "an extension's built-in function",
        ),
        (
            "",
            "layout(binding = 2) uniform sampler2D t;",
            "p = textureLod(t, vec2(p), 0).x;",
            "a texture or image",
        ),
    ],
)
def test_what_cannot_be_exact_is_refused_by_name(extension, global_line, statement, name, env):
    declarations = f"{global_line}\nfloat f(float p) {{\n{statement}\nreturn p; }}"
    extensions = extension and f"#extension {extension} : require"
    with pytest.raises(shaders.ShaderError) as refusal:
        shaders.Shader(shaders.source(["f(x)"], declarations, extensions), env=env).compile()
    assert str(refusal.value) == (
        f"user.glsl:3: {name} cannot give the same bits on every device; "
        "avoid it, or use fast math\n"
    )


def disassemble(expressions, declarations, env):
    """{function name: its text}"""
    code = shaders.Shader(shaders.source(expressions, declarations), env=env).compile()
    text = subprocess.run(["spirv-dis", "-"], input=code, capture_output=True, check=True).stdout
    return dict(re.findall(r"%(\w+) = OpFunction (.*?)OpFunctionEnd", text.decode(), re.DOTALL))


def test_only_called_functions_remain_and_trusted_ones_get_no_guards(env):
    raw = """float ls_raw_f(const float p, const uint s) {
        return max(uintBitsToFloat(floatBitsToUint(p) >> s) * 0.0, float(s)) / 4.0; }"""
    functions = disassemble(["ls_raw_f(x, u) / 8.0", "u >> 3"], raw, env)
    library = {name for name in functions if name.startswith(("ls_math", "ls_native"))}
    assert library == {
        "ls_math_canonical_u1_",
        "ls_math_bits_to_float_u1_",
        "ls_math_float_to_bits_f1_",
    }
    assert not re.search("OpFunctionCall|OpBitwise|OpFDiv", functions["ls_raw_f_f1_u1_"])
    assert "OpBitwiseAnd" not in functions["main"]


STATEMENTS = """
struct Inner { mat2 m; bool flag; float list[2]; };
struct Outer { Inner inner[2]; ivec2 count; };
const Inner FIRST = Inner(mat2(1, 0, 0.5, 2), true, float[](0.0, 3.0));
Outer state = Outer(Inner[](FIRST, FIRST), ivec2(1));
vec2 history[64];
Inner choose(const Inner p, Inner q, bool first) { return first ? p : q; }
void swap(inout float p, inout float q) { float t = p; p = q; q = t; }
float statements(vec4 p, int at, uint mode) {
    Inner other = FIRST;
    other.m++;
    other.m[at][mode] *= p.x;
    other.m *= other.m;
    other.list[at]--;
    state.inner[at] = choose(FIRST, other, p.y < 0.0 && p.z > -1.0 || mode == 2u);
    history[at * 30] = p.zw;
    p.zyx[at] = history[mode].y;
    p.wx /= 3.0;
    swap(p[at], state.inner[1].list[mode]);
    float sum = float(state.inner[0] == other) + float(other.list != FIRST.list) * 2.0;
    switch (mode) {
    case 0u: sum += float(other.m == FIRST.m); break;
    case 1u: sum -= mat3(other.m)[at + 1].y;
    default: sum += other.list.length();
    }
    int turns = 0;
    do {
        if (++turns == 2) continue;
        sum += dot(p, vec4(turns, 0, -1, 0.5)) + state.inner[turns & 1].m[1].x;
    } while (turns < 3);
    return sum + modf(p.x, state.inner[at].list[0]) + state.inner[at].list[0];
}
"""


def test_statements_and_aggregates_keep_their_meaning(environment):
    generator = np.random.default_rng(5)
    indices = generator.integers(0, 2, (2, 256))
    inputs = shaders.rows(x=generator.uniform(-2, 2, (256, 4)), i=indices[0], j=indices[1])
    defined = STATEMENTS.replace("history[at * 30]", "history[mode] = vec2(0); history[at * 30]")
    runs = [(STATEMENTS, "exact", driver) for driver in DRIVERS] + [(defined, "fast", "lavapipe")]
    *exact, native = (
        shaders.Shader(
            shaders.source(["statements(a, i, v)"], text), math, environment | DRIVERS[driver]
        )
        .run(inputs, 1)
        .view(np.float32)
        for text, math, driver in runs
    )
    assert all(np.array_equal(exact[0], other) for other in exact[1:])
    np.testing.assert_allclose(exact[0], native, atol=1e-4)
