/* Linear RGB with Rec. 709 primaries. */
#pragma once

#include <math.h>

typedef struct {
    float r, g, b;
} kiln_rgb;

static inline kiln_rgb kiln_grey(float value)
{
    return (kiln_rgb){value, value, value};
}

static inline kiln_rgb kiln_rgb_from(const double rgb[3])
{
    return (kiln_rgb){(float)rgb[0], (float)rgb[1], (float)rgb[2]};
}

static inline kiln_rgb kiln_rgb_of(const float rgb[3])
{
    return (kiln_rgb){rgb[0], rgb[1], rgb[2]};
}

static inline void kiln_rgb_store(kiln_rgb color, double rgb[3])
{
    rgb[0] = color.r;
    rgb[1] = color.g;
    rgb[2] = color.b;
}

static inline float kiln_rgb_channel(kiln_rgb a, int channel)
{
    return channel == 0 ? a.r : channel == 1 ? a.g : a.b;
}

static inline kiln_rgb kiln_rgb_add(kiln_rgb a, kiln_rgb b)
{
    return (kiln_rgb){a.r + b.r, a.g + b.g, a.b + b.b};
}

static inline kiln_rgb kiln_rgb_sub(kiln_rgb a, kiln_rgb b)
{
    return (kiln_rgb){a.r - b.r, a.g - b.g, a.b - b.b};
}

static inline kiln_rgb kiln_rgb_mul(kiln_rgb a, kiln_rgb b)
{
    return (kiln_rgb){a.r * b.r, a.g * b.g, a.b * b.b};
}

static inline kiln_rgb kiln_rgb_scale(kiln_rgb a, float s)
{
    return (kiln_rgb){a.r * s, a.g * s, a.b * s};
}

/* a + b s */
static inline kiln_rgb kiln_rgb_add_scaled(kiln_rgb a, kiln_rgb b, float s)
{
    return kiln_rgb_add(a, kiln_rgb_scale(b, s));
}

static inline kiln_rgb kiln_rgb_min(kiln_rgb a, kiln_rgb b)
{
    return (kiln_rgb){a.r < b.r ? a.r : b.r, a.g < b.g ? a.g : b.g, a.b < b.b ? a.b : b.b};
}

static inline kiln_rgb kiln_rgb_max(kiln_rgb a, kiln_rgb b)
{
    return (kiln_rgb){a.r > b.r ? a.r : b.r, a.g > b.g ? a.g : b.g, a.b > b.b ? a.b : b.b};
}

static inline kiln_rgb kiln_rgb_root(kiln_rgb a)
{
    return (kiln_rgb){sqrtf(a.r), sqrtf(a.g), sqrtf(a.b)};
}

/* The largest channel. */
static inline float kiln_rgb_peak(kiln_rgb a)
{
    const float larger = a.r > a.g ? a.r : a.g;
    return larger > a.b ? larger : a.b;
}

static inline float kiln_rgb_mean(kiln_rgb a)
{
    return (a.r + a.g + a.b) * (1.0f / 3);
}

static inline float kiln_luminance(kiln_rgb a)
{
    return 0.2126f * a.r + 0.7152f * a.g + 0.0722f * a.b;
}

/* The sRGB transfer function (IEC 61966-2-1) and its inverse, on [0, 1]. */
static inline float kiln_srgb_encode(float linear)
{
    return linear <= 0.0031308f ? 12.92f * linear : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
}

static inline float kiln_srgb_decode(float encoded)
{
    return encoded <= 0.04045f ? encoded / 12.92f : powf((encoded + 0.055f) / 1.055f, 2.4f);
}
