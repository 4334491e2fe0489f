"""What kernels in TouchDesigner's dialect compute, in both math modes."""

import colorsys

import numpy as np
from drivers import DRIVERS
from kernels import POINTS, ROWS, main, results, scene_of
from marks import both_modes
from numpy.testing import assert_allclose, assert_array_equal

# Everything that public kernels have been seen to do with their text and their names.
PASTED = """\
#version 460
#extension GL_GOOGLE_include_directive : enable
layout(local_size_x = 64) in;
// 速度 — скорость — سرعة
#include "lib/first.glsl"
#include "lib/first.glsl"
#ifndef GAIN
#define GAIN 2.0
#endif
#define STORE(name, value) \\
    (name[TDIndex()]) = value
const int COUNT = int(pow(2.0, 2.0)) - 1;
const float WEIGHTS[COUNT] = float[](0.5, 0.25, 0.125);
struct Pair { float F, v; };
float x = 4.0, calls, history[] = {1.0, 2.0};
Pair pair = Pair(1.0, x);
vec3 ls_self = TDIn_P();

float F(float p) { return p * GAIN; };
float hash(float p) { calls += 1.0; history[1] += 1.0; pair.v += 1.0; return p + 1.0; }
vec3 curlNoise(vec3 p) { return p.yzx; }
float mix(Pair p) { return mix(p.F, p.v, 0.5); }
float TDRemap(float p) { return TDRemap(p, 0.0, 1.0, 10.0, 20.0); }
float TDLoop(float p, float low, float high) { return 7.0; }
void halve(inout vec4 q) { q *= 0.5; }

void main() {
    uint id = gl_GlobalInvocationID.x;
    vec3 force = curlNoise(ls_self), P = P[id];
    const int SIZE = int(exp2(1.0));
    {
        float v[SIZE];
        v[0] = F(P.x);
        v[1] = x;
        STORE(r0, vec4(force, v[0] + v[1]));
    }
    float sum = 0.0;
    [[unroll]] for (int v = 0; v < COUNT; v++)
        sum += hash(WEIGHTS[v]);
    r1[id] = vec4(sum, calls, history[1], mix(pair));
    r2[id] = vec4(TDRemap(0.5), TDLoop(0.0, 0.0, 1.0), FIRST + SECOND + THIRD, v[id].y) * 2.0;
    halve(r2[id]);
    if (id % 2u == 1u)
        return;
    oTDPoint_r3[id].x++;
}
"""

# The same names with other meanings, and the built-in that the other kernel overloads.
RIVAL = """\
#ifdef STORE
#error a macro leaked
#endif
#define GAIN 5.0
struct Pair { int n; };
const float hash = 3.0;
int F;
void main() {
    F++;
    r3[TDIndex()].yz += vec2(mix(hash, GAIN, 0.5), Pair(F).n);
}
"""


@both_modes
def test_pasted_kernels_keep_their_meaning_and_their_names_apart(lodestone, math):
    lodestone.write("k/pasted.glsl", "\ufeff" + PASTED.replace("\n", "\r\n"))
    first = '#version 450\n#pragma once\n#include "second"\n#include <third.glsl>\n#define FIRST 1.'
    lodestone.write("k/lib/first.glsl", first.encode("utf-16"))
    lodestone.write("k/lib/second.glsl", "#define SECOND 10.")
    lodestone.write("second.glsl", "#error the one beside the including file comes first")
    lodestone.write("third.glsl", "#define THIRD 100.")
    lodestone.write("rival.glsl", RIVAL)
    scene = scene_of(4, math, time={"frames": 2, "substeps": 3})
    scene["particles"][0]["velocity"] = [0, 6, 0]
    scene["kernels"] = [{"kernel": name} for name in ("k/pasted.glsl", "rival.glsl", "rival.glsl")]
    r = results(lodestone.bake(scene)[1])
    assert_allclose(r[0], np.c_[POINTS[:, [1, 2, 0]], 2 * POINTS[:, 0] + 4], rtol=1e-6)
    assert_array_equal(r[1], [[3.875, 3, 5, 4]] * len(ROWS))
    assert_array_equal(r[2], [[15, 7, 111, 6]] * len(ROWS))
    assert_array_equal(r[3], [[3 * (row % 2 == 0), 24, 6, 0] for row in ROWS])


@both_modes
def test_an_overloaded_mix_still_picks_whole_numbers(lodestone, math):
    body = """bool late = id > 0u;
        r0[id] = vec4(mix(1, 3, late) / 2, mix(uvec2(5), uvec2(7), bvec2(late, true)) / 2u,
                      mix(true, false, late));"""
    lodestone.write("k.glsl", "float mix(vec2 p) { return p.x; }\n" + main(body))
    r = results(lodestone.bake(scene_of(1, math, kernels=[{"kernel": "k.glsl"}]))[1])
    assert_array_equal(r[0], [[0, 2, 3, 1]] + [[1, 3, 3, 0]] * 4)


