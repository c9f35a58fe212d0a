/* Light cuts must be true distributions over the lamps, or light sampling is biased. */
#include "base/sampler.h"
#include "tests/support/props.h"

enum { PANELS = 40, POINT_LAMPS = 20, MOST_LAMPS = 2 * PANELS + POINT_LAMPS, RECEIVERS = 60 };

typedef struct {
    kiln_vec3 centre, normal;
    double radius, slack;
    kiln_light_cut cut;
} receiver;

static kiln_vec3 random_direction(uint64_t *random)
{
    return kiln_spiral_direction((int)(1000 * kiln_random(random)), 1000);
}

/* Lamps of every kind, which face every way, and whose powers lie far apart. */
static props scatter_lamps(workspace *space)
{
    props p = {.space = space};
    p.scene = load_lua(
        space,
        "local function place() return {8 * math.random(), 8 * math.random(), 8 * math.random()} "
        "end\n"
        "local function power() return 1000 ^ math.random() end\n"
        "scene = { unit = 1, objects = { box { {0, -1, 0}, {8, -0.9, 8} } }, lights = {} }\n"
        "for i = 1, 40 do scene.lights[i] = rectangle { place(), place(), power(), size = 0.02 + "
        "0.2 * math.random() } end\n"
        "for i = 1, 5 do\n"
        "  table.insert(scene.lights, light { place(), power() / 100 })\n"
        "  table.insert(scene.lights, spot { place(), place(), power() / 100, angle = 40 * i })\n"
        "  table.insert(scene.lights, light { place(), power() / 100, radius = 0.2 * i })\n"
        "  table.insert(scene.lights, luminaire { '" KILN_SOURCE_DIR
        "/tests/data/luminaires/panel.ies', place(), place(), lumens = power() })\n"
        "end\n",
        NULL);
    props_open_world(&p);
    assert_int_equal(p.world.lamps.count, MOST_LAMPS);
    return p;
}

/* Every second one is a point, and two in five have a cut that was narrowed to them. Half of the
 * other points have a cut for a point. */
static receiver receiver_for(const kiln_lamps *lamps, int index)
{
    static const size_t node_counts[] = {1, 8, KILN_MOST_CUT_NODES};
    uint64_t random = (uint64_t)index;
    receiver r = {
        .centre = kiln_add_scaled(lamps->nodes[0].centre, random_direction(&random), 0.15 * index),
        .radius = index % 2 * 0.5,
        .slack = index % 2 * 0.2};
    r.normal = random_direction(&random);
    const kiln_receiver_bounds own = {r.centre, r.normal, r.radius, r.slack};
    const kiln_receiver_bounds wide = {r.centre, r.normal, 1, 0.3};
    const bool is_narrowed = index % 5 < 2;
    kiln_light_cut_choose(lamps, is_narrowed ? &wide : &own, node_counts[index % 3], false, &r.cut);
    if (is_narrowed) {
        const kiln_light_cut shared = r.cut;
        kiln_light_cut_narrow(lamps, &shared, &own, &r.cut);
    } else if (index % 4 == 0) {
        kiln_light_cut_for_point(lamps, &own, &r.cut);
    }
    return r;
}

static void the_pmf_sums_to_one_and_is_what_sampling_draws(void **state)
{
    enum { DRAWS = 20000 };
    props p = scatter_lamps(*state);
    const kiln_lamps *lamps = &p.world.lamps;
    int lit = 0;
    for (int index = 0; index < RECEIVERS; index++) {
        const receiver r = receiver_for(lamps, index);
        if (r.cut.count == 0)
            continue;
        lit++;
        double counts[MOST_LAMPS] = {0}, leftovers[MOST_LAMPS] = {0}, total = 0;
        for (int i = 0; i < DRAWS; i++) {
            kiln_lamp_draw draw = {.u = (i + 0.5) / DRAWS};
            kiln_light_cut_sample(lamps, &r.cut, 1, &draw);
            const size_t lamp = (size_t)(draw.lamp - lamps->lamps);
            assert_near(draw.weight * kiln_light_cut_pmf(lamps, &r.cut, lamp), 1, 1e-6);
            counts[lamp]++;
            leftovers[lamp] += draw.u;
        }
        /* Even steps miss an interval's length by under one, and leave even steps within it. */
        for (size_t lamp = 0; lamp < lamps->count; lamp++) {
            const double pmf = kiln_light_cut_pmf(lamps, &r.cut, lamp);
            assert_near(counts[lamp], pmf * DRAWS, 1);
            assert_near(leftovers[lamp], counts[lamp] / 2, 1);
            total += pmf;
        }
        assert_near(total, 1, 1e-9);
    }
    assert_true(lit > RECEIVERS / 2);
    props_close(&p);
}

