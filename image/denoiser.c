#include "image/denoiser.h"

#ifdef KILN_OIDN

#include "base/memory.h"
#include "base/vec.h"

#include <OpenImageDenoise/oidn.h>

/* The denoiser cuts a picture into tiles to stay within this much. The tiles change the last bits
 * of its result, so the limit cannot follow the memory that is free. */
enum { MOST_MEBIBYTES = 512, SCRATCH_BYTES_PER_PIXEL = 1024 };

bool kiln_denoiser_check(kiln_context *ctx)
{
    (void)ctx;
    return true;
}

/* `device` is NULL if it could not be made. */
static bool check_device(kiln_context *ctx, OIDNDevice device)
{
    const char *message = NULL;
    const OIDNError error = oidnGetDeviceError(device, &message);
    if (error == OIDN_ERROR_OUT_OF_MEMORY)
        return kiln_memory_refused(ctx);
    if (error != OIDN_ERROR_NONE || !device)
        return kiln_fail(ctx, KILN_ERR_UNSUPPORTED, "--denoise: Open Image Denoise failed: %s",
                         message ? message : "it has no device for this processor");
    return true;
}

/* Called on any of the denoiser's threads. */
static bool is_wanted(void *ctx, double done)
{
    return kiln_is_caller(ctx) ? kiln_progress(ctx, done) : kiln_still_wanted(ctx);
}

static void attach(OIDNFilter filter, const char *name, void *first, size_t pixel_size,
                   const kiln_image *image)
{
    oidnSetSharedFilterImage(filter, name, first, OIDN_FORMAT_FLOAT3, (size_t)image->width,
                             (size_t)image->height, 0, pixel_size, 0);
}

static bool run_filter(kiln_context *ctx, OIDNDevice device, kiln_rgb *albedos,
                       kiln_pixel_surface *surfaces, kiln_image *image)
{
    OIDNFilter filter = oidnNewFilter(device, "RT");
    if (!filter)
        return check_device(ctx, device);
    attach(filter, "color", image->pixels, sizeof(kiln_rgb), image);
    attach(filter, "albedo", albedos, sizeof *albedos, image);
    attach(filter, "normal", surfaces->normal, sizeof *surfaces, image);
    attach(filter, "output", image->pixels, sizeof(kiln_rgb), image);
    oidnSetFilterBool(filter, "hdr", true);
    /* Its own meter takes a radiance under 1e-8 for black, and a scene may be in any unit. */
    if (image->typical_radiance > 0)
        oidnSetFilterFloat(filter, "inputScale",
                           (float)(KILN_MIDDLE_GREY / image->typical_radiance));
    oidnSetFilterInt(filter, "maxMemoryMB", MOST_MEBIBYTES);
    oidnSetFilterProgressMonitorFunction(filter, is_wanted, ctx);
    oidnCommitFilter(filter);
    oidnExecuteFilter(filter);
    oidnReleaseFilter(filter);
    return check_device(ctx, device);
}

bool kiln_denoise(kiln_context *ctx, kiln_rgb *albedos, kiln_pixel_surface *surfaces,
                  kiln_image *image)
{
    const double pixels = (double)image->width * image->height;
    const size_t bytes = (size_t)kiln_min(SCRATCH_BYTES_PER_PIXEL * pixels,
                                          MOST_MEBIBYTES * 0x1p20 + sizeof(kiln_rgb) * pixels);
    if (!kiln_memory_claim(ctx, bytes))
        return false;
    OIDNDevice device = oidnNewDevice(OIDN_DEVICE_TYPE_CPU);
    if (device) {
        oidnSetDeviceInt(device, "numThreads", ctx->options.threads);
        oidnSetDeviceBool(device, "setAffinity", false);
        oidnCommitDevice(device);
    }
    const bool ok = check_device(ctx, device) && run_filter(ctx, device, albedos, surfaces, image);
    if (device)
        oidnReleaseDevice(device);
    kiln_memory_release(ctx, bytes);
    return ok;
}

#else

bool kiln_denoiser_check(kiln_context *ctx)
{
    return kiln_fail(ctx, KILN_ERR_UNSUPPORTED,
                     "--denoise needs Open Image Denoise, and this Kiln was built without it; "
                     "install version 2, and build again with its folder in "
                     "OpenImageDenoise_ROOT, or leave the option out");
}

bool kiln_denoise(kiln_context *ctx, kiln_rgb *albedos, kiln_pixel_surface *surfaces,
                  kiln_image *image)
{
    (void)albedos, (void)surfaces, (void)image;
    return kiln_denoiser_check(ctx);
}

#endif
