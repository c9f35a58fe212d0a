#include "io/tables/view_factors_write.h"

#include "io/tables/csv.h"

bool kiln_view_factors_write_csv(kiln_context *ctx, const kiln_view_factors *view,
                                 kiln_output *file)
{
    const size_t count = view->count;
    kiln_output_print(file, "surface,area,");
    for (size_t j = 0; j < count; j++) {
        kiln_csv_text(file, view->names[j]);
        kiln_output_print(file, ",");
    }
    kiln_output_print(file, "escaped\n");
    for (size_t i = 0; i < count; i++) {
        kiln_csv_text(file, view->names[i]);
        kiln_csv_next_number(file, view->areas[i]);
        for (size_t j = 0; j < count; j++)
            kiln_csv_next_number(file, view->factors[i * count + j]);
        kiln_csv_next_number(file, view->escaped[i]);
        kiln_output_print(file, "\n");
        if (!kiln_output_progress(ctx, file, (double)(i + 1) / (double)count))
            return false;
    }
    return kiln_output_close(ctx, file);
}

/* Programs that read this format look for its name and version, so those stay View3D's. The header
 * fills 30 columns, and its first number says that text follows. */
bool kiln_view_factors_write_view3d(kiln_context *ctx, const kiln_view_factors *view,
                                    kiln_output *file)
{
    const size_t count = view->count;
    kiln_output_print(file, "View3D 4.0.0 0 %d %d %-11zu\n", view->is_closed,
                      view->is_total_exchange, count);
    for (size_t j = 0; j < count; j++)
        kiln_output_print(file, "%g%c", view->areas[j], j + 1 < count ? ' ' : '\n');
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++)
            kiln_output_print(file, "%.6f%c", view->factors[i * count + j],
                              j + 1 < count ? ' ' : '\n');
        if (!kiln_output_progress(ctx, file, (double)(i + 1) / (double)count))
            return false;
    }
    for (size_t j = 0; j < count; j++)
        kiln_output_print(file, "%.3f%c", view->emittances[j], j + 1 < count ? ' ' : '\n');
    return kiln_output_close(ctx, file);
}
