/* The slow, plain way to show a retina as smoke: a reference for tests and benchmarks. */
#pragma once

#include "tracer/hyper/retina.h"

/* Steps evenly along the view ray through (x, y), and tries every solid at every step. */
kiln_rgb march_pixel(const kiln_gaze *gaze, double x, double y, double step);
