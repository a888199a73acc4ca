// The C API's conversions between registers.
#include "api/entry.h"
#include "belay/c/reg_convert.h"
#include "isa/register/function.h"

namespace belay::api {
namespace {

struct RegisterConversion {
    const char* api;
    RegisterShape dst;
    RegisterShape src;
    device::RegisterOptions options;
    bool saturates;
};

[[gnu::noinline]] void convertRegister(const RegisterConversion& how, void* dst, const void* src, const Mask& mask,
                                       void* site) {
    Core& core = Core::enter(how.api, site);
    if (!admit(core)) return;
    issueStep(core, {RegisterOp::Cast,
                     how.dst,
                     how.src,
                     how.options,
                     {dst},
                     {src},
                     &mask,
                     how.saturates ? 1U : 0U,
                     nullptr,
                     how.api});
}

}  // namespace
}  // namespace belay::api

namespace belay::c_api {

#define BELAY_CONVERSION(name, To, From, rounding, saturates, part)                                        \
    extern "C" void name(To& dst, const From& src, const vector_bool& mask) {                              \
        using namespace device;                                                                            \
        static constexpr RegisterConversion kHow = {#name, kShapeOf<To>, kShapeOf<From>,                   \
                                                    modes(AscendC::RoundMode::rounding, part), saturates}; \
        convertRegister(kHow, &dst, &src, mask, __builtin_return_address(0));                              \
    }
#include "belay/c/reg_conversions.def"

}  // namespace belay::c_api
