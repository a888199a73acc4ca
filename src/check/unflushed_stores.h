// Here a scalar store is visible at once, before the flush that publishes it on the chip. So that a poll on another
// thread learns the same whenever it comes, it waits until the storing core has flushed the line or left its thread.
#pragma once

#include <mutex>
#include <set>
#include <vector>

namespace belay::check {

// Lines are given by any address in them.
class UnflushedStores {
public:
    // The stores that one core has made in its present turn.
    class OfCore {
    public:
        explicit OfCore(UnflushedStores& all) : all_(all) {}
        OfCore(const OfCore&) = delete;
        OfCore& operator=(const OfCore&) = delete;
        ~OfCore() { clear(); }

        // Before the store. False if the line is among them already.
        bool add(uint64_t address);
        void remove(uint64_t address);
        void clear();
        // Does not wait for a core that is itself waiting for this one.
        void awaitOthers(uint64_t address);

    private:
        bool holdsUp(const OfCore& other) const;
        bool waitsFor(const OfCore& other, std::vector<const OfCore*>& visited) const;
        bool mustWait() const;

        UnflushedStores& all_;
        bool listed_ = false;
        uint64_t awaited_ = 0;      // under the mutex of `all_`
        mutable std::mutex mutex_;  // for changes to the lines, and for looks by other threads
        std::set<uint64_t> lines_;
    };

private:
    std::mutex mutex_;
    std::vector<const OfCore*> running_;
};

}  // namespace belay::check