UNIFORMS = """\
uniform float a, /* two to a line */ b;  // and a comment
uniform float never_used;
layout(location = 3) uniform highp int count;
uniform uint mask;
uniform bool on;
uniform float kept = 0.25, replaced = 0.5;
const int N = 2;
uniform vec2 points[N + 1];
uniform float[] any_length;
uniform mat2x3 matrix;
uniform vec4 uTime;
layout(std140) uniform Loose { ivec2 cells; };
uniform Named { float gain; } settings;
float gain(float x) { return x * settings.gain; }
float derived = a * b;
float last(float all[5]) { return all[4]; }
float dead_code() { return never_used; }
"""


@both_modes
def test_uniforms_declared_or_not(lodestone, math):
    body = """
        r0[id] = vec4(a, b, count, mask >> 1u & 0xFFu);
        r1[id] = vec4(on, kept, replaced, derived);
        r2[id] = vec4(points[min(id, 2u)], last(any_length), any_length.length());
        r3[id] = vec4(matrix[1], gain(float(cells.y)));
        r4[id] = uTime;
        r5[id] = vec4(loose, vector.z, list[1].y, flag ? whole / 2 : 0);
        mass[id] = mass;
    """
    lodestone.write("k.glsl", UNIFORMS + main(body))
    values = {"a": 1.5, "b": {"keys": [[0, 2], [9, 2]]}, "count": -3, "mask": 4294967295}
    values |= {"on": True, "replaced": 8, "points": [[1, 2], [3, 4]], "cells": [6, -7], "gain": 2}
    values |= {"any_length": [1, 2, 3, 4, 5], "matrix": [[1, 2, 3], [4, 5, 6]]}
    values |= {"uTime": [9, "$time", "$dt", "$step"], "loose": 0.5, "vector": [1, 2, 3], "mass": 3}
    values |= {"list": [[1, 2], [3, 4]], "flag": True, "whole": {"type": "int", "value": 7}}
    scene = scene_of(6, math, time={"frames": 3, "fps": 2, "substeps": 2})
    scene["kernels"] = [{"kernel": "k.glsl", "uniforms": values}]
    scene["output"]["attributes"].append("mass")
    frame = lodestone.bake(scene)[2]
    r = results(frame)
    assert_array_equal(r[:2, 0], [[1.5, 2, -3, 255], [1, 0.25, 8, 3]])
    assert_array_equal(r[2, :3], [[1, 2, 5, 5], [3, 4, 5, 5], [0, 0, 5, 5]])
    assert_array_equal(r[3:, 0], [[4, 5, 6, -14], [9, 1, 0.25, 3], [0.5, 3, 4, 3]])
    assert_array_equal(frame["mass"], 3)


@both_modes
def test_inputs_outputs_and_their_spellings(lodestone, math):
    body = """
        int row = int(id);
        P[id] += vec3(100.0);
        P[row].y = -1.0;
        r0[id] = vec4(TDIn_P(), TDInPoint_P(0, row, 0).x + TDIn_P(id).x);
        r1[id] = vec4(P[id], TDIn_PartId());
        r2[id] = vec4(TDIn_P(0, id + 1u), P[1000].x);
        r3[id] = vec4(TDIn_P(1, row), TDIn_weight(1u, 99));
        r4[id] = vec4(TDIn_Color(1, id).a, TDIn_charge(1, 0), TDIn_P(id % 2u, 0).x, TDIn_tag());
        r5[id].xy = vec2(TDNumElements(), TDInputNumPoints());
        r5[id].zw = vec2(TDInputNumPoints(1), TDInputNumPoints(2));
        r6[id] = vec4(TDIn_PartMass(), TDIn_PointScale(), TDIn_PartLifeSpan(), TDIn_PartVel().x);
        PartVel[id].x = 8.0;
        v[id].y = PartVel[id].x + 1.0;
        tag[id] <<= 1;
    """
    lodestone.write("k.glsl", main(body))
    scene = scene_of(7, math, kernels=[{"kernel": "k.glsl"}])
    scene["attributes"]["tag"] = {"type": "int", "default": 21}
    scene["output"]["attributes"] += ["v", "tag"]
    scene["particles"][0] |= {"mass": 2, "radius": 0.5, "life": 9, "velocity": [4, 0, 0]}
    scene["attractors"] = [
        {"position": [j, 5, 6], "weight": j, "attributes": {"charge": -j, "Color": [0, 0, 0, j]}}
        for j in (7, 8)
    ]
    frame = lodestone.bake(scene)[1]
    r, x = results(frame), POINTS[:, 0]
    moved = np.c_[x + 100, -np.ones(len(ROWS)), POINTS[:, 2] + 100]
    nearest = np.minimum(ROWS, 1) + 7
    assert_array_equal(r[0], np.c_[POINTS, 2 * x])
    assert_array_equal(r[1], np.c_[moved, ROWS])
    assert_array_equal(r[2, :, :3], POINTS[np.minimum(ROWS + 1, ROWS[-1])])
    assert_array_equal(r[2, :, 3], x[-1] + 100 * (ROWS[-1] == ROWS))
    assert_array_equal(r[3], [[j, 5, 6, 8] for j in nearest])
    assert_array_equal(r[4], [[nearest[i], -7, 7 if i % 2 else x[0], 21] for i in ROWS])
    assert_array_equal(r[5:, 0], [[len(ROWS), len(ROWS), 2, 0], [2, 0.5, 9, 4]])
    assert_array_equal(frame["P"], moved)
    assert_array_equal(frame["v"], [[8, 9, 0]] * len(ROWS))
    assert_array_equal(frame["tag"], 42)


