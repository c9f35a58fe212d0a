/* Kiln: radiosity and global illumination. Programs include this header alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "kiln/bake.h"
#include "kiln/context.h"
#include "kiln/scene.h"

#ifdef __cplusplus
}
#endif
