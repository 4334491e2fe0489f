"""A shot for the tests of what renderers get, and a model to instance."""

FPS = 30000 / 1001
FRAMES = list(range(-2, 10))
CUSTOM = {
    "heat": {"type": "float", "default": {"min": 0, "max": 9}},
    "N": {"type": "normal", "default": [0, 0.6, 0.8]},
    "rest": {"type": "point", "default": "P"},
    "uv": {"type": "vec2", "default": {"min": [0, 0], "max": [1, 1]}},
    "kind": {"type": "int", "default": -7},
    "indices": {"type": "int", "default": 5},
}
SOURCE = {
    "shape": {"type": "sphere", "radius": 1},
    "velocity_spread": 2,
    "life": {"min": 0.03, "max": 0.07},
    "radius": {"min": 0.01, "max": 0.3},
    "color": {"min": [0, 0, 0], "max": [1, 0.5, 0.1]},
    "orient": {"align": "v"},
}
# Frames are empty at the start, in the middle and at the end.
SCENE = {
    "time": {"fps": FPS, "start": FRAMES[0], "end": FRAMES[-1]},
    "attributes": CUSTOM,
    "particles": [
        SOURCE | {"rate": 900, "from": 0.01, "until": 0.08},
        SOURCE | {"rate": 900, "from": 0.21, "until": 0.28},
    ],
    "output": {"attributes": ["P", "v", "id", "pscale", "Cd", "orient", *CUSTOM]},
}


def arrow(up="Y"):
    """A spike of length 1 that points forward: along +Z with Y up, and along -Y with Z up."""
    corners = [(-0.1, -0.1, 0), (0.1, -0.1, 0), (0, 0.1, 0), (0, 0, 1)]
    if up == "Z":
        corners = [(x, -z, y) for x, y, z in corners]
    return f"""#usda 1.0
(
    defaultPrim = "arrow"
    upAxis = "{up}"
    metersPerUnit = 1
)
def Xform "arrow"
{{
    def Mesh "spike"
    {{
        int[] faceVertexCounts = [3, 3, 3, 3]
        int[] faceVertexIndices = [0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3]
        point3f[] points = {corners}
        uniform token subdivisionScheme = "none"
    }}
}}
"""
