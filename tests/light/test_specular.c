#include "base/sampler.h"
#include "light/specular.h"
#include "tests/support/props.h"

enum { WALKS = 8000 };

static kiln_specular_path start_path(const props *p, kiln_vec3 origin, kiln_vec3 direction,
                                     uint32_t seed)
{
    const kiln_ray ray = {kiln_sub(origin, p->scene->model.origin), kiln_unit(direction), INFINITY,
                          seed};
    kiln_hit hit;
    kiln_rays_cast(p->world.rays, &ray, 1, &hit);
    return kiln_specular_path_start(&ray, hit);
}

static size_t lobes_at(const props *p, const kiln_specular_path *path, kiln_specular_sample *lobes)
{
    assert_true(kiln_hit_is_specular(&p->world, path->hit));
    const kiln_shading_point point = kiln_hit_point(&p->world, path->hit);
    return kiln_specular_lobes(&p->world, path->hit, &point, path->ray.direction, &path->media,
                               lobes);
}

/* Goes through the next surface, and returns the sine of the new angle to the y axis. */
static double go_through(const props *p, kiln_specular_path *path)
{
    kiln_specular_sample lobes[KILN_SPECULAR_LOBES];
    assert_true(lobes_at(p, path, lobes) > 0);
    path->ray = lobes[0].ray;
    path->media = lobes[0].media;
    path->throughput = kiln_rgb_mul(path->throughput, lobes[0].weight);
    path->eta_scale *= lobes[0].eta_scale;
    kiln_rays_cast(p->world.rays, &path->ray, 1, &path->hit);
    return hypot(path->ray.direction.x, path->ray.direction.z);
}

static void rays_obey_snell_and_are_trapped_past_the_critical_angle(void **state)
{
    props p = props_open(*state);
    props_level(&p, "water", 0, 10);
    props_open_world(&p);
    kiln_specular_sample lobes[KILN_SPECULAR_LOBES];
    kiln_specular_path path = start_path(&p, V(0, 1, 0.1), V(0.6, -0.8, 0), 0);
    assert_int_equal(lobes_at(&p, &path, lobes), 2);
    assert_near(lobes[0].ray.direction.x, 0.6 / 1.33, 1e-7);
    assert_near(lobes[0].eta_scale, 1 / (1.33 * 1.33), 1e-6);
    assert_near(kiln_distance(lobes[1].ray.direction, V(0.6, 0.8, 0)), 0, 1e-12);
    assert_near(lobes[0].weight.g + lobes[1].weight.g, 1, 1e-6);

    path = start_path(&p, V(0, -1, 0.1), V(0.6, 0.8, 0), 0);
    assert_near(go_through(&p, &path), 0.6 * 1.33, 1e-7);
    assert_near(path.eta_scale, 1.33 * 1.33, 1e-6);

    path = start_path(&p, V(0, -1, 0.1), V(0.8, 0.6, 0), 0);
    assert_int_equal(lobes_at(&p, &path, lobes), 1);
    assert_near(lobes[0].ray.direction.y, -0.6, 1e-12);
    assert_near(lobes[0].weight.g * lobes[0].eta_scale, 1, 1e-6);
    props_close(&p);
}

/* Water on glass is modelled with one shared surface, or with a small overlap. */
static void index_times_sine_is_kept_through_nested_media(void **state)
{
    for (int overlaps = 0; overlaps < 2; overlaps++) {
        props p = props_open(*state);
        props_box(&p, "glass", V(-3, -2, -3), V(3, 0, 3));
        props_box(&p, "water", V(-2.9, -0.01 * overlaps, -2.9), V(2.9, 1, 2.9));
        props_open_world(&p);
        for (int from_below = 0; from_below < 2; from_below++) {
            const double way = from_below ? 1 : -1;
            kiln_specular_path path =
                start_path(&p, V(-2, -2.5 * way, 0.1), V(0.6, 0.8 * way, 0), 0);
            assert_near(go_through(&p, &path), 0.6 / (from_below ? 1.5 : 1.33), 1e-6);
            for (int i = 0; i <= overlaps; i++)
                assert_near(go_through(&p, &path), 0.6 / (from_below ? 1.33 : 1.5), 1e-6);
            assert_near(go_through(&p, &path), 0.6, 1e-6);
            assert_int_equal(path.hit.side, KILN_NONE);
            assert_near(path.eta_scale, 1, 1e-6);
        }
        props_close(&p);
    }
}

