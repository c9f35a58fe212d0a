/* Where light is received. */
#pragma once

#include "mesh/refine/cluster.h"
#include "scene/scene.h"

/* A point on a surface, or in free air. */
typedef struct {
    kiln_vec3 position;       /* already clear of the surface */
    kiln_vec3 normal;         /* smooth: the light is gathered about it */
    kiln_vec3 flat;           /* geometric */
    uint32_t face;            /* KILN_NONE in free air */
    kiln_uv at;               /* barycentric, in the face */
    const kiln_affine *moved; /* on a replica: from the face to where the site is; else NULL */
} kiln_site;

/* One side of an element, unpacked so that many sites on it come cheap. */
typedef struct {
    kiln_vec3 corners[3]; /* moved clear of the surface */
    kiln_vec3 flat;
    const kiln_element *element;
} kiln_facet;

static inline kiln_facet kiln_facet_of(const kiln_mesh *mesh, size_t side, double clearance)
{
    kiln_facet facet = {.flat = kiln_side_normal(mesh, side), .element = &mesh->elements[side / 2]};
    for (int i = 0; i < 3; i++)
        facet.corners[i] =
            kiln_add_scaled(mesh->positions[facet.element->vertex[i]], facet.flat, clearance);
    return facet;
}

/* `at` is barycentric in the element. */
static inline kiln_site kiln_facet_site(const kiln_model *model, const kiln_facet *facet,
                                        kiln_uv at)
{
    const uint32_t face = facet->element->face;
    const kiln_uv in_face = kiln_interpolate_uv(facet->element->at, at);
    return (kiln_site){kiln_interpolate(facet->corners, at),
                       kiln_face_normal(model, face, in_face, facet->flat),
                       facet->flat,
                       face,
                       in_face,
                       NULL};
}

static inline kiln_site kiln_site_in_air(kiln_vec3 position, kiln_vec3 normal)
{
    return (kiln_site){position, normal, normal, KILN_NONE, {0, 0}, NULL};
}