/* By a corner of a triangle, or by some point of a bulb or a luminaire. */
static bool shines_on(const kiln_lamp *lamp, kiln_vec3 position, kiln_vec3 normal, uint64_t *random)
{
    const kiln_point_lamp *point = lamp->point;
    for (int i = 0; i < 3; i++) {
        const double u = kiln_random(random), v = kiln_random(random);
        const kiln_vec3 offset = !point ? V(0, 0, 0)
                                 : point->luminaire.photometry
                                     ? kiln_luminaire_point(&point->luminaire, u, v)
                                     : kiln_scale(random_direction(random), point->radius);
        const kiln_vec3 leaving = kiln_unit(kiln_sub(position, kiln_add(lamp->corners[i], offset)));
        if (kiln_dot(leaving, normal) < 0 &&
            (point ? kiln_rgb_peak(kiln_point_lamp_toward(point, leaving)) > 0
                   : kiln_dot(leaving, lamp->normal) > 0))
            return true;
    }
    return false;
}

static void every_lamp_that_faces_a_receiver_can_be_drawn(void **state)
{
    props p = scatter_lamps(*state);
    const kiln_lamps *lamps = &p.world.lamps;
    uint64_t random = 1;
    int facing = 0, culled = 0;
    for (int index = 0; index < RECEIVERS; index++) {
        const receiver r = receiver_for(lamps, index);
        for (size_t i = 0; i < 20 * lamps->count; i++) {
            const kiln_vec3 position =
                kiln_add_scaled(r.centre, random_direction(&random), r.radius);
            const kiln_vec3 normal =
                kiln_unit(kiln_add_scaled(r.normal, random_direction(&random), 0.95 * r.slack));
            const bool shines = shines_on(&lamps->lamps[i / 20], position, normal, &random);
            const double pmf = kiln_light_cut_pmf(lamps, &r.cut, i / 20);
            assert_true(pmf > 0 || !shines);
            facing += shines;
            culled += pmf == 0;
        }
    }
    assert_true(facing > 1000 && culled > 1000);
    props_close(&p);
}

/* The dome would give the receiver far more light, were it not hidden by a roof. */
static void a_sky_dome_leaves_the_samples_to_a_bulb(void **state)
{
    props p = props_open(*state);
    p.flips = true;
    props_ball(&p, "lamp", V(0, 0, 0), 1000, 12);
    p.flips = false;
    props_square(&p, "lamp", V(300, 2, 0), V(0.1, 0, 0), V(0, 0, 0.1));
    props_open_world(&p);
    const kiln_lamps *lamps = &p.world.lamps;
    const kiln_receiver_bounds below = {kiln_sub(V(300, 0, 0), p.scene->model.origin), V(0, 1, 0),
                                        0, 0};
    kiln_light_cut cuts[2];
    kiln_light_cut_choose(lamps, &below, 8, false, &cuts[0]);
    kiln_light_cut_for_point(lamps, &below, &cuts[1]);
    for (const kiln_light_cut *cut = cuts; cut < cuts + 2; cut++) {
        double bulb = 0;
        for (size_t i = 0; i < lamps->count; i++)
            bulb += lamps->lamps[i].area < 1 ? kiln_light_cut_pmf(lamps, cut, i) : 0;
        assert_true(bulb > 0.01 && bulb < 1);
    }
    props_close(&p);
}

/* A small lamp at the height h and the distance d gives a floor h^2 / d^4 of its intensity. Those
 * far off give a few percent of the light, and must not take most of the samples. */
static void lamps_across_a_wide_ceiling_are_drawn_by_their_light(void **state)
{
    enum { ACROSS = 32 };
    props p = props_open(*state);
    for (int row = 0; row < ACROSS; row++)
        for (int column = 0; column < ACROSS; column++)
            props_square(&p, "lamp", V(3 * row, 2, 3 * column), V(0.1, 0, 0), V(0, 0, 0.1));
    props_open_world(&p);
    const kiln_lamps *lamps = &p.world.lamps;
    const kiln_vec3 foot = kiln_sub(V(46, 0, 47), p.scene->model.origin);
    kiln_light_cut cut;
    kiln_light_cut_choose(lamps, &(kiln_receiver_bounds){foot, V(0, 1, 0), 0, 0},
                          KILN_MOST_CUT_NODES, false, &cut);
    double light[2] = {0}, drawn_far = 0;
    for (size_t i = 0; i < lamps->count; i++) {
        const double distance = kiln_distance(lamps->lamps[i].corners[0], foot);
        const double pmf = kiln_light_cut_pmf(lamps, &cut, i);
        assert_true(pmf > 0);
        light[distance > 12] += pow(distance, -4);
        drawn_far += distance > 12 ? pmf : 0;
    }
    assert_true(drawn_far < 6 * light[1] / (light[0] + light[1]));
    props_close(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(the_pmf_sums_to_one_and_is_what_sampling_draws),
        workspace_test(every_lamp_that_faces_a_receiver_can_be_drawn),
        workspace_test(lamps_across_a_wide_ceiling_are_drawn_by_their_light),
        workspace_test(a_sky_dome_leaves_the_samples_to_a_bulb),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
