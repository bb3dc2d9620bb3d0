#include "host/guide/suggest.h"

#include "base/text.h"
#include "base/util.h"
#include "host/cli/commands.h"
#include "tools/app_tools.h"
#include "tools/catalog.h"

#define MAX_TYPED_BYTES 80
#define MAX_SUGGESTIONS 3

/* A word in a name counts 1. A lone word says so little that a core tool is the better guess even
 * if only its summary has it. */
#define SUMMARY_WEIGHT 0.4
#define CORE_WEIGHT 1.1
#define CORE_WEIGHT_FOR_ONE_WORD 2.6

/* Of the best score, to be suggested beside it. */
#define RUNNER_UP 0.8

typedef struct {
    char *label;
    char **name, **summary;
    bool is_core;
    double score;
} Candidate;

/* In lower case, and without a plural's ending. */
static char **words_of(const char *text) {
    char **words = g_str_tokenize_and_fold(text ? text : "", NULL, NULL);
    for (char **word = words; *word; word++)
        if (strlen(*word) > 3 && g_str_has_suffix(*word, "s"))
            (*word)[strlen(*word) - 1] = '\0';
    return words;
}

static void candidate_free(void *data) {
    g_autofree Candidate *candidate = data;
    g_free(candidate->label);
    g_strfreev(candidate->name);
    g_strfreev(candidate->summary);
}

/* Takes the label. */
static void add_candidate(GPtrArray *candidates, char *label, const Tool *tool) {
    g_autofree char *name = g_strjoin(" ", label, tool->name, tool->command, NULL);
    Candidate candidate = {label, words_of(name), words_of(tool->summary),
                           streq(tool->group, "core"), 0};
    g_ptr_array_add(candidates, g_memdup2(&candidate, sizeof candidate));
}

static double fit(const Candidate *candidate, const char *word) {
    return g_strv_contains((const char *const *)candidate->name, word)      ? 1
           : g_strv_contains((const char *const *)candidate->summary, word) ? SUMMARY_WEIGHT
                                                                            : 0;
}

/* The rarer a word, the more it counts. Returns whether any candidate has it. */
static bool score_word(GPtrArray *candidates, const char *word) {
    double total = 0;
    PTR_EACH (Candidate, candidate, candidates)
        total += fit(candidate, word);
    PTR_EACH (Candidate, candidate, candidates)
        if (total > 0)
            candidate->score += fit(candidate, word) / (total + 2);
    return total > 0;
}

/* A word of some name that `word` is a slip for, or NULL. It must begin and end alike, or an
 * argument such as "lab" would pass for "log". */
static const char *respell(const GPtrArray *candidates, const char *word) {
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    PTR_EACH (Candidate, candidate, candidates)
        for (char **other = candidate->name; *other; other++)
            if (**other == *word && g_str_has_suffix(*other, word + strlen(word) - 1))
                g_ptr_array_add(known, *other);
    return known->len ? text_closest(word, (const char *const *)known->pdata) : NULL;
}

static int by_score(const void *a, const void *b) {
    double first = (*(const Candidate *const *)a)->score;
    double second = (*(const Candidate *const *)b)->score;
    return (first < second) - (first > second);
}

/* "did you mean A or B?", or else a copy of `otherwise`. */
static char *guess(GPtrArray *candidates, const char *typed, const char *otherwise) {
    g_auto(GStrv) words = words_of(typed);
    for (char **word = words; *word; word++) {
        const char *meant = score_word(candidates, *word) ? NULL : respell(candidates, *word);
        if (meant)
            score_word(candidates, meant);
    }
    PTR_EACH (Candidate, candidate, candidates)
        if (candidate->is_core)
            candidate->score *= g_strv_length(words) == 1 ? CORE_WEIGHT_FOR_ONE_WORD : CORE_WEIGHT;
    g_ptr_array_sort(candidates, by_score);
    const Candidate *best = candidates->pdata[0];
    if (best->score == 0)
        return g_strdup(otherwise);
    GString *text = g_string_append(g_string_new("did you mean "), best->label);
    for (size_t i = 1; i < MAX_SUGGESTIONS; i++) {
        const Candidate *next = candidates->pdata[i];
        if (next->score >= RUNNER_UP * best->score)
            g_string_append_printf(text, " or %s", next->label);
    }
    return g_string_free(g_string_append_c(text, '?'), FALSE);
}

static bool is_robots_tool(const char *name) {
    for (const RobotTools *set = robot_catalog; set->title; set++)
        for (const Tool *const *tool = set->tools; *tool; tool++)
            if (streq((*tool)->name, name))
                return true;
    return false;
}

static char *hint_for_tool(const char *typed, const json_t *offer) {
    g_autofree char *ending = g_strconcat(APP_TOOL_SEPARATOR, typed, NULL);
    JSON_EACH (entry, json_object_get(offer, "tools"))
        if (g_str_has_suffix(json_get_string(entry, "name"), ending))
            return g_strdup_printf("did you mean %s?", json_get_string(entry, "name"));
    if (is_robots_tool(typed))
        return g_strdup_printf("a robot that has it lists it as NAME%s. Connect to the robot's "
                               "device, or start a simulated one with robot_sim_start",
                               ending);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(candidate_free);
    for (const Tool *const *tool = tool_catalog; *tool; tool++)
        if (!(*tool)->hidden && !(*tool)->grant)
            add_candidate(candidates, g_strdup((*tool)->name), *tool);
    return guess(candidates, typed, "wendy_tools lists more, by group");
}

char *suggest_tool(const char *typed, const json_t *offer) {
    g_autofree char *name = g_utf8_make_valid(typed, (gssize)strnlen(typed, MAX_TYPED_BYTES));
    g_autofree char *hint = hint_for_tool(name, offer);
    return g_strdup_printf("unknown tool \"%s\"; %s", name, hint);
}

char *suggest_command(const char *typed) {
    g_autofree char *words = g_utf8_make_valid(typed, (gssize)strnlen(typed, MAX_TYPED_BYTES));
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(candidate_free);
    PTR_EACH (const CliCommand, command, commands_all())
        add_candidate(candidates, g_strdup_printf("`reins %s`", command->tool.command),
                      &command->tool);
    g_autofree char *hint = guess(candidates, words, "see `reins --help`");
    return g_strdup_printf("unknown command \"%s\"; %s", words, hint);
}
