// Holds each particle in the picture until a front, moving along -X, has passed it. The front runs
// ahead where the picture is bright.

uniform float front;

void main() {
    const uint id = TDIndex();
    vec3 rest = TDIn_Rest();
    float brightness = dot(texture(sPicture, 0.5 * rest.xy + 0.5).rgb, vec3(0.3, 0.6, 0.1));
    if (rest.x + 0.6 * brightness < front) {
        P[id] = rest;
        v[id] = vec3(0.0);
    }
}
