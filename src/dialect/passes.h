/* The passes of a translation, in the order that they run, under the files that hold them. */
#pragma once

#include "base/suggest.h"
#include "dialect/translation.h"

/* sources.c */

/* Reads and tokenizes a file, unless it already has been. */
Status sources_load(Translation *translation, const char *path, SourceFile **source);

/* Looks beside the including file, then beside the scene. */
Status sources_include(Translation *translation, const Token *name, SourceFile **source);

/* Adds "file:line: message", and below it the line, to `error`. */
void sources_report(const SourceFile *source, uint32_t line, const char *message, Error *error);

/* lexer.c */

Status lexer_run(Translation *translation, SourceFile *source);

/* Joins two tokens for ##, into `left`. */
Status lexer_paste(Translation *translation, Token *left, const Token *right);

/* macros.c */

/* `tokens` follow "#define", and must outlive the macro. */
Status macros_define(Translation *translation, const Token *tokens, size_t count);
Status macros_expand(Translation *translation, const Token *input, size_t count, Tokens *output);

/* integer.c */

/* Evaluates a constant integer expression, through any constants that it names. */
bool integer_evaluate(const Translation *translation, const Token *tokens, size_t count,
                      int64_t *value);

/* preprocess.c */

/* Fills Translation.tokens. */
Status preprocess_run(Translation *translation);

/* structure.c */

/* Pairs brackets, and hides what means nothing here, such as layout qualifiers. */
Status structure_run(Translation *translation);

/* The last token of the statement that begins at `at`. */
uint32_t structure_statement_end(const Token *tokens, uint32_t at);

/* scopes.c */

/* Finds every declaration, and ties each name to the one that it means. */
Status scopes_run(Translation *translation);

/* Adds a copy to Translation.declarations. Null if out of memory. */
Declaration *scopes_add(Translation *translation, const Declaration *declaration);

/* The "[" of a variable's outermost size, or 0. */
uint32_t scopes_first_size(const Token *tokens, const Declaration *variable);

/* The type of parameter `index` as a token's index, or 0. Says whether it is `out` or `inout`. */
uint32_t scopes_parameter(const Token *tokens, const Declaration *function, uint32_t index,
                          bool *is_output);

/* usage.c */

/* Sets Token.live, Token.constant and Declaration.used. */
Status usage_run(Translation *translation);

/* The first token from `at` on that is no part of a member or a subscript. */
uint32_t usage_skip_selectors(const Token *tokens, uint32_t at);

/* Whether the tokens from `begin` up to `end` are assigned to, in whole or in part. */
bool usage_is_written(Translation *translation, uint32_t begin, uint32_t end);

/* vocabulary.c */

typedef struct GlslType {
    UniformScalar scalar;
    unsigned rows, columns; /* a scalar has one of each, a vector one column */
} GlslType;

/* Scalars, vectors and matrices, but not those of doubles. */
bool vocabulary_type(const char *name, GlslType *type);
bool vocabulary_is_type(const Token *token);
bool vocabulary_is_qualifier(const Token *token);
bool vocabulary_is_keyword(const Token *token); /* types and qualifiers too */
bool vocabulary_is_assignment(const Token *token);

/* Why a name that the kernel does not declare cannot be supported, or null. */
const char *vocabulary_refusal(const Token *token);

/* functions.c */

/* Respells a call of a built-in function or a TouchDesigner helper; false if it is neither. */
bool functions_rewrite(Translation *translation, Token *token);

/* Renaming a user's overload of such a function would hide the original: this brings it back. */
void functions_forward(Translation *translation, const Declaration *overload);

/* Of the result; 0 if that follows the arguments, or the function is unknown. */
unsigned functions_result_width(const char *name);

bool functions_exists(const char *name);

void functions_suggest(Suggestion *suggestion);

/* The function that a stand-in of `length` characters was called for, or null. */
const char *functions_original(const char *stand_in, size_t length);

/* uniforms.c */

/* Declares the uniforms that only the scene names. */
Status uniforms_adopt(Translation *translation);

/* What the scene gives for a uniform, or null. */
const Uniform *uniforms_value(const Translation *translation, const char *name);

/* The uniform that `token` names, if neither the kernel nor the scene states its type; or null. */
const Uniform *uniforms_untyped(const Translation *translation, const Token *token);

/* Checks the scene's values against the uniforms in use, and loads them in Translation.setup. */
Status uniforms_load(Translation *translation);

/* samplers.c */

const char *samplers_type(const Sampler *sampler);
bool samplers_is_type(const char *name);
bool samplers_gives_texel(const char *name); /* is it a function that gives a vec4? */

/* Is a free name one of the types or functions that are offered? Those are respelled. */
bool samplers_offer(const Token *token);
void samplers_rewrite(Translation *translation, Token *token);

/* For a uniform that the kernel or the scene takes for a sampler. */
Status samplers_load(Translation *translation, Declaration *declaration, const Uniform *uniform);

/* fields.c */

