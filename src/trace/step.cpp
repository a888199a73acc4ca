#include "trace/step.h"

#include <cstring>

#include "isa/copy/to_cube.h"
#include "isa/vector/compare.h"
#include "isa/vector/lane_bits.h"
#include "isa/vector/lanewise.h"
#include "machine/thread_event.h"

namespace belay::trace {
namespace {

using isa::RegisterCall;
using machine::Access;
using machine::CostClass;
using machine::Instruction;
using machine::Pipe;
using machine::Region;

Step stepOn(Core& core, Pipe pipe) {
    return {core.site(), core.api(), pipe, core.kind(), core.index(), core.place().block, core.routineCall()};
}

bool isDivision(CostClass cost) { return cost == CostClass::Division || cost == CostClass::Reciprocal; }

bool hasOneLength(const Step& step) {
    return std::ranges::all_of(step.parts,
                               [&](const Part& part) { return part.elements() == step.parts[0].elements(); });
}

void takeAsOneElement(Part& part) {
    using enum ElementType;
    part.isUntyped = true;
    part.type = part.bytes == 2 ? Int16 : part.bytes == 4 ? Int32 : part.bytes == 8 ? Int64 : Uint8;
}

Part partOf(const Region& region, Core& core) {
    Part part = {region.name, region.type, region.access != Access::Write, region.access != Access::Read,
                 region.space == Space::Global};
    const uint64_t base = core.holderOf(region).memory().base(region.space);
    region.forEachRun([&](uint64_t address, uint64_t bytes) { part.addRun(base + address, bytes); });
    if (part.isRead) part.before = part.current();
    return part;
}

void addRegister(Step& step, const char* name, const void* address, isa::RegisterShape shape, Access access) {
    if (address == nullptr) return;
    Part& part = step.parts.emplace_back(Part{name, shape.registers == 0 ? ElementType::Uint8 : shape.type,
                                              access != Access::Write, access != Access::Read, false, true});
    part.addRun(reinterpret_cast<uint64_t>(address), isa::sizeOf(shape));
    if (part.isRead) part.before = part.current();
}

void putInto(const Part& part, const Image& image) {
    for (const Part::Run& run : part.runs)
        std::memcpy(reinterpret_cast<void*>(run.address), image.data() + run.position, run.bytes);
}

// Other threads use global memory, so the instruction is pointed at the result instead.
machine::Mapping moveOutOfGlobalMemory(Instruction& instruction) {
    constexpr uint64_t kAlignment = 64;
    Span all = {UINT64_MAX, 0};
    for (const Region& region : instruction.regions()) {
        if (region.space == Space::Global && region.run != 0)
            all = {std::min(all.begin, region.hull().begin), std::max(all.end, region.hull().end)};
    }
    if (all.end == 0) return {};
    all.begin -= all.begin % kAlignment;
    machine::Mapping mirror(all.end - all.begin, kAlignment);
    for (size_t i = 0; i < instruction.regions().size(); ++i) {
        if (instruction.region(i).space == Space::Global) instruction.region(i).address += mirror.address() - all.begin;
    }
    return mirror;
}

struct InstructionRun {
    Instruction original;
    isa::CompareRegister compared;
    std::vector<std::vector<uint32_t>> offsets;  // by region

    Images operator()(const Step& step, Core& core, const Images& inputs) const {
        Instruction instruction = original;
        const machine::Mapping mirror = moveOutOfGlobalMemory(instruction);
        std::vector<Part> here;
        for (size_t i = 0; i < instruction.regions().size(); ++i) {
            Region& region = instruction.region(i);
            if (region.offsets != nullptr) region.offsets = offsets[i].data();
            if (region.space != Space::Global) core.holderOf(region).memory().reach(region.space, region.hull().end);
            Part& part = here.emplace_back(partOf(region, core));
            if (!part.isRead) part.before = part.current();
        }
        const isa::CompareRegister kept = std::exchange(core.state<isa::CompareRegister>(), compared);
        for (size_t i = 0; i < here.size(); ++i) {
            if (here[i].isRead) putInto(here[i], step.parts[i].before);
        }
        // That leaves lists on the core which the instruction needs.
        if (instruction.operation->resolve != nullptr && mirror.size() == 0)
            instruction.operation->resolve(instruction, core);
        // Where an operand is given twice, the copy that has been altered counts.
        for (size_t i = 0; i < here.size(); ++i) {
            if (here[i].isRead && inputs[i] != step.parts[i].before) putInto(here[i], inputs[i]);
        }
        instruction.operation->execute(instruction, core);
        core.state<isa::CompareRegister>() = kept;
        Images outputs(here.size());
        for (size_t i = 0; i < here.size(); ++i) {
            if (here[i].isWritten) outputs[i] = here[i].current();
        }
        for (const Part& part : here) putInto(part, part.before);
        return outputs;
    }
};

// A call on registers, with its own copies of them.
struct RegisterRun {
    RegisterCall original;
    isa::Mask mask = {};
    isa::Mask carry = {};
    // Of a load or a store: where each piece of UB lies in the image.
    std::vector<int16_t> places = {};
    uint32_t unit = 0;

