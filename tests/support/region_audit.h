#pragma once

#include <vector>

#include "machine/global_memory.h"
#include "machine/observer.h"

namespace belay::test {

// Fails the current test when an instruction writes outside its regions, leaves a byte of them unwritten, or depends on
// a byte that it does not declare. The checker is only as exact as the regions are.
class RegionAudit : public machine::Observer {
public:
    explicit RegionAudit(const std::vector<machine::Allocation>& allocations) : allocations_(allocations) {}
    std::unique_ptr<machine::CoreObserver> attach(machine::Core& core) override;

private:
    const std::vector<machine::Allocation>& allocations_;
};

}  // namespace belay::test
