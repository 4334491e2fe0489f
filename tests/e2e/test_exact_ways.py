"""Each device reaches exact math's bits by its own way, which the self-test chooses."""

import re
import subprocess
from pathlib import Path

import exact_agreement
import exact_ways
import numpy as np
import pytest
from drivers import DRIVERS, loading
from harness import BUILD, CONFIGS, FULL, ROOT, tuning

import shaders

INTEGER, FUSED, NATIVE = range(3)
SCENE = {"time": {"frames": 2}, "particles": [{"count": 10, "shape": {"type": "sphere"}}]}

# What each driver would not choose for itself: the division that must result, and the settings.
FORCED = [
    ("lavapipe", "integer", {"division": INTEGER, "select_from_tables": 0, "flatten_branches": 0}),
    ("swiftshader", "integer", {"division": INTEGER}),
    ("lavapipe26", "integer", {"division": INTEGER, "mend_products": 1}),
    ("lavapipe26", "fused", {"division": FUSED, "hide_powers_of_two": 1}),
]


def suites_that_depend_on_the_way():
    if FULL:
        return exact_agreement.suites()
    listed = [each for group in exact_agreement.OPERATIONS.values() for each in group]
    pattern = r"x [*/] |/ [xy]|sqrt|^pow|^log|^exp|^atan|^normalize|^dot|TABLE"
    return {"operators": [each for each in listed if re.search(pattern, each)]}


@pytest.mark.parametrize(("driver", "division", "settings"), FORCED)
def test_every_way_gives_the_pinned_bits(driver, division, settings, environment):
    table = exact_agreement.inputs()
    for name, expressions in suites_that_depend_on_the_way().items():
        env = environment | DRIVERS[driver] | tuning(**settings)
        shader = exact_agreement.shader_for(expressions, env=env)
        results = shader.run(table, len(expressions))
        assert shader.division == division
        assert exact_agreement.unpinned(name, expressions, results) == []


@pytest.mark.parametrize("trial", exact_ways.TRIALS)
@pytest.mark.parametrize("division", [FUSED, NATIVE] if FULL else [FUSED])
def test_the_short_ways_give_the_long_ways_bits(trial, division, environment):
    env = environment | DRIVERS["lavapipe26"] | tuning(division=division)
    count, examples, shader = exact_ways.differing_cases(trial, 2**6 if FULL else 2**13, env)
    assert shader.division != "integer"
    assert count == 0, examples


def test_the_trials_of_quotients_are_next_to_midpoints(environment):
    numbers = np.random.default_rng(1).integers(0, 2**32, 4096) | 1
    expressions = ["near_midpoint(u).x", "near_midpoint(u).y"]
    cases = exact_ways.CASES.replace("TRIAL", "root")
    env = environment | DRIVERS["lavapipe"]
    a, b = shaders.evaluate(expressions, shaders.rows(i=numbers), cases, env=env).values()
    units = np.frexp(a / b)[0] * 2**24
    near = (np.abs(units % 1 - 0.5) < 2.0**-17) & (a >= 2**23) & (a < 2**24)
    assert near.mean() > 0.2


def scramble(h):
    h = (h ^ h >> 16) * np.uint32(0x85EBCA6B)
    h = (h ^ h >> 13) * np.uint32(0xC2B2AE35)
    return h ^ h >> 16


def test_the_self_tests_sweep_expects_correct_rounding():
    """The sum that selftest.glsl's sweep must give, from the host's IEEE arithmetic."""
    row = np.arange(4096, dtype=np.uint32)
    first = (95 + 2 * (row & 31) << 23) + (row << 12)
    hashes = np.zeros((3, len(row)), np.uint32)
    for bits in first + row[:, None]:
        x = bits.view(np.float32)
        dividend = ((bits * np.uint32(0x9E3779B1) >> 9) + np.uint32(0x3F800000)).view(np.float32)
        hashes = hashes * 33 + np.stack([np.sqrt(x), 1 / x, dividend / x]).view(np.uint32)
    mixed = scramble(scramble(scramble(scramble(row ^ hashes[0]) ^ hashes[1]) ^ hashes[2]))
    source = (ROOT / "src" / "sim" / "selftest.c").read_text()
    assert re.search(f'{mixed.sum(dtype=np.uint32):#010x}, "[^"]*significands', source)


