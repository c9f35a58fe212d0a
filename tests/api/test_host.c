/* A host program that has its own settings for the libraries that it shares with Kiln. */
#define _GNU_SOURCE /* for RTLD_NEXT */
#include "kiln/kiln.h"
#include "tests/api/host_tbb.h"
#include "tests/support/contents.h"
#include "tests/support/process.h"
#include "visibility/embree.h"

#include <cblas.h>
#include <dlfcn.h>
#include <locale.h>
#include <omp.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <stdlib.h>
#include <string.h>

enum { HOST_THREADS = 5 };

static const char scene_text[] =
    "local grey = tonumber(tostring(0.25)) + tonumber(('%.2f'):format(0.25))\n"
    "scene = { objects = {\n"
    "  plane { {0, 0, 0}, {0, 1, 0}, size = 4, material = { texture = 'I.png' } },\n"
    "  box { {-1, 0, -1}, {1, 1, 1}, material = { name = ('TIN '):lower() .. 0.5, color = grey } "
    "},\n"
    "} }\n";

static const char *const output_names[] = {"a.glb", "a.obj", "a.html", "A.KILN", "a.png", "a.hdr"};
enum { MESH_COUNT = 4, OUTPUT_COUNT = sizeof output_names / sizeof *output_names };

typedef struct {
    workspace *space;
    kiln_context_options options;
    kiln_solver solver;
    kiln_status status;
    char error[KILN_MESSAGE_SIZE];
    int calls, calls_disturbed;
} host;

static void write_scene(workspace *space)
{
    const uint8_t texels[2][3] = {{250, 20, 20}, {20, 20, 250}};
    const float sky[2][2][3] = {{{2, 2, 1}, {2, 1, 1}}, {{0, 0, 1}, {0, 1, 0}}};
    assert_true(stbi_write_png(workspace_path(space, "I.png"), 1, 2, 3, texels, 0));
    assert_true(stbi_write_hdr(workspace_path(space, "sky.hdr"), 2, 2, 3, sky[0][0]));
    workspace_write(space, "a.scene", scene_text);
}

static kiln_status write_all(kiln_context *ctx, workspace *space, const kiln_solution *solution)
{
    kiln_renderer *renderer = NULL;
    kiln_image *image = NULL;
    kiln_status status = kiln_renderer_from_solution(ctx, solution, &renderer);
    const kiln_render_options view = {.width = 24, .height = 16, .samples = 1};
    if (status == KILN_OK)
        status = kiln_render(ctx, renderer, &view, &image);
    for (size_t i = 0; status == KILN_OK && i < OUTPUT_COUNT; i++) {
        const char *path = workspace_path(space, output_names[i]);
        status = i < MESH_COUNT ? kiln_export(ctx, solution, &path, 1, NULL, NULL)
                                : kiln_image_write(ctx, image, &path, 1, NULL, NULL);
    }
    kiln_image_free(image);
    kiln_renderer_free(renderer);
    return status;
}

static void bake(void *user)
{
    host *self = user;
    char sky[sizeof self->space->path];
    snprintf(sky, sizeof sky, "%s", workspace_path(self->space, "sky.hdr"));
    const kiln_bake_options options = {
        .quality = KILN_QUALITY_DRAFT, .max_triangles = 600, .solver = self->solver};
    kiln_context *ctx = kiln_context_new(&self->options);
    kiln_scene *scene = NULL;
    kiln_solution *solution = NULL;
    self->status = kiln_scene_load(ctx, workspace_path(self->space, "a.scene"),
                                   &(kiln_scene_options){.sky_file = sky}, &scene);
    if (self->status == KILN_OK)
        self->status = kiln_bake(ctx, scene, &options, &solution);
    if (self->status == KILN_OK)
        self->status = write_all(ctx, self->space, solution);
    snprintf(self->error, sizeof self->error, "%s", kiln_context_error(ctx));
    kiln_solution_free(solution);
    kiln_scene_free(scene);
    kiln_context_free(ctx);
}

static bool has_own_settings(void)
{
    char number[8];
    snprintf(number, sizeof number, "%.1f", 0.5);
    return strcmp(number, "0,5") == 0 && openblas_get_num_threads() == HOST_THREADS &&
           omp_get_max_threads() == HOST_THREADS + 1;
}

static bool look_at_settings(void *user, const char *stage, double done)
{
    (void)stage, (void)done;
    host *self = user;
    self->calls++;
    self->calls_disturbed += !has_own_settings() || host_tbb_allowed_threads() != HOST_THREADS;
    return true;
}

