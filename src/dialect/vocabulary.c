/* GLSL's own words, and the names in GLSL and TouchDesigner that a kernel cannot use here. */
#include "dialect/passes.h"

typedef enum Position {
    ANYWHERE,
    CALLED,
    BEFORE_NAME, /* as a type or qualifier */
} Position;

#define SAMPLERS                                                                                   \
    "the only samplers are a sampler2D or sampler3D that has a \"file\" in the kernel's "          \
    "\"uniforms\", read with texture, textureLod, texelFetch and textureSize"
#define TOPOLOGY "primitives and vertices are not supported; Lodestone has only points"
#define GROUPS "work groups are not supported, since each particle runs alone; use TDIndex()"

/* A trailing * matches any ending. The first match counts. */
static const struct {
    Position position;
    const char *patterns, *reason;
} REFUSALS[] = {
    {BEFORE_NAME, "sampler* isampler* usampler* image* iimage* uimage* texture*", SAMPLERS},
    {CALLED, "texture* texelFetch* imageLoad imageStore imageSize imageAtomic* TDImage*", SAMPLERS},
    {ANYWHERE, "sTD* uTD2DInfos uTD3DInfos uTDOutputInfo", SAMPLERS},
    {BEFORE_NAME, "shared", "shared memory is not supported, since each particle runs alone"},
    {CALLED, "barrier memoryBarrier* groupMemoryBarrier",
     "barriers are not supported; put the later work in a second kernel"},
    {CALLED, "atomic*", "atomic operations are not supported; a kernel writes only its own row"},
    {BEFORE_NAME, "buffer atomic_uint", "buffers are not supported; declare an attribute instead"},
    {ANYWHERE, "TDBuffer* cTDBuffer*", "buffers are not supported; pass the data as attractors"},
    {CALLED, "subgroup* anyInvocation allInvocations*", "subgroup operations are not supported"},
    {ANYWHERE, "rayQuery* accelerationStructure*", "ray queries are not supported"},
    {ANYWHERE, "TDInCache*", "cached frames are not supported; keep the past in an attribute"},
    {ANYWHERE, "TDNeighbor* TDNeighbour* TDNebr*",
     "neighbours are in the attributes NumNebrs and Nebr, or loop with " NEIGHBOR_LOOP "(j)"},
    {ANYWHERE,
     "TDInPrim* TDInVert* oTDPrim* oTDVert* TDInputPrim* TDInputVert* TDInputNumPrims* "
     "TDInputNumVerts* TDInputPointIndex* TDPrim* TDVert* TDNumPrims* TDNumVerts* cTDPrim* "
     "cTDArraySizePrim_* cTDArraySizeVert_* "
     "TDUpdateTopology TDUpdatePrimGroups TDUpdateLineStripsInfo cTDTrianglesType cTDQuadsType "
     "cTDLineStripsType cTDLinesType cTDPointPrimsType",
     TOPOLOGY},
    {ANYWHERE, "TDCopyIndex TDTemplate* cTDTemplate* TDNumPoints TDInputIndex TDUpdatePointGroups",
     "the GLSL Copy POP is not supported"},
    {ANYWHERE, "TDInputNumPoints_*", "the GLSL Advanced POP's extra outputs are not supported"},
    {ANYWHERE, "TDAttrib_* cTDAttrib*", "this belongs to the GLSL MAT; a kernel reads TDIn_P()"},
    {ANYWHERE, "gl_Local* gl_WorkGroup* gl_NumWorkGroups gl_Subgroup*", GROUPS},
};

static bool is_size(char c) {
    return c >= '2' && c <= '4';
}

static bool read_shape(const char *name, GlslType *type) {
    bool matrix = text_starts_with(name, "mat");
    if ((!matrix && !text_starts_with(name, "vec")) || !is_size(name[3]))
        return false;
    bool oblong = matrix && name[4] == 'x' && is_size(name[5]);
    type->rows = (unsigned)(name[oblong ? 5 : 3] - '0');
    type->columns = matrix ? (unsigned)(name[3] - '0') : 1;
    return name[oblong ? 6 : 4] == '\0';
}

bool vocabulary_type(const char *name, GlslType *type) {
    static const char *const SCALARS[] = {
        [UNIFORM_FLOAT] = "float",
        [UNIFORM_INT] = "int",
        [UNIFORM_UINT] = "uint",
        [UNIFORM_BOOL] = "bool",
    };
    for (size_t i = 0; i < COUNT_OF(SCALARS); i++) {
        *type = (GlslType){(UniformScalar)i, 1, 1};
        if (strcmp(name, SCALARS[i]) == 0)
            return true;
        if (i == UNIFORM_FLOAT
                ? read_shape(name, type)
                : name[0] == SCALARS[i][0] && name[1] == 'v' && read_shape(name + 1, type))
            return true;
    }
    return false;
}

bool vocabulary_is_type(const Token *token) {
    const char *name = token->symbol->text;
    GlslType type;
    return vocabulary_type(name, &type) || token_among(token, "void double") ||
           (name[0] == 'd' && read_shape(name + 1, &type));
}

bool vocabulary_is_qualifier(const Token *token) {
    return token_among(token, "const uniform in out inout highp mediump lowp precise invariant "
                              "flat smooth coherent volatile restrict readonly writeonly");
}

bool vocabulary_is_keyword(const Token *token) {
    return vocabulary_is_type(token) || vocabulary_is_qualifier(token) ||
           token_among(token, "if else for while do switch case default break continue return "
                              "discard struct true false precision layout");
}

bool vocabulary_is_assignment(const Token *token) {
    return token_among(token, "= += -= *= /= %= <<= >>= &= |= ^=");
}

static bool matches(const char *name, const char *patterns) {
    while (*patterns) {
        size_t length = strcspn(patterns, "* ");
        if (strncmp(name, patterns, length) == 0 && (patterns[length] == '*' || !name[length]))
            return true;
        patterns += length + strspn(patterns + length, "* ");
    }
    return false;
}

const char *vocabulary_refusal(const Token *token) {
    bool stands[] = {[ANYWHERE] = true,
                     [CALLED] = token_is(token + 1, "("),
                     [BEFORE_NAME] = token[1].kind == TOKEN_NAME};
    for (size_t i = 0; i < COUNT_OF(REFUSALS); i++) {
        if (stands[REFUSALS[i].position] && matches(token->symbol->text, REFUSALS[i].patterns))
            return REFUSALS[i].reason;
    }
    if (!token->parent && token_among(token, "in out"))
        return "a GLSL POP has no inputs or outputs of this kind; read TDIn_P() and write P[id]";
    return NULL;
}
