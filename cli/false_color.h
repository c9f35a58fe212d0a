#pragma once

#include "cli/values.h"

cli_group cli_false_color_group(kiln_display_options *settings); /* continues the group before it */

/* What is wrong with these options together, or NULL. */
const char *cli_false_color_misuse(const kiln_display_options *settings);
