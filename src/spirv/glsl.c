#include "spirv/glsl.h"

#include <pthread.h>
#include <shaderc/shaderc.h>
#include <string.h>

enum {
    MOST_MISTAKES = 20
};

/* The compiler honours file names in #line only when it has a way to find includes. Includes
 * themselves are resolved before a source comes here. */
static shaderc_include_result *refuse_include(void *context, const char *name, int type,
                                              const char *from, size_t depth) {
    (void)name, (void)type, (void)from, (void)depth;
    return context;
}

static void release_include(void *context, shaderc_include_result *result) {
    (void)context, (void)result;
}

/* A link error names its function on the next line, as "file:     name(". */
static const char *indented_detail(const char *line_end) {
    static const char MARK[] = "\n" GLSL_UNNAMED_FILE ":    ";
    const char *next = line_end + strspn(line_end, " ");
    const char *detail = text_skip_prefix(next, MARK);
    return detail != next ? detail : "";
}

/* "file:3: error: 'x' :  cause " becomes "file:3: 'x': cause". Other lines are dropped. */
static bool add_mistake(const char *line, const char *end, Error *error) {
    static const char MARK[] = ": error: ";
    const char *mark = memmem(line, (size_t)(end - line), MARK, strlen(MARK));
    if (!mark)
        return false;
    const char *subject = text_skip_prefix(text_skip_prefix(mark + strlen(MARK), "'' : "), " ");
    while (end > subject && end[-1] == ' ')
        end--;
    const char *quote = *subject == '\'' ? memmem(subject, (size_t)(end - subject), "' : ", 4) : 0;
    const char *cause = quote ? text_skip_prefix(quote + 4, " ") : subject;
    if (text_starts_with(cause, "compilation terminated"))
        return false;
    const char *detail = indented_detail(end);
    error_add(error, STATUS_INVALID, "%.*s: %.*s%s%.*s%.*s", (int)(mark - line), line,
              quote ? (int)(quote + 1 - subject) : 0, subject, quote ? ": " : "",
              (int)(end - cause), cause, (int)strcspn(detail, "\n"), detail);
    return true;
}

static Status explain(const char *log, Error *error) {
    *error = (Error){0};
    int count = 0;
    for (const char *line = log; *line && count < MOST_MISTAKES;) {
        const char *end = line + strcspn(line, "\n");
        count += add_mistake(line, end, error);
        line = *end ? end + 1 : end;
    }
    if (count == 0)
        return error_set(error, STATUS_INVALID, "the shader does not compile: %.*s",
                         (int)strcspn(log, "\n"), log);
    return STATUS_INVALID;
}

static Status collect(shaderc_compilation_result_t result, Text *output, Error *error) {
    if (!result)
        return error_memory(error);
    if (shaderc_result_get_compilation_status(result) != shaderc_compilation_status_success)
        return explain(shaderc_result_get_error_message(result), error);
    text_append_bytes(output, shaderc_result_get_bytes(result), shaderc_result_get_length(result));
    return text_check(output, error);
}

/* Never released: the compiler would then parse all of GLSL's built-ins again for each shader. */
static shaderc_compiler_t compiler;

static void start_compiler(void) {
    compiler = shaderc_compiler_initialize();
}

Status glsl_translate(const SpirvRequest *request, Text *output, Error *error) {
    static const char REFUSAL[] = "includes are not available here";
    shaderc_include_result refusal = {"", 0, REFUSAL, sizeof REFUSAL - 1, NULL};
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_compiler);
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    shaderc_compilation_result_t result = NULL;
    if (compiler && options) {
        /* The optimiser stays off: it changes the arithmetic, and drivers optimise anyway. */
        shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                               request->exact ? shaderc_env_version_vulkan_1_2
                                                              : shaderc_env_version_vulkan_1_1);
        shaderc_compile_options_set_suppress_warnings(options);
        shaderc_compile_options_set_include_callbacks(options, refuse_include, release_include,
                                                      &refusal);
        if (request->exact)
            shaderc_compile_options_set_generate_debug_info(options);
        if (request->as_glsl_440)
            shaderc_compile_options_set_forced_version_profile(options, 440, shaderc_profile_none);
        result =
            shaderc_compile_into_spv(compiler, request->source, strlen(request->source),
                                     shaderc_compute_shader, GLSL_UNNAMED_FILE, "main", options);
    }
    Status status = collect(result, output, error);
    shaderc_result_release(result);
    shaderc_compile_options_release(options);
    return status;
}
