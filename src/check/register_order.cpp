#include "check/register_order.h"

#include <utility>

#include "check/byte_set.h"

namespace belay::check {
namespace {

using AscendC::Reg::MemType;
using isa::outputSize;
using isa::RegisterCall;
using isa::Transfer;

std::string barrierFor(const RegisterCall& call, bool earlierStores, bool stores) {
    if (call.api != nullptr) {
        return fmt::format("{}({}_{})", isa::spelledLike(call, "", "mem_bar", "asc_mem_bar"),
                           earlierStores ? "VST" : "VLD", stores ? "VST" : "VLD");
    }
    const auto type = [](bool writes) { return writes ? "VEC_STORE" : "VEC_LOAD"; };
    return fmt::format("LocalMemBar<MemType::{}, MemType::{}>()", type(earlierStores), type(stores));
}

}  // namespace

void RegisterOrder::startFunction() {
    ++function_;
    unfinishedLoads_ = 0;
    doneForLoads_ = doneForStores_ = storeCount_;
}

RegisterOrder::LoadSet RegisterOrder::loadsBehind(const void* reg, LoadSet otherwise) {
    if (reg == nullptr) return 0;
    const Origin& origin = slotOf(reg);
    return origin.reg == reg && origin.function == function_ ? origin.loads : otherwise;
}

// Masks are returned by value, so one that has not been seen is no surprise.
RegisterOrder::LoadSet RegisterOrder::loadsBehindInputs(const RegisterCall& call) {
    const LoadSet unknown = call.src.registers == 0 ? 0 : ~LoadSet{0};
    LoadSet loads = loadsBehind(call.mask, 0) | loadsBehind(call.carry, 0) | loadsBehind(call.out[0], 0);
    for (const void* input : call.in) loads |= loadsBehind(input, unknown);
    if (call.src.registers == 2 && call.in[0] != nullptr)
        loads |= loadsBehind(isa::bytesAt(call.in[0]) + isa::kRegisterBytes, unknown);
    return loads;
}

void RegisterOrder::setOutputs(const RegisterCall& call, LoadSet loads) {
    for (size_t i = 0; i < 2 && call.out[i] != nullptr; ++i) {
        for (uint32_t at = 0; at < outputSize(call, i); at += isa::kRegisterBytes) {
            const void* const reg = isa::bytesAt(call.out[i]) + at;
            slotOf(reg) = {reg, function_, loads};
        }
    }
}

void RegisterOrder::followStep(const machine::RegisterStep& step) {
    const RegisterCall& call = *step.call;
    if (step.unit != machine::RegisterStep::Unit::Barrier) return setOutputs(call, loadsBehindInputs(call));
    const auto covers = [](uint8_t side, MemType type) {
        return static_cast<MemType>(side) == type || static_cast<MemType>(side) == MemType::VEC_ALL;
    };
    const auto orders = [&](MemType from, MemType to) {
        return covers(call.options.mode, from) && covers(call.options.layout, to);
    };
    if (orders(MemType::VEC_STORE, MemType::VEC_LOAD)) doneForLoads_ = storeCount_;
    if (orders(MemType::VEC_STORE, MemType::VEC_STORE)) doneForStores_ = storeCount_;
    if (orders(MemType::VEC_LOAD, MemType::VEC_STORE)) unfinishedLoads_ = 0;
}

void RegisterOrder::followLoad(const Transfer& transfer) {
    const RegisterCall& call = *transfer.call;
    if (transfer.count == 0) return setOutputs(call, loadsBehindInputs(call));
    LoadSet loads = loadsBehindInputs(call);
    bool reported = false;
    transfer.forEachPiece([&](uint64_t address, int32_t) {
        if (address / chip::kBlockBytes >= stores_.size()) return;
        const Store& store = stores_[address / chip::kBlockBytes];
        if (store.number <= doneForLoads_ || ((store.bytes >> (address % chip::kBlockBytes)) & 1) == 0) return;
        if (store.reg != call.out[0] && !std::exchange(reported, true)) report(call, store, true, false, address);
    });
    const uint32_t slot = nextLoad_++ % kRecentLoads;
    loads_[slot] = {{core_.site(), core_.api(), call.out[0]}, transfer.address + transfer.offsets[0]};
    unfinishedLoads_ |= LoadSet{1} << slot;
    setOutputs(call, loads | LoadSet{1} << slot);
}

void RegisterOrder::followStore(const Transfer& transfer, Span hull) {
    if (hull.begin == hull.end) return;
    const RegisterCall& call = *transfer.call;
    if (stores_.size() * chip::kBlockBytes < hull.end) stores_.resize(2 * hull.end / chip::kBlockBytes + 1);
    // Bytes that an unaligned store held back may come from any earlier load.
    const bool holdsOlder = transfer.places[0] < 0 || call.in[0] == nullptr;
    for (LoadSet rest = holdsOlder ? 0 : unfinishedLoads_ & ~loadsBehindInputs(call); rest != 0; rest &= rest - 1) {
        const Load& load = loads_[std::countr_zero(rest)];
        if (load.address < hull.begin || load.address >= hull.end || load.reg == call.in[0]) continue;
        transfer.forEachPiece([&](uint64_t address, int32_t) {
            if (load.address - address < transfer.unit) report(call, load, false, true, load.address);
        });
    }
    const uint64_t number = ++storeCount_;
    bool reported = false;
    transfer.forEachPiece([&](uint64_t address, int32_t) {
        for (const uint64_t end = address + transfer.unit; address < end;) {
            const uint64_t count = std::min(end - address, chip::kBlockBytes - address % chip::kBlockBytes);
            const auto bytes = static_cast<uint32_t>(bitRange(address % chip::kBlockBytes, count));
            Store& store = stores_[address / chip::kBlockBytes];
            const bool sameRegister = store.reg == call.in[0];
            if (store.number > doneForStores_ && (store.bytes & bytes) != 0 && !sameRegister && !holdsOlder &&
                store.reg != nullptr && !std::exchange(reported, true)) {
                report(call, store, true, true,
                       address - address % chip::kBlockBytes + std::countr_zero(store.bytes & bytes));
            }
            const bool joins = sameRegister && store.number > std::max(doneForLoads_, doneForStores_);
            store = {{core_.site(), core_.api(), call.in[0]}, number, bytes | (joins ? store.bytes : 0)};
            address += count;
        }
    });
}

// A load that passes a store is the common way to a wrong result. The other two orders are rarely upset.
void RegisterOrder::report(const RegisterCall& call, const Access& earlier, bool earlierStores, bool stores,
                           uint64_t address) {
    findings_.add(
        Kind::Race, stores ? Severity::Warning : Severity::Error, core_.site(), earlier.site, idOf(core_), [&] {
            const auto verb = [](bool writes) { return writes ? "writes" : "reads"; };
            Finding finding{
                .message =
                    fmt::format("{} {} byte {} of UB, and may do so before an earlier {} of another register {} it",
                                core_.api(), verb(stores), address, earlier.api, verb(earlierStores)),
                .fix = fmt::format("call {} between lines $1 and $0", barrierFor(call, earlierStores, stores)),
                .sites = {core_.here(), {{earlier.site}, earlier.api, core_.name(), "V", verb(earlierStores)}}};
            finding.sites[0].note = verb(stores);
            return finding;
        });
}

}  // namespace belay::check
