// The tensors of a launch, by the names of the kernel's parameters.
#pragma once

#include "machine/launch.h"

namespace belay::trace {

class Arguments {
public:
    struct Tensor {
        std::string name;
        uint64_t begin;
        machine::Allocation allocation;
    };

    explicit Arguments(const machine::LaunchRequest& request);

    const std::vector<Tensor>& tensors() const { return tensors_; }
    // Memory that no parameter leads to gets a description for a name.
    Tensor around(uint64_t address) const;
    // Such as "scores[130]".
    std::string nameOf(uint64_t address, uint64_t elementBytes) const;

private:
    const machine::GlobalMemory& memory_;
    std::vector<Tensor> tensors_;
};

}  // namespace belay::trace
