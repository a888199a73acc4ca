#include "isa/register/function.h"

#include "isa/register/runs.h"

namespace belay::isa {

void runJoined(RegisterRun run, RegisterCall call, Core& core) {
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
    if (call.options.mode == 0) return;
    uint32_t bytes = 0;
    forEachLaneOn(*call.mask, strideOf(call.src), [&](uint32_t) { bytes += laneBytesOf(call.src); });
    Squeezed& squeezed = core.state<Squeezed>();
    squeezed.bytes += bytes;
    squeezed.waiting.push_back(bytes);
}

// With no data to go by, a mask that would come from data is empty, so that it sends no store astray.
void skipStep(const RegisterCall& call, Core& core) {
    if (rowOf(call.op).unit == RegisterStep::Unit::Mask && call.op != RegisterOp::MaskFromRegister)
        return carryOut(call, core);
    for (size_t i = 0; i < 2; ++i) {
        if (call.out[i] != nullptr && outputSize(call, i) == sizeof(Mask)) maskAt(call.out[i]) = {};
    }
}

bool admitElsewhere(Core& core) {
    if (!core.has(Feature::Registers)) {
        core.fault(Kind::Unsupported,
                   fmt::format("{} needs vector registers, which {} does not have", core.api(), core.arch().name),
                   "build for dav-3510, or use the calls that take tensors");
    }
    return core.serves(CoreKind::Vector);
}

void refuseForm(const RegisterCall& call, Core& core) {
    const RegisterRow& row = rowOf(call.op);
    if (!row.types.contains(call.src.type)) core.unsupported(fmt::format("registers of {}", nameOf(call.src.type)));
    if (call.options.merges && !row.mayMerge) {
        core.unsupported(call.api != nullptr ? "MODE_MERGING" : "MaskMergeMode::MERGING",
                         fmt::format("compute into another register, and {} the result under the mask",
                                     call.api != nullptr ? "vmov" : "Move"));
    }
    core.unsupported(
        fmt::format("RegTraitNumTwo for {}", nameOf((call.dst.registers == 2 ? call.dst : call.src).type)));
}

void announce(Core& core, const RegisterCall& call, const void* held, const Mask* mask) {
    const RegisterRow& row = rowOf(call.op);
    const bool pair = call.out[1] != nullptr ? row.unit == RegisterStep::Unit::Load
                                             : call.op == RegisterOp::StoreAlign && call.in[1] != nullptr;
    const bool stores = row.unit == RegisterStep::Unit::Store || call.op == RegisterOp::LoadUnAlignPre;
    const RegisterStep step{
        .cost = row.cost,
        .unit = row.unit,
        .type = call.dst.type,
        .sourceType = call.src.type,
        .registers = std::max<uint8_t>({call.dst.registers, call.src.registers, static_cast<uint8_t>(pair ? 2 : 1)}),
        .outputs = {stores ? held : call.out[0], call.out[1]},
        .inputs = {call.in[0], call.in[1], call.mask, row.readsDst || call.options.merges ? call.out[0] : nullptr,
                   held != nullptr ? held : call.carry},
        .site = core.site(),
        .call = &call,
        .mask = mask};
    core.tell([&](CoreObserver& observer) { observer.step(step); });
}

void observeStep(Core& core, const RegisterCall& call, const void* held) {
    enterFunction(core);
    Traces& traces = core.state<Traces>();
    if (held != nullptr) traces.abandon(core);
    if (!traces.holdsBack(core, call)) announce(core, call, held, call.mask);
    leaveFunction(core);
}

}  // namespace belay::isa
