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

RTCDevice kiln_embree_device(kiln_context *ctx)
{
    /* One build thread: the BVH, and so the winner among equally near hits, is always the same. */
    RTCDevice device = rtcNewDevice("threads=1");
    if (device)
        rtcSetDeviceMemoryMonitorFunction(device, count_memory, ctx);
    return device;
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
