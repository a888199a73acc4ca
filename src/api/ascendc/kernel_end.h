#pragma once

#include "api/entry.h"

namespace belay::api {

// The calls that last turned each mode on. Core state.
struct ModeSites {
    struct Call {
        const char* api = nullptr;
        CallSite site = 0;
        const char* reset = nullptr;  // the call that turns it off, where that is not Ascend C's
    };

    Call atomic, counter, loops;
};

void checkKernelEnd(Core& core);

}  // namespace belay::api
