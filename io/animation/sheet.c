#include "io/animation/sheet.h"

#include "base/memory.h"
#include "base/vec.h"
#include "image/display.h"

enum { MOST_CELLS = 64 };

static int parts(int size, int part)
{
    return (size + part - 1) / part;
}

static bool lay_out(kiln_context *ctx, kiln_contact_sheet *sheet, const kiln_reel_options *options,
                    const kiln_still *frame)
{
    const int width = parts(frame->width, options->sheet_shrink);
    const int height = parts(frame->height, options->sheet_shrink);
    const int most_columns = KILN_MAX_PICTURE_SIDE / width;
    const int most_rows = KILN_MAX_PICTURE_SIDE / height;
    const int wanted = (int)kiln_min(options->frame_count, MOST_CELLS);
    const int columns = (int)kiln_min(kiln_min(options->sheet_columns, wanted), most_columns);
    const int count = (int)kiln_min(wanted, columns * most_rows);
    *sheet = (kiln_contact_sheet){.width = columns * width,
                                  .height = parts(count, columns) * height,
                                  .shrink = options->sheet_shrink,
                                  .columns = columns,
                                  .cell_count = count,
                                  .cell_width = width,
                                  .cell_height = height};
    return KILN_NEW(ctx, sheet->bytes, 3 * (size_t)sheet->width * (size_t)sheet->height);
}

static kiln_rgb block_mean(const kiln_still *frame, const kiln_srgb_table *table, int left, int top,
                           int side)
{
    kiln_rgb sum = {0};
    int count = 0;
    for (int y = top; y < top + side && y < frame->height; y++)
        for (int x = left; x < left + side && x < frame->width; x++, count++) {
            const uint8_t *pixel = frame->bytes + 3 * ((size_t)y * (size_t)frame->width + x);
            sum = kiln_rgb_add(sum, kiln_srgb_linear(table, pixel));
        }
    return kiln_rgb_min(kiln_rgb_scale(sum, 1 / (float)count), kiln_grey(1));
}

bool kiln_contact_sheet_add(kiln_context *ctx, kiln_contact_sheet *sheet,
                            const kiln_reel_options *options, const kiln_still *frame)
{
    if (frame->index == 0 && !lay_out(ctx, sheet, options, frame))
        return false;
    if (frame->index != sheet->filled * options->frame_count / sheet->cell_count)
        return true;
    kiln_srgb_table table;
    kiln_srgb_table_fill(&table);
    const size_t left = (size_t)(sheet->filled % sheet->columns) * (size_t)sheet->cell_width;
    const size_t top = (size_t)(sheet->filled / sheet->columns) * (size_t)sheet->cell_height;
    for (int y = 0; y < sheet->cell_height; y++)
        for (int x = 0; x < sheet->cell_width; x++)
            kiln_srgb_bytes(
                &table,
                block_mean(frame, &table, x * sheet->shrink, y * sheet->shrink, sheet->shrink),
                sheet->bytes + 3 * ((top + y) * (size_t)sheet->width + left + x));
    sheet->filled++;
    return true;
}
