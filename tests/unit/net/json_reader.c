#include "unit/unit.h"

#include "net/protobuf.h"
#include "unit/net/as_jansson.h"

#define PICK(chance, list) (list)[g_rand_int_range(chance, 0, G_N_ELEMENTS(list))]

static void add_string(GRand *chance, GString *text) {
    static const char *const pieces[] = {"a",
                                         "seven..",
                                         "eight...",
                                         " ",
                                         "\x7f",
                                         "é",
                                         "€",
                                         "😀",
                                         "\\n",
                                         "\\\"",
                                         "\\\\",
                                         "\\/",
                                         "\\b\\f",
                                         "\\r\\t",
                                         "\\u0000",
                                         "\\u00E9",
                                         "\\ud7ff",
                                         "\\uffff",
                                         "\\ud83d\\ude00",
                                         "\\udbff\\udfff"};
    g_string_append_c(text, '"');
    while (g_rand_int_range(chance, 0, 4))
        g_string_append(text, PICK(chance, pieces));
    g_string_append_c(text, '"');
}

static void add_value(GRand *chance, GString *text, int depth) {
    static const char *const scalars[] = {"true",
                                          "false",
                                          "null",
                                          "0",
                                          "-0",
                                          "12",
                                          "-0.0",
                                          "1E+2",
                                          "2.5e-400",
                                          "1.7e308",
                                          "9223372036854775807",
                                          "-9223372036854775808"};
    static const char *const spaces[] = {"", "", " ", "\r\n\t"};
    int kind = g_rand_int_range(chance, 0, depth < 4 ? 4 : 2);
    g_string_append(text, PICK(chance, spaces));
    if (kind == 0) {
        g_string_append(text, PICK(chance, scalars));
    } else if (kind == 1) {
        add_string(chance, text);
    } else {
        g_string_append_c(text, kind == 2 ? '[' : '{');
        for (int left = g_rand_int_range(chance, 0, 4); left-- > 0;) {
            if (kind == 3) {
                add_string(chance, text);
                g_string_append_printf(text, "%s:", PICK(chance, spaces));
            }
            add_value(chance, text, depth + 1);
            g_string_append(text, left ? "," : "");
        }
        g_string_append_c(text, kind == 2 ? ']' : '}');
    }
    g_string_append(text, PICK(chance, spaces));
}

TEST(whole_and_damaged_texts_are_read_as_jansson_reads_them) {
    static const char damage[] = "\"\\{}[],:-+.e09du\n\f\x1f\x80\xc0\xed\xf4";
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    int taken = 0, rounds = 20000;
    for (int round = 0; round < rounds; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        add_value(chance, text, 0);
        int at = g_rand_int_range(chance, 0, (int)text->len);
        if (round % 2)
            g_string_erase(text, at, round % 5 ? 1 : -1);
        if (round % 4 > 1)
            g_string_insert_c(text, at, PICK(chance, damage));
        g_autofree char *exact = g_memdup2(text->str, MAX(text->len, 1));
        taken += check_as_jansson(exact, text->len);
    }
    assert_in_range(taken, rounds / 4, rounds * 3 / 4);
}

TEST(nesting_ends_where_janssons_does) {
    for (size_t depth = JSON_PARSER_MAX_DEPTH; depth <= JSON_PARSER_MAX_DEPTH + 1; depth++) {
        g_autofree char *text = g_strnfill(2 * depth, ']');
        memset(text, '[', depth);
        assert_int_equal(check_as_jansson(text, 2 * depth), depth == JSON_PARSER_MAX_DEPTH);
    }
}

static const PbMessage node =
    PB_FIELDS([1] = PB_ONE("smallNumber", PB_INT32), [2] = PB_MANY("counts", PB_UINT32),
              [3] = PB_CHILD("child", node), [4] = PB_ONE("id", PB_HEX));

/* The message as JSON again, or the error. */
static void assert_becomes(const char *text, const char *expected) {
    g_autoptr(GString) message = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    pb_from_json_text(&node, text, strlen(text), message, &error);
    g_autoptr(json_t) again = pb_to_json(&node, (PbSlice){(uint8_t *)message->str, message->len});
    g_autofree char *found = error ? g_strdup(error->message) : json_to_text(again);
    assert_string_equal(found, expected);
}

TEST(a_repeated_key_has_its_last_value) {
    assert_becomes("{\"counts\": [1], \"counts\": [2]}", "{\"counts\":[2]}");
    assert_becomes("{\"child\": {\"id\": 1, \"id\": null}}", "{\"child\":{}}");
    assert_becomes("{\"smallNumber\": 1, \"small_number\": 2}", "{\"smallNumber\":2}");
}

TEST(numbers_keep_to_their_range) {
    assert_becomes("{\"smallNumber\": -2147483648, \"counts\": [4294967295, \"7\", 1e2, -0]}",
                   "{\"smallNumber\":-2147483648,\"counts\":[4294967295,7,100,0]}");
    assert_becomes("{\"smallNumber\": 2147483648}",
                   "smallNumber must be a number in its range, not 2147483648");
    assert_becomes("{\"counts\": [1, -1]}", "counts must be a number in its range, not -1");
}

TEST(an_error_names_the_syntax_first_and_else_the_value) {
    assert_becomes("{\"id\": [ 1, {} ]}", "id must be hex digits, not [1,{}]");
    assert_becomes("{\"id\": 1, \"other\": [1,]}",
                   "invalid JSON at byte 23: unexpected token near ']'");
    assert_becomes("[]", "it must be an object");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_and_damaged_texts_are_read_as_jansson_reads_them),
        cmocka_unit_test(nesting_ends_where_janssons_does),
        cmocka_unit_test(a_repeated_key_has_its_last_value),
        cmocka_unit_test(numbers_keep_to_their_range),
        cmocka_unit_test(an_error_names_the_syntax_first_and_else_the_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
