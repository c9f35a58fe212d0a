/* What an emissive face gives off under its maps. A face is integrated texel by texel, and split
 * into quarters until each piece glows about evenly, so that lamps which are painted in a map are
 * sampled as well as modelled ones. */
#pragma once

#include "scene/scene.h"

/* A reference in a quadtree is KILN_NONE where all is black, a node's index with this bit set, or
 * the index of a piece. */
#define KILN_QUADTREE_NODE 0x80000000u

typedef struct {
    kiln_uv at[3];     /* of its corners, in the face */
    kiln_rgb radiance; /* the mean, less what holes take */
    float peak;        /* the greatest mean channel, holes or not */
} kiln_emission_piece;

typedef struct {
    const kiln_scene *scene;
    double samples_per_area; /* at most */
    size_t piece_count, node_count;
    kiln_emission_piece *pieces;
    uint32_t (*nodes)[KILN_QUARTERS];
} kiln_emission_tree;

/* An empty forest for the faces of a scene. */
kiln_emission_tree kiln_emission_tree_for(const kiln_scene *scene);
void kiln_emission_tree_free(kiln_emission_tree *tree);

/* Adds the pieces of the triangle `at` of a face, and sets *root to its reference. */
bool kiln_emission_split(kiln_context *ctx, kiln_emission_tree *tree, uint32_t face,
                         const kiln_uv at[3], uint32_t *root);

/* The mean radiance of a whole face. This adds nothing to the tree. */
kiln_rgb kiln_emission_mean(const kiln_emission_tree *tree, uint32_t face);

static inline bool kiln_emission_varies(const kiln_material *material)
{
    return material->emission_map.texture || material->opacity_map.texture;
}
