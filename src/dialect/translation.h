/* What the passes of one translation share: the user's files, their tokens and declarations. */
#pragma once

#include "dialect/dialect.h"

#include <string.h>

enum {
    MAX_SOURCE_BYTES = 4 * 1000 * 1000, /* a kernel and its includes together */
    MAX_SOURCES = 256,
    MAX_INCLUDE_DEPTH = 32,
    MAX_TOKENS = 500 * 1000,
    MAX_NESTING = 256,            /* of brackets, conditionals and macro arguments */
    MAX_UNIFORM_WORDS = 16384,    /* in one kernel */
    MAX_EFFORT = 16 * MAX_TOKENS, /* tokens handled: bounds the time on any input */
    MAX_MISTAKES = 12,            /* reported at once */
    SITE_KERNEL_SHIFT = 24,       /* a site is a kernel's number above a token's */
    SYMBOL_BUCKETS = 8192,
};

/* Every generated name that stands for one of the user's ends with it, after one of these. */
#define USER_PREFIX "ls_user" /* then the kernel's number, any letters, and an underscore */
#define HELPER_PREFIX "ls_td_"
#define SOURCE_PREFIX "ls_source_" /* in #line: then the kernel's number, "_" and the file's */

#define NEIGHBOR_LOOP "lodestone_for_neighbors"

typedef struct Macro Macro;
typedef struct Declaration Declaration;

/* One for each distinct spelling. */
typedef struct Symbol {
    struct Symbol *next;
    Macro *macro;
    Declaration *binding;  /* the latest; see Declaration.shadowed */
    Declaration *member;   /* the latest in any struct */
    Declaration *in_block; /* the latest in any named uniform block */
    Declaration *function; /* the latest; see Declaration.overload */
    Declaration *adopted;  /* a uniform that only the scene names */
    bool claimed, reported, called;
    char text[];
} Symbol;

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_PUNCTUATION,
    TOKEN_FILE_NAME, /* after #include, without its quotes */
    TOKEN_STRAY,     /* a character that GLSL does not have */
} TokenKind;

typedef struct Token {
    Symbol *symbol;
    const char *spelling;     /* what to emit instead, or null */
    Declaration *declaration; /* that a name makes or refers to */
    uint32_t line;
    uint32_t partner, parent; /* the matching bracket; the enclosing one, or 0 */
    TokenKind kind;
    uint8_t source, indent;
    bool starts_line, spaced;
    bool frozen;   /* a macro's name inside its own expansion */
    bool hidden;   /* not emitted in its place */
    bool constant; /* where GLSL demands a constant expression */
    bool live;     /* outside functions, or in one that main can reach */
} Token;

typedef struct Tokens {
    Token *items;
    size_t count, capacity;
} Tokens;

typedef enum DeclarationKind {
    DECLARED_VARIABLE,
    DECLARED_UNIFORM,
    DECLARED_BLOCK, /* the instance name of a uniform block */
    DECLARED_MEMBER,
    DECLARED_STRUCT,
    DECLARED_FUNCTION,
} DeclarationKind;

/* Positions are token indices, and ranges exclude their end. */
struct Declaration {
    DeclarationKind kind;
    Declaration *next; /* in the order of the text */
    Declaration *shadowed, *overload, *next_pending;
    const char *type_name;
    uint32_t type, type_end; /* with any array sizes; 0 for a uniform that only the scene names */
    uint32_t name;
    uint32_t value; /* the "=" before an initialiser or the "{" of a body, else `end` */
    uint32_t end;
    uint32_t visible_from, visible_to;
    bool global, is_const, is_array, in_named_block;
    bool is_neighbor; /* the variable of a loop over neighbours */
    unsigned traits;  /* of its value; see trace.h */
    bool used;        /* by live code */
    bool loaded;      /* a uniform whose value comes from the scene */
};

typedef struct SourceFile {
    char *path;
    Text text;
    Tokens tokens;
    uint64_t hash;
    bool once;
} SourceFile;

