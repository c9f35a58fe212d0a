#include "io/files/words.h"
#include "tests/support/check.h"

#include <stdio.h>
#include <stdlib.h>

static void numbers_equal_the_c_library_s_to_the_bit(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 100000; trial++) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        const double fraction = (double)(seed >> 11) * 0x1p-52 - 1;
        char text[128], *cursor = text;
        if (trial % 2)
            snprintf(text, sizeof text, "%.*f", trial / 2 % 50, fraction * (1 << trial % 29));
        else
            snprintf(text, sizeof text, "%.*fe%d", trial / 2 % 19, fraction, trial % 61 * 5 - 150);
        double found;
        assert_true(kiln_take_number(&cursor, &found));
        assert_near(found, strtod(text, NULL), 0);
        assert_int_equal(*cursor, '\0');
    }
}

static void what_is_not_a_finite_decimal_number_is_left_in_place(void **state)
{
    (void)state;
    char words[][32] = {"",    "-",    ".",   "e5",  "1e",     "1e+",   "--1",
                        "1,5", "1.5f", "nan", "inf", "1.#INF", "1.2.3", "1e99999999999999999999"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        char *cursor = words[i];
        double value;
        assert_false(kiln_take_number(&cursor, &value));
        assert_ptr_equal(cursor, words[i]);
    }
}

static void names_lose_only_their_padding_quotes_and_comment(void **state)
{
    (void)state;
    char lines[][2][32] = {{" \ta b ", "a b"},       {"a #2 # note", "a #2"}, {"\"a b\" #", "a b"},
                           {"6\" pipe", "6\" pipe"}, {" # note", ""},         {"\"", "\""}};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        char *cursor = lines[i][0];
        assert_string_equal(kiln_take_name(&cursor), lines[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_equal_the_c_library_s_to_the_bit),
        cmocka_unit_test(what_is_not_a_finite_decimal_number_is_left_in_place),
        cmocka_unit_test(names_lose_only_their_padding_quotes_and_comment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
