#include "visibility/embree.h"

#include "base/memory.h"

static bool count_memory(void *user, ssize_t bytes, bool already_done)
{
    kiln_context *ctx = user;
    if (bytes > 0 && !already_done)
        return kiln_memory_claim(ctx, (size_t)bytes);
    kiln_memory_release(ctx, (size_t)-bytes); /* wraps round to a gain if it cannot be refused */
    return true;
}

/* An Embree that was built otherwise ignores masks and filters, or misses faces, in silence. */
static const char *missing_option(RTCDevice device)
{
    if (!rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_RAY_MASK_SUPPORTED))
        return "EMBREE_RAY_MASK=ON";
    if (!rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_FILTER_FUNCTION_SUPPORTED))
        return "EMBREE_FILTER_FUNCTION=ON";
    if (!rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_USER_GEOMETRY_SUPPORTED))
        return "EMBREE_GEOMETRY_USER=ON";
    return rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_BACKFACE_CULLING_ENABLED)
               ? "EMBREE_BACKFACE_CULLING=OFF"
               : NULL;
}

RTCDevice kiln_embree_device(kiln_context *ctx)
{
    /* Every slot of the device's arena is kept for the threads that join a build, so TBB adds no
     * workers. "threads=1" would instead cap TBB in the whole process. */
    RTCDevice device = rtcNewDevice("user_threads=65535");
    if (!device)
        return NULL;
    const char *option = missing_option(device);
    if (!option) {
        rtcSetDeviceMemoryMonitorFunction(device, count_memory, ctx);
        return device;
    }
    rtcReleaseDevice(device);
    kiln_record_failure(
        ctx, KILN_ERR_UNSUPPORTED,
        "the Embree library in use was built without %s, and would give wrong light; "
        "use Debian's, or build Embree with that option",
        option);
    return NULL;
}

void kiln_embree_build(RTCScene bvh)
{
    rtcJoinCommitScene(bvh);
}

bool kiln_embree_check(kiln_context *ctx, RTCDevice device, RTCScene bvh)
{
    const enum RTCError error = rtcGetDeviceError(device);
    if (error == RTC_ERROR_NONE && bvh)
        return true;
    return kiln_fail(ctx, error == RTC_ERROR_OUT_OF_MEMORY ? KILN_ERR_MEMORY : KILN_ERR_NUMERIC,
                     "Embree could not build its tree (%s)",
                     error == RTC_ERROR_OUT_OF_MEMORY ? "out of memory" : "internal error");
}
