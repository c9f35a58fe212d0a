#include "cli/messages.h"
#include "cli/picture.h"

#include <string.h>

#define SECONDS_PER_LINE 3.0

typedef struct {
    cli_path_list paths;
    int turntable_count, timed_count; /* one is 0 */
    kiln_reel_options reel;
} animation_settings;

static const cli_option animation_options[] = {
    {.name = "output",
     .letter = 'o',
     .type = &cli_paths,
     .value = "PATH",
     .field = offsetof(animation_settings, paths),
     .help = "a folder, or an .mp4 or .gif file; may repeat"},
    {.name = "turntable",
     .type = &cli_int,
     .value = "N",
     .field = offsetof(animation_settings, turntable_count),
     .low = 1,
     .high = KILN_MAX_FRAMES,
     .help = "turn the view once about the subject, in N frames"},
    {.name = "frames",
     .type = &cli_int,
     .value = "N",
     .field = offsetof(animation_settings, timed_count),
     .low = 1,
     .high = KILN_MAX_FRAMES,
     .help = "run the scene file N times, with t from 0 up to 1"},
    {.name = "fps",
     .type = &cli_number,
     .value = "RATE",
     .field = offsetof(animation_settings, reel.rate),
     .low = 0.1,
     .high = 240,
     .help = "frames a second",
     .by_default = "N / 2, within 4 and 24"},
    {.name = "sheet-columns",
     .type = &cli_int,
     .value = "N",
     .field = offsetof(animation_settings, reel.sheet_columns),
     .low = 1,
     .high = KILN_MAX_FRAMES,
     .help = "frames across the contact sheet",
     .by_default = "4"},
    {.name = "sheet-shrink",
     .type = &cli_int,
     .value = "N",
     .field = offsetof(animation_settings, reel.sheet_shrink),
     .low = 1,
     .high = KILN_MAX_SHEET_SHRINK,
     .help = "how many times smaller they are there",
     .by_default = "2"},
    {0}};

typedef struct {
    cli_job job;
    animation_settings settings;
    cli_picture_settings picture;
    kiln_renderer *renderer;
    kiln_turntable turntable;
    kiln_camera first_camera;
    int scene_count; /* how many different scenes there were to prepare */
    size_t notes_said;
} animation;

/* The report has room for one solve: the first. */
static bool prepare(animation *self)
{
    cli_job *job = &self->job;
    cJSON *report = job->report, *scrap = cli_json_new();
    job->report = self->scene_count++ == 0 ? report : scrap;
    const bool ok = cli_picture_prepare(job, &self->picture, &self->renderer);
    job->report = report;
    cJSON_Delete(scrap);
    return ok;
}

static bool pose_turntable(animation *self, double t, kiln_render_options *options)
{
    cli_job *job = &self->job;
    if (!self->renderer) {
        if (!cli_job_load(job, &self->picture.scene) ||
            !cli_job_ok(job, kiln_scene_camera(job->ctx, job->scene, &options->camera)) ||
            !prepare(self) ||
            !cli_job_ok(job,
                        kiln_turntable_plan(job->ctx, self->renderer, options, &self->turntable)))
            return false;
        cli_picture_say_camera(job, &options->camera, &self->turntable.camera);
    }
    options->camera = kiln_turntable_camera(&self->turntable, t);
    return true;
}

/* Runs the scene file. If only its camera has changed, the last scene stays, with its solution. */
static bool load_moment(animation *self, double t, kiln_camera *camera)
{
    cli_job *job = &self->job;
    kiln_scene *last = job->own_scene;
    self->picture.scene.options.time = t;
    const bool ok = cli_job_load(job, &self->picture.scene) &&
                    cli_job_ok(job, kiln_scene_camera(job->ctx, job->scene, camera));
    if (!ok || (last && kiln_scenes_match(last, job->own_scene))) {
        kiln_scene_free(job->own_scene);
        job->scene = job->own_scene = last;
        return ok;
    }
    kiln_renderer_free(self->renderer);
    cli_job_drop_light(job);
    kiln_scene_free(last);
    self->renderer = NULL;
    return prepare(self);
}

/* What Kiln chose of the camera for the first frame is kept, or the view would jump about. */
static bool pose_moment(animation *self, double t, kiln_render_options *options)
{
    kiln_camera *camera = &options->camera;
    const kiln_camera *first = &self->first_camera;
    if (!load_moment(self, t, camera))
        return false;
    camera->has_roll = camera->has_aperture = true; /* a scene that stayed has an old camera */
    if (t == 0) {
        const bool ok = cli_picture_frame(&self->job, self->renderer, options);
        self->first_camera = *camera;
        return ok;
    }
    if (!camera->has_eye)
        memcpy(camera->eye, first->eye, sizeof camera->eye);
    if (!camera->has_look_at)
        memcpy(camera->look_at, first->look_at, sizeof camera->look_at);
    camera->has_eye = camera->has_look_at = true;
    camera->fov = camera->fov != 0 ? camera->fov : first->fov;
    return true;
}

