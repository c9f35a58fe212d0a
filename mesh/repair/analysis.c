#include "mesh/repair/analysis.h"

#include "base/sets.h"
#include "mesh/repair/joins.h"

typedef struct {
    kiln_vec3 area_normal, moment; /* sums of area times normal, and of area times centre */
    double area;
} flat_surface;

/* Tests the smaller element's far corner against the plane of the larger. */
static bool lie_flat(const kiln_analysis *analysis, uint32_t half, uint32_t other,
                     const float *areas)
{
    const kiln_mesh *mesh = analysis->job->mesh;
    const uint32_t small = areas[half / 3] < areas[other / 3] ? half : other;
    const kiln_vec3 apex = mesh->positions[mesh->elements[small / 3].vertex[(small + 2) % 3]];
    const kiln_element_info *large = &analysis->info[(small == half ? other : half) / 3];
    return kiln_lies_in(analysis, large, apex);
}

static void describe_alone(kiln_analysis *analysis, uint32_t element, float *area)
{
    kiln_element_info *info = &analysis->info[element];
    kiln_vec3 corners[3];
    kiln_element_corners(analysis->job->mesh, element, corners);
    const kiln_vec3 area_normal = kiln_area_normal(corners);
    const double tolerance = analysis->job->model->tolerance.low;
    *area = kiln_length(area_normal) / (tolerance * tolerance);
    info->normal = kiln_unit(area_normal);
    info->offset = kiln_dot(info->normal, corners[0]);
    info->size = kiln_longest_edge(corners);
    info->tolerance = kiln_cut_tolerance(analysis->job, corners);
    info->far_tolerance = kiln_triangle_tolerance(analysis->job->model, corners);
    info->transmits = kiln_role_of(analysis->job, element).transmits;
    info->emits = kiln_role_of(analysis->job, element).emits;
}

static void describe_rim(kiln_analysis *analysis, uint32_t half)
{
    const kiln_edges *edges = &analysis->job->edges;
    const uint32_t edge = edges->of_half[half], uses = kiln_edge_uses(edges, edge);
    kiln_element_info *info = &analysis->info[half / 3];
    info->rims |= 1 << half % 3;
    const uint32_t *halves = &edges->halves[edges->first[edge]];
    if (uses == 1 || (uses == 2 && kiln_dot(analysis->info[halves[0] / 3].normal,
                                            analysis->info[halves[1] / 3].normal) < -0.9999))
        info->borders |= 1 << half % 3;
}

/* Leaves the number of each element's flat surface in `flats`. */
static bool find_surfaces(kiln_analysis *analysis, const float *areas, uint32_t *flats)
{
    const kiln_repair_job *job = analysis->job;
    const size_t count = job->mesh->element_count;
    uint32_t *planar_regions = kiln_sets_new(job->ctx, count),
             *smooth_groups = kiln_sets_new(job->ctx, count),
             *bodies = kiln_sets_new(job->ctx, count);
    bool ok = planar_regions && smooth_groups && bodies;
    for (uint32_t half = 0; ok && half < 3 * count; half++) {
        const uint32_t other = analysis->across[half], a = half / 3, b = other / 3;
        kiln_sets_join(bodies, a,
                       job->edges.halves[job->edges.first[job->edges.of_half[half]]] / 3);
        ok = kiln_repair_goes_on(job, half);
        if (other == KILN_NONE)
            describe_rim(analysis, half);
        if (other > half)
            continue;
        kiln_sets_join(smooth_groups, a, b);
        if (kiln_face_of(job, a)->material != kiln_face_of(job, b)->material ||
            !lie_flat(analysis, half, other, areas))
            continue;
        kiln_sets_join(flats, a, b);
        if (kiln_joined_in_file(job, a, b))
            kiln_sets_join(planar_regions, a, b);
    }
    for (uint32_t e = 0; ok && e < count; e++) {
        analysis->info[e].planar_region = kiln_sets_root(planar_regions, e);
        analysis->info[e].smooth_group = kiln_sets_root(smooth_groups, e);
        analysis->info[e].body = kiln_sets_root(bodies, e);
    }
    kiln_free(bodies);
    kiln_free(smooth_groups);
    kiln_free(planar_regions);
    return ok;
}