typedef struct Translation {
    Dialect result; /* first, so that a Dialect leads back here */
    DialectRequest request;
    Error *error; /* during dialect_translate only */
    unsigned mistakes;
    bool out_of_memory; /* sticky, and outranks any mistake that follows from it */
    size_t effort, tracing_effort;

    Arena arena;
    Symbol *symbols[SYMBOL_BUCKETS];
    SourceFile sources[MAX_SOURCES];
    size_t source_count, source_bytes;
    Tokens tokens; /* preprocessed, with a TOKEN_END before them and two after */
    Declaration *declarations, *last_declaration;

    size_t uniform_capacity;
    uint64_t uniform_storage; /* words, with the parts of arrays that the scene leaves out */
    bool wide_colour;         /* Cd is a vec4 somewhere, and so wherever either would do */
    const char *own_force;    /* where force[id] is kept, if it is written */
    unsigned helpers;         /* bit i: a function of helper file i is called */
    Text prologue;            /* declarations that the user's code needs */
    Text setup, finish;       /* statements before and after the user's main */
} Translation;

static inline const SceneKernel *translation_kernel(const Translation *translation) {
    return &translation->request.scene->kernels[translation->request.kernel];
}

static inline bool token_is(const Token *token, const char *text) {
    return token->symbol->text[0] == text[0] && strcmp(token->symbol->text, text) == 0;
}

/* A name, other than a member's, that the kernel does not declare. */
static inline bool token_is_free(const Token *token) {
    return token->kind == TOKEN_NAME && !token->declaration && !token->hidden &&
           !token_is(token - 1, ".");
}

static inline bool token_heads_neighbor_loop(const Token *token) {
    return token_is(token, NEIGHBOR_LOOP) && token_is_free(token) && token_is(token + 1, "(");
}

/* Whether the token is one of the space-separated `words`. */
bool token_among(const Token *token, const char *words);

/* The index after the token at `at`, or after the whole group if it opens one. */
static inline uint32_t token_after(const Token *tokens, uint32_t at) {
    return (tokens[at].partner > at ? tokens[at].partner : at) + 1;
}

/* The comma, semicolon or closing bracket that ends the expression starting at `at`. */
uint32_t token_item_end(const Token *tokens, uint32_t at);

/* Where item `index` of the list that `open` opens begins, or 0 if there is none. */
uint32_t token_item(const Token *tokens, uint32_t open, uint32_t index);

/* How many items of its enclosing list end before `at`, counting no further than `limit`. */
uint32_t token_item_index(const Token *tokens, uint32_t at, uint32_t limit);

/* Refuses a list that grows past MAX_TOKENS, and a translation past MAX_EFFORT. */
Status tokens_push(Translation *translation, Tokens *tokens, const Token *token);
Status translation_spend(Translation *translation, const Token *token);

/* Null if out of memory. */
Symbol *translation_symbol(Translation *translation, const char *text);

/* Null if no token was ever spelled so. */
const Symbol *translation_find_symbol(const Translation *translation, const char *text);

Status translation_make_number(Translation *translation, const char *digits, Token *token);

/* True the first time for each `key`: for generating something once. */
bool translation_claim(Translation *translation, const char *key);

/* Lives as long as the translation. Empty if out of memory. */
const char *translation_format(Translation *translation, const char *format, ...) PRINTF_LIKE(2);

/* This kernel's own spelling of a name. Each `variant`, in lower-case letters, is a name space. */
const char *translation_name(Translation *translation, const char *variant, const char *name);

/* Adds "file:line: message" and the line itself to the error. */
void translation_report(Translation *translation, const Token *at, const char *format, ...)
    PRINTF_LIKE(3);

#define translation_fail(...) (translation_report(__VA_ARGS__), STATUS_INVALID)

/* "; did you mean ...?", or just ";", to stand between a cause and its cure. */
const char *translation_hint(Translation *translation, const char *best);