@both_modes
def test_colour_is_a_vec3_or_a_vec4_as_each_use_needs(lodestone, math):
    functions = """
        struct Look { float size; vec4 wide; vec3 narrow; };
        vec3 narrow() { return TDIn_Cd(); }
        vec4 wide() { return 1.0 * (TDIn_Cd()); }
        float sum(float k, vec3 c) { return c.r + c.g + c.b; }
        float opacity(vec4 c) { return c.a; }
    """
    body = """
        vec3 a = TDIn_Cd(), b = mix(TDIn_Cd(), vec3(9.0), 0.0);
        vec4 c = id < 99u ? abs(TDIn_Cd()) : TDIn_Color();
        Look look = Look(1.0, TDIn_Cd(), TDIn_Cd());
        look.narrow += Cd[id];
        vec3 list[2] = vec3[](TDIn_Cd(), mat3(1.0) * TDIn_Cd());
        r0[id] = vec4(a + b + narrow() + list[1], dot(TDIn_Cd(), vec3(1.0)));
        r1[id] = c + wide() + look.wide + vec4(TDIn_Cd());
        r2[id] = vec4(TDIn_Cd() * 2.0, sum(0.0, TDIn_Cd()) + opacity(TDIn_Cd()));
        r3[id] = vec4(TDHSVToRGB(TDRGBToHSV(TDIn_Cd())), (TDIn_Cd() * 2.0).a + TDIn_Cd()[3]);
        Cd[id] = vec4(look.narrow, 0.5);
        if (id == 1u) Cd[id] = list[0];
        if (id == 2u) Color[id].a *= 0.5;
        Cd[id] *= 2.0;
    """
    lodestone.write("k.glsl", functions + main(body))
    scene = scene_of(4, math, kernels=[{"kernel": "k.glsl"}])
    scene["particles"][0]["color"] = [0.125, 0.25, 0.5]
    scene["output"]["attributes"] += ["Cd", "Alpha"]
    frame = lodestone.bake(scene)[1]
    expected = [[0.5, 1, 2, 0.875], [0.5, 1, 2, 4], [0.25, 0.5, 1, 1.875], [0.125, 0.25, 0.5, 3]]
    assert_allclose(results(frame)[:, 0], expected, rtol=1e-5)
    assert_array_equal(frame["Cd"][:2], [[0.5, 1, 2], [0.25, 0.5, 1]])
    assert_array_equal(frame["Alpha"][:3], [1, 1, 0.5])


def rotation(angle, axis):
    axis = np.array(axis) / np.linalg.norm(axis)
    cross = np.cross(np.eye(3), axis)
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


