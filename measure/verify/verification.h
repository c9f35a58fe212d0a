/* The points of a verification, and the verdict that they give so far. */
#pragma once

#include "kiln/probe.h"
#include "measure/point_error.h"
#include "measure/verify/last_bounce.h"

#define KILN_NEGLIGIBLE_ERROR 2e-4

typedef struct {
    uint64_t seed;
    kiln_baked_point baked;
    double weight;      /* how many of the first points it stands for */
    kiln_rgb halves[2]; /* of the irradiance, by the last bounce */
    kiln_rgb inherited; /* what the walks add to that */
    double error;       /* as it was last judged */
    double walks_end;   /* the share of the walks that start here or at an earlier point */
    kiln_station station;
} kiln_test_point;

typedef struct {
    kiln_context *ctx;
    kiln_bounce_tracer tracer;
    uint64_t seed;
    bool is_given;        /* the points are all that matter, and no sample of a view */
    double budget, spent; /* in rays */
    size_t count;
    kiln_test_point *points;
    double pilot_noise; /* of a point's first rays */
    double excess;      /* the most that noise can have added to the mean error */
    double error_floor; /* the radiance that errors are judged against, beside the point's own */
} kiln_verification;

static inline double kiln_share_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static inline kiln_rgb kiln_both_halves(const kiln_test_point *p)
{
    return kiln_rgb_scale(kiln_rgb_add(p->halves[0], p->halves[1]), 0.5f);
}

double kiln_total_weight(const kiln_verification *t);
kiln_rgb kiln_traced_radiance(const kiln_test_point *p);

/* Fills in all of the verdict but `missed`, and each point's error. */
void kiln_verification_judge(kiln_verification *t, kiln_verdict *verdict);

/* Keeps about `wanted` of the points that have been judged, and weights them to stand for all. */
void kiln_verification_thin_out(kiln_verification *t, double wanted);

/* Starts a stage of the progress, for a round of about that many rays. */
bool kiln_verification_stage(const kiln_verification *t, double rays);