    explicit RegisterRun(const RegisterCall& call) : original(call) {
        if (call.mask != nullptr) mask = *call.mask;
        if (call.carry != nullptr) carry = *call.carry;
    }

    Images operator()(const Step& step, Core& core, const Images& inputs) const {
        RegisterCall call = original;
        if (call.mask != nullptr) call.mask = &mask;
        if (call.carry != nullptr) call.carry = &carry;
        std::vector<isa::Scratch> registers(step.parts.size() + 1);
        size_t ins = 0;
        size_t outs = 0;
        for (size_t i = 0; i < step.parts.size(); ++i) {
            if (!step.parts[i].isRegister) continue;
            std::memset(registers[i].bytes, 0, sizeof(registers[i].bytes));
            std::ranges::copy(inputs[i], registers[i].bytes);
            if (step.parts[i].isWritten) {
                call.out[outs++] = registers[i].bytes;
            } else {
                while (original.in[ins] == nullptr) ++ins;
                call.in[ins++] = registers[i].bytes;
            }
        }
        Images outputs(step.parts.size());
        const Part& memory = step.parts[0];
        if (memory.isRegister) {
            isa::carryOut(call, core);
        } else if (memory.isRead) {
            load(call, inputs[0], registers.back());
        } else {
            outputs[0] = stored(isa::imageOf(call, registers.back()), memory.after);
        }
        for (size_t i = 0; i < step.parts.size(); ++i) {
            if (step.parts[i].isRegister && step.parts[i].isWritten)
                outputs[i].assign(registers[i].bytes, registers[i].bytes + step.parts[i].bytes);
        }
        return outputs;
    }

    void load(const RegisterCall& call, const Image& pieces, isa::Scratch& image) const {
        std::memset(image.bytes, 0, sizeof(image.bytes));
        for (size_t i = 0; i < places.size(); ++i) std::memcpy(image.bytes + places[i], pieces.data() + i * unit, unit);
        isa::fillRegisters(call, image.bytes);
    }