@both_modes
def test_helpers_and_powers(lodestone, math):
    body = """
        vec3 p = TDIn_P(), q = vec3(1.0, 2.0, 2.0) / 3.0, n = normalize(p);
        r0[id] = vec4(TDRotateX(p.x) * TDRotateY(p.y) * TDRotateZ(p.z) * q, TDLoop(p.x, 1.0, 2.5));
        r1[id] = vec4(TDRotateOnAxis(p.x, n) * q, TDZigZag(p.x, 1.0, 2.5));
        r2[id] = vec4(TDCreateRotMatrix(q, n) * q, TDRemap(p, -1.0, 1.0, 2.0, 8.0).y);
        r3[id] = vec4(TDCreateRotMatrix(n, -n) * n, determinant(TDRotateToVector(p, p)));
        r4[id] = vec4(TDRotateToVector(p, q)[2], dot(TDRotateToVector(p, q)[0], q));
        r5[id] = vec4(TDHSVToRGB(vec3(p.x, 0.75, 0.5)), TDAverage(p.x, p.y));
        r6[id] = vec4(TDRGBToHSV(abs(n)), lodestone_random(3u));
        r7[id] = TDTranslate(1.0, 2.0, 3.0) * vec4(TDScale(2.0, 3.0, 4.0) * p, 1.0);
        r8[id] = pow(vec4(length(p)), vec4(-2.0, 1.5, 8.0, 1.3));
        r9[id] = pow(vec4(length(p)), vec4(0.0, -7.5, 9.0, 0.5 * float(id)));
    """
    lodestone.write("k.glsl", main(body))
    scene = scene_of(10, math, kernels=[{"kernel": "k.glsl"}])
    frame = lodestone.bake(scene)[1]
    if math == "exact":
        assert lodestone.bake(scene, env=DRIVERS["swiftshader"])[1].tobytes() == frame.tobytes()
    r = results(frame)
    q = np.array([1, 2, 2]) / 3
    for row, p in enumerate(POINTS):
        x, size = p[0], np.linalg.norm(p)
        n = p / size
        turned = np.linalg.multi_dot([*map(rotation, p, np.eye(3)), q])
        expected = [
            [*turned, 1 + (x - 1) % 1.5],
            [*rotation(x, n) @ q, 2.5 - abs((x - 1) % 3 - 1.5)],
            [*n, 5 + 3 * p[1]],
            [*-n, 1],
            [*n, 0],
            [*colorsys.hsv_to_rgb(x % 1, 0.75, 0.5), (x + p[1]) / 2],
            [*colorsys.rgb_to_hsv(*abs(n)), r[6, row, 3]],
            [*(p * [2, 3, 4] + [1, 2, 3]), 1],
        ]
        assert_allclose(r[:8, row], expected, atol=1e-5)
        assert_allclose(
            r[8:, row].ravel(), size ** np.r_[-2, 1.5, 8, 1.3, 0, -7.5, 9, row / 2], 1e-5
        )
    assert len({draw for draw in r[6, :, 3] if 0 <= draw < 1}) == len(ROWS)


def test_noise_is_smooth_centred_and_alike_in_both_modes(lodestone):
    body = """
        vec4 p = float(id) * vec4(0.011, -0.007, 0.013, 0.005) - 20.0;
        r0[id] = vec4(TDPerlinNoise(p.xy), TDPerlinNoise(p.xyz), TDPerlinNoise(p), 0.0);
        r1[id] = vec4(TDSimplexNoise(p.xy), TDSimplexNoise(p.xyz), TDSimplexNoise(p), 0.0);
    """
    lodestone.write("k.glsl", main(body))
    scene = scene_of(2, "exact", kernels=[{"kernel": "k.glsl"}])
    scene["particles"] = [{"count": 30000, "shape": {"type": "point"}}]
    exact, fast = (
        results(lodestone.bake(scene, "--math", m)[1])[..., :3] for m in ("exact", "fast")
    )
    elsewhere = results(lodestone.bake(scene, env=DRIVERS["swiftshader"])[1])[..., :3]
    assert elsewhere.tobytes() == exact.tobytes()
    assert_allclose(fast, exact, atol=2e-3)
    assert abs(exact.mean(axis=1)).max() < 0.05
    assert exact.std(axis=1).min() > 0.15
    assert abs(exact).max() <= 1
    assert (abs(exact) == 1).mean() < 0.001
    assert abs(np.diff(exact, n=2, axis=1)).max() < 0.02


@both_modes
def test_the_sine_hash_is_even_and_exact_math_gets_its_value_right(lodestone, math):
    body = "float x = float(id) * 78.25; r0[id].xy = vec2(sin(x), fract(sin(x) * 43758.5453));"
    lodestone.write("k.glsl", main(body))
    scene = scene_of(1, math, kernels=[{"kernel": "k.glsl"}])
    scene["particles"] = [{"count": 20000, "shape": {"type": "point"}}]
    sines, hashes = results(lodestone.bake(scene)[1])[0, :, :2].T
    assert_allclose(np.histogram(hashes, 8, (0, 1))[0], 2500, rtol=0.1)
    if math == "exact":
        assert_allclose(sines, np.sin(np.arange(20000) * 78.25), atol=3e-7, rtol=0)
        assert_array_equal(hashes, sines * np.float32(43758.5453) % np.float32(1))