def exact_math_of(lodestone, env):
    (device,) = lodestone("devices", "--json", env=env).json["devices"]
    return device["exact_math"]


@pytest.mark.parametrize("driver", DRIVERS)
def test_devices_says_that_a_cpu_divides_by_itself(driver, lodestone):
    chosen = exact_math_of(lodestone, DRIVERS[driver])
    assert chosen["passes"]
    assert chosen["division"] == "native"
    assert not chosen["hides_powers_of_two"]
    assert "exact math with native division" in lodestone("devices", env=DRIVERS[driver]).stdout


def test_a_device_that_fails_the_sweep_gets_the_long_way(lodestone):
    """lavapipe 22 rounds an fma twice."""
    env = DRIVERS["lavapipe"] | tuning(division=FUSED)
    assert exact_math_of(lodestone, env)["division"] == "integer"
    lodestone("check", CONFIGS / "figure_eight.json", env=env)


def test_shaders_made_beside_a_first_self_test_are_made_again_for_its_way(lodestone, tmp_path):
    env = DRIVERS["lavapipe"] | tuning(division=FUSED)
    env |= {"LODESTONE_CACHE_DIR": str(tmp_path / "cache")}
    lodestone("check", CONFIGS / "figure_eight.json", env=env)


def test_a_device_without_the_features_is_refused_before_any_shader_is_made(lodestone, tmp_path):
    lodestone.write("scene.json", SCENE)
    env = tuning(special_values=0) | {"LODESTONE_CACHE_DIR": str(tmp_path / "cache")}
    refusal = lodestone("run", "scene.json", "-o", "exact", env=env, code=3).stderr
    assert "lacks Vulkan 1.2's SignedZeroInfNanPreserve" in refusal
    assert not list(tmp_path.glob("cache/*"))
    listed = exact_math_of(lodestone, env | DRIVERS["lavapipe"])
    assert not listed["passes"]
    assert listed["cause"] in refusal
    lodestone("run", "scene.json", "-o", "fast", "--math", "fast", env=env)


def test_tables_of_any_shape_read_the_nearest_element(environment):
    generator = np.random.default_rng(2)
    values = generator.integers(1, 1000, (37, 3))
    rows = [", ".join(map(str, row)) for row in values]
    declarations = f"""
        const ivec3 POINTS[37] = ivec3[]({", ".join(f"ivec3({row})" for row in rows)});
        struct Entry {{ float list[3]; bool odd; }};
        const Entry ENTRIES[37] = Entry[](
            {", ".join(f"Entry(float[]({row}), bool({n % 2}))" for n, row in enumerate(rows))});
        float second(Entry entry) {{ return entry.list[1]; }}
    """
    i, j = generator.integers(-3, 70, 256), generator.integers(-1, 5, 256)
    row, column = np.clip(i, 0, 36), np.clip(j, 0, 2)
    expected = {
        "POINTS[i][j]": values[row, column],
        "POINTS[u].z": values[np.where(i < 0, 36, row), 2],
        "int(ENTRIES[i].list[j])": values[row, column],
        "int(second(ENTRIES[i]))": values[row, 1],
        "ENTRIES[i].odd": row % 2,
    }
    for driver in DRIVERS.values():
        env = environment | driver
        got = shaders.evaluate(expected, shaders.rows(i=i, j=j), declarations, env=env)
        for expression, words in got.items():
            np.testing.assert_array_equal(words, expected[expression], expression)


def test_a_long_table_reaches_a_cpu_driver_as_selects(environment):
    """Indexed, this one takes lavapipe most of a minute to compile."""
    entries = ", ".join(f"vec3({n}, {n + 0.25}, {n + 0.5})" for n in range(256))
    text = shaders.source(["LUT[i].y"], f"const vec3 LUT[256] = vec3[]({entries});")
    shader = shaders.Shader(text, env=environment | DRIVERS["lavapipe"])
    (words,) = shader.run(shaders.rows(i=np.arange(256)), 1)
    np.testing.assert_array_equal(words.view(np.float32), np.arange(256) + 0.25)
    listing = subprocess.run(
        ["spirv-dis", "-"], input=shader.spirv, capture_output=True, check=True
    )
    assert listing.stdout.count(b"OpSelect %float") >= 255


