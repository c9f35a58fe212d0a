#include "tracer/hyper/shade.h"

#include "scene/glass.h"

#define FAINTEST 0.01f    /* a share of the first ray that is still followed */
#define THIN_DEPTH 5.0    /* the optical depth across a thin image */
#define WIDE_DEPTH 1.6    /* and across a wide one, whose inside should show */
#define THIN_WIDTH 0.15   /* on the retina: halfway between the two */
#define WIDEST_IMAGE 16.0 /* so that a floor is a haze */
#define CLEAR_SHARE 0.4   /* of its smoke that a mirror or glass keeps where it shows nothing */
#define MAGNIFIED 2.0     /* how much denser a thing is in a mirror, where it looks smaller */

enum { MOST_TURNS = 8, MOST_VEILS = 32 };

typedef struct {
    const kiln_space *space;
    double spread;
    int turns;
    float weight;  /* of this ray in the first one */
    double length; /* of the path before it */
} path;

typedef struct {
    kiln_vec4 point, normal; /* the normal faces the ray */
    kiln_vec4 direction;     /* of the ray, of unit length */
    double cosine;           /* between the two */
    bool from_within;
    const kiln_material *material;
} site;

static kiln_sight shade(path self, const kiln_ray4 *ray, kiln_hit4 hit);

static site site_of(const kiln_space *space, const kiln_ray4 *ray, kiln_hit4 hit)
{
    int side;
    site at = {.point = kiln_ray4_at(ray, hit.distance), .direction = kiln_unit4(ray->direction)};
    const kiln_vec4 outward = kiln_solid_normal(hit.solid, at.point, &side);
    const double along = kiln_dot4(outward, at.direction);
    at.from_within = along > 0;
    at.normal = kiln_scale4(outward, at.from_within ? -1 : 1);
    at.cosine = kiln_min(fabs(along), 1);
    at.material = kiln_space_material(space, hit.solid, side);
    return at;
}

static kiln_ray4 leave(const kiln_space *space, const site *at, kiln_vec4 direction)
{
    const double gap = copysign(space->gap, kiln_dot4(direction, at->normal));
    return (kiln_ray4){kiln_add_scaled4(at->point, at->normal, gap), direction};
}

static float opacity_of(const kiln_material *material)
{
    return material->kind == KILN_MATERIAL_HIDDEN ? 0 : material->opacity;
}

/* Shadow rays cross glass straight, and are tinted by it. */
static kiln_rgb passing(const kiln_space *space, site at, kiln_vec4 direction, double distance)
{
    kiln_rgb share = kiln_grey(1);
    for (int i = 0; i < MOST_VEILS && kiln_rgb_peak(share) > 0; i++) {
        const kiln_ray4 ray = leave(space, &at, direction);
        const kiln_hit4 hit = kiln_space_trace(space, &ray, distance);
        if (!hit.solid)
            return share;
        at = site_of(space, &ray, hit);
        const float opacity = opacity_of(at.material);
        const float glass = at.material->kind == KILN_MATERIAL_GLASS ? opacity : 0;
        share = kiln_rgb_mul(share, kiln_rgb_add_scaled(kiln_grey(1 - opacity),
                                                        kiln_rgb_root(at.material->tint), glass));
        distance -= hit.distance;
    }
    return kiln_grey(0);
}

/* Lambert's cosine law, and Blinn's highlight with the exponent 2 / roughness^4. */
static kiln_rgb lamp_light(const kiln_space *space, const site *at, const kiln_light *lamp)
{
    const kiln_material *material = at->material;
    const bool is_sun = lamp->kind == KILN_LIGHT_SUN;
    const kiln_vec4 offset = is_sun ? kiln_vec4_from(lamp->direction)
                                    : kiln_sub4(kiln_vec4_from(lamp->position), at->point);
    const kiln_vec4 toward = kiln_unit4(offset);
    const double distance = kiln_length4(offset), cosine = kiln_dot4(toward, at->normal);
    if (cosine <= 0)
        return kiln_grey(0);
    kiln_rgb reflected = material->albedo;
    if (kiln_rgb_peak(material->gloss) > 0) {
        const double exponent = 2 / pow(kiln_max(material->roughness, 0.1), 4);
        const double halfway = kiln_dot4(kiln_unit4(kiln_sub4(toward, at->direction)), at->normal);
        reflected = kiln_rgb_add_scaled(reflected, material->gloss,
                                        (exponent + 8) / 8 * pow(kiln_max(halfway, 0), exponent));
    }
    if (kiln_rgb_peak(reflected) == 0)
        return reflected;
    const double fade = space->description->falloff ? distance * distance * distance : 1;
    const kiln_rgb arriving =
        kiln_rgb_mul(lamp->power, passing(space, *at, toward, is_sun ? INFINITY : distance));
    return kiln_rgb_scale(kiln_rgb_mul(reflected, arriving), cosine / fade);
}

