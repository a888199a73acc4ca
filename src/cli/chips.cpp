#include <fmt/core.h>

#include <cstring>

#include "chip/chip.h"
#include "cli/commands.h"

namespace belay::cli {

void printChips(const Words&) {
    constexpr std::pair<const char*, Space> kBuffers[] = {
        {"UB", Space::UB},   {"L1", Space::L1},     {"L0A", Space::L0A},        {"L0B", Space::L0B},
        {"L0C", Space::L0C}, {"Bias", Space::Bias}, {"Fixpipe", Space::Fixpipe}};
    constexpr std::string_view kColumns = "{:<20}{:<10}{:>5}{:>8}{:>6}";
    fmt::print(kColumns, "SoC", "Arch", "Cube", "Vector", "MHz");
    for (const auto& [name, space] : kBuffers) fmt::print("{:>{}}", name, std::max<size_t>(5, std::strlen(name) + 2));
    fmt::print("{:>8}\n", "L2");
    for (const chip::Soc& soc : chip::socs()) {
        const bool isDefault = &soc == &chip::defaultSoc(soc.arch->id);
        fmt::print(kColumns, fmt::format("{}{}", soc.name, isDefault ? " *" : ""), soc.arch->name, soc.cubeCores,
                   soc.vectorCores, soc.clockMhz);
        for (const auto& [name, space] : kBuffers) {
            fmt::print("{:>{}}", soc.arch->capacityOf(space) / 1024, std::max<size_t>(5, std::strlen(name) + 2));
        }
        fmt::print("{:>8}\n", soc.l2Bytes / 1024);
    }
    fmt::print("\nSizes are in KiB, for each core except L2. * marks the default SoC of an architecture.\n");
}

}  // namespace belay::cli
