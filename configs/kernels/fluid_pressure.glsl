// Neighbours push apart where the fluid is denser than at rest, and share their velocities.

uniform float reach; // the scene's neighbors.radius
uniform float stiffness;
uniform float viscosity;

float pressure(float density) {
    return stiffness * max(density - 0.9, 0.0);
}

void main() {
    vec3 sum = vec3(0.0);
    lodestone_for_neighbors(j) {
        vec3 d = TDIn_P(0, j) - TDIn_P();
        float distance = length(d), closeness = 1.0 - distance / reach;
        float mean = 0.5 * (pressure(TDIn_density()) + pressure(TDIn_density(0, j)));
        if (distance > 0.0)
            sum -= d * (mean * closeness * closeness / distance);
        sum += (TDIn_v(0, j) - TDIn_v()) * (viscosity * closeness);
    }
    force[TDIndex()] = sum * TDIn_mass();
}
