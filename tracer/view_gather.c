#include "tracer/view_gather.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sampler.h"
#include "light/specular.h"
#include "visibility/pixel_ray.h"

#define CONTACT 5      /* times more effort where things touch, which a picture is judged by */
#define MOST_STRETCH 8 /* of a pixel's footprint, by a grazing angle */

enum { DEEPEST = 8 };

typedef struct {
    const kiln_world *world;
    const kiln_render_options *options;
    kiln_view view;
    const kiln_grid_light *grid;
    kiln_cell *cells;
} viewing;

/* Goes on through mirrors and glass by the strongest lobe, while that shows more than the surface
 * itself does. */
static bool follow_strongest(const kiln_world *world, kiln_specular_path *path)
{
    if (!kiln_hit_is_specular(world, path->hit))
        return false;
    const kiln_shading_point point = kiln_hit_point(world, path->hit);
    const kiln_material *material = kiln_face_material(world->scene, point.face);
    kiln_specular_sample lobes[KILN_SPECULAR_LOBES];
    const size_t count =
        kiln_specular_lobes(world, path->hit, &point, path->ray.direction, &path->media, lobes);
    const kiln_specular_sample *best =
        &lobes[count > 1 && kiln_rgb_peak(lobes[1].weight) > kiln_rgb_peak(lobes[0].weight)];
    if (count == 0 || (material->kind == KILN_MATERIAL_MIRROR && material->roughness > 0) ||
        kiln_rgb_peak(best->weight) <=
            kiln_rgb_peak(kiln_face_albedo(world->scene, material, point.face, point.at, 0)))
        return false;
    path->ray = best->ray;
    path->media = best->media;
    path->throughput = kiln_rgb_mul(path->throughput, best->weight);
    kiln_rays_look(world->rays, &path->ray, 1, &path->hit);
    path->length += path->hit.distance;
    return true;
}

static kiln_cell cell_of(const viewing *job, const kiln_ray *ray, kiln_hit hit)
{
    const kiln_view *view = &job->view;
    kiln_specular_path path = kiln_specular_path_start(ray, hit);
    path.length += kiln_distance(ray->origin, view->eye);
    for (int depth = 0; depth < DEEPEST && follow_strongest(job->world, &path);)
        depth++;
    if (path.hit.side == KILN_NONE)
        return (kiln_cell){.spot.side = KILN_NONE};
    const double width = (double)job->grid->stride * job->options->stride * view->pixel *
                         (view->orthographic ? 1 : path.length);
    const double cosine =
        fabs(kiln_dot(kiln_side_normal(&job->world->mesh, path.hit.side), path.ray.direction));
    return (kiln_cell){{path.hit.side, path.hit.at},
                       (float)(width * width / kiln_max(cosine, 1.0 / MOST_STRETCH)),
                       kiln_rgb_peak(path.throughput)};
}

static kiln_ray middle_ray(const viewing *job, size_t pixel)
{
    const kiln_view *view = &job->view;
    const int stride = (int)job->grid->stride * job->options->stride;
    const size_t x = kiln_unstrided(pixel % job->grid->width, stride, view->width);
    const size_t y = kiln_unstrided(pixel / job->grid->width, stride, view->height);
    kiln_ray ray = {.seed = (uint32_t)kiln_seed_for(job->options->seed, pixel)};
    kiln_pixel_ray(&job->world->scene->model, view, (double)x + 0.5, (double)y + 0.5,
                   (kiln_vec3){0}, &ray);
    return ray;
}

static void view_block(void *user, size_t begin, size_t end)
{
    const viewing *job = user;
    for (size_t first = begin; first < end; first += KILN_RAY_BATCH) {
        const size_t count = end - first < KILN_RAY_BATCH ? end - first : KILN_RAY_BATCH;
        kiln_ray rays[KILN_RAY_BATCH];
        kiln_hit hits[KILN_RAY_BATCH];
        for (size_t i = 0; i < count; i++)
            rays[i] = middle_ray(job, first + i);
        kiln_rays_look(job->world->rays, rays, count, hits);
        for (size_t i = 0; i < count; i++)
            job->cells[first + i] = cell_of(job, &rays[i], hits[i]);
    }
}

static bool has_bumps(const kiln_scene *scene)
{
    for (size_t i = 0; i < scene->material_count; i++)
        if (scene->materials[i].bump_map.texture)
            return true;
    return false;
}

bool kiln_view_gather(kiln_context *ctx, const kiln_renderer *renderer,
                      const kiln_render_options *options, const kiln_image *image,
                      kiln_grid_light *light)
{
    *light = kiln_grid_for((size_t)image->width, (size_t)image->height);
    const size_t count = light->width * light->height;
    const kiln_scene *scene = renderer->world.scene;
    kiln_solved_light solved = {0};
    viewing job = {.options = options,
                   .view = kiln_view_of(scene, &options->camera, options->width, options->height),
                   .grid = light};
    const kiln_cell_options gather = {
        options->quality, 1, CONTACT, true, options->seed, .is_directed = has_bumps(scene)};
    bool ok = kiln_stage(ctx, "surveying", 0.15) &&
              kiln_solved_light_open(ctx, renderer->solution, &renderer->world, &solved) &&
              KILN_NEW(ctx, job.cells, count);
    job.world = solved.world;
    ok = ok && kiln_parallel_for(ctx, count, 4096, view_block, &job) &&
         kiln_grid_gather(ctx, &solved, &job.cells, &gather, light);
    kiln_free(job.cells);
    kiln_solved_light_free(&solved);
    return ok;
}
