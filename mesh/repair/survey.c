#include "mesh/repair/survey.h"

#include "base/sets.h"
#include "mesh/repair/joins.h"

typedef struct {
    kiln_vec3 area_normal, moment; /* sums of area times normal, and of area times centre */
    double area;
} flat_surface;

/* Tests the smaller element's far corner against the plane of the larger. */
static bool lie_flat(const kiln_survey *survey, uint32_t half, uint32_t other, const float *areas)
{
    const kiln_mesh *mesh = survey->job->mesh;
    const uint32_t small = areas[half / 3] < areas[other / 3] ? half : other;
    const kiln_vec3 apex = mesh->positions[mesh->elements[small / 3].vertex[(small + 2) % 3]];
    const kiln_facts *large = &survey->facts[(small == half ? other : half) / 3];
    return fabs(kiln_height_over(large, apex)) <= survey->job->tolerance;
}

static void describe_alone(kiln_survey *survey, uint32_t element, float *area)
{
    kiln_facts *facts = &survey->facts[element];
    kiln_vec3 corners[3];
    kiln_element_corners(survey->job->mesh, element, corners);
    const kiln_vec3 area_normal = kiln_area_normal(corners);
    const double tolerance = survey->job->tolerance;
    *area = kiln_length(area_normal) / (tolerance * tolerance);
    facts->normal = kiln_unit(area_normal);
    facts->offset = kiln_dot(facts->normal, corners[0]);
    facts->size = kiln_longest_edge(corners);
    facts->sheer = kiln_role_of(survey->job, element).sheer;
    facts->emits = kiln_role_of(survey->job, element).emits;
}

static void describe_rim(kiln_survey *survey, uint32_t half)
{
    const kiln_edges *edges = &survey->job->edges;
    const uint32_t edge = edges->of_half[half], uses = kiln_edge_uses(edges, edge);
    kiln_facts *facts = &survey->facts[half / 3];
    facts->rims |= 1 << half % 3;
    const uint32_t *halves = &edges->halves[edges->first[edge]];
    if (uses == 1 || (uses == 2 && kiln_dot(survey->facts[halves[0] / 3].normal,
                                            survey->facts[halves[1] / 3].normal) < -0.9999))
        facts->borders |= 1 << half % 3;
}

/* Leaves the number of each element's flat surface in `flats`. */
static bool find_surfaces(kiln_survey *survey, const float *areas, uint32_t *flats)
{
    const kiln_repair_job *job = survey->job;
    const size_t count = job->mesh->element_count;
    uint32_t *panels = kiln_sets_new(job->ctx, count), *sheets = kiln_sets_new(job->ctx, count),
             *bodies = kiln_sets_new(job->ctx, count);
    bool ok = panels && sheets && bodies;
    for (uint32_t half = 0; ok && half < 3 * count; half++) {
        const uint32_t other = survey->across[half], a = half / 3, b = other / 3;
        kiln_sets_join(bodies, a,
                       job->edges.halves[job->edges.first[job->edges.of_half[half]]] / 3);
        ok = kiln_repair_goes_on(job, half);
        if (other == KILN_NONE)
            describe_rim(survey, half);
        if (other > half)
            continue;
        kiln_sets_join(sheets, a, b);
        if (kiln_face_of(job, a)->material != kiln_face_of(job, b)->material ||
            !lie_flat(survey, half, other, areas))
            continue;
        kiln_sets_join(flats, a, b);
        if (kiln_joined_in_file(job, a, b))
            kiln_sets_join(panels, a, b);
    }
    for (uint32_t e = 0; ok && e < count; e++) {
        survey->facts[e].panel = kiln_sets_root(panels, e);
        survey->facts[e].sheet = kiln_sets_root(sheets, e);
        survey->facts[e].body = kiln_sets_root(bodies, e);
    }
    kiln_free(bodies);
    kiln_free(sheets);
    kiln_free(panels);
    return ok;
}

/* Emitters, then opaque faces, then small surfaces. Areas within about 2% rank alike. */
static int32_t rank_of(const kiln_facts *facts, double area, double tolerance)
{
    const double steps = 50 * log(1 + area / (tolerance * tolerance));
    return (!facts->emits << 21) + (facts->sheer << 20) + (int32_t)kiln_min(steps, 1e6);
}

static void take_surface_plane(kiln_survey *survey, size_t element, const flat_surface *surface)
{
    kiln_facts *facts = &survey->facts[element];
    facts->size = kiln_max(facts->size, sqrt(surface->area));
    facts->rank = rank_of(facts, surface->area, survey->job->tolerance);
    const kiln_vec3 normal = kiln_unit(surface->area_normal);
    const double offset = kiln_dot(normal, surface->moment) / surface->area;
    kiln_vec3 corners[3];
    kiln_element_corners(survey->job->mesh, element, corners);
    for (int i = 0; i < 3; i++)
        if (!(fabs(kiln_dot(normal, corners[i]) - offset) <= survey->job->tolerance / 2))
            return;
    if (kiln_dot(normal, facts->normal) > 0.5) {
        facts->normal = normal;
        facts->offset = offset;
    }
}

static bool describe_surfaces(kiln_survey *survey, uint32_t *flats)
{
    const kiln_mesh *mesh = survey->job->mesh;
    flat_surface *surfaces = NULL;
    if (!KILN_NEW(survey->job->ctx, surfaces, kiln_sets_number(flats, mesh->element_count)))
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
        take_surface_plane(survey, e, &surfaces[flats[e]]);
    kiln_free(surfaces);
    return true;
}

static bool plant_tree(kiln_survey *survey)
{
    const kiln_mesh *mesh = survey->job->mesh;
    if (!KILN_NEW(survey->job->ctx, survey->tree.entries, mesh->element_count))
        return false;
    for (uint32_t e = 0; e < mesh->element_count; e++) {
        const kiln_facts *facts = &survey->facts[e];
        const double gap = facts->borders ? KILN_SHEET_GAP : facts->rims ? KILN_WALL_GAP : 0;
        const kiln_box box =
            kiln_box_grown(kiln_element_box(mesh, e), 2 * survey->job->snap + gap * facts->size);
        survey->tree.entries[survey->tree.count++] = kiln_tree_entry_of(box, e, facts->panel);
    }
    return kiln_box_tree_build(survey->job->ctx, &survey->tree);
}

bool kiln_survey_make(kiln_repair_job *job, kiln_survey *survey)
{
    const size_t count = job->mesh->element_count;
    *survey = (kiln_survey){.job = job, .across = kiln_joins_find(job)};
    uint32_t *flats = kiln_sets_new(job->ctx, count);
    float *areas = NULL;
    bool ok = survey->across && flats && KILN_NEW(job->ctx, survey->facts, count) &&
              KILN_NEW(job->ctx, areas, count);
    for (uint32_t e = 0; ok && e < count; e++)
        describe_alone(survey, e, &areas[e]);
    ok = ok && find_surfaces(survey, areas, flats) && describe_surfaces(survey, flats);
    kiln_free(areas);
    kiln_free(flats);
    return ok && plant_tree(survey);
}

void kiln_survey_free(kiln_survey *survey)
{
    kiln_box_tree_free(&survey->tree);
    kiln_free(survey->across);
    kiln_free(survey->facts);
}
