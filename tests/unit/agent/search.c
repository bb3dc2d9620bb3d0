#include "unit/unit.h"

#include "agent/telemetry/filter.h"

/* Few enough kinds of byte for many near misses; each pair differs by the bit of letter case. */
static char *random_text(GRand *chance, int longest) {
    static const char bytes[] = "aAbB[{\xc3\xe3";
    char *text = g_strnfill(g_rand_int_range(chance, 1, longest + 1), ' ');
    for (char *at = text; *at; at++)
        *at = bytes[g_rand_int_range(chance, 0, sizeof bytes - 1)];
    return text;
}

TEST(a_search_finds_what_strstr_does_in_lower_case) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    int found = 0, rounds = 20000;
    for (int round = 0; round < rounds; round++) {
        g_autofree char *text = random_text(chance, 70), *sought = random_text(chance, 5);
        g_autofree char *low_text = g_ascii_strdown(text, -1);
        g_autofree char *low_sought = g_ascii_strdown(sought, -1);
        bool expected = strstr(low_text, low_sought);
        assert_int_equal(filter_may_accept(&(Filter){.search = sought}, slice_of(text)), expected);
        found += expected;
    }
    assert_in_range(found, rounds / 4, rounds * 3 / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_finds_what_strstr_does_in_lower_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
