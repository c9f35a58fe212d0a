/* Marks a function whose loops gain from wide vectors. On x86-64 it is compiled for several widths,
 * and the loader picks the widest that the processor has; all give the same bits, since no
 * operations are fused or reordered. Every 64-bit Arm has the same vectors, so needs no choice. */
#pragma once

#if defined(__x86_64__) && defined(__linux__)
#define KILN_WIDE __attribute__((target_clones("default", "avx2", "avx512f")))
#else
#define KILN_WIDE
#endif
