#include "trace/watcher.h"

#include <map>

#include "trace/follower.h"

namespace belay::trace {

class CoreWatcher : public Follower {
public:
    CoreWatcher(Core& core, Watcher& watcher) : Follower(core), watcher_(watcher) {}
    ~CoreWatcher() override { endRoutine(); }

private:
    struct Byte {
        std::byte value;
        ElementType type;
        bool isScratch;  // the routine has read it since it wrote it
    };

    bool wants(CallSite site) override {
        const auto [known, isNew] = sites_.try_emplace(site);
        if (isNew) known->second = watcher_.isWatched_(site);
        return known->second;
    }

    void follow(Step step) override {
        if (routine_ && routine_->routine != step.routine) endRoutine();
        if (step.routine != 0) return addToRoutine(std::move(step));
        std::vector<Sighting::Tensor> tensors;
        for (Part& part : step.parts) {
            if (part.isWritten) tensors.push_back({part.type, std::move(part.after)});
        }
        add(step, std::move(tensors));
    }

    void addToRoutine(Step step) {
        for (const bool writes : {false, true}) {
            for (const Part& part : step.parts) {
                if (!(writes ? part.isWritten : part.isRead)) continue;
                for (const Part::Run& run : part.runs) {
                    const auto end = written_.lower_bound(run.address + run.bytes);
                    for (auto byte = written_.lower_bound(run.address); byte != end; ++byte)
                        byte->second.isScratch = true;
                    for (uint64_t i = 0; writes && i < run.bytes; ++i)
                        written_.insert_or_assign(end, run.address + i,
                                                  Byte{part.after[run.position + i], part.type, false});
                }
            }
        }
        routine_ = std::move(step);
    }

    // Each stretch of one type that a routine has written counts as a tensor.
    void endRoutine() {
        if (!routine_) return;
        std::vector<std::pair<bool, Sighting::Tensor>> found;
        uint64_t next = 0;
        for (const auto& [address, byte] : written_) {
            if (address != next || found.back().first != byte.isScratch || found.back().second.type != byte.type)
                found.emplace_back(byte.isScratch, Sighting::Tensor{byte.type, {}});
            found.back().second.bytes.push_back(byte.value);
            next = address + 1;
        }
        std::ranges::stable_sort(
            found, {}, [](const auto& each) { return std::pair(each.first, -std::ssize(each.second.bytes)); });
        std::vector<Sighting::Tensor> tensors;
        tensors.reserve(found.size());
        for (auto& [isScratch, tensor] : found) tensors.push_back(std::move(tensor));
        add(*routine_, std::move(tensors));
        routine_.reset();
        written_.clear();
    }

    void add(const Step& step, std::vector<Sighting::Tensor> tensors) {
        if (tensors.empty()) return;
        const std::lock_guard lock(watcher_.mutex_);
        watcher_.sightings_.push_back(
            {step.site, step.coreName(), {step.block, step.kind, step.core}, std::move(tensors)});
    }

    Watcher& watcher_;
    std::map<CallSite, bool> sites_;
    std::optional<Step> routine_;  // its last step
    std::map<uint64_t, Byte> written_;
};

std::unique_ptr<machine::CoreObserver> Watcher::attach(Core& core) {
    return std::make_unique<CoreWatcher>(core, *this);
}

std::vector<Sighting> Watcher::take() {
    std::ranges::stable_sort(sightings_, {}, &Sighting::order);
    return std::move(sightings_);
}

}  // namespace belay::trace
