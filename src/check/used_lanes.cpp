#include "check/used_lanes.h"

#include <utility>

#include "check/byte_set.h"

namespace belay::check {
namespace {

using isa::kRegisterBytes;
using isa::LaneFlow;
using isa::Mask;
using isa::maskFrom;
using isa::RegisterCall;
using isa::RegisterShape;
using isa::Scratch;
using isa::strideOf;
using isa::Transfer;
using Op = isa::RegisterOp;
// One bit for each byte of two registers, or of the image of a load or store.
using Pair = std::array<Mask, 2>;

constexpr size_t kMostSteps = size_t{1} << 17;
constexpr Mask kAll = maskFrom([](uint32_t) { return ~uint64_t{0}; });

Mask both(const Mask& a, const Mask& b) {
    return maskFrom([&](uint32_t i) { return a.words[i] & b.words[i]; });
}
Mask either(const Mask& a, const Mask& b) {
    return maskFrom([&](uint32_t i) { return a.words[i] | b.words[i]; });
}
Mask without(const Mask& a, const Mask& b) {
    return maskFrom([&](uint32_t i) { return a.words[i] & ~b.words[i]; });
}
bool isEmpty(const Mask& mask) { return (mask.words[0] | mask.words[1] | mask.words[2] | mask.words[3]) == 0; }

// Every bit of each lane that has any.
Mask touchedLanes(Mask mask, uint32_t stride) {
    for (uint32_t shift = 1; shift < stride; shift *= 2)
        mask = maskFrom([&](uint32_t i) { return mask.words[i] | mask.words[i] >> shift; });
    return isa::wholeLanes(mask, stride);
}

void include(Pair& image, uint64_t begin, uint64_t end) {
    end = std::min<uint64_t>(end, 2 * kRegisterBytes);
    if (begin >= end) return;
    anyWord(begin, end, [&](uint64_t word, uint64_t bits) {
        image[word / 4].words[word % 4] |= bits;
        return false;
    });
}

Region readOf(uint64_t address, uint64_t bytes, const device::Owner& owner) {
    Region region = runAt(Space::UB, address, bytes);
    region.access = machine::Access::Read;
    region.owner = owner;
    return region;
}

// The bytes of one lane, if each lane of the result comes from the same bytes of the inputs. Otherwise 0.
uint32_t laneWidthOf(const isa::RegisterRow& row, RegisterShape dst, RegisterShape src) {
    if (row.flow == LaneFlow::Converted)
        return bitsOf(dst.type) == 4 || bitsOf(src.type) == 4 ? 4 : std::max(strideOf(dst), strideOf(src));
    if (row.flow != LaneFlow::Lanewise && row.flow != LaneFlow::Selected) return 0;
    if (row.unit == machine::RegisterStep::Unit::Mask) return 1;
    return dst.registers == 0 || strideOf(dst) == strideOf(src) ? strideOf(src) : 0;
}

Mask lanesOn(const RegisterCall& call, const Mask* mask) {
    if (call.mask == nullptr) return kAll;
    const isa::RegisterRow& row = isa::rowOf(call.op);
    const uint32_t lane = row.flow == LaneFlow::FromLanesOn ? strideOf(call.src) : laneWidthOf(row, call.dst, call.src);
    if (lane == 0) return kAll;
    return row.flow == LaneFlow::Converted ? touchedLanes(*mask, lane) : isa::wholeLanes(*mask, lane);
}

// The indices that a Gather or Scatter of such a register looks at.
Mask indicesOn(const RegisterCall& call, RegisterShape reg) {
    const uint32_t stride = strideOf(std::bit_cast<RegisterShape>(static_cast<uint16_t>(call.scalar)));
    return call.op == Op::GatherB || stride == strideOf(reg) ? isa::wholeLanes(*call.mask, stride) : kAll;
}

// For `move(to, from)`, which only moves bytes between two registers' worth: those that the wanted ones come from.
// It is run on bytes that hold their own places.
template <typename Move>
Pair sourcesOf(const Pair& wanted, Move&& move) {
    static const auto kLabels = [] {
        std::array<Scratch, 2> labels{};
        for (size_t i = 0; i < sizeof(Scratch); ++i) {
            labels[0].bytes[i] = static_cast<std::byte>(i % kRegisterBytes);
            labels[1].bytes[i] = static_cast<std::byte>(1 + i / kRegisterBytes);
        }
        return labels;
    }();
    Scratch moved[2] = {};
    for (size_t i = 0; i < 2; ++i) move(moved[i], kLabels[i].bytes);
    Pair sources = {};
    for (size_t half = 0; half < 2; ++half) {
        isa::forEachLaneOn(wanted[half], 1, [&](uint32_t byte) {
            const size_t at = half * kRegisterBytes + byte;
            const auto source = static_cast<size_t>(moved[1].bytes[at]);
            if (source != 0) isa::set(sources[source - 1], static_cast<uint32_t>(moved[0].bytes[at]));
        });
    }
    return sources;
}

// The bytes of its registers that a store takes.
Pair storedBy(const Transfer& transfer) {
    const RegisterCall& call = *transfer.call;
    if (call.src.registers == 0 || call.op == Op::StoreSqueezed) return {kAll, kAll};
    Pair image = {};
    if (call.op == Op::StoreUnAlign) {
        include(image, 0, call.scalar * isa::laneBytesOf(call.dst));
    } else {
        transfer.forEachPiece([&](uint64_t, int32_t place) { include(image, place, place + transfer.unit); });
    }
    if (transfer.image == call.in[0]) return image;
    return sourcesOf(image, [&](Scratch& to, const std::byte* from) {
        RegisterCall labelled = call;
        labelled.in[0] = from;
        labelled.in[1] = from + kRegisterBytes;
        std::memmove(to, isa::imageOf(labelled, to), sizeof(to));
    });
}

}  // namespace

UsedLanes::ValueId UsedLanes::read(const void* reg, bool mayBeUnknown) {
    if (reg == nullptr) return 0;
    const auto found = std::ranges::find(registers_, reg, &std::pair<const void*, ValueId>::first);
    if (found == registers_.end()) {
        if (!mayBeUnknown) firstTraced_ = static_cast<ValueId>(values_.size());
        return 0;
    }
    values_[found->second].read = true;
    return found->second;
}

UsedLanes::ValueId UsedLanes::write(const void* reg, bool fromLoad) {
    if (reg == nullptr) return 0;
    const auto value = static_cast<ValueId>(fromLoad ? values_.size() : 0);
    if (fromLoad) values_.emplace_back();
    const auto found = std::ranges::find(registers_, reg, &std::pair<const void*, ValueId>::first);
    (found != registers_.end() ? *found : registers_.emplace_back()) = {reg, value};
    return value;
}

// Masks are returned by value, so one that has not been seen is no surprise.
UsedLanes::Step& UsedLanes::addStep(const RegisterCall& call, const Bytes& on) {
    if (steps_.size() >= kMostSteps) settle();
    const bool ofMasks = call.src.registers == 0;
    const bool keeps = call.options.merges || isa::rowOf(call.op).readsDst;
    return steps_.emplace_back(Step{call.op,
                                    call.dst,
                                    call.src,
                                    call.options,
                                    on,
                                    {read(call.in[0], ofMasks), read(call.in[1], ofMasks)},
                                    {read(call.mask, true), read(call.carry, true)},
                                    keeps ? read(call.out[0], true) : 0,
                                    {}});
}

void UsedLanes::followCall(const RegisterCall& call, const Mask* mask) {
    if (call.out[0] == nullptr) return;
    Step& step = addStep(call, lanesOn(call, mask));
    const bool fromLoad = (step.in[0] | step.in[1] | step.masks[0] | step.masks[1] | step.prior) != 0;
    for (size_t i = 0; i < 2; ++i) step.out[i] = write(call.out[i], fromLoad);
    if (!fromLoad) steps_.pop_back();
}

void UsedLanes::followLoad(const Transfer& transfer, const Region& region) {
    const RegisterCall& call = *transfer.call;
    Step& step = addStep(call, call.in[1] != nullptr ? indicesOn(call, call.dst) : kAll);
    for (size_t i = 0; i < 2; ++i) step.out[i] = write(call.out[i], true);
    if (region.run == 0) return;
    loads_.push_back({static_cast<uint32_t>(steps_.size() - 1), static_cast<uint32_t>(pieces_.size()), transfer.count,
                      transfer.address, transfer.contiguous ? region.run : transfer.unit, region.owner, core_.site(),
                      core_.api()});
    for (uint32_t i = 0; i < transfer.count; ++i) pieces_.push_back({transfer.offsets[i], transfer.places[i]});
}

void UsedLanes::followStore(const Transfer& transfer) {
    const RegisterCall& call = *transfer.call;
    use(read(call.mask, true), kAll);
    const ValueId first = read(call.in[0], call.src.registers == 0);
    const ValueId second = read(call.in[1], false);
    if ((first | second) == 0) return;
    const Pair stored = storedBy(transfer);
    use(first, call.src.registers == 2 ? either(stored[0], stored[1]) : stored[0]);
    use(second, call.op == Op::Scatter ? indicesOn(call, call.src) : stored[1]);
}

void UsedLanes::use(ValueId value, const Bytes& bytes) { values_[value].used = either(values_[value].used, bytes); }

// A value that nothing is seen to read may have been assigned to another register.
UsedLanes::Bytes UsedLanes::usedOf(ValueId value) const {
    if (value == 0) return {};
    return value < firstTraced_ || !values_[value].read ? kAll : values_[value].used;
}

void UsedLanes::followBack(const Step& step) {
    const Pair wanted = {usedOf(step.out[0]), usedOf(step.out[1])};
    const Mask any = either(wanted[0], wanted[1]);
    if (isEmpty(any)) return;
    const isa::RegisterRow& row = isa::rowOf(step.op);
    const uint32_t lane = laneWidthOf(row, step.dst, step.src);
    const Mask lanes = lane != 0 ? touchedLanes(any, lane) : kAll;
    for (const ValueId mask : step.masks) use(mask, lanes);
    use(step.prior, lanes);
    if (row.flow != LaneFlow::Moved || (step.in[0] | step.in[1]) == 0 || step.dst.registers != 1 ||
        step.src.registers != 1) {
        use(step.in[0], both(lanes, step.on));
        return use(step.in[1],
                   row.flow == LaneFlow::Selected && lane != 0 ? without(lanes, step.on) : both(lanes, step.on));
    }
    const Pair sources = sourcesOf(wanted, [&](Scratch& to, const std::byte* from) {
        isa::carryOut({step.op,
                       step.dst,
                       step.src,
                       step.options,
                       {to.bytes, to.bytes + kRegisterBytes},
                       {from, from + kRegisterBytes},
                       nullptr,
                       0},
                      core_);
    });
    for (size_t i = 0; i < 2; ++i) use(step.in[i], sources[i]);
}

void UsedLanes::handOver(const Load& load) {
    const Step& step = steps_[load.step];
    Pair image = {usedOf(step.out[0]), usedOf(step.out[step.dst.registers == 2 ? 0 : 1])};
    const bool plain = step.dst.registers == 1 && step.options.mode == 0;
    if (step.dst.registers == 0) {
        image[0] = image[1] = isEmpty(image[0]) ? Mask{} : kAll;
    } else if (!plain) {
        image = sourcesOf(image, [&](Scratch& to, const std::byte* from) {
            isa::fillRegisters(
                {step.op, step.dst, step.src, step.options, {to.bytes, to.bytes + kRegisterBytes}, {}, nullptr, 0},
                from);
        });
    }
    const std::span<const Piece> pieces(pieces_.data() + load.firstPiece, load.pieces);
    if (plain && pieces.size() == 1 && pieces[0].place == 0) {
        uint32_t count = 0;
        for (const uint64_t word : image[0].words) count += std::popcount(word);
        const bool isPrefix = isEmpty(without(image[0], isa::firstLanes(count, 1)));
        if (count != 0 && isPrefix)
            return handOverRun(load, load.address + pieces[0].offset, std::min<uint64_t>(count, load.unit));
    }
    offsets_.clear();
    for (const Piece& piece : pieces) {
        for (uint32_t i = 0, place = piece.place; i < load.unit; ++i, ++place) {
            if (isa::isSet(image[place / kRegisterBytes], place % kRegisterBytes)) offsets_.push_back(piece.offset + i);
        }
    }
    if (offsets_.empty()) return;
    if (std::ranges::adjacent_find(offsets_, [](uint32_t a, uint32_t b) { return a + 1 != b; }) == offsets_.end())
        return handOverRun(load, load.address + offsets_[0], offsets_.size());
    Region used = readOf(load.address, 1, load.owner);
    onLoad_(used.scatteredAt(offsets_.data(), static_cast<uint32_t>(offsets_.size())), load.site, load.api);
}

// A loop's loads are checked as one.
void UsedLanes::handOverRun(const Load& load, uint64_t address, uint64_t bytes) {
    const auto stream = std::ranges::find(streams_, load.site, &Stream::site);
    if (stream == streams_.end()) return streams_.push_back({readOf(address, bytes, load.owner), load.site, load.api});
    Region& earlier = stream->bytes;
    if (address >= earlier.address && address <= earlier.address + earlier.run &&
        earlier.owner.begin == load.owner.begin) {
        earlier.run = std::max(earlier.run, address + bytes - earlier.address);
        return;
    }
    onLoad_(earlier, stream->site, stream->api);
    earlier = readOf(address, bytes, load.owner);
}

void UsedLanes::handOverAll() {
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) followBack(*step);
    for (const Load& load : loads_) handOver(load);
    for (const Stream& stream : streams_) onLoad_(stream.bytes, stream.site, stream.api);
    streams_.clear();
    values_.resize(1);
    firstTraced_ = 0;
    steps_.clear();
    loads_.clear();
    pieces_.clear();
}

void UsedLanes::settleInFull() {
    for (auto& [reg, value] : registers_) use(std::exchange(value, 0), kAll);
    handOverAll();
}

void UsedLanes::endFunction() {
    handOverAll();
    registers_.clear();
}

}  // namespace belay::check
