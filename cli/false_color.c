#include "cli/false_color.h"

static bool parse_range(const cli_option *option, char *text, void *field)
{
    double numbers[2];
    const int count = cli_read_numbers(text, numbers, 2);
    if (count == 0)
        return false;
    kiln_lux_range *range = field;
    *range = (kiln_lux_range){count == 2 ? numbers[0] : 0, numbers[count - 1]};
    return range->low >= option->low && range->low < range->high && range->high <= option->high;
}

static const cli_type range_type = {parse_range, "HIGH or a rising LOW,HIGH"};

static const cli_option false_color_options[] = {
    {.name = "false-color",
     .field = offsetof(kiln_display_options, false_color),
     .help = "show illuminance by a scale of colours"},
    {.name = "lux-range",
     .type = &range_type,
     .value = "LOW,HIGH",
     .field = offsetof(kiln_display_options, lux_range),
     .given = CLI_GIVEN(kiln_display_options, false_color),
     .high = 1e20,
     .help = "the same, with these ends to the scale",
     .by_default = "to fit"},
    {0}};

cli_group cli_false_color_group(kiln_display_options *settings)
{
    return (cli_group){NULL, false_color_options, settings};
}

const char *cli_false_color_misuse(const kiln_display_options *settings)
{
    return settings->false_color &&
                   (settings->has_exposure || settings->tonemap != KILN_TONEMAP_SOFT)
               ? "--false-color takes --lux-range, in place of --exposure and --tonemap"
               : NULL;
}
