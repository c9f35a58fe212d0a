#include "io/assembly/motion.h"

#include "base/memory.h"
#include "io/assembly/assemble.h"
#include "io/lua/read.h"

/* The page blends the matrices of neighbouring frames. At 120 to a turn, that shrinks a spinning
 * object by 1 - cos(1.5 degrees), or 0.03%. */
enum { MOST_FRAMES = 120, FEWEST_FRAMES = 12, MOST_MATRICES = 240000 };

static bool same_place(const kiln_affine *a, const kiln_affine *b)
{
    double difference = kiln_distance(a->origin, b->origin);
    for (int i = 0; i < 3; i++)
        difference += kiln_distance(a->axes[i], b->axes[i]);
    return difference == 0;
}

/* An object with one axis of no length is flat, so any axis out of its plane serves. */
static kiln_affine unflattened(kiln_affine map)
{
    for (int i = 0; i < 3; i++)
        if (kiln_length(map.axes[i]) == 0)
            map.axes[i] = kiln_unit(kiln_cross(map.axes[(i + 1) % 3], map.axes[(i + 2) % 3]));
    return map;
}

/* Turns one instance's places into moves from the first. Returns false if that has collapsed. */
static bool relate_to_first(kiln_affine *frames, size_t count)
{
    const kiln_affine first = unflattened(frames[0]);
    if (kiln_affine_handedness(&first) == 0)
        return false;
    const kiln_affine back = kiln_affine_inverse(&first);
    for (size_t i = 0; i < count; i++)
        frames[i] = kiln_affine_compose(&frames[i], &back);
    return true;
}

static void find_moves(kiln_context *ctx, const kiln_scene *scene, kiln_motion *motion)
{
    size_t moving = 0, collapsed = 0;
    for (size_t i = 0; i < scene->placed_count; i++) {
        kiln_affine *frames = &motion->matrices[i * motion->frame_count];
        bool differs = false;
        for (size_t frame = 1; frame < motion->frame_count; frame++)
            differs |= !same_place(frames, &frames[frame]);
        motion->moves[i] = differs && relate_to_first(frames, motion->frame_count);
        moving += motion->moves[i];
        collapsed += differs && !motion->moves[i];
    }
    if (collapsed)
        kiln_report(ctx, KILN_NOTE_WARNING, "collapsed-mover",
                    "objects that have collapsed at t = 0, where they are baked, do not move in "
                    "the page; there are %zu",
                    collapsed);
    if (!moving)
        motion->frame_count = 0;
}

static bool read_frames(kiln_context *ctx, const kiln_scene *scene, kiln_motion *motion)
{
    const size_t count = scene->placed_count;
    const size_t frames =
        (size_t)kiln_clamp(MOST_MATRICES / (double)count, FEWEST_FRAMES, MOST_FRAMES);
    bool ok =
        KILN_NEW(ctx, motion->moves, count) && KILN_NEW(ctx, motion->matrices, count * frames);
    bool same_objects = true;
    for (size_t frame = 0; ok && same_objects && frame < frames; frame++) {
        kiln_description description;
        ok = kiln_description_read(ctx, scene->files[0], (double)frame / (double)frames,
                                   scene->up.z > 0, &description) &&
             kiln_still_wanted(ctx);
        same_objects =
            ok && kiln_description_places(&description, motion->matrices + frame, count, frames);
        kiln_description_free(&description);
    }
    if (ok && same_objects) {
        motion->frame_count = frames;
        find_moves(ctx, scene, motion);
    } else if (ok) {
        kiln_report(ctx, KILN_NOTE_WARNING, "changing-objects",
                    "the number of objects changes with t, so the page shows t = 0 alone");
    }
    return ok;
}

bool kiln_motion_read(kiln_context *ctx, const kiln_scene *scene, kiln_motion *motion)
{
    *motion = (kiln_motion){0};
    if (!scene->placed_count || !scene->file_count || !kiln_is_scene_file(scene->files[0]))
        return true;
    kiln_description first;
    const bool ok = kiln_description_read(ctx, scene->files[0], 0, scene->up.z > 0, &first);
    const bool plays = ok && first.uses_time && kiln_description_digest(&first) == scene->digest;
    kiln_description_free(&first);
    return ok && (!plays || read_frames(ctx, scene, motion));
}

void kiln_motion_free(kiln_motion *motion)
{
    kiln_free(motion->matrices);
    kiln_free(motion->moves);
}