    // What an unaligned store had held back stays as it is in `pieces`.
    Image stored(const std::byte* image, Image pieces) const {
        for (size_t i = 0; i < places.size(); ++i) {
            for (int64_t at = std::max(0, -places[i]); at < unit; ++at) pieces[i * unit + at] = image[places[i] + at];
        }
        return pieces;
    }
};

void addTransfer(Step& step, const isa::Transfer& transfer) {
    const RegisterCall& call = *transfer.call;
    RegisterRun run(call);
    run.places.assign(transfer.places, transfer.places + transfer.count);
    run.unit = transfer.unit;
    if (step.parts[0].isRead) {
        addRegister(step, "dstReg", call.out[0], call.dst, Access::Write);
        addRegister(step, "dstReg1", call.out[1], call.dst, Access::Write);
    } else {
        addRegister(step, "srcReg", call.in[0], call.src, Access::Read);
        if (call.op == isa::RegisterOp::StoreAlign) addRegister(step, "srcReg1", call.in[1], call.src, Access::Read);
        step.parts[0].after.assign(step.parts[0].bytes, std::byte{0});
        for (size_t i = 0; i < transfer.count; ++i)
            std::memcpy(step.parts[0].after.data() + i * run.unit, transfer.image + run.places[i], run.unit);
    }
    step.isLanewise = transfer.whole && hasOneLength(step);
    step.run = std::move(run);
}

void finishOnRegisters(Step& step, Core& core) {
    Images outputs = step.run(step, core, step.inputs());
    for (size_t i = 0; i < outputs.size(); ++i) step.parts[i].after = std::move(outputs[i]);
}

std::optional<double> scalarFrom(uint64_t bits, ElementType type) {
    if (bits == 0) return std::nullopt;
    return valueAt(std::bit_cast<std::array<std::byte, sizeof(bits)>>(bits).data(), type);
}

}  // namespace

Step Step::of(const Instruction& instruction, Core& core) {
    Step step = stepOn(core, instruction.pipe);
    step.site = instruction.site;
    step.api = instruction.api;
    for (const Region& region : instruction.regions()) step.parts.push_back(partOf(region, core));
    if (const isa::Transfer* transfer = isa::transferOf(instruction)) {
        addTransfer(step, *transfer);
        finishOnRegisters(step, core);
        return step;
    }
    if (instruction.pipe == Pipe::S) {
        for (Part& part : step.parts) {
            if (part.type == ElementType::Uint8) takeAsOneElement(part);
        }
        return step;
    }
    const machine::Operation& operation = *instruction.operation;
    const Part& first = step.parts.front();
    const Part& last = step.parts.back();
    step.isLanewise = operation.flow == machine::Flow::Lanewise && hasOneLength(step);
    step.divides = isDivision(operation.cost.kind);
    step.converts = first.type != last.type && !isa::isComparison(instruction) && step.parts.size() == 2;
    if (operation.execute == isa::executeLanewise && !step.converts)
        step.scalar = scalarFrom(instruction.parameters<isa::DenseWork>().scalars[0], last.type);
    InstructionRun run = {instruction, core.state<isa::CompareRegister>(), {}};
    for (const Region& region : instruction.regions())
        run.offsets.emplace_back(region.offsets, region.offsets + (region.offsets != nullptr ? region.offsetCount : 0));
    step.run = std::move(run);
    return step;
}

Step Step::of(const RegisterCall& call, Core& core) {
    const isa::RegisterRow& row = isa::rowOf(call.op);
    Step step = stepOn(core, Pipe::V);
    addRegister(step, "dstReg", call.out[0], call.dst,
                row.readsDst || call.options.merges ? Access::Update : Access::Write);
    const bool carries = isa::outputSize(call, 1) != isa::sizeOf(call.dst);
    addRegister(step, "dstReg1", call.out[1], carries ? isa::RegisterShape{ElementType::Uint8, 0} : call.dst,
                Access::Write);
    addRegister(step, call.in[1] != nullptr ? "srcReg0" : "srcReg", call.in[0], call.src, Access::Read);
    addRegister(step, "srcReg1", call.in[1], call.src, Access::Read);
    step.isLanewise = row.flow == isa::LaneFlow::Lanewise && call.dst.registers == 1 && hasOneLength(step);
    step.divides = isDivision(row.cost);
    step.converts = row.flow == isa::LaneFlow::Converted;
    if (row.flow == isa::LaneFlow::Lanewise && call.in[1] == nullptr)
        step.scalar = scalarFrom(call.scalar, call.src.type);
    step.run = RegisterRun(call);
    finishOnRegisters(step, core);
    return step;
}

Step Step::of(const machine::ThreadEvent& access, Core& core) {
    Step step = stepOn(core, Pipe::V);
    step.site = access.site;
    step.api = machine::kThreadCode;
    step.thread = access.thread + 1;
    const bool writes = access.kind >= machine::ThreadEvent::Kind::Write;
    Part& part =
        step.parts.emplace_back(Part{"a pointer", ElementType::Uint8, !writes, writes, access.space == Space::Global});
    part.addRun(core.memory().base(access.space) + access.address, access.bytes);
    takeAsOneElement(part);
    // Events come in batches, by when memory may hold something else.
    Image& image = writes ? part.after : part.before;
    image = part.current();
    if (access.bytes <= sizeof(access.value) && access.kind < machine::ThreadEvent::Kind::Atomic)
        std::memcpy(image.data(), &access.value, access.bytes);
    return step;
}

std::string Step::coreName() const {
    return fmt::format("{}{}", kind == device::CoreKind::Cube ? "cube" : "vector", core);
}

machine::Site Step::siteWith(std::string note) const {
    return {{site}, api, coreName(), nameOf(pipe), std::move(note)};
}

Images Step::inputs() const {
    Images images;
    for (const Part& part : parts) images.push_back(part.before);
    return images;
}

}  // namespace belay::trace
