/* What `render` and `animate` share: the options of a picture, and the steps toward one. */
#pragma once

#include "cli/camera.h"
#include "cli/job.h"

typedef struct {
    kiln_render_options options;
    kiln_display_options display;
    cli_camera_settings camera;
    cli_scene_settings scene;
    kiln_bake_options solve;
    bool has_method;
} cli_picture_settings;

cli_group cli_picture_group(cli_picture_settings *settings); /* continues the group before it */

/* Gathers the groups into `options`, after parsing. Returns false after it has said what is wrong.
 */
bool cli_picture_complete(const cli_command *command, cli_picture_settings *picture);

/* As cli_job_start, and checks the options. */
bool cli_picture_start(cli_job *job, const cli_command *command,
                       const cli_picture_settings *picture);

/* Makes a renderer of the job's scene, dimmed as asked, after a solve if the method needs one. */
bool cli_picture_prepare(cli_job *job, const cli_picture_settings *picture,
                         kiln_renderer **renderer);

/* Reports the camera, and prints it if Kiln chose some of it. */
void cli_picture_say_camera(cli_job *job, const kiln_camera *asked, const kiln_camera *used);

/* Completes the camera, and says it. */
bool cli_picture_frame(cli_job *job, const kiln_renderer *renderer, kiln_render_options *options);

/* A dimmed picture keeps the exposure that the full light would get, which a rough one shows. */
bool cli_picture_keep_exposure(cli_job *job, const cli_picture_settings *picture,
                               kiln_image *image);

/* These are no errors, so that a command line can try one method after another. */
void cli_picture_warn_of_unused(const cli_job *job, const cli_picture_settings *picture);