/* The mean radiance that rays from `origin` find under an even sky of radiance 1. */
static double furnace(props *p, kiln_vec3 origin, kiln_vec3 toward, double spread)
{
    props_open_world(p);
    double sum = 0;
    uint64_t random = 1;
    for (uint32_t i = 0; i < WALKS; i++) {
        const kiln_vec3 jitter = {kiln_random(&random) - 0.5, kiln_random(&random) - 0.5,
                                  kiln_random(&random) - 0.5};
        kiln_specular_path path = start_path(p, origin, kiln_add_scaled(toward, jitter, spread), i);
        while (kiln_specular_bounce(&p->world, &path))
            continue;
        sum += path.hit.side == KILN_NONE ? path.throughput.g : 0;
    }
    props_close(p);
    return sum / WALKS;
}

static void clear_glass_and_mirrors_vanish_in_a_furnace(void **state)
{
    for (int shape = 0; shape < 8; shape++) {
        props p = props_open(*state);
        if (shape == 0)
            props_level(&p, "glass", 0, 2);
        if (shape == 1)
            props_box(&p, "glass", V(-9, 0, -9), V(9, 0.01, 9));
        if (shape == 2)
            props_box(&p, "glass", V(-1, -1, -1), V(1, 1, 1));
        if (shape == 3 || shape == 4)
            props_ball(&p, shape == 3 ? "glass" : "mirror", V(0, 0, 0), 1, 12);
        if (shape == 7)
            props_ball(&p, "satin", V(0, 0, 0), 1, 12);
        if (shape == 5 || shape == 6) {
            props_box(&p, "water", V(-1, -1, -1), V(1, 1, 1));
            props_ball(&p, "glass", V(0, shape - 5, 0), 0.7, 12);
        }
        assert_near(furnace(&p, V(1, 3, 0), V(-1, -3, 0), 2), 1, 0.01);
    }
}

static void radiance_in_a_ball_is_higher_by_its_index_squared(void **state)
{
    props p = props_open(*state);
    props_ball(&p, "glass", V(0, 0, 0), 1, 12);
    assert_near(furnace(&p, V(0.1, 0, 0), V(0, 0, 0), 1), 1.5 * 1.5, 0.01);
}

static void a_sheet_and_a_slab_are_the_same_tinted_pane(void **state)
{
    const double r = 0.04, t = 0.81, through = (1 - r) * (1 - r) * t / (1 - r * r * t * t);
    for (int kind = 0; kind < 4; kind++) {
        const char *material = kind % 2 ? "green" : "film";
        props p = props_open(*state);
        if (kind < 2)
            props_level(&p, material, 0, 1);
        else
            props_box(&p, material, V(-1, 0, -1), V(1, 0.02, 1));
        props_open_world(&p);
        kiln_specular_path path = start_path(&p, V(0.3, 1, 0.1), V(0, -1, 0), 0);
        kiln_rgb share;
        kiln_rays_transmit(p.world.rays, &path.ray, 1, &share);
        assert_near(share.g, kind % 2 ? through : t, 1e-6);
        kiln_specular_sample lobes[KILN_SPECULAR_LOBES];
        assert_int_equal(lobes_at(&p, &path, lobes), 1 + kind % 2);
        assert_false(lobes[0].deflects);
        if (kind % 2)
            assert_near(lobes[1].weight.g, r + (1 - r) * (1 - r) * r * t * t / (1 - r * r * t * t),
                        1e-6);
        while (path.hit.side != KILN_NONE)
            go_through(&p, &path);
        assert_rgb(path.throughput, share.r, share.g, share.b, 1e-6);
        props_close(&p);
    }
}

static void a_solid_gives_its_tint_once_and_stops_shadow_rays(void **state)
{
    props p = props_open(*state);
    props_box(&p, "green", V(-1, -1, -1), V(1, 1, 1));
    props_open_world(&p);
    kiln_specular_path path = start_path(&p, V(0.3, 2, 0.1), V(0, -1, 0), 0);
    kiln_rgb share;
    kiln_rays_transmit(p.world.rays, &path.ray, 1, &share);
    assert_rgb(share, 0, 0, 0, 0);
    go_through(&p, &path);
    go_through(&p, &path);
    assert_rgb(path.throughput, 0.25 * 0.9216, 0.81 * 0.9216, 0.49 * 0.9216, 1e-6);
    props_close(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(rays_obey_snell_and_are_trapped_past_the_critical_angle),
        workspace_test(index_times_sine_is_kept_through_nested_media),
        workspace_test(clear_glass_and_mirrors_vanish_in_a_furnace),
        workspace_test(radiance_in_a_ball_is_higher_by_its_index_squared),
        workspace_test(a_sheet_and_a_slab_are_the_same_tinted_pane),
        workspace_test(a_solid_gives_its_tint_once_and_stops_shadow_rays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