/* Turkish has a decimal comma, and its I is not the capital of i. */
static void take_own_settings(workspace *space, bool own)
{
    assert_int_equal(setenv("LOCPATH", space->folder, 1), 0);
    assert_non_null(setlocale(LC_ALL, own ? "host_tr" : "C"));
    openblas_set_num_threads(own ? HOST_THREADS : 1);
    omp_set_num_threads(own ? HOST_THREADS + 1 : 1);
    stbi_set_flip_vertically_on_load(own);
    stbi_flip_vertically_on_write(own);
    stbi_write_png_compression_level = own ? 20 : 8;
    stbi_write_force_png_filter = own ? 0 : -1;
}

static void the_hosts_settings_are_neither_changed_nor_obeyed(void **state)
{
    write_scene(*state);
    assert_ended(run_process(*state, "localedef", "-i", "tr_TR", "-f", "ISO-8859-9", "./host_tr"),
                 0, "");
    for (kiln_solver solver = 0; solver <= KILN_SOLVER_DIRECT; solver++) {
        take_own_settings(*state, false);
        host plain = {.space = *state, .solver = solver};
        bake(&plain);
        assert_string_equal(plain.error, "");
        char *expected[OUTPUT_COUNT];
        size_t sizes[OUTPUT_COUNT];
        for (size_t i = 0; i < OUTPUT_COUNT; i++)
            expected[i] = workspace_read(*state, output_names[i], &sizes[i]);

        take_own_settings(*state, true);
        host own = {.space = *state, .solver = solver};
        own.options = (kiln_context_options){.on_progress = look_at_settings, .user = &own};
        if (solver == KILN_SOLVER_DIRECT) /* or a callback may come while another thread factors */
            own.options.threads = 1;
        host_tbb_run(HOST_THREADS, bake, &own);
        assert_string_equal(own.error, "");
        assert_true(has_own_settings() && kiln_names_saved_solution("A.KILN"));
        take_own_settings(*state, false);
        assert_true(own.calls > 10);
        assert_int_equal(own.calls_disturbed, 0);
        for (size_t i = 0; i < OUTPUT_COUNT; i++) {
            size_t size;
            char *found = workspace_read(*state, output_names[i], &size);
            if (size != sizes[i] || memcmp(found, expected[i], size) != 0)
                fail_msg("%s depends on the host", output_names[i]);
            free(found);
            free(expected[i]);
        }
    }
}

static int wrong_property = -1;

/* Stands in for Embree's, as that of another build. */
ssize_t rtcGetDeviceProperty(RTCDevice device, enum RTCDeviceProperty prop)
{
    ssize_t (*real)(RTCDevice, enum RTCDeviceProperty);
    *(void **)&real = dlsym(RTLD_NEXT, "rtcGetDeviceProperty");
    return (int)prop == wrong_property ? !real(device, prop) : real(device, prop);
}

static void an_embree_without_masks_or_filters_is_refused(void **state)
{
    static const struct {
        int property;
        const char *option;
    } builds[] = {{RTC_DEVICE_PROPERTY_RAY_MASK_SUPPORTED, "EMBREE_RAY_MASK"},
                  {RTC_DEVICE_PROPERTY_FILTER_FUNCTION_SUPPORTED, "EMBREE_FILTER_FUNCTION"},
                  {RTC_DEVICE_PROPERTY_BACKFACE_CULLING_ENABLED, "EMBREE_BACKFACE_CULLING"}};
    write_scene(*state);
    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        host self = {.space = *state};
        wrong_property = builds[i].property;
        bake(&self);
        wrong_property = -1;
        assert_int_equal(self.status, KILN_ERR_UNSUPPORTED);
        assert_contains(self.error, builds[i].option);
    }
}

/* The other member sends zeros, which fit no loop of this job. */
static const char *gather_nothing(void *user, void *all, size_t size)
{
    (void)user;
    memset((char *)all + size, 0, size);
    return NULL;
}

static void a_team_member_with_another_job_is_noticed(void **state)
{
    write_scene(*state);
    host self = {.space = *state, .options.team = {.size = 2, .gather_all = gather_nothing}};
    bake(&self);
    assert_int_equal(self.status, KILN_ERR_TEAM);
    assert_contains(self.error, "the same job");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(the_hosts_settings_are_neither_changed_nor_obeyed),
        workspace_test(an_embree_without_masks_or_filters_is_refused),
        workspace_test(a_team_member_with_another_job_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
