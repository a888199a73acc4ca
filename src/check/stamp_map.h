// The last stamp that each byte was given. Its size follows the number of stretches with different stamps.
#pragma once

#include <functional>
#include <map>

#include "check/shape.h"

namespace belay::check {

class StampMap {
public:
    using Visitor = std::function<void(Span, const Stamp&)>;

    void assign(Span bytes, const Stamp& stamp);
    bool hasAny(Span bytes) const;
    // Visits the stretches that lie within the bytes, cut to them.
    void forEachIn(Span bytes, const Visitor& visit) const;

private:
    struct Interval {
        uint64_t end;
        Stamp stamp;
    };

    std::map<uint64_t, Interval> intervals_;
};

}  // namespace belay::check
