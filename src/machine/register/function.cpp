#include "machine/register/function.h"

#include "machine/register/runs.h"

namespace belay::machine {
namespace {

struct Nesting {
    uint32_t depth = 0;
};

void open(Core& core, uint32_t& depth) {
    if (depth++ == 0) core.forEachObserver([](CoreObserver& o) { o.enterVectorFunction(); });
}

void close(Core& core, uint32_t& depth) {
    if (--depth == 0) core.forEachObserver([](CoreObserver& o) { o.leaveVectorFunction(); });
}

// The lanes of each RegTraitNumTwo operand are joined for the run, and parted again after it.
[[gnu::noinline]] void runJoined(RegisterRun run, RegisterCall call, Core& core) {
    const auto join = [](Scratch& to, const void* from, RegisterShape shape) {
        zipLanes(to, from, bytesAt(from) + kRegisterBytes, strideOf(shape));
        return to.bytes;
    };
    Scratch inputs[2];
    Scratch outputs[2];
    void* parted[2] = {};
    for (size_t i = 0; i < 2; ++i) {
        if (call.src.registers == 2 && call.in[i] != nullptr) call.in[i] = join(inputs[i], call.in[i], call.src);
        if (call.dst.registers != 2 || call.out[i] == nullptr) continue;
        parted[i] = call.out[i];
        call.out[i] = join(outputs[i], parted[i], call.dst);
    }
    run(call, core);
    for (size_t i = 0; i < 2; ++i) {
        if (parted[i] != nullptr)
            unzipLanes(parted[i], bytesAt(parted[i]) + kRegisterBytes, outputs[i], strideOf(call.dst));
    }
}

void countSqueezed(const RegisterCall& call, Core& core) {
    uint32_t bytes = 0;
    forEachLaneOn(*call.mask, strideOf(call.src), [&](uint32_t) { bytes += laneBytesOf(call.src); });
    Squeezed& squeezed = core.state<Squeezed>();
    squeezed.bytes += bytes;
    squeezed.waiting.push_back(bytes);
}

// With no data to go by, a mask that would come from data is empty, so that it sends no store astray.
void skip(const RegisterRow& row, const RegisterCall& call, Core& core) {
    if (row.unit == RegisterStep::Unit::Mask && call.op != RegisterOp::MaskFromRegister) return carryOut(call, core);
    for (size_t i = 0; i < 2; ++i) {
        if (call.out[i] != nullptr && outputSize(call, i) == sizeof(Mask)) maskAt(call.out[i]) = {};
    }
}

[[gnu::noinline]] void computeInFull(const RegisterRow& row, const RegisterCall& call, Core& core) {
    if (!admit(core)) return;
    checkForm(row, call, core);
    if (call.op == RegisterOp::Squeeze && call.options.mode != 0) countSqueezed(call, core);
    if (isWatched(core)) WatchedScope(core).announce(call);
    core.launch().skipsArithmetic ? skip(row, call, core) : carryOut(call, core);
}

}  // namespace

bool admitInFull(Core& core) {
    if (!kHasRegisters[core.arch().id]) {
        core.fault(Kind::Unsupported,
                   fmt::format("{} needs vector registers, which {} does not have", core.api(), core.arch().name),
                   "build for dav-3510, or use the calls that take tensors");
    }
    if (!core.serves(CoreKind::Vector)) return false;
    core.drain(Pipe::V);
    return true;
}

void refuseForm(const RegisterCall& call, Core& core) {
    const RegisterRow& row = rowOf(call.op);
    if (!row.types.contains(call.src.type)) core.unsupported(fmt::format("registers of {}", nameOf(call.src.type)));
    if (call.options.merges && !row.mayMerge) {
        core.unsupported("MaskMergeMode::MERGING", "compute into another register, and Move the result under the mask");
    }
    core.unsupported(
        fmt::format("RegTraitNumTwo for {}", nameOf((call.dst.registers == 2 ? call.dst : call.src).type)));
}

bool isInVectorFunction(Core& core) { return isWatched(core) && core.state<Nesting>().depth > 0; }

WatchedScope::WatchedScope(Core& core) : core_(core), depth_(core.state<Nesting>().depth) { open(core, depth_); }

WatchedScope::~WatchedScope() { close(core_, depth_); }

void WatchedScope::announce(const RegisterCall& call, const void* held) const {
    const RegisterRow& row = rowOf(call.op);
    const bool pair = call.out[1] != nullptr ? row.unit == RegisterStep::Unit::Load
                                             : call.op == RegisterOp::StoreAlign && call.in[1] != nullptr;
    const bool stores = row.unit == RegisterStep::Unit::Store || call.op == RegisterOp::LoadUnAlignPre;
    const RegisterStep step{
        .name = row.step,
        .unit = row.unit,
        .type = call.dst.type,
        .sourceType = call.src.type,
        .registers = std::max<uint8_t>({call.dst.registers, call.src.registers, static_cast<uint8_t>(pair ? 2 : 1)}),
        .outputs = {stores ? held : call.out[0], call.out[1]},
        .inputs = {call.in[0], call.in[1], call.mask, row.readsDst || call.options.merges ? call.out[0] : nullptr,
                   held != nullptr ? held : call.carry},
        .site = core_.site(),
        .call = &call};
    core_.forEachObserver([&](CoreObserver& observer) { observer.step(step); });
}

void carryOut(const RegisterCall& call, Core& core) {
    const RegisterRun run = rowOf(call.op).run;
    if (((call.dst.registers | call.src.registers) & 2) != 0) [[unlikely]]
        return runJoined(run, call, core);
    run(call, core);
}

}  // namespace belay::machine

namespace belay::device {

using namespace machine;

bool enterVectorFunction() {
    Core& core = Core::enter("a vector function");
    if (!admit(core)) return false;
    if (isWatched(core)) open(core, core.state<Nesting>().depth);
    return true;
}

void leaveVectorFunction() {
    Core& core = *Core::running();
    if (isWatched(core)) close(core, core.state<Nesting>().depth);
}

void compute(const RegisterCall& call) {
    const RegisterRow& row = rowOf(call.op);
    Core& core = Core::enter(row.api);
    if (!runsUnseen(core) || call.op == RegisterOp::Squeeze) return computeInFull(row, call, core);
    checkForm(row, call, core);
    carryOut(call, core);
}

int64_t squeezedBytes() {
    Core& core = Core::enter("GetSpr");
    return admit(core) ? static_cast<int64_t>(core.state<Squeezed>().bytes) : 0;
}

void clearSqueezedBytes() {
    Core& core = Core::enter("ClearSpr");
    if (!admit(core)) return;
    core.state<Squeezed>() = {};
    if (isWatched(core)) WatchedScope(core).announce({RegisterOp::ClearSpr, {}, {}, {}, {}, {}, nullptr, 0});
}

}  // namespace belay::device
