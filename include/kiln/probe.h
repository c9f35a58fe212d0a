/* Probes: the light that falls on any point, on a surface or in free air, and work planes of them.
 * Each call prepares the solution for rays, so measure many points at once. */
#pragma once

#include "kiln/render.h"
#include "kiln/rooms.h"

enum { KILN_MAX_PROBES = 4000000 };

typedef struct {
    double position[3]; /* in the input's coordinates */
    double normal[3];   /* the way it faces; of any length but zero */
    double irradiance[3];
    double illuminance; /* their Rec. 709 luminance: lux, if radiance is in cd/m2 */
    double noise;       /* the standard error that sampling has left in the illuminance */
} kiln_probe;

/* A work plane, as a plan shows it. The points of each room are centred on that room and follow
 * its walls, so they may lie anywhere in the cells of the lattice that spans them all. */
typedef struct {
    double height, spacing;
    double left, top; /* the plan's corner: x, and y if z is up or else -z */
    size_t columns, rows;
    uint32_t *cells; /* per probe: row * columns + column */
    size_t buried;   /* points that were left out, since they lie within walls or furniture */
    size_t outdoors; /* 0, since no grid is laid out where it is not wanted */
    /* Each has probes, which follow one another, and each probe is in one. */
    kiln_room_list rooms;
} kiln_grid;

typedef struct kiln_probes {
    size_t count;
    kiln_probe *items;
    kiln_grid grid; /* all zeros unless they are a work plane */
    char **names;   /* one for each item, "" if it has none; or NULL */
    bool is_traced; /* their light is from kiln_probes_trace, so their CSV file states the noise */
    bool is_relative;           /* it is the default daylight, which is not scaled to lux */
    double daylight_factor_lux; /* under an overcast sky alone, what a daylight factor of 100% is */
} kiln_probes;

/* Reads rows of `x y z nx ny nz` and their names, as typed or as a spreadsheet saves them. The
 * caller frees *out with kiln_probes_free; on failure it is NULL. */
kiln_status kiln_probes_read(kiln_context *ctx, const char *path, kiln_probes **out);
void kiln_probes_free(kiln_probes *probes);

typedef struct {
    double height;  /* the plane's coordinate along the axis that points up */
    double spacing; /* 0: a round number that gives several hundred points */
    bool outdoors;  /* lay one lattice over the rooms and the ground, with no border */
    bool has_border;
    double border; /* along the walls; by default 0.5 m, or 15% of a narrow room's width */
    /* Objects, groups or materials, in place of the rooms that Kiln would find. A name may hold the
     * wildcards of a shell. */
    const char *const *floors;
    size_t floor_count;
} kiln_grid_options;

/* Lays out probes that face up, room by room, or over all the ground if the plane crosses no room.
 * The light plays no part. *out is as for kiln_probes_read. */
kiln_status kiln_probes_lay_out(kiln_context *ctx, const kiln_solution *solution,
                                const kiln_grid_options *options, kiln_probes **out);

/* All zeros are the defaults. */
typedef struct {
    kiln_quality quality; /* how much noise may remain */
    uint64_t seed;
    int samples; /* for kiln_probes_trace: the paths from each probe, at least 2; 0: by the quality
                  */
} kiln_probe_options;

/* Fills in the light of each probe, which may lie in the caller's own memory. Its value does not
 * depend on the others. NULL `options` selects the defaults. */
kiln_status kiln_probes_measure(kiln_context *ctx, const kiln_solution *solution,
                                const kiln_probe_options *options, kiln_probes *probes);

/* The same by path tracing alone, with no solution. Many probes share one budget of paths,
 * unless `samples` is set, so there a probe's noise depends on the others. The scene must have been
 * loaded without `share_meshes`. */
kiln_status kiln_probes_trace(kiln_context *ctx, const kiln_scene *scene,
                              const kiln_probe_options *options, kiln_probes *probes);

typedef struct {
    double mean, minimum, maximum; /* of the illuminance */
    double uniformity;             /* minimum / mean; 0 if all is dark */
} kiln_probe_summary;

kiln_probe_summary kiln_probes_summary(const kiln_probes *probes);

/* Writes a CSV file. It joins `outputs`, for the caller to commit; if that is NULL it is committed
 * here. */
kiln_status kiln_probes_write(kiln_context *ctx, const kiln_probes *probes, const char *path,
                              kiln_outputs *outputs);

/* A measured work plane as a plan in false colour, with the walls that it cuts and a scale. NULL
 * `range` is automatic. The caller frees *out with kiln_image_free; on failure it is NULL. */
kiln_status kiln_probes_plan(kiln_context *ctx, const kiln_solution *solution,
                             const kiln_probes *probes, const kiln_lux_range *range,
                             kiln_image **out);

/* As kiln_probes_lay_out and kiln_probes_plan, for a scene that has not been solved. */
kiln_status kiln_probes_lay_out_in_scene(kiln_context *ctx, const kiln_scene *scene,
                                         const kiln_grid_options *options, kiln_probes **out);
kiln_status kiln_probes_plan_in_scene(kiln_context *ctx, const kiln_scene *scene,
                                      const kiln_probes *probes, const kiln_lux_range *range,
                                      kiln_image **out);

/* A point's error is its worst channel's, over the brighter of the two values plus a tenth of the
 * median radiance. All are shares of 1. */
typedef struct {
    size_t points; /* a random choice of them, if all would take too many paths */
    size_t missed; /* points that were left out, since they lie on no surface */
    uint64_t paths;
    double mean_error, high_error; /* the second is the 95th percentile */
    double bias;                   /* the median signed error; positive if the bake is too bright */
    double noise;                  /* the mean error of the path tracer itself */
    double uncertainty;            /* the standard error of mean_error */
} kiln_verdict;

/* Compares the solution's radiance with path tracing, at points of its surfaces, at about the cost
 * of the bake, or of a second or two. The noise is taken out of the errors. NULL `points` takes
 * some that a viewer would see. */
kiln_status kiln_verify(kiln_context *ctx, const kiln_solution *solution, const kiln_probes *points,
                        uint64_t seed, kiln_verdict *verdict);
