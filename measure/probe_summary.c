#include "base/vec.h"
#include "kiln/probe.h"

kiln_probe_summary kiln_probes_summary(const kiln_probes *probes)
{
    kiln_probe_summary summary = {.minimum = probes->count ? INFINITY : 0};
    for (size_t i = 0; i < probes->count; i++) {
        const double lux = probes->items[i].illuminance;
        summary.mean += lux / (double)probes->count;
        summary.minimum = kiln_min(summary.minimum, lux);
        summary.maximum = kiln_max(summary.maximum, lux);
    }
    summary.uniformity = summary.mean > 0 ? summary.minimum / summary.mean : 0;
    return summary;
}
