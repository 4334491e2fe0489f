// A particle's density, as a multiple of what it has when they lie `spacing` apart. Spray is white.

uniform float reach; // the scene's neighbors.radius
uniform float spacing;

void main() {
    const uint id = TDIndex();
    float sum = 1.0;
    lodestone_for_neighbors(j) {
        vec3 d = (TDIn_P(0, j) - TDIn_P()) / reach;
        float weight = 1.0 - dot(d, d);
        sum += weight * weight * weight;
    }
    float side = spacing / reach; // and the weight's integral is 64 pi / 315
    density[id] = sum * (side * side * side) / 0.638;
    Cd[id] = mix(vec3(0.9, 0.95, 1.0), vec3(0.05, 0.3, 1.0), smoothstep(0.3, 0.9, density[id]));
}
