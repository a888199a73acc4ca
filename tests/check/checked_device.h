#pragma once

#include <set>

#include "check/checker.h"
#include "machine/core.h"
#include "support/device.h"

namespace belay::test {

using machine::Finding;
using machine::Severity;

// Inside a kernel: makes on-chip bytes defined, with no access that could race.
inline void countAsWritten(Space space, machine::Span bytes) {
    machine::Core::running()->tell([&](machine::CoreObserver& observer) { observer.overwritten(space, bytes); });
}

class CheckedDevice : public Device {
public:
    explicit CheckedDevice(Arch arch = Arch::Dav2201, KernelType kernelType = KernelType::Vector,
                           uint32_t blockCount = 1)
        : Device(arch, kernelType, blockCount) {
        audit = false;
    }

    // Like `upload`, for memory that nothing has written.
    AscendC::GlobalTensor<float> allocate(size_t count) {
        const auto tensor = upload(std::vector<float>(count, std::bit_cast<float>(~0U)));
        fresh_.insert(tensor.operand().address);
        return tensor;
    }

    check::Checker makeChecker() {
        for (const machine::Allocation& allocation : allocations()) {
            if (!fresh_.contains(allocation.begin))
                written_.of(allocation)->mark({allocation.begin, allocation.begin + allocation.size});
        }
        return {*this, written_};
    }

    std::vector<Finding> findings(const std::function<void()>& kernel) {
        check::Checker checker = makeChecker();
        observers = {&checker};
        EXPECT_TRUE(runs(kernel));
        observers.clear();
        return checker.takeFindings("test");
    }

    testing::AssertionResult isSilent(const std::function<void()>& kernel) {
        const std::vector<Finding> found = findings(kernel);
        return found.empty() ? testing::AssertionSuccess() : listed(found);
    }

    // kernel(false) has exactly one finding, whose message or fix contains the text, and kernel(true) has none.
    testing::AssertionResult needsRepair(Kind kind, Severity severity, const std::string& text,
                                         const std::function<void(bool repaired)>& kernel) {
        const std::vector<Finding> found = findings([&] { kernel(false); });
        if (found.size() != 1 || found[0].kind != kind || found[0].severity != severity ||
            (found[0].message + "; " + found[0].fix).find(text) == std::string::npos) {
            return listed(found);
        }
        return isSilent([&] { kernel(true); }) << "(in the repaired twin)";
    }

private:
    static testing::AssertionResult listed(const std::vector<Finding>& found) {
        testing::AssertionResult result = testing::AssertionFailure() << found.size() << " findings\n";
        for (const Finding& finding : found) {
            result << "kind " << static_cast<int>(finding.kind) << ", severity " << static_cast<int>(finding.severity)
                   << ": " << finding.message << "; " << finding.fix << "\n";
        }
        return result;
    }

    check::WrittenMemory written_;
    std::set<uint64_t> fresh_;
};

}  // namespace belay::test
