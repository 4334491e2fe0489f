#include "cli/compare_options.h"

#include <float.h>
#include <string.h>

/* `rest` is X and NAME=X between commas. */
static Status parse_allowance(const char *option, char *rest, Allowance *allowance, Error *error) {
    bool has_others = false;
    for (const char *item; (item = strsep(&rest, ","));) {
        const char *equals = strchr(item, '=');
        size_t length = equals ? (size_t)(equals - item) : 0;
        double amount;
        const char *number = equals ? equals + 1 : item;
        if (!*number)
            return error_set(error, STATUS_INVALID, "--%s: \"%s\" lacks a number", option, item);
        TRY(cli_parse_number(option, number, 0, FLT_MAX, &amount, error));
        if (!equals && has_others)
            return error_set(error, STATUS_INVALID,
                             "--%s: only one number may be without a name, as in 1e-5,P=0.01; a "
                             "decimal point is written \".\"",
                             option);
        if (equals && (length == 0 || !allowance_add(allowance, item, length, amount)))
            return error_set(error, STATUS_INVALID,
                             "--%s: \"%s\": name each attribute once, as in P=0.01,v=0.1", option,
                             item);
        has_others |= !equals;
        allowance->others = equals ? allowance->others : amount;
    }
    return STATUS_OK;
}

static Status read_allowance(const Cli *cli, const char *option, Allowance *allowance,
                             Error *error) {
    const char *text = cli_string(cli, option);
    if (!text || !strchr(text, '='))
        return cli_number(cli, option, 0, FLT_MAX, &allowance->others, error);
    char *copy = memory_copy_string(text);
    Status status = copy ? parse_allowance(option, copy, allowance, error) : error_memory(error);
    memory_free(copy);
    return status;
}

Status cli_tolerance(const Cli *cli, Tolerance *tolerance, Error *error) {
    *tolerance = (Tolerance){.given = cli_has(cli, "atol") || cli_has(cli, "rtol")};
    TRY(read_allowance(cli, "atol", &tolerance->absolute, error));
    return read_allowance(cli, "rtol", &tolerance->relative, error);
}

void cli_print_indented(const Cli *cli, const char *lines) {
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        cli_print(cli, "  %.*s\n", (int)length, lines);
        lines += length + (lines[length] == '\n');
    }
}
