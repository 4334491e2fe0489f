"""diff and info read our own frames in pieces, and say what they say of frames read whole."""

import numpy as np
import pytest

ROW = np.dtype([("P", "<f4", 3), ("id", "<i4"), ("heat", "<f4")])
ROWS = 250_000  # several windows of diff


def save(lodestone, name, rows):
    """As numpy writes it, which is read whole, and with the header of our own frames."""
    np.save(lodestone.folder / f"whole_{name}.npy", rows)
    fields = ", ".join(repr(field) for field in rows.dtype.descr)
    header = f"{{'descr': [{fields}], 'fortran_order': False, 'shape': ({len(rows)},)}}"
    header += " " * (-(len(header) + 11) % 64) + "\n"
    start = b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode()
    lodestone.write(f"ours_{name}.npy", start + rows.tobytes())


def without_paths(document):
    """Sums of squares are added in another order, so numbers are rounded."""
    if isinstance(document, dict):
        return {key: without_paths(value) for key, value in document.items()}
    if isinstance(document, list):
        return [without_paths(value) for value in document]
    if isinstance(document, str):
        return document.replace("whole_", "").replace("ours_", "")
    return float(f"{document:.10g}") if isinstance(document, float) else document


@pytest.mark.parametrize("pairing", ["ids", "shuffled", "rows"])
def test_diff_in_windows_equals_diff_of_whole_frames(plain_lodestone, pairing):
    lodestone, random = plain_lodestone, np.random.default_rng(len(pairing))
    rows = np.zeros(ROWS, ROW)
    rows["P"], rows["id"] = random.normal(size=(ROWS, 3)), np.arange(ROWS) * 3
    other = rows.copy()
    other["P"][random.integers(ROWS // 2, ROWS, 50)] += random.normal(size=(50, 3))
    other["heat"][-9000] = np.nan
    if pairing == "rows":
        fields = np.dtype([("P", "<f4", 3), ("heat", "<f4")])
        sides = [side[["P", "heat"]].astype(fields) for side in (rows, other[:-7000])]
    else:
        sides = [rows[random.random(ROWS) < 0.95], np.delete(other, np.s_[1000:120_000])]
    if pairing == "shuffled":
        random.shuffle(sides[0][-100:])
    save(lodestone, "a", sides[0])
    save(lodestone, "b", sides[1])
    whole, ours = (
        lodestone("diff", f"{kind}_a.npy", f"{kind}_b.npy", "--json", code=1).json
        for kind in ("whole", "ours")
    )
    assert without_paths(ours) == without_paths(whole)
    whole, ours = (lodestone("info", f"{kind}_b.npy", "--json").json for kind in ("whole", "ours"))
    assert without_paths(ours) == without_paths(whole)
    peaks = [lodestone.measure("info", f"{kind}_a.npy")[1] for kind in ("whole", "ours")]
    assert peaks[1] < peaks[0] - 3e6
