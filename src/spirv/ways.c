#include "spirv/ways.h"

enum {
    DIVISION_MASK = 3,
    MENDS_PRODUCTS = 1 << 2,
    HIDES_POWERS_OF_TWO = 1 << 3,
    SELECTS_FROM_TABLES = 1 << 4,
    FLATTENS_BRANCHES = 1 << 5,
};

uint32_t ways_number(ExactWays ways) {
    return ways.division | (ways.mends_products ? MENDS_PRODUCTS : 0) |
           (ways.hides_powers_of_two ? HIDES_POWERS_OF_TWO : 0) |
           (ways.selects_from_tables ? SELECTS_FROM_TABLES : 0) |
           (ways.flattens_branches ? FLATTENS_BRANCHES : 0);
}

ExactWays ways_from_number(uint32_t number) {
    return (ExactWays){.division = number & DIVISION_MASK,
                       .mends_products = number & MENDS_PRODUCTS,
                       .hides_powers_of_two = number & HIDES_POWERS_OF_TWO,
                       .selects_from_tables = number & SELECTS_FROM_TABLES,
                       .flattens_branches = number & FLATTENS_BRANCHES};
}

const char *ways_division_name(Division division) {
    static const char *const NAMES[] = {
        [DIVISION_INTEGER] = "integer", [DIVISION_FUSED] = "fused", [DIVISION_NATIVE] = "native"};
    return NAMES[division];
}
