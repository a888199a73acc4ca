// Where the NaNs and infinities of one launch come from, and which of them reach its outputs.
#pragma once

#include <deque>
#include <mutex>
#include <set>

#include "trace/arguments.h"
#include "trace/shadow.h"
#include "trace/step.h"

namespace belay::trace {

struct Origin {
    enum class Cause : uint8_t { Made, Saturated, Loaded, Unwritten, Constant };

    Cause cause;
    double value;
    machine::Site site;
    std::string message;
    // Which comes first does not depend on the host's threads.
    std::pair<uint64_t, uint64_t> order;
    uint64_t routine;
    const Origin* earlier = nullptr;  // of the infinity that it was made from

    // Masks and maxima start from such values.
    bool isDeliberate() const { return cause == Cause::Constant || (cause == Cause::Loaded && value < 0); }
};

// What a value carries: the address of its origin, and these. 0 for an ordinary value.
using Mark = uintptr_t;
// It is finite, but was computed from a value that was not, or that was cut to fit.
inline constexpr Mark kHidden = 1;
inline constexpr Mark kStoredByCube = 2;

inline const Origin& originOf(Mark mark) { return *reinterpret_cast<const Origin*>(mark & ~(kHidden | kStoredByCube)); }
// The one that is more to blame. Either may be 0.
Mark worseOf(Mark a, Mark b);

// For all threads.
class Origins {
public:
    explicit Origins(const machine::LaunchRequest& request) : arguments_(request), kernel_(request.kernel.name) {}

    const Arguments& arguments() const { return arguments_; }
    Mark add(Origin origin);
    // Marks are by byte, and empty where all are 0.
    std::vector<Mark> load(const Step& step, const Part& part);
    void store(const Step& step, const Part& part, const std::vector<Mark>& marks);

    // After the launch.
    std::optional<machine::Finding> firstInOutputs() const;

private:
    struct Store {
        machine::Site site;
        uint64_t unit;
    };
    using Writer = std::pair<uint64_t, device::CoreKind>;  // an allocation, and a kind of core

    bool isOutput(uint64_t address, Mark mark) const;

    Arguments arguments_;
    const char* kernel_;
    std::mutex mutex_;
    std::deque<Origin> origins_;
    Shadow<Mark> global_;
    std::map<std::pair<const Origin*, uint64_t>, Store> stores_;  // by allocation too
    std::set<Writer> writers_;
    std::set<Writer> handedOver_;  // to the other kind of core
};

}  // namespace belay::trace