typedef enum FieldRole {
    ROLE_PLAIN,
    ROLE_COLOUR,    /* Cd and Alpha, held together as a vec4 */
    ROLE_OWN_FORCE, /* starts at zero, and is added to the total */
    ROLE_TOTAL_FORCE,
    ROLE_NEIGHBORS, /* Nebr or NumNebrs, which the engine looks up */
    ROLE_DRAG,
    ROLE_DEATH, /* starts at zero, and kills if it is left as anything else */
} FieldRole;

/* What an attribute's name stands for in LsParticle or LsAttractor. */
typedef struct AttributeField {
    const char *member;
    AttributeType type;
    FieldRole role;
    const char *view; /* the swizzle that gives the named attribute from the member; or "" */
    DialectAttributes bits;
    uint32_t length; /* of an array, else 0 */
    uint32_t first;  /* the custom attribute that is an array's first element */
    bool yields;     /* to a uniform or an attractors' attribute of the same name */
} AttributeField;

bool fields_of_particle(Translation *translation, const char *name, AttributeField *field);
bool fields_of_attractor(Translation *translation, const char *name, AttributeField *field);

/* The attribute in TDIn_X or TDInPoint_X, or null. */
const char *fields_input_name(const char *name);

/* The attribute in oTDPoint_X, or else `name`. */
const char *fields_output_name(const char *name);

void fields_report_unknown(Translation *translation, const Token *at, const char *name,
                           bool of_attractor, bool as_array);

/* constants.c */

/* Replaces cTDArraySize_X and cTDDimSize by their values. */
Status constants_run(Translation *translation);

/* dimensions.c */

/* The value of cTDDimSize, or 0 for any other token. */
uint32_t dimensions_count(const Translation *translation, const Token *token);

/* Respells a call of TDDimension or one of its kin; false if it is none. */
bool dimensions_rewrite(Translation *translation, Token *token);

void dimensions_suggest(Suggestion *suggestion);

/* What the input of such a call has, as in "three dimensions"; null for any other token. */
const char *dimensions_describe(const Translation *translation, const Token *token);

/* part_id.c */

/* Of the use of PartId at `at`. */
AttributeType part_id_type(Translation *translation, uint32_t at);

/* neighbors.c */

/* Whether the use of neighbours at `token` can run. Reports it if the scene has none. */
bool neighbors_require(Translation *translation, const Token *token);

void neighbors_rewrite_loop(Translation *translation, uint32_t at);

/* The value that `token` reads, as an expression in `row` and `element`. */
const char *neighbors_reader(Translation *translation, const Token *token,
                             const AttributeField *field);

/* widths.c */

/* Whether the expression around the colour named at `at` wants 3 or 4 components; 0 if either. */
unsigned widths_wanted(Translation *translation, uint32_t at);

/* row_reads.c */

/* Adds to `others` a read of the row whose expression begins at token `row`, or is left out if that
 * is 0. It counts as no more than `most`. False if it seems to be the particle's own. */
bool row_reads_note(Translation *translation, uint32_t row, RowReads most, OthersRead *others);

/* Whether the expression that begins at `row` is TDIndex() itself. */
bool row_reads_is_own(Translation *translation, uint32_t row);

/* attributes.c */

#define COLOUR_RGB ((DialectAttributes)1 << BUILTIN_CD)
#define COLOUR_ALPHA ((DialectAttributes)1 << BUILTIN_ALPHA)

/* Sets Translation.wide_colour. */
void attributes_survey_colours(Translation *translation);

/* Settles the type of the use at `at`, which for a colour and for PartId depends on its place. */
void attributes_choose_view(Translation *translation, uint32_t at, const char *name,
                            AttributeField *field);

const char *attributes_viewed_type(const AttributeField *field);

/* Declares a global that holds the particle's elements when the kernel begins. */
void attributes_define_array(Translation *translation, const AttributeField *array,
                             const char *name);

/* The whole member, as found in the expression `owner`; of an array, the one at `element`. */
const char *attributes_value_in(Translation *translation, const AttributeField *field,
                                const char *owner);

/* The same for the particle at `row`, as the use at `at` reads it. */
const char *attributes_value_at_row(Translation *translation, uint32_t at,
                                    const AttributeField *field, bool own);

/* Notes a read of `field` by the use at `at`. A write counts too: what it leaves alone keeps the
 * input's value. */
void attributes_note_use(Translation *translation, uint32_t at, const AttributeField *field);

/* Notes whose row that is, as row_reads_note does. False if it seems to be the particle's own. */
bool attributes_note_row(Translation *translation, uint32_t row, const AttributeField *field,
                         RowReads most);

/* Refuses a subscript after the use at `at` that cannot mean a component of its type. */
void attributes_check_subscript(Translation *translation, uint32_t at, const char *name,
                                const AttributeField *field);

/* inputs.c */

/* Respells `TDIn_X(...)`, and generates what it then refers to. */
void inputs_rewrite(Translation *translation, uint32_t at);

/* outputs.c */

/* The same for `X[...]`. */
void outputs_rewrite(Translation *translation, uint32_t at);

/* rewrite.c */

/* Gives every name its spelling in the result, or reports it. */
Status rewrite_run(Translation *translation);

/* emit.c */

/* Writes Dialect.glsl. */
void emit_run(Translation *translation);
