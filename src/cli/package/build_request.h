// The command line of `belay build` and `belay test`.
#pragma once

#include "chip/chip.h"
#include "cli/package/checkout.h"
#include "cli/package/operators.h"

namespace belay::cli {

struct BuildRequest {
    Paths operators;
    std::string out;
    Words hostFlags;
    Words linkFlags;
    Words kernelFlags;
    const chip::Soc* soc = nullptr;
    Paths ofOneChip;

    const chip::Soc& chosenSoc() const { return soc != nullptr ? *soc : chip::defaultSoc(chip::kArchs[0]); }
    Words hostFlagsFor(const Paths& sources, const Checkout& checkout) const;
};

BuildRequest parseBuildRequest(const Words& words);

}  // namespace belay::cli
