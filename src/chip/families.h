// The families of chips that operator definitions and packages name, such as "ascend910b".
#pragma once

#include <utility>

#include "chip/chip.h"

namespace belay::chip {

// Each with the start of its SoCs' names.
inline constexpr std::pair<std::string_view, std::string_view> kFamilies[] = {{"ascend910b", "Ascend910B"},
                                                                              {"ascend910_93", "Ascend910_93"},
                                                                              {"ascend950", "Ascend950"},
                                                                              {"ascend910_95", "Ascend950"}};

inline bool isOfFamily(const Soc& soc, std::string_view family) {
    return std::ranges::any_of(kFamilies, [&](const auto& known) {
        return known.first == family && std::string_view(soc.name).starts_with(known.second);
    });
}

// Null for a family that Belay lacks.
inline const Soc* socOfFamily(std::string_view family) {
    for (const Arch arch : kArchs) {
        if (isOfFamily(defaultSoc(arch), family)) return &defaultSoc(arch);
    }
    const auto found = std::ranges::find_if(socs(), [&](const Soc& soc) { return isOfFamily(soc, family); });
    return found != socs().end() ? &*found : nullptr;
}

}  // namespace belay::chip
