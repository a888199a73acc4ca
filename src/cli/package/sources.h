// Which sources of a checkout a package needs.
#pragma once

#include "chip/chip.h"
#include "cli/package/checkout.h"

namespace belay::cli {

// Whether it is named as that of the chip, such as arch35.
bool isFolderOf(const std::filesystem::path& folder, chip::Arch arch);
Paths sourcesOf(const Paths& operators, const char* part, bool isLayer);
// The file of the definition's name, first in the chip's folder, or else the only one that mentions the kernel. Empty
// if there is none.
std::string findKernelSource(const Paths& sources, const std::string& file, const std::string& entry, chip::Arch arch);
// The operators that these layers launch, as far as they have kernels for the chips that count.
Paths operatorsBehind(const Paths& layers, const Paths& askedFor, const Checkout& checkout, const chip::Soc* soc);
// A layer may infer a shape by one operator, and then launch another. These are the inference sources of the first.
Paths inferenceBehind(const Paths& layers, const Paths& launched, const Checkout& checkout);

struct HostSources {
    Paths files;
    Paths ofOneChip;  // operators that register a tiling for each chip, of which a library can hold only one
};

HostSources hostSourcesFor(Paths operators, const Checkout& checkout, chip::Arch chosen);

}  // namespace belay::cli
