// What the engine offers to translated user kernels.
//
// LsParticle has the built-in attributes under their own names (P, v, id, age, life, mass, pscale,
// Cd, Alpha), PartDrag as `drag`, custom attribute i of the scene as `custom_i`, and `force`, the running total.
// LS_EXACT is 1 in exact math and 0 in fast math.

// Attractor attribute i is `custom_i`.
#define LS_DECLARE_ATTRACTOR_FIELD(type, field, word, components) type field;
struct LsAttractor {
    vec3 P;
    float weight;
    LS_ATTRACTOR_FIELDS(LS_DECLARE_ATTRACTOR_FIELD)
};

// The particle as the kernel found it. The kernel leaves its results here before it returns, with
// its own force added to ls_self.force.
LsParticle ls_self;

uint ls_row;  // TDIndex()
uint ls_rows; // TDNumElements()

// Another particle as it was before this kernel began, for row < ls_rows. Only if LS_READS_COPY may
// it be this particle. It has just the attributes that the dialect saw being read so.
LsParticle ls_other(uint row);

// Fails the run. Of all the sites given, which are below 2^31, the least is reported.
void ls_foreign_write(uint site);

uint ls_attractor_count();

// A row out of range reads the last one, and with no attractors everything is zero.
LsAttractor ls_attractor(uint row);

// The bits of one component of a uniform, at the time of this evaluation.
uint ls_uniform_word(uint word);

// The element of an array that is nearest to an index of any type.
uint ls_nearest_index(uint index, uint last) { return min(index, last); }
uint ls_nearest_index(int index, uint last) { return min(uint(max(index, 0)), last); }
uint ls_nearest_index(float index, uint last) { return ls_nearest_index(int(index), last); }
uint ls_nearest_index(bool index, uint last) { return min(uint(index), last); }

// False for the dead, who keep their rows until the frame ends, and for a row out of range.
bool lodestone_alive(uint row);

// Heads a statement, as `for` does, in which `row` is each living particle within neighbors.radius.
// Code that never runs may have one where there is no grid.
#if LS_MEETS
#define LS_FOR_NEIGHBORS(row) LS_FOR_EACH_NEAR(row, ls_self.P, ls_row)
#else
#define LS_FOR_NEIGHBORS(row) for (uint row = 0u; false;)
#endif

// NumNebrs and Nebr. A row or an index out of range reads the last.
uint ls_neighbor_count(uint row);
uint ls_neighbor(uint row, uint index);

// In [0, 1), keyed by seed, id, step and stream.
float lodestone_random(uint stream);

// The particle dies at the end of this step.
void lodestone_kill();
