"""A float64 simulator, written from the formulas in docs/ and not from the shaders."""

import numpy as np


def field_force(positions, attractors, weights, masses=1.0, **law):
    d = np.asarray(attractors, float)[None] - positions[:, None]
    distance = np.sqrt(np.einsum("pax,pax->pa", d, d))
    r = np.sqrt(distance**2 + law.get("softening", 0.01) ** 2 + 1e-9)
    counted = np.where(distance <= law.get("max_radius", np.inf), np.asarray(weights, float), 0)
    force = np.einsum("pax,pa->px", d, counted / r / r ** max(law.get("falloff", 2), 0))
    if law.get("normalize"):
        total = np.abs(counted).sum(axis=1, keepdims=True)
        force = np.divide(force, total, out=np.zeros_like(force), where=total > 0)
    return law.get("strength", 1) * force * (masses if law.get("scale_by_mass") else 1)


def leapfrog(acceleration, p, v, t, dt):
    p = p + v * dt / 2
    v = v + acceleration(p, t + dt / 2) * dt
    return p + v * dt / 2, v


def euler(acceleration, p, v, t, dt):
    v = v + acceleration(p, t) * dt
    return p + v * dt, v


def rk4(acceleration, p, v, t, dt):
    def slope(state, time):
        return np.stack([state[1], acceleration(state[0], time)])

    y = np.stack([p, v])
    k1 = slope(y, t)
    k2 = slope(y + k1 * dt / 2, t + dt / 2)
    k3 = slope(y + k2 * dt / 2, t + dt / 2)
    k4 = slope(y + k3 * dt, t + dt)
    return y + (k1 + 2 * k2 + 2 * k3 + k4) * dt / 6


def direct(acceleration, p, _v, t, dt):
    v = acceleration(p, t)
    return p + v * dt, v


def none(_acceleration, p, v, _t, _dt):
    return p, v


INTEGRATORS = {step.__name__: step for step in (leapfrog, euler, rk4, direct, none)}


def simulate(acceleration, frame, steps, dt, integrator="leapfrog", start=0.0):
    """Positions and velocities after `steps`, from a frame that Lodestone wrote."""
    p, v = frame["P"].astype(float), frame["v"].astype(float)
    for step in range(steps):
        p, v = INTEGRATORS[integrator](acceleration, p, v, start + step * dt, dt)
    return p, v


def assert_matches(frame, expected, tolerance=2e-5):
    for name, values in zip(("P", "v"), expected, strict=True):
        np.testing.assert_allclose(
            frame[name], values, rtol=tolerance, atol=tolerance, equal_nan=False, err_msg=name
        )
