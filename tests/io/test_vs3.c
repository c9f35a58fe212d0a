#include "kiln/kiln.h"
#include "tests/support/contents.h"
#include "tests/support/loading.h"

#define DATA KILN_SOURCE_DIR "/tests/data/view-factors/"

/* Eight lines: the corners of a unit cube. */
#define CUBE                                                                                       \
    "V 1 0 0 0\nV 2 1 0 0\nV 3 1 1 0\nV 4 0 1 0\nV 5 0 0 1\nV 6 0 1 1\nV 7 1 1 1\nV 8 1 0 1\n"
#define FLOOR "S 1 1 2 3 4 0 0 .9 floor\n"
#define SQUARES CUBE FLOOR "S 2 5 6 7 8 0 0 .9 top\n"
#define HALFWAY "V 9 .5 -1 .5\nV 10 2 -1 .5\nV 11 2 2 .5\nV 12 .5 2 .5\n"

static const double opposed = 0.19982489569838746; /* unit squares, one apart */

static kiln_view_factors *read_file(workspace *space, const char *path)
{
    kiln_view_factors *view;
    if (kiln_view_factors_of_vs3(space->ctx, path, NULL, &view) != KILN_OK)
        fail_msg("%s", kiln_context_error(space->ctx));
    return view;
}

static kiln_view_factors *read_text(workspace *space, const char *text)
{
    return read_file(space, workspace_write(space, "in.vs3", text));
}

static void every_spelling_gives_the_same_factors(void **state)
{
    static const char *const texts[] = {
        SQUARES,
        "\xef\xbb\xbfTitle x\r\nc EPS = 1e-5, maxU=8 out=0\r\nf 3\r\n/ note\r\n" SQUARES "*\nS 9",
        CUBE "! a drawing \\\n" FLOOR "\n\t surf,2,5,6,7,8,0,0,0.9,top ! c\nend\nnot data",
        CUBE FLOOR "S 2 5 6 7 0 0 0 .9\nS 3 5 7 8 0 0 2 .9 half and more words\nX\n",
        ("T\nF 3a\nS 1 R 0 0 .9 a\n0 0 0 180 0\n1 1\nS 2 Q 0 0 .9 b\n1 0 1 0 180 ! c\n"
         "0 0 1 0\n1 1 0 1"),
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        kiln_view_factors *view = read_text(*state, texts[i]);
        assert_int_equal(view->count, 2);
        assert_near(view->factors[1], opposed, 1e-6);
        assert_near(view->emittances[1], 0.9, 1e-15);
        kiln_view_factors_free(view);
    }
    assert_int_equal(count_warnings(((workspace *)*state)->ctx), 0);
}

static void an_obstruction_blocks_and_has_no_row(void **state)
{
    kiln_view_factors *view = read_text(*state, SQUARES HALFWAY "O 3 9 10 11 12\n");
    assert_int_equal(view->count, 2);
    assert_near(view->factors[1], opposed / 2, 1e-5);
    kiln_view_factors_free(view);
}

static void a_surface_in_an_obstruction_is_not_hidden_by_it(void **state)
{
    kiln_view_factors *view =
        read_text(*state, CUBE "V 9 -1 -1 2e-5\nV 10 5 -1 2e-5\nV 11 -1 5 2e-5\n"
                               "S 1 1 2 3 4 3 0 .9 floor\nS 2 5 6 7 8 0 0 .9 top\nO 3 9 10 11 0\n");
    assert_near(view->factors[1], opposed, 1e-4);
    kiln_view_factors_free(view);
}

/* By symmetry, either half of the floor sees as much of the top as the whole does. */
static void subsurfaces_masks_and_nulls_take_their_part_of_the_base(void **state)
{
    kiln_view_factors *view = read_text(*state, SQUARES "S 3 1 2 3 0 1 0 .5 window\n");
    assert_near(view->areas[0], 0.5, 1e-15);
    assert_near(view->factors[1 * 3 + 0], opposed / 2, 1e-6);
    assert_near(view->factors[2 * 3 + 1], opposed, 1e-6);
    kiln_view_factors_free(view);

    view = read_text(*state, SQUARES "M 3 3 2 1 0 1 0 .5 mat\n");
    assert_near(view->areas[0], 1, 1e-15);
    assert_near(view->factors[0 * 3 + 1], opposed / 2, 1e-6);
    assert_near(view->factors[0 * 3 + 2], 0.5, 1e-15);
    assert_near(view->factors[2 * 3 + 0], 1, 1e-15);
    kiln_view_factors_free(view);

    view = read_text(*state, SQUARES "N 3 3 2 1 0 1 0 .5 gone\n");
    assert_int_equal(view->count, 2);
    assert_near(view->areas[0], 0.5, 1e-15);
    assert_near(view->factors[1], opposed, 1e-6);
    kiln_view_factors_free(view);
}

