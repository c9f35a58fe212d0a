#include "measure/work_plane.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "image/lux_scale.h"
#include "measure/placing.h"
#include "measure/section.h"
#include "measure/traced_probes.h"
#include "mesh/origin.h"

enum { SCOUTS_ACROSS = 48, USUAL_POINTS = 1000 };

typedef enum { NO_FLOOR, BURIED, OUTDOORS, INDOORS, PLACE_COUNT } place;
enum { SEES_BACKS = 4 }; /* added to a place until the light shows whether it is buried */

typedef struct {
    const kiln_world *world;
    const kiln_solution *solution;
    kiln_grid grid;
    uint8_t *places; /* per cell */
    size_t counts[PLACE_COUNT];
} lattice;

static kiln_vec3 cell_centre(const lattice *s, size_t cell)
{
    const kiln_grid *grid = &s->grid;
    const size_t column = cell % grid->columns, row = cell / grid->columns;
    return kiln_from_plan(s->world->scene,
                          (kiln_vec3){grid->left + ((double)column + 0.5) * grid->spacing,
                                      grid->top - ((double)row + 0.5) * grid->spacing,
                                      grid->height});
}

static kiln_shading_point cell_point(const lattice *s, size_t cell)
{
    const kiln_scene *scene = s->world->scene;
    return kiln_point_clear_of_surfaces(s->world, s->solution,
                                        kiln_sub(cell_centre(s, cell), scene->model.origin),
                                        scene->up, NULL);
}

/* The inner side of a solid is not meant to be seen, and is far darker than the outer. */
static bool is_inner_side(const void *user, kiln_hit hit)
{
    const kiln_solution *solution = user;
    if (kiln_side_is_seen(solution, hit.side))
        return false;
    const float inner =
        kiln_luminance(kiln_side_irradiance(solution, hit.side, hit.at, KILN_ALL_LAYERS));
    const float outer =
        kiln_luminance(kiln_side_irradiance(solution, hit.side ^ 1, hit.at, KILN_ALL_LAYERS));
    return inner <= 0.02 * kiln_max(outer, solution->typical_irradiance);
}

static uint8_t judge(const lattice *s, size_t cell)
{
    const kiln_scene *scene = s->world->scene;
    const kiln_vec3 point = cell_point(s, cell).position;
    if (kiln_cast_from(s->world, point, kiln_scale(scene->up, -1), INFINITY).side == KILN_NONE)
        return NO_FLOOR;
    kiln_site site = kiln_world_site(s->world);
    site.is_inner = s->solution ? is_inner_side : NULL;
    site.user = s->solution;
    const kiln_place found = kiln_place_at(&site, point);
    if (found.is_buried && s->solution)
        return BURIED;
    return (found.is_indoors ? INDOORS : OUTDOORS) | (found.is_buried ? SEES_BACKS : 0);
}

static void judge_block(void *user, size_t begin, size_t end)
{
    const lattice *s = user;
    for (size_t cell = begin; cell < end; cell++)
        s->places[cell] = judge(s, cell);
}

/* Among backs, only light tells a room from a solid. To find none takes many long paths, so a cell
 * takes the answer of an earlier neighbour that it can see. */
static bool is_lit(const lattice *s, size_t cell)
{
    const kiln_shading_point point = cell_point(s, cell);
    const size_t steps[] = {1, s->grid.columns};
    for (int i = 0; i < 2; i++) {
        if (cell < steps[i] || !(s->places[cell - steps[i]] & SEES_BACKS))
            continue;
        const kiln_vec3 to = kiln_sub(cell_point(s, cell - steps[i]).position, point.position);
        if (kiln_cast_from(s->world, point.position, kiln_unit(to), kiln_length(to)).side ==
            KILN_NONE)
            return s->places[cell - steps[i]] != (BURIED | SEES_BACKS);
    }
    return kiln_point_is_lit(s->world, &point);
}

