#pragma once

#include "kiln/text.h"