POWERS = """uniform float exponent, gain;
void main() {
    vec3 p = TDIn_P();
    v[TDIndex()] = pow(abs(p), vec3(exponent)) * gain + pow(p.x + 2.0, -exponent);
}
"""


def powers_scene(lodestone, exponent, gain=1):
    lodestone.write("powers.glsl", POWERS)
    kernel = {"kernel": "powers.glsl", "uniforms": {"exponent": exponent, "gain": gain}}
    return SCENE | {"integrator": "none", "kernels": [kernel]}


def test_a_shader_depends_on_a_uniform_only_if_it_is_a_small_whole_exponent(lodestone):
    def source(exponent, gain):
        lodestone.write("scene.json", powers_scene(lodestone, exponent, gain))
        return lodestone("compile", "scene.json", "--glsl").stdout

    assert source(1.5, 1) == source(2.5, 2) == source(5, 3) != source(2, 1)
    assert source(2, 1) == source(2, 3)


@pytest.mark.parametrize("exponent", range(-4, 5) if FULL else [0, 2])
def test_a_fixed_exponent_gives_the_bits_of_one_that_may_change(exponent, lodestone):
    changes_later = {"keys": [[0, exponent], [100, exponent], [101, 0.5]]}
    fixed, varying = (
        lodestone.bake(powers_scene(lodestone, value), env=DRIVERS["lavapipe26"])[1]["v"]
        for value in (exponent, changes_later)
    )
    assert fixed.any()
    assert fixed.tobytes() == varying.tobytes()


def exact_shaders_of(lodestone, scenes, **settings):
    """What runs of these scenes compile, with the self-test's. An entry ends with its checksum."""
    cache = lodestone.folder / "-".join(["cache", *(f"{k}{v}" for k, v in settings.items())])
    env = DRIVERS["lavapipe26"] | tuning(select_from_tables=0, **settings)
    for scene in scenes:
        out = cache / scene.stem
        lodestone(
            "run", scene, "-o", out, "--frames", 0, env=env | {"LODESTONE_CACHE_DIR": str(cache)}
        )
    return [entry.read_bytes()[:-8] for entry in cache.glob("*.exact")]


def fused_by_radv(spirv, folder, environment):
    """The two factors of each fused multiply-add in RADV's code for a Radeon RX 6800."""
    (folder / "shader.spv").write_bytes(spirv)
    (manifest,) = Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json")
    env = environment | loading(manifest)
    env |= {"RADV_FORCE_FAMILY": "navi21", "RADV_DEBUG": "shaders,nocache"}
    command = [BUILD / "tests" / "exact" / "create_pipeline", folder / "shader.spv"]
    listing = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stderr
    code = listing.partition("disasm:")[2]
    assert "s_endpgm" in code
    return re.findall(r"v_fma\w*_f32\w* v\d+, ([^,]+), ([^,\s]+)", code)


def is_power_of_two(operand):
    if operand.startswith("0x"):
        return int(operand, 16) & 0x7FFFFF == 0
    return operand.lstrip("-") in ("1.0", "2.0", "4.0")


def test_radv_fuses_nothing_that_it_was_not_asked_to(lodestone, environment):
    def fused(scenes, **settings):
        found = exact_shaders_of(lodestone, scenes, **settings)
        assert len(found) > len(scenes)
        return [
            pair for code in found for pair in fused_by_radv(code, lodestone.folder, environment)
        ]

    one = [CONFIGS / "thomas.json"]
    scenes = sorted(CONFIGS.glob("*.json")) if FULL else one
    assert fused(scenes, division=INTEGER, hide_powers_of_two=1) == []
    if FULL:
        asked_for = fused(scenes, division=FUSED, hide_powers_of_two=1)
        assert asked_for
        assert [pair for pair in asked_for if any(map(is_power_of_two, pair))] == []


def test_radv_fuses_the_self_tests_powers_of_two_unless_they_are_hidden(lodestone, environment):
    """So the self-test would find that out on a Radeon."""
    cache = lodestone.folder / "cache"
    env = DRIVERS["lavapipe26"] | tuning(division=FUSED) | {"LODESTONE_CACHE_DIR": str(cache)}
    lodestone("devices", env=env)
    (entry,) = cache.glob("*.exact")
    pairs = fused_by_radv(entry.read_bytes()[:-8], lodestone.folder, environment)
    assert {"2.0", "4.0"} <= {factor for pair in pairs for factor in pair}