/* Centres a lattice on `area`, and judges each of its cells. */
static bool classify_cells(kiln_context *ctx, kiln_box area, double spacing, lattice *s)
{
    const kiln_vec3 size = kiln_sub(area.high, area.low), centre = kiln_box_centre(area);
    const double columns = kiln_max(round(size.x / spacing), 1);
    const double rows = kiln_max(round(size.y / spacing), 1);
    if (!(columns * rows <= KILN_MAX_PROBES))
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "--grid: a spacing of %g over %g by %g makes %.3g points; the limit is %d",
                         spacing, size.x, size.y, columns * rows, KILN_MAX_PROBES);
    kiln_free(s->places);
    *s = (lattice){.world = s->world,
                   .solution = s->solution,
                   .grid = {.height = s->grid.height,
                            .spacing = spacing,
                            .left = centre.x - columns * spacing / 2,
                            .top = centre.y + rows * spacing / 2,
                            .columns = (size_t)columns,
                            .rows = (size_t)rows}};
    const size_t count = s->grid.columns * s->grid.rows;
    if (!KILN_NEW(ctx, s->places, count) || !kiln_parallel_for(ctx, count, 256, judge_block, s))
        return false;
    for (size_t cell = 0; cell < count; cell++)
        if (s->places[cell] & SEES_BACKS && kiln_still_wanted(ctx) && !is_lit(s, cell))
            s->places[cell] = BURIED | SEES_BACKS;
    for (size_t cell = 0; cell < count; cell++)
        s->counts[s->places[cell] %= SEES_BACKS]++;
    return kiln_progress(ctx, 1);
}

static bool scout(kiln_context *ctx, kiln_box area, lattice *s)
{
    const kiln_vec3 size = kiln_sub(area.high, area.low);
    const double longer = kiln_max(size.x, size.y);
    return !(longer > 0) ||
           classify_cells(ctx, area, kiln_max(sqrt(size.x * size.y), longer / 20) / SCOUTS_ACROSS,
                          s);
}

/* Of those within `radius` of the origin. */
static kiln_box bounds_of_walls(const lattice *s, double radius)
{
    kiln_box box = kiln_box_empty();
    for (size_t i = 0; i < s->world->mesh.element_count; i++) {
        kiln_vec3 ends[2];
        if (kiln_length(kiln_box_centre(kiln_element_box(&s->world->mesh, i))) < radius &&
            kiln_element_section(s->world->scene, &s->world->mesh, i, s->grid.height, ends) &&
            !kiln_face_is_stray(&s->world->scene->model, s->world->mesh.elements[i].face))
            box = kiln_box_with(kiln_box_with(box, ends[0]), ends[1]);
    }
    return box;
}

static kiln_box bounds_of_scene(const kiln_scene *scene)
{
    const kiln_model *model = &scene->model;
    return kiln_box_with(
        kiln_box_with(kiln_box_empty(),
                      kiln_to_plan(scene, kiln_add(model->inner_bounds.low, model->origin))),
        kiln_to_plan(scene, kiln_add(model->inner_bounds.high, model->origin)));
}

static size_t count_from(const lattice *s, place least)
{
    return s->counts[INDOORS] + (least == OUTDOORS ? s->counts[OUTDOORS] : 0);
}

static bool refuse_empty(kiln_context *ctx, const kiln_scene *scene, double height)
{
    const kiln_box bounds = bounds_of_scene(scene);
    const char axis = scene->up.z > 0.5 ? 'z' : 'y';
    return kiln_fail(ctx, KILN_ERR_INPUT,
                     "--grid: no point at %c = %.10g has a floor under it and free air around it; "
                     "the scene's %c runs from %.10g to %.10g. Check the height, the spacing and "
                     "--up",
                     axis, height, axis, bounds.low.z, bounds.high.z);
}

