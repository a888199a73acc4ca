// Most calls come twice: with a sharedTmpBuffer, and without.
#pragma once

#include "belay/library/temporary.h"

// CALLS(temporary, ...) puts __VA_ARGS__ before the parameter that follows the buffer.
#define BELAY_BOTH_FORMS(CALLS) CALLS({}, ) CALLS(sharedTmpBuffer, const LocalTensor<uint8_t>& sharedTmpBuffer, )