/* Emitters, then opaque faces, then small surfaces. Areas within about 2% rank alike. */
static int32_t rank_of(const kiln_element_info *info, double area, double tolerance)
{
    const double steps = 50 * log(1 + area / (tolerance * tolerance));
    return (!info->emits << 21) + (info->transmits << 20) + (int32_t)kiln_min(steps, 1e6);
}

static void take_surface_plane(kiln_analysis *analysis, size_t element, const flat_surface *surface)
{
    kiln_element_info *info = &analysis->info[element];
    info->size = kiln_max(info->size, sqrt(surface->area));
    info->rank = rank_of(info, surface->area, analysis->job->model->tolerance.low);
    const kiln_vec3 normal = kiln_unit(surface->area_normal);
    const double offset = kiln_dot(normal, surface->moment) / surface->area;
    kiln_vec3 corners[3];
    kiln_element_corners(analysis->job->mesh, element, corners);
    for (int i = 0; i < 3; i++)
        if (!(fabs(kiln_dot(normal, corners[i]) - offset) <=
              kiln_tolerance_at(analysis->job->model, corners[i]) / 2))
            return;
    if (kiln_dot(normal, info->normal) > 0.5) {
        info->normal = normal;
        info->offset = offset;
    }
}

static bool describe_surfaces(kiln_analysis *analysis, uint32_t *flats)
{
    const kiln_mesh *mesh = analysis->job->mesh;
    flat_surface *surfaces = NULL;
    if (!KILN_NEW(analysis->job->ctx, surfaces, kiln_sets_number(flats, mesh->element_count)))
        return false;
    for (size_t e = 0; e < mesh->element_count; e++) {
        flat_surface *surface = &surfaces[flats[e]];
        const kiln_vec3 area_normal = kiln_element_area_normal(mesh, e);
        const double area = kiln_length(area_normal);
        surface->area_normal = kiln_add(surface->area_normal, area_normal);
        surface->moment = kiln_add_scaled(surface->moment, kiln_element_centre(mesh, e), area);
        surface->area += area;
    }
    for (size_t e = 0; e < mesh->element_count; e++)
        take_surface_plane(analysis, e, &surfaces[flats[e]]);
    kiln_free(surfaces);
    return true;
}

static bool plant_tree(kiln_analysis *analysis)
{
    const kiln_mesh *mesh = analysis->job->mesh;
    if (!KILN_NEW(analysis->job->ctx, analysis->tree.entries, mesh->element_count))
        return false;
    for (uint32_t e = 0; e < mesh->element_count; e++) {
        const kiln_element_info *info = &analysis->info[e];
        const double gap = info->borders ? KILN_SHEET_GAP : info->rims ? KILN_WALL_GAP : 0;
        const kiln_box box = kiln_box_grown(kiln_element_box(mesh, e),
                                            2 * KILN_SNAP * info->far_tolerance + gap * info->size);
        analysis->tree.entries[analysis->tree.count++] =
            kiln_tree_entry_of(box, e, info->planar_region);
    }
    return kiln_box_tree_build(analysis->job->ctx, &analysis->tree);
}

bool kiln_analysis_make(kiln_repair_job *job, kiln_analysis *analysis)
{
    const size_t count = job->mesh->element_count;
    *analysis = (kiln_analysis){.job = job, .across = kiln_joins_find(job)};
    uint32_t *flats = kiln_sets_new(job->ctx, count);
    float *areas = NULL;
    bool ok = analysis->across && flats && KILN_NEW(job->ctx, analysis->info, count) &&
              KILN_NEW(job->ctx, areas, count);
    for (uint32_t e = 0; ok && e < count; e++)
        describe_alone(analysis, e, &areas[e]);
    ok = ok && find_surfaces(analysis, areas, flats) && describe_surfaces(analysis, flats);
    kiln_free(areas);
    kiln_free(flats);
    return ok && plant_tree(analysis);
}

void kiln_analysis_free(kiln_analysis *analysis)
{
    kiln_box_tree_free(&analysis->tree);
    kiln_free(analysis->across);
    kiln_free(analysis->info);
}
