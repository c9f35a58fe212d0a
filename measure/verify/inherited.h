/* The error that the points inherit from the baked light that they see. It is small and smooth, so
 * a few walks find it, and neighbours pool theirs. */
#pragma once

#include "measure/verify/verification.h"

/* For points whose last bounce has been traced and judged. Completes the verdict. */
bool kiln_verification_inherit(kiln_verification *t, kiln_verdict *verdict);
