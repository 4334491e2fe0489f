// Each neighbour pulls less, the nearer it is to the radius.
void main() {
    vec3 p = TDIn_P(), sum = vec3(0.0);
    float inverse_radius = 1.0 / radius;
    lodestone_for_neighbors(j) {
        vec3 d = TDIn_P(0, j) - p;
        float square = dot(d, d);
        if (square > 0.0)
            sum += d * (inversesqrt(square) - inverse_radius);
    }
    force[TDIndex()] = sum;
}
