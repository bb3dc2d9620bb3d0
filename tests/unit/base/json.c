#include "base/json.h"

#include <math.h>
#include <string.h>

#include "unit/unit.h"

static json_t *random_string(GRand *random) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 0, g_rand_int(random) % 50 ? 12 : 9000); left; left--)
        g_string_append_unichar(text, g_rand_int_range(random, 1, left % 4 ? 128 : 0xd800));
    return json_string(text->str);
}

static json_t *random_value(GRand *random, int depth) {
    json_int_t bits = (json_int_t)((guint64)g_rand_int(random) << 32 | g_rand_int(random));
    switch (g_rand_int_range(random, 0, depth ? 7 : 5)) {
    case 0:
        return random_string(random);
    case 1:
        return json_integer(bits % 9 ? bits >> g_rand_int_range(random, 0, 64) : INT64_MIN);
    case 2:
        return json_real(ldexp((double)bits, g_rand_int_range(random, -1100, 900)));
    case 3:
        return json_real((double)(bits >> g_rand_int_range(random, 8, 64)) / 1e6);
    case 4:
        return bits % 3 ? json_boolean(bits % 2) : json_null();
    default:
        break;
    }
    json_t *container = bits % 2 ? json_array() : json_object();
    for (int left = g_rand_int_range(random, 0, 5); left; left--) {
        g_autoptr(json_t) key = random_string(random);
        g_autoptr(json_t) item = random_value(random, depth - 1);
        json_array_append(container, item);
        json_object_set(container, json_string_value(key), item);
    }
    return container;
}

TEST(jansson_reads_back_exactly_what_we_write) {
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int round = 0; round < 3000; round++) {
        g_autoptr(json_t) value = random_value(random, 3);
        g_autofree char *text = json_to_text(value);
        g_autoptr(json_t) again = json_loads(text, JSON_DECODE_ANY, NULL);
        assert_true(json_equal(value, again));
        assert_int_equal(json_text_size(value), strlen(text));
        assert_null(strchr(text, '\n'));
    }
}

TEST(round_numbers_stay_short) {
    g_autoptr(json_t) value = json_pack("[ffffff]", 0.1, 3.0, 1e21, -0.0, -20.000305, 1e-5);
    g_autofree char *text = json_to_text(value);
    assert_string_equal(text, "[0.1,3.0,1e+21,-0.0,-20.000305,1e-05]");
}

TEST(too_many_values_are_refused_and_text_does_not_count) {
    g_autoptr(GString) text = g_string_new("[");
    for (int i = 0; i < 500001; i++)
        g_string_append(text, "{},");
    g_string_append(text, "0]");
    g_autoptr(GError) error = NULL;
    assert_null(json_parse(text->str, text->len, &error));
    assert_int_equal(error_code(error), ERR_DENIED);

    g_string_append_c(g_string_prepend(text, "\"\\\""), '"');
    g_autoptr(json_t) quoted = json_parse(text->str, text->len, NULL);
    assert_true(json_is_string(quoted));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jansson_reads_back_exactly_what_we_write),
        cmocka_unit_test(round_numbers_stay_short),
        cmocka_unit_test(too_many_values_are_refused_and_text_does_not_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
