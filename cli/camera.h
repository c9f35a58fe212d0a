/* The camera's options, on the command line and in a file. */
#pragma once

#include "cli/values.h"

typedef struct {
    kiln_camera camera;
    const char *file;
} cli_camera_settings;

cli_group cli_camera_group(cli_camera_settings *settings);

/* Takes from the file, if there is one, what the command line left open. Returns false after
 * it has said what is wrong. */
bool cli_camera_complete(const cli_command *command, cli_camera_settings *settings);

typedef struct {
    char text[400];
} cli_camera_words;

/* The options that give this camera. */
cli_camera_words cli_camera_options(const kiln_camera *camera);
