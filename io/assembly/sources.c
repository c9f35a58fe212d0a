/* Places the pieces, and tessellates the shapes as finely as their surroundings need. */
#include "base/memory.h"
#include "io/assembly/assemble.h"
#include "io/assembly/assembly.h"
#include "mesh/shapes.h"

#include <stdio.h>

#define PLANE_REACH 32 /* of an endless plane, in diagonals of all else; up to twice that */
#define FARTHEST_TILE 1e9

enum { FINEST_SEGMENTS = 64, FEWEST_SEGMENTS = 8, MOST_GRADED = 16, ROUND_TRIANGLES = 200000 };

typedef struct {
    kiln_box all; /* but for endless planes */
    size_t spheres, cylinders, graded;
} extent;

static const kiln_shape *shape_of(const kiln_assembly *job, const kiln_piece *piece)
{
    return &job->description->shapes[piece->object->shape];
}

/* From the unit shape to the shape in its own group. */
static kiln_affine matrix_of(const kiln_shape *shape, bool z_up)
{
    const kiln_vec3 a = kiln_vec3_from(shape->points[0]), b = kiln_vec3_from(shape->points[1]);
    const double r = shape->radius;
    if (shape->kind == KILN_SHAPE_SPHERE)
        return z_up ? (kiln_affine){{{r, 0, 0}, {0, 0, r}, {0, -r, 0}}, a}
                    : (kiln_affine){{{r, 0, 0}, {0, r, 0}, {0, 0, r}}, a};
    if (shape->kind == KILN_SHAPE_BOX) {
        const kiln_vec3 half = kiln_scale(kiln_sub(b, a), 0.5);
        return (kiln_affine){{{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}}, kiln_add(a, half)};
    }
    if (shape->kind == KILN_SHAPE_CYLINDER) {
        const kiln_frame frame = kiln_frame_about(kiln_unit(kiln_sub(b, a)));
        return (kiln_affine){
            {kiln_scale(frame.tangent, r), kiln_sub(b, a), kiln_scale(frame.bitangent, -r)}, a};
    }
    if (shape->kind == KILN_SHAPE_MESH)
        return (kiln_affine){.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    const kiln_vec3 level = kiln_cross((kiln_vec3){0, !z_up, z_up}, b);
    const kiln_vec3 right = kiln_length(level) > 1e-9 ? kiln_unit(level) : (kiln_vec3){1, 0, 0};
    const double half = r > 0 ? r : 1;
    return (kiln_affine){{kiln_scale(right, half), kiln_scale(kiln_cross(b, right), half), b}, a};
}

static bool is_endless(const kiln_shape *shape)
{
    return shape->kind == KILN_SHAPE_PLANE && shape->radius == 0;
}

static kiln_box bounds_of(const kiln_assembly *job, const kiln_piece *piece)
{
    const kiln_shape *shape = shape_of(job, piece);
    kiln_box own = {{-1, -1, -1}, {1, 1, 1}};
    if (shape->kind == KILN_SHAPE_MESH)
        own = job->sources[piece->source].content->model.bounds;
    else if (shape->kind == KILN_SHAPE_CYLINDER)
        own.low.y = 0;
    else if (shape->kind == KILN_SHAPE_PLANE)
        own = is_endless(shape) ? (kiln_box){0} : (kiln_box){{-1, -1, 0}, {1, 1, 0}};
    return kiln_affine_box(&piece->matrix, own);
}

static bool take_square(kiln_assembly *job, kiln_piece *piece)
{
    kiln_scene *fresh;
    return kiln_assembly_source(job, "//square", "plane", piece, &fresh) &&
           (!fresh || kiln_make_square(job->ctx, (kiln_uv){0, 0}, (kiln_uv){1, 1}, &fresh->model));
}

/* It lies under all else, on a coarse grid so that small motions leave it still. Its texture
 * repeats with each unit. */
static bool take_endless_plane(kiln_assembly *job, const extent *scene, kiln_piece *piece)
{
    if (kiln_affine_handedness(&piece->matrix) == 0)
        return kiln_assembly_fail(job, piece->line, "%s",
                                  "an endless plane cannot be flattened; give it a size");
    const kiln_affine inverse = kiln_affine_inverse(&piece->matrix);
    const kiln_box under = kiln_affine_box(&inverse, scene->all);
    const double diagonal = kiln_box_diagonal(under);
    const double half = exp2(ceil(log2(PLANE_REACH * (diagonal > 0 ? diagonal : 1))));
    const double grid = half / 8;
    const double x = grid * round(kiln_box_centre(under).x / grid);
    const double y = grid * round(kiln_box_centre(under).y / grid);
    if (!(half + fabs(x) + fabs(y) <= FARTHEST_TILE))
        return kiln_assembly_fail(job, piece->line, "%s",
                                  "the scene is too large for an endless plane; give it a size");
    const kiln_affine spread = {{{half, 0, 0}, {0, half, 0}, {0, 0, 1}}, {x, y, 0}};
    piece->matrix = kiln_affine_compose(&piece->matrix, &spread);
    char key[96];
    snprintf(key, sizeof key, "//plane %a %a %a", x, y, half);
    kiln_scene *fresh;
    return kiln_assembly_source(job, key, "plane", piece, &fresh) &&
           (!fresh ||
            kiln_make_square(job->ctx, (kiln_uv){(float)(x - half), (float)(y - half)},
                             (kiln_uv){(float)(x + half), (float)(y + half)}, &fresh->model));
}

/* Points the pole at the much smaller things that stand on or near a sphere. */
static kiln_grading grading_of(const kiln_assembly *job, const kiln_piece *sphere)
{
    const kiln_affine inverse = kiln_affine_inverse(&sphere->matrix);
    kiln_vec3 sum = {0};
    double smallest = INFINITY;
    for (const kiln_piece *piece = job->pieces; piece < job->pieces + job->piece_count; piece++) {
        const kiln_box box =
            piece->object ? kiln_affine_box(&inverse, bounds_of(job, piece)) : (kiln_box){0};
        const double size = kiln_box_diagonal(box), height = kiln_length(kiln_box_centre(box)) - 1;
        if (size > 0 && size < 0.5 && fabs(height) < 4 * size) {
            sum = kiln_add(sum, kiln_unit(kiln_box_centre(box)));
            smallest = fmin(smallest, size);
        }
    }
    return kiln_length(sum) > 1e-6 ? (kiln_grading){kiln_unit(sum), fmax(smallest / 4, 2e-4)}
                                   : (kiln_grading){{0, 1, 0}, 0};
}

static int segments_within_budget(size_t count, bool is_sphere)
{
    int segments = FINEST_SEGMENTS;
    while (segments > FEWEST_SEGMENTS &&
           count * (size_t)(segments * (is_sphere ? segments : 4)) > ROUND_TRIANGLES)
        segments /= 2;
    return segments;
}

/* Lamps are sampled on their faces, so a glowing shape is not traced exactly, and stays fine. */
static bool take_quadric(kiln_assembly *job, extent *scene, kiln_piece *piece)
{
    const bool is_sphere = shape_of(job, piece)->kind == KILN_SHAPE_SPHERE;
    const uint32_t number = piece->object->material_spec;
    const kiln_material_spec *spec =
        number == KILN_NONE ? NULL : &job->description->material_specs[number];
    const bool glows = spec && kiln_material_emits(&spec->material);
    const bool is_flat = kiln_affine_handedness(&piece->matrix) == 0;
    int segments = segments_within_budget(is_sphere ? scene->spheres : scene->cylinders, is_sphere);
    if (glows || is_flat)
        segments = segments < FINEST_SEGMENTS / 2 ? 2 * segments : segments;
    else
        piece->primitive = is_sphere ? KILN_PRIMITIVE_SPHERE : KILN_PRIMITIVE_CYLINDER;
    kiln_grading grading = {{0, 1, 0}, 0};
    if (is_sphere && !is_flat && scene->graded < MOST_GRADED &&
        kiln_box_diagonal(bounds_of(job, piece)) > kiln_box_diagonal(scene->all) / 4) {
        scene->graded++;
        segments = FINEST_SEGMENTS;
        grading = grading_of(job, piece);
        if (spec && spec->texture) /* which is wrapped about the pole */
            grading.pole = (kiln_vec3){0, 1, 0};
    }
    char key[64];
    const char *stem = is_sphere ? "sphere" : "cylinder";
    snprintf(key, sizeof key, "//%s %d %zu", stem, segments,
             grading.finest > 0 ? scene->graded : 0);
    kiln_scene *fresh;
    if (!kiln_assembly_source(job, key, stem, piece, &fresh))
        return false;
    return !fresh || (is_sphere ? kiln_make_sphere(job->ctx, segments, grading, &fresh->model)
                                : kiln_make_cylinder(job->ctx, segments, &fresh->model));
}

static bool take_shape(kiln_assembly *job, extent *scene, kiln_piece *piece)
{
    if (piece->lamp)
        return take_square(job, piece);
    const kiln_shape *shape = shape_of(job, piece);
    if (shape->kind == KILN_SHAPE_MESH)
        return true;
    if (shape->kind == KILN_SHAPE_PLANE)
        return is_endless(shape) ? take_endless_plane(job, scene, piece) : take_square(job, piece);
    if (shape->kind != KILN_SHAPE_BOX)
        return take_quadric(job, scene, piece);
    kiln_scene *fresh;
    if (!kiln_assembly_source(job, "//box", "box", piece, &fresh))
        return false;
    job->sources[piece->source].material_count = 6;
    return !fresh || kiln_make_box(job->ctx, &fresh->model);
}

static kiln_piece lamp_piece(const kiln_light *lamp)
{
    const kiln_vec3 across = kiln_scale(kiln_vec3_from(lamp->sides[0]), 0.5);
    const kiln_vec3 along = kiln_scale(kiln_vec3_from(lamp->sides[1]), 0.5);
    const kiln_vec3 facing = kiln_vec3_from(lamp->direction);
    return (kiln_piece){.lamp = lamp,
                        .line = lamp->line,
                        .matrix = {{across, along, facing}, kiln_vec3_from(lamp->position)}};
}

static void add_to_extent(const kiln_assembly *job, const kiln_piece *piece, extent *scene)
{
    const kiln_shape_kind kind = shape_of(job, piece)->kind;
    scene->all = kiln_box_union(scene->all, bounds_of(job, piece));
    scene->spheres += kind == KILN_SHAPE_SPHERE;
    scene->cylinders += kind == KILN_SHAPE_CYLINDER;
}

static kiln_affine place_of(const kiln_description *description, const kiln_object *object)
{
    const kiln_affine outer = kiln_affine_of(&object->transform);
    const kiln_affine inner = matrix_of(&description->shapes[object->shape], description->z_up);
    return kiln_affine_compose(&outer, &inner);
}

bool kiln_description_places(const kiln_description *description, kiln_affine *places, size_t count,
                             size_t stride)
{
    size_t made = 0;
    for (size_t i = 0; i < description->object_count; i++)
        if (made++ < count)
            places[i * stride] = place_of(description, &description->objects[i]);
    for (size_t i = 0; i < description->light_count; i++)
        if (description->lights[i].kind == KILN_LIGHT_RECTANGLE && made++ < count)
            places[(made - 1) * stride] = lamp_piece(&description->lights[i]).matrix;
    return made == count;
}

static bool list_pieces(kiln_assembly *job, kiln_name_set *spellings, extent *scene)
{
    const kiln_description *description = job->description;
    for (size_t i = 0; i < description->object_count; i++) {
        const kiln_object *object = &description->objects[i];
        const kiln_shape *shape = &description->shapes[object->shape];
        kiln_piece *piece = &job->pieces[job->piece_count++];
        *piece = (kiln_piece){object, .line = shape->line, .matrix = place_of(description, object)};
        if (shape->kind == KILN_SHAPE_MESH && !kiln_assembly_mesh(job, spellings, piece))
            return false;
        if (!is_endless(shape))
            add_to_extent(job, piece, scene);
    }
    if (scene->all.low.x > scene->all.high.x)
        scene->all = bounds_of(job, job->pieces);
    for (size_t i = 0; i < description->light_count; i++)
        if (description->lights[i].kind == KILN_LIGHT_RECTANGLE)
            job->pieces[job->piece_count++] = lamp_piece(&description->lights[i]);
    return true;
}

static bool check_reach(kiln_assembly *job, const kiln_piece *piece)
{
    const kiln_box box =
        kiln_affine_box(&piece->matrix, job->sources[piece->source].content->model.bounds);
    return (kiln_length(box.low) <= KILN_MAX_COORDINATE &&
            kiln_length(box.high) <= KILN_MAX_COORDINATE) ||
           kiln_assembly_fail(job, piece->line, "the object reaches farther than %g",
                              KILN_MAX_COORDINATE);
}

bool kiln_assembly_gather(kiln_assembly *job)
{
    const kiln_description *description = job->description;
    kiln_name_set spellings = {0}; /* of the meshes' paths; the value is the source */
    extent scene = {.all = kiln_box_empty()};
    bool ok =
        KILN_NEW(job->ctx, job->pieces, description->object_count + description->light_count) &&
        list_pieces(job, &spellings, &scene);
    kiln_name_set_free(&spellings);
    for (size_t i = 0; ok && i < job->piece_count; i++)
        ok = take_shape(job, &scene, &job->pieces[i]) && check_reach(job, &job->pieces[i]);
    return ok;
}
