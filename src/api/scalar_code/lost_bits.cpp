// A value that wraps on its way into a count, a stride, a length or an offset.
#include <map>

#include "api/entry.h"
#include "belay/instrumentation.h"

using namespace belay::api;

namespace {

struct Loss {
    int64_t value;
    uint32_t bits;
    bool isProduct;
    CallSite site;
};

// Those of the latest run of each source.
struct Losses {
    std::map<const void*, Loss> bySource;
};

}  // namespace

void belayNoteWidth(const void* source, int64_t value, uint32_t bits, uint32_t isProduct) {
    Core& core = Core::enter("scalar code");
    if (!core.isObserved()) return;
    std::map<const void*, Loss>& losses = core.state<Losses>().bySource;
    if (bits != 0) {
        losses[source] = {value, bits, isProduct != 0, core.site()};
    } else {
        losses.erase(source);
    }
}

void belayUseWidth(const void* source, const char* parameter) {
    Core& core = Core::enter("scalar code");
    const std::map<const void*, Loss>& losses = core.state<Losses>().bySource;
    const auto found = losses.find(source);
    if (found == losses.end()) return;
    const auto& [value, bits, isProduct, site] = found->second;
    const uint64_t limit = (uint64_t{1} << bits) - 1;
    core.notice(Kind::LostBits, Severity::Warning,
                fmt::format("{} comes from {} {}, which wraps to {} in {} bits; they hold at most {}", parameter,
                            isProduct ? "the product" : "the value", value, value & limit, bits, limit),
                isProduct ? "cast a factor at line $1 to int64_t, and keep the result in 64 bits"
                          : "split the work so that the value fits, or use a form of the call with a wider parameter",
                {{{site}, core.api(), core.name(), "", "wraps here"}});
}
