#include "api/entry.h"
#include "belay/instrumentation.h"
#include "belay/thread_block.h"

void belayNoteNotFinite(const char* what, float value, float first, float second, uint32_t operands) {
    using namespace belay;
    const double all[] = {first, second};
    const machine::ScalarResult result = {what, value, {all, operands}, device::threadBlock != nullptr};
    machine::Core::enter(result.isOfThread ? "SIMT code" : "scalar code").tell([&](machine::CoreObserver& observer) {
        observer.computedNotFinite(result);
    });
}
