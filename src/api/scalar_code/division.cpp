// A scalar division by zero, and the use of its result.
#include "api/entry.h"
#include "belay/instrumentation.h"
#include "machine/fiber.h"

using namespace belay::api;

namespace {

struct BadDivision {
    std::optional<Site> last;
};

}  // namespace

void belayNoteBadDivision() {
    Core& core = Core::enter("scalar code");
    std::optional<Site>& last = core.state<BadDivision>().last;
    if (!last || last->frames.front() != core.site()) last = core.here();
}

void belayUseQuotient() {
    Core& core = Core::enter("scalar code");
    // Without one, the value only happens to equal the compiler's mark for such a result.
    const std::optional<Site>& division = core.state<BadDivision>().last;
    if (!division) return;
    Finding fault{.kind = Kind::BadParameter,
                  .kernel = core.launch().kernel.name,
                  .message = "an integer is divided by zero, or the quotient overflows, and the result is used",
                  .fix = "test the divisor before line $0",
                  .sites = {*division, core.here()}};
    fault.sites[1].note = "uses the result";
    Fiber::running()->fail(std::move(fault));
}