static kiln_rgb own_light(const kiln_space *space, const site *at)
{
    kiln_rgb sum = kiln_rgb_mul(at->material->albedo, space->ambient);
    for (size_t i = 0; i < space->lamp_count; i++)
        sum = kiln_rgb_add(sum, lamp_light(space, at, &space->lamps[i]));
    return kiln_rgb_add(sum, at->material->emission);
}

/* What a ray finds that leaves the scene: it is paler above, so that a lone mirror shows its shape.
 */
static kiln_sight surroundings(const kiln_space *space, kiln_vec4 direction)
{
    const double rise = direction.at[space->description->z_up ? 2 : 1];
    return (kiln_sight){.radiance =
                            kiln_rgb_add_scaled(space->backdrop, space->ambient, 0.3 * (1 + rise))};
}

/* Adds `share` of what lies in `direction`. */
static void follow(path self, const site *at, kiln_vec4 direction, kiln_rgb share, kiln_sight *sum)
{
    self.weight *= kiln_rgb_peak(share);
    if (self.weight < FAINTEST || ++self.turns > MOST_TURNS)
        return;
    const kiln_ray4 ray = leave(self.space, at, direction);
    const kiln_hit4 hit = kiln_space_trace(self.space, &ray, INFINITY);
    const kiln_sight seen =
        hit.solid ? shade(self, &ray, hit) : surroundings(self.space, direction);
    sum->radiance = kiln_rgb_add(sum->radiance, kiln_rgb_mul(share, seen.radiance));
    const bool is_image = at->material->kind == KILN_MATERIAL_MIRROR;
    const float gain = is_image && self.turns == 1 ? MAGNIFIED : 1;
    sum->extinction += gain * kiln_rgb_peak(share) * seen.extinction;
    sum->glow = kiln_rgb_add_scaled(sum->glow, kiln_rgb_mul(share, seen.glow), gain);
}

/* Glass splits a ray by Fresnel's equations and Snell's law, within the plane of the ray and the
 * normal. A mirror follows Schlick's approximation. */
static void follow_specular(path self, const site *at, float opacity, kiln_sight *sum)
{
    const kiln_material *material = at->material;
    kiln_rgb reflected;
    if (material->kind == KILN_MATERIAL_GLASS) {
        const double ratio = at->from_within ? 1 / material->index : material->index;
        double refracted = 0;
        reflected = kiln_grey(kiln_fresnel(at->cosine, ratio, &refracted));
        const kiln_vec4 through = kiln_add_scaled4(kiln_scale4(at->direction, 1 / ratio),
                                                   at->normal, at->cosine / ratio - refracted);
        follow(self, at, through,
               kiln_rgb_scale(kiln_rgb_root(material->tint), opacity * (1 - reflected.r)), sum);
    } else {
        const kiln_rgb rest =
            kiln_rgb_sub(kiln_grey(1), kiln_rgb_add(material->tint, material->albedo));
        reflected = kiln_rgb_add_scaled(material->tint, rest, pow(1 - at->cosine, 5));
    }
    follow(self, at, kiln_add_scaled4(at->direction, at->normal, 2 * at->cosine),
           kiln_rgb_scale(reflected, opacity), sum);
}

/* Smoke is the denser the thinner the image, so that a rod shows as clearly as a ball. */
static double extinction_of(const path *self, const kiln_solid *solid)
{
    const double width = kiln_min(solid->thickness / (self->length * self->spread), WIDEST_IMAGE);
    return (WIDE_DEPTH + (THIN_DEPTH - WIDE_DEPTH) * THIN_WIDTH / (THIN_WIDTH + width)) / width;
}

static kiln_sight shade(path self, const kiln_ray4 *ray, kiln_hit4 hit)
{
    const site at = site_of(self.space, ray, hit);
    const float opacity = opacity_of(at.material);
    self.length += hit.distance;
    kiln_sight sum = {.radiance = kiln_rgb_scale(own_light(self.space, &at), opacity)};
    double extinction = extinction_of(&self, hit.solid);
    if (at.material->kind == KILN_MATERIAL_GLASS || at.material->kind == KILN_MATERIAL_MIRROR) {
        extinction *= CLEAR_SHARE;
        follow_specular(self, &at, opacity, &sum);
    }
    sum.extinction += opacity * extinction;
    sum.glow = kiln_rgb_add_scaled(sum.glow, sum.radiance, extinction);
    follow(self, &at, at.direction, kiln_grey(1 - opacity), &sum);
    return sum;
}

kiln_sight kiln_shade(const kiln_space *space, const kiln_observer *observer, const kiln_ray4 *ray,
                      kiln_hit4 hit)
{
    return shade((path){.space = space, .spread = observer->spread, .weight = 1}, ray, hit);
}