/* The picture at `t`, from 0 up to 1. */
static bool make_frame(animation *self, double t, kiln_image **image)
{
    cli_job *job = &self->job;
    cli_picture_settings posed = self->picture;
    return (self->settings.turntable_count ? pose_turntable(self, t, &posed.options)
                                           : pose_moment(self, t, &posed.options)) &&
           cli_job_ok(job, kiln_render(job->ctx, self->renderer, &posed.options, image)) &&
           (t > 0 || cli_picture_keep_exposure(job, &posed, *image));
}

/* After the first frame, only new kinds of note are worth a line. */
static void say_new_notes(animation *self, int frame)
{
    size_t count;
    const kiln_note *notes = kiln_context_notes(self->job.ctx, &count);
    for (size_t i = self->notes_said; frame > 0 && i < count; i++) {
        const kiln_note *earliest = notes;
        while (strcmp(earliest->code, notes[i].code) != 0)
            earliest++;
        if (earliest == &notes[i] &&
            (!self->job.settings.quiet || notes[i].level == KILN_NOTE_WARNING))
            cli_say("%sframe %d: %s", cli_note_prefix(&notes[i]), frame, notes[i].text);
    }
    self->notes_said = count;
    self->job.keeps_notes = true;
}

static bool shoot(animation *self, kiln_reel *reel)
{
    cli_job *job = &self->job;
    const int count = self->settings.reel.frame_count;
    double last_said = 0;
    for (int i = 0; i < count; i++) {
        kiln_image *image = NULL;
        const bool ok = make_frame(self, (double)i / count, &image) &&
                        cli_job_ok(job, kiln_reel_add(job->ctx, reel, image));
        kiln_image_free(image);
        say_new_notes(self, i);
        if (!ok) {
            if (i > 0)
                cli_say("stopped at frame %d, where t is %g", i, (double)i / count);
            return false;
        }
        const double seconds = cli_progress_seconds(&job->progress);
        if (!job->settings.quiet && i + 1 < count && seconds > last_said + SECONDS_PER_LINE) {
            cli_say("%d of %d frames done", i + 1, count);
            last_said = seconds;
        }
    }
    return true;
}

static void commit(animation *self)
{
    cli_job *job = &self->job;
    cJSON_AddNumberToObject(job->report, "frames", self->settings.reel.frame_count);
    cJSON_AddNumberToObject(job->report, "scenes", self->scene_count);
    cli_picture_warn_of_unused(job, &self->picture);
    if (!cli_job_commit(job) || job->settings.quiet)
        return;
    cli_say("rendered %s, in %s",
            cli_counted((uint64_t)self->settings.reel.frame_count, "frame").text,
            cli_job_costs(job).text);
    cli_job_say_written(job, &self->settings.paths);
}

static const char *find_misuse(const animation *self)
{
    const animation_settings *settings = &self->settings;
    if (!settings->paths.count)
        return "no output was named, as in -o frames or -o movie.mp4";
    if (!settings->turntable_count == !settings->timed_count)
        return "give either --turntable N, to turn the view, or --frames N, to run a scene file";
    if (settings->timed_count && !kiln_names_scene_file(self->job.scene_path))
        return "--frames needs a .scene or .lua file, since nothing else moves; --turntable N "
               "turns any scene";
    return NULL;
}

static int run(char **arguments)
{
    animation self = {0};
    cli_job *job = &self.job;
    animation_settings *settings = &self.settings;
    cli_picture_settings *picture = &self.picture;
    const cli_group groups[] = {{"Animation", animation_options, settings},
                                cli_picture_group(picture),
                                cli_display_group(&picture->display),
                                cli_camera_group(&picture->camera),
                                cli_scene_group(&picture->scene),
                                cli_dim_group(&job->mix),
                                cli_solve_group(&picture->solve),
                                cli_job_group(&job->settings),
                                {0}};
    int status;
    if (!cli_parse(&cli_animate, groups, arguments, &job->scene_path, &status))
        return status;
    if (find_misuse(&self))
        return cli_bad_usage(&cli_animate, find_misuse(&self));
    if (!cli_picture_complete(&cli_animate, picture))
        return CLI_FAILED;
    settings->reel.frame_count = settings->turntable_count + settings->timed_count;
    settings->reel.display = picture->display;

    kiln_reel *reel = NULL;
    if (cli_picture_start(job, &cli_animate, picture) &&
        cli_job_expect(job, &settings->paths, NULL) &&
        cli_job_ok(job, kiln_reel_open(job->ctx, settings->paths.items, settings->paths.count,
                                       &settings->reel, job->outputs, &reel)) &&
        shoot(&self, reel))
        commit(&self);
    kiln_reel_free(reel);
    kiln_renderer_free(self.renderer);
    return cli_job_end(job);
}

const cli_command cli_animate = {"animate", "SCENE -o FOLDER --turntable N|--frames N [OPTION]...",
                                 "Make the frames of an animation, or a movie", run, true};