static bool keep_points(kiln_context *ctx, const lattice *s, place least, kiln_probes *probes)
{
    const size_t count = count_from(s, least);
    const kiln_vec3 up = s->world->scene->up;
    probes->grid = s->grid;
    probes->grid.buried = s->counts[BURIED];
    probes->grid.outdoors = least == INDOORS ? s->counts[OUTDOORS] : 0;
    if (!KILN_NEW(ctx, probes->items, count) || !KILN_NEW(ctx, probes->grid.cells, count))
        return false;
    /* Rounded, so that 0.3 is not written as 0.300000000000001. */
    const double fineness = pow(10, 6 - floor(log10(s->grid.spacing)));
    for (uint32_t cell = 0; probes->count < count; cell++) {
        if (s->places[cell] < least)
            continue;
        const kiln_vec3 centre = cell_centre(s, cell);
        kiln_probe *probe = &probes->items[probes->count];
        for (int axis = 0; axis < 3; axis++) {
            const double exact = kiln_component(centre, axis);
            probe->normal[axis] = kiln_component(up, axis);
            probe->position[axis] =
                probe->normal[axis] != 0 ? exact : round(exact * fineness) / fineness + 0.0;
        }
        probes->grid.cells[probes->count++] = cell;
    }
    return true;
}

/* A spot that is narrow for its height above the floor is a nook, as under a bench or between the
 * legs of a statue. One that is only a small part of the floor must be wider to count. */
static bool has_rooms(const lattice *s)
{
    if (s->counts[INDOORS] == 0)
        return false;
    size_t cell = 0;
    while (s->places[cell] != INDOORS)
        cell++;
    const kiln_scene *scene = s->world->scene;
    const kiln_hit below =
        kiln_cast_from(s->world, kiln_sub(cell_centre(s, cell), scene->model.origin),
                       kiln_scale(scene->up, -1), INFINITY);
    const bool is_small = 10 * s->counts[INDOORS] < count_from(s, OUTDOORS);
    return s->grid.spacing * sqrt((double)s->counts[INDOORS]) >
           (is_small ? 2 : 0.6) * below.distance;
}

/* Scouts between the walls. Far fences and trees spread the scouts too thinly to find a house, so
 * then `area` shrinks to the walls in the surroundings of the detail. */
static bool scout_rooms(kiln_context *ctx, kiln_box *area, lattice *s)
{
    *area = bounds_of_walls(s, INFINITY);
    if (!scout(ctx, *area, s))
        return false;
    const double radius = kiln_surroundings_at(&s->world->scene->model, (kiln_vec3){0, 0, 0});
    if (has_rooms(s) || kiln_box_diagonal(*area) < 2 * radius)
        return true;
    *area = bounds_of_walls(s, radius);
    return scout(ctx, *area, s);
}

static bool lay_out(kiln_context *ctx, const kiln_grid_options *options, lattice *s,
                    kiln_probes *probes)
{
    const kiln_scene *scene = s->world->scene;
    kiln_box area = kiln_box_empty();
    if (!kiln_stage(ctx, "finding the floor", 0.3) ||
        (!options->outdoors && !scout_rooms(ctx, &area, s)))
        return false;
    const place least = has_rooms(s) ? INDOORS : OUTDOORS;
    if (least == OUTDOORS) {
        area = bounds_of_scene(scene);
        if (!kiln_stage(ctx, "finding the floor", 0.6) || !scout(ctx, area, s))
            return false;
    }
    if (count_from(s, least) == 0)
        return refuse_empty(ctx, scene, options->height);
    /* No finer than a tenth of the scouts, to bound the cells between rooms that lie far apart. */
    const double spacing =
        options->spacing > 0
            ? options->spacing
            : kiln_round_step(s->grid.spacing *
                              sqrt(kiln_max((double)count_from(s, least) / USUAL_POINTS, 0.01)));
    if (!kiln_stage(ctx, "finding the floor", 1) || !classify_cells(ctx, area, spacing, s))
        return false;
    /* The spacing may step over every room. */
    const place kept = s->counts[INDOORS] > 0 ? least : OUTDOORS;
    return count_from(s, kept) > 0 ? keep_points(ctx, s, kept, probes)
                                   : refuse_empty(ctx, scene, options->height);
}

bool kiln_work_plane_lay_out(kiln_context *ctx, const kiln_world *world,
                             const kiln_solution *solution, const kiln_grid_options *options,
                             kiln_probes *probes)
{
    lattice s = {.world = world, .solution = solution, .grid.height = options->height};
    const bool ok = lay_out(ctx, options, &s, probes);
    kiln_free(s.places);
    return ok;
}