static void the_office_closes(void **state)
{
    static const double areas[] = {12, 12, 8, 9.25, 5.5, 7.5, 2, 2, 0.75, 4};
    kiln_view_factors *view = read_file(*state, DATA "office.vs3");
    assert_int_equal(view->count, 10);
    assert_string_equal(view->names[6], "window");
    for (size_t i = 0; i < view->count; i++) {
        assert_near(view->areas[i], areas[i], 1e-12);
        assert_near(view->escaped[i], 0, 1e-4);
    }
    kiln_view_factors_free(view);
}

/* Two grey plates exchange e^2 F / (1 - r^2 F^2). */
static void emit_gives_total_exchange_factors(void **state)
{
    kiln_view_factors *view = read_text(*state, "C emit=1\n" SQUARES);
    assert_near(view->factors[1], 0.81 * opposed / (1 - 0.01 * opposed * opposed), 1e-6);
    kiln_view_factors_free(view);
}

static void what_is_ignored_is_reported(void **state)
{
    workspace *space = *state;
    kiln_view_factors_free(read_text(space, "C out=1\n" CUBE "Q\nS 1 1 2 3 4 0 0 90 a\n"));
    assert_noted(space->ctx, "ignored-statement", "in.vs3:1: out=1");
    assert_noted(space->ctx, "emittance", "in.vs3:11");
}

static void faults_are_named_with_their_line(void **state)
{
    static const char *const cases[][2] = {
        {"T only\n", "no surface"},
        {"F 2\n", ":1: the format"},
        {"C encl=2\n", ":1: encl is 2"},
        {"C eps=\n", ":1: the value of a control is missing"},
        {"C eps=0,001\n", ":1: eps is 0"},
        {"V 2 0 0 0\n", ":1: the vertex's number is 2; 1 is expected"},
        {"V 1 0 nan 0\n", ":1: a coordinate is \"nan\""},
        {"V 1 0 1e99 0\n", ":1: a coordinate is 1e+99"},
        {"V 1 0,5 1,5 0\n", ":1: too many numbers"},
        {FLOOR, ":1: a surface before any vertex"},
        {CUBE "S 1 1 2 3 9 0 0 .9 a\n", ":9: a corner's vertex is 9"},
        {CUBE "S 1 1 2 3 4 0 1 .9 a\n", ":9: the earlier surface"},
        {CUBE "S 1 1 2 3 4 1 0 .9 a\n", ":9: surface 1: its base"},
        {CUBE "M 1 1 2 3 4 0 0 .9 a\n", ":9: surface 1: an M or N"},
        {CUBE "S 1 1 2 3 4 0 0 0,9 a\n", ":9: the emittance has a decimal comma"},
        {CUBE "S 1 1 2 3 4 0 0 0.", ":9: the name is missing"},
        {CUBE "S 1 1 2 2 0 0 0 .9 a\n", ":9: surface 1 has no area"},
        {CUBE "S 1 1 2 3 6 0 0 .9 a\n", ":9: surface 1 is not flat"},
        {CUBE "V 9 3 1 0\nS 1 1 2 4 9 0 0 .9 a\n", ":10: surface 1 crosses itself"},
        {CUBE "O 1 1 2 3 4\n", "no surface radiates"},
        {CUBE "O 1 1 2 3 4\nS 2 5 6 7 8 0 1 .9 a\n", ":10: surface 2: it is combined"},
        {SQUARES "S 3 5 6 7 0 1 0 .9 a\n", ":11: surface 3 does not lie in the plane"},
        {SQUARES "S 3 3 2 1 0 1 0 .9 a\n", ":11: surface 3 faces away"},
        {SQUARES "V 9 2 0 0\nS 3 1 9 3 0 1 0 .9 a\n", ":12: surface 3 reaches outside"},
        {"F 3a\nS 1 Z 0 0 .9 a\n", ":2: the shape"},
        {"F 3a\nS 1 R 0 0 .9 a\n0 0 0 0 0\n", "the file ends"},
    };
    workspace *space = *state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        kiln_view_factors *view;
        const char *path = workspace_write(space, "in.vs3", cases[i][0]);
        assert_int_equal(kiln_view_factors_of_vs3(space->ctx, path, NULL, &view), KILN_ERR_INPUT);
        assert_contains(kiln_context_error(space->ctx), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(every_spelling_gives_the_same_factors),
        workspace_test(an_obstruction_blocks_and_has_no_row),
        workspace_test(a_surface_in_an_obstruction_is_not_hidden_by_it),
        workspace_test(subsurfaces_masks_and_nulls_take_their_part_of_the_base),
        workspace_test(the_office_closes),
        workspace_test(emit_gives_total_exchange_factors),
        workspace_test(what_is_ignored_is_reported),
        workspace_test(faults_are_named_with_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
