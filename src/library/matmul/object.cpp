#include "library/matmul/object.h"

#include <utility>

#include "belay/ascendc/mmad.h"
#include "library/matmul/batch.h"
#include "library/matmul/result.h"
#include "library/matmul/staging.h"

namespace belay::matmul {
namespace {

using device::CoreKind;
using device::KernelType;

constexpr int kResultSlot = -1;
constexpr int64_t kMaxAtomicMode = 3;

bool isMixed(const Core& core) {
    return core.launch().kernel.type == KernelType::Mixed1To1 || core.launch().kernel.type == KernelType::Mixed1To2;
}

int64_t blockElements(const Problem& problem) { return int64_t{problem.tiling.baseM} * problem.tiling.baseN; }

// Every block is requested before the first is computed, so a wild shape has to be refused here. The last block may be
// a partial one.
void requireRoomForBlocks(Core& core, const Problem& problem, const Operand& workspace) {
    const auto bytes = static_cast<int64_t>(bytesOf(workspace.type, blockElements(problem)));
    if (problem.descriptor->coverage == Coverage::Whole || problem.tiles() > UINT16_MAX)
        core.check(
            machine::Region::of("the workspace", workspace, machine::Access::Write, 1).times(problem.tiles(), bytes));
}

Role roleOf(Core& core, const Descriptor& descriptor) {
    if (!descriptor.served) return core.serves(CoreKind::Cube) ? Role::Worker : Role::Bystander;
    if (!isMixed(core)) {
        core.fault(
            Kind::BadParameter,
            fmt::format("{}: this Matmul object is driven from vector cores, but the kernel is not mixed", core.api()),
            "define ASCENDC_CUBE_ONLY before including lib/matmul_intf.h, or declare the kernel __mix__(1, 2)");
    }
    if (core.kind() == CoreKind::Vector) return Role::Client;
    return descriptor.constants.cfg.enableMixDualMaster ? Role::Worker : Role::Bystander;
}

void requireScaleWay(Core& core, const ScaleType& scales, bool left, bool transposed) {
    const char* const argument = left ? "isTransposeScaleA" : "isTransposeScaleB";
    if (transposed && !scales.transposable) {
        core.refuse(Kind::BadParameter,
                    "{} is true, but isScaleTrans (SCALE_ISTRANS) is false in its MatmulTypeWithScale", argument);
    }
    if (scales.format == CubeFormat::NZ && transposed == left) {
        core.refuse(Kind::BadParameter, "{} is {}, but must be {} for scales in NZ", argument, transposed, !transposed);
    }
}

}  // namespace

Object::Object(Core& core, const Descriptor& descriptor) : role(roleOf(core, descriptor)) {
    problem.descriptor = &descriptor;
    problem.hooks = descriptor.hooks;
    problem.object = nextSerial(core);
    if (role == Role::Client) subBlock = static_cast<uint8_t>(core.place().subBlock);
    if (role == Role::Worker) Engine::of(core).attach();
}

void Object::close(Core& core) {
    if (role == Role::Worker) Engine::of(core).detach(core);
}

void Object::init(Core& core, const TCubeTiling* tiling) {
    if (role == Role::Bystander) return;
    const Descriptor& descriptor = *problem.descriptor;
    const TCubeTiling t = restart().tiling = mergeTiling(core, descriptor, device::withoutTag(tiling));
    problem.single = {t.singleCoreM, t.singleCoreN, t.singleCoreK};
    problem.orgM = t.M;
    problem.orgN = t.N;
    problem.orgKa = t.Ka;
    problem.orgKb = t.Kb;
    problem.orgKc = 0;
    const bool normal = descriptor.a.layout == LayoutMode::NORMAL;
    batchNumbers.a = static_cast<uint32_t>(normal ? t.ALayoutInfoB : t.BatchNum);
    batchNumbers.b = static_cast<uint32_t>(normal ? t.BLayoutInfoB : t.BatchNum);
    hasTiling_ = true;
    // ISTRANS only sizes the buffers. The argument of SetTensorA or SetTensorB decides how a factor is read.
    Plan plan = planFor(core, descriptor, t, factorOf(descriptor.a, true, descriptor.a.transposable),
                        factorOf(descriptor.b, false, descriptor.b.transposable));
    // Constant tiling allows a bias by default. The factors may still fill L1 as long as none is set.
    if (plan.l1Bytes() > core.arch().capacityOf(Space::L1)) plan.biasBytes = 0;
    if (plan.l1Bytes() > core.arch().capacityOf(Space::L1) &&
        !isQuantised(descriptor.a.element, descriptor.c.element)) {
        plan.quantBytes = 0;
    }
    if (role == Role::Worker) Engine::of(core).reserve(core, plan);
    if (role == Role::Client && reachesUb(core)) localFactors_.reserve(core, problem, plan);
}

void Object::requireEnabled(Core& core, bool isEnabled, const char* option) const {
    if (isEnabled || role != Role::Client || problem.config().enableMixDualMaster) return;
    core.refuse(Kind::BadParameter, "{} in the object's MatmulConfig leaves this call out of the cube core's code",
                option);
}

void Object::requireMode(Core& core, uint8_t modes) const {
    requireEnabled(core, (problem.config().iterateMode & modes) != 0, "iterateMode");
}

Problem& Object::restart() {
    begun_ = false;
    return problem;
}

void Object::setInput(Core& core, Input input, Operand tensor, uint32_t localBytes, bool transposed) {
    if (role == Role::Bystander || (input == Input::Bias && !problem.config().enableSetBias)) return;
    const Descriptor& d = *problem.descriptor;
    if (isScale(input) && !d.a.scales.present) {
        core.refuse(Kind::BadParameter, "A and B are not declared with MatmulTypeWithScale");
    }
    if (isScale(input)) requireScaleWay(core, (isLeft(input) ? d.a : d.b).scales, isLeft(input), transposed);
    if (input == Input::Quant) requireEnabled(core, problem.config().enableQuantVector, "enableQuantVector");
    if (input <= Input::B && transposed && !typeOf(d, input).transposable) {
        core.notice(
            Kind::BadParameter, machine::Severity::Error,
            fmt::format(
                "{} transposes a factor whose MatmulType has ISTRANS false, so the chip's buffers have the wrong shape",
                core.api()),
            "pass true as the fourth argument of that MatmulType, and to the tiler's SetAType or SetBType");
    }
    const bool isFactor = input <= Input::B || isScale(input);
    if (isFactor || input == Input::Bias) {
        const Space declared = device::spaceOf((isFactor ? typeOf(d, input) : d.bias).position);
        if ((declared == Space::L1) != (tensor.space == Space::L1)) {
            core.refuse(Kind::BadParameter, "the tensor is in {}, but its MatmulType says {}", nameOf(tensor.space),
                        nameOf(declared));
        }
    }
    const bool inUb = tensor.space == Space::UB && role == Role::Client;
    const bool readLater = inUb && isFactor && reachesUb(core);
    if (readLater) {
        localFactors_.set(input, tensor, localBytes);
    } else if (inUb) {
        const Operand place =
            Staging::of(core).placeFor(core, problem.object, static_cast<int>(input), localBytes, tensor.type);
        Mailbox::of(core).awaitAll(core);
        copyFromUb(core, place, tensor, localBytes);
        tensor = place;
    } else if (tensor.space != Space::Global && tensor.space != Space::L1) {
        core.unsupported(fmt::format("a cube core's own tensor in {}", nameOf(tensor.space)));
    }
    problem.sourceOf(input) = {
        .form = Source::Form::Tensor, .transposed = transposed, .packed = readLater, .tensor = tensor};
    biasIsNew_ |= input == Input::Bias;
    if (input != Input::Quant) restart();
}

void Object::setScalar(Core& core, Input input, uint64_t bits) {
    problem.sourceOf(input) = {.form = Source::Form::Scalar, .bits = bits};
    if (input == Input::Quant) return requireEnabled(core, problem.config().enableQuantVector, "enableQuantVector");
    const MatrixType& type = input == Input::A ? problem.descriptor->a : problem.descriptor->b;
    core.requireType(type.element, {{ElementType::Half, ElementType::Float}, {ElementType::Half, ElementType::Float}});
    if (device::spaceOf(type.position) == Space::L1) core.unsupported("a scalar for a factor that is declared in L1");
    restart();
}

void Object::setHf32(Core& core, bool enable, bool tiesAway) {
    if (role == Role::Bystander || (role == Role::Client && problem.config().enableMixDualMaster)) return;
    submit(core, Turn::Plain, [=](Core&, const Problem&) {
        device::setHf32(enable);
        device::setHf32Ties(tiesAway);
    });
}

Ticket Object::submit(Core& core, Turn turn, Job job) {
    if (role == Role::Worker) {
        if (turn == Turn::Joint && problem.descriptor->served) {
            Mailbox::of(core).serveJoint(core, [&](Core& cube) { job(cube, problem); });
        } else {
            job(core, problem);
        }
        return nullptr;
    }
    Mailbox& mailbox = Mailbox::of(core);
    if (!mailbox.joined(core)) {
        core.fault(Kind::BadParameter, fmt::format("{}: no cube core is serving this object", core.api()),
                   "use it after REGIST_MATMUL_OBJ, and before the block that holds that macro ends");
    }
    return mailbox.post(core, turn, [job = std::move(job), sent = problem](Core& cube) { job(cube, sent); });
}

void Object::finish(Core& core, const Ticket& ticket, Wait wait) {
    if (ticket && wait == Wait::Now) Mailbox::await(core, ticket);
    if (ticket && wait != Wait::Now) {
        const std::string_view api = core.api();
        const char* const remedy =
            api.ends_with("All")
                ? "make line {0} synchronous, or set its waitIterateAll and call WaitIterateAll before line {1}"
            : api.ends_with("Batch")
                ? "make line {0} synchronous, or set its waitIterateBatch and call WaitIterateBatch before line {1}"
                : "make line {0} synchronous, so that it ends before line {1}";
        core.tell([&](machine::CoreObserver& observer) { observer.advised(remedy); });
    }
    if (ticket && wait == Wait::Later) awaited_.push_back(ticket);
}

void Object::waitForResult(Core& core) {
    if (role != Role::Client) return;
    if (awaited_.empty()) {
        core.fault(Kind::Deadlock, fmt::format("{} waits for a result that no call has promised", core.api()),
                   "make the call before it asynchronous, with waitIterateAll or waitIterateBatch set to true");
    }
    Mailbox::await(core, awaited_.front());
    awaited_.pop_front();
}

bool Object::isStaged(const Core& core, const Destination& to) const {
    if (role != Role::Client || to.tensor.space != Space::UB) return false;
    return !reachesUb(core) || problem.config().enableMixDualMaster || !(sharesBothFactors() || suitsUb(problem));
}

void Object::deliver(Core& core, const Destination& to, bool staged, Wait wait, Turn turn,
                     const std::function<void(Core&, const Problem&, const Output&)>& produce) {
    core.requireRange("enAtomic", to.atomic, 0, kMaxAtomicMode);
    if (problem.descriptor->c.position == AscendC::TPosition::CO1) {
        core.refuse(Kind::BadParameter, "C is declared in CO1: pass its tensor to Iterate, and move it with Fixpipe");
    }
    const bool local = to.tensor.space != Space::Global;
    const bool toUb = role == Role::Client && to.tensor.space == Space::UB;
    if (local && to.atomic != 0) core.unsupported("enAtomic for a result that stays on the chip");
    if (staged && turn == Turn::Joint) core.unsupported("a result in UB when both factors are shared");
    Output output{.tensor = to.tensor, .atomic = to.atomic, .sequential = to.sequential};
    if (staged) {
        output.tensor = Staging::of(core).placeFor(core, problem.object, kResultSlot, to.localBytes, to.tensor.type);
    } else if (to.tensor.space == Space::UB) {
        const Halving policy = problem.descriptor->halving;
        output.subBlock = subBlock;
        output.halving = policy == Halving::None && sharesBothFactors() ? Halving::ByRows : policy;
    }
    if (toUb && !staged) {
        // The queue that the tensor came from is not the cube core's.
        output.tensor.owner.slot = 0;
        for (const machine::Pipe pipe : {machine::Pipe::V, machine::Pipe::MTE2}) Mailbox::of(core).release(core, pipe);
    }
    if (local && to.localBytes != 0) output.end = output.tensor.address + to.localBytes;

    const Ticket ticket = submit(core, turn, [=](Core& cube, const Problem& sent) { produce(cube, sent, output); });
    finish(core, ticket, toUb ? Wait::Now : wait);
    if (!staged) return;
    copyToUb(core, to.tensor, output.tensor, 1, to.localBytes, 0);
    Mailbox::of(core).release(core, machine::Pipe::MTE2);
}

void Object::requireOwnTurn(Core& core) const {
    if (!problem.descriptor->served) return;
    if (problem.config().enableMixDualMaster) core.unsupported("enableMixDualMaster", "use IterateAll");
    if (sharesBothFactors()) core.unsupported("IBSHARE on both A and B", "use IterateAll");
}

Turn Object::turnOfBlock(Core& core, Turn alone) const {
    if (role == Role::Client && sharesBothFactors() && reachesUb(core) && !problem.config().enableMixDualMaster) {
        return Turn::Joint;
    }
    requireOwnTurn(core);
    return alone;
}

void Object::begin(Core& core) {
    if (begun_) return;
    if (!hasTiling_) core.refuse(Kind::BadParameter, "the object has no tiling: pass one to REGIST_MATMUL_OBJ or Init");
    // A request carries only the bias that was set since the one before.
    if (role == Role::Client && !std::exchange(biasIsNew_, false)) problem.bias = {};
    requireShapes(core, problem);
    localFactors_.send(core, problem);
    prepare(core, problem);
    onDemand_ = false;
    begun_ = true;
    ordinal_ = 0;
    parts_.clear();
    partsTaken_ = 0;
}

Operand Object::workspaceOperand(Core& core) const {
    if (workspace == 0) core.refuse(Kind::BadParameter, "the results need a place: call SetWorkspace first");
    return globalOperand(workspace, problem.descriptor->c.element);
}

bool Object::iterate(Core& core, bool sync, bool partialSum, const Operand* accumulator) {
    if (role == Role::Bystander) return false;
    requireMode(core, ITERATE_MODE_NORMAL);
    const Turn turn = turnOfBlock(core, Turn::Hold);
    if ((accumulator != nullptr) != (problem.descriptor->c.position == AscendC::TPosition::CO1)) {
        core.refuse(Kind::BadParameter, "it takes a tensor for the result if C is declared in CO1, and only then");
    }
    if (accumulator != nullptr && role == Role::Client) core.unsupported("a result in CO1 without ASCENDC_CUBE_ONLY");
    begin(core);
    if (ordinal_ == problem.tiles()) return false;
    if (partialSum && problem.tiles() != 1) {
        core.refuse(Kind::BadParameter, "enPartialSum needs C to be one base block, but it is {}", problem.tiles());
    }
    const int64_t ordinal = ordinal_++;
    if (sync || role == Role::Worker) {
        const Tile tile = *(lastTile_ = problem.tileAt(ordinal));
        submit(core, turn, [=](Core& cube, const Problem& sent) {
            Engine::of(cube).multiply(cube, sent, tile, partialSum, accumulator);
        });
    } else if (turn == Turn::Joint || (reachesUb(core) && workspace == 0)) {
        if (partialSum) core.unsupported("enPartialSum in an asynchronous call without a workspace");
        onDemand_ = true;
    } else if (ordinal == 0) {
        const Output blocks{.tensor = workspaceOperand(core), .sequential = true};
        requireRoomForBlocks(core, problem, blocks.tensor);
        lastTile_.reset();
        for (int64_t i = 0; i < problem.tiles(); ++i) {
            parts_.push_back(submit(core, Turn::Plain, [=](Core& cube, const Problem& sent) {
                Engine::of(cube).produce(cube, sent, sent.tileAt(i), partialSum,
                                         blocks.advancedBy(i * blockElements(sent)));
            }));
        }
    }
    return true;
}

Operand Object::awaitNext(Core& core, const char* producer) {
    if (parts_.empty()) {
        core.refuse(Kind::Deadlock, "no result of an asynchronous {} is left to wait for, after {}", producer,
                    partsTaken_);
    }
    Mailbox::await(core, parts_.front());
    parts_.pop_front();
    ++partsTaken_;
    return workspaceOperand(core);
}

Operand Object::nextBlock(Core& core) {
    requireEnabled(core, problem.config().enableGetTensorC, "enableGetTensorC");
    if (onDemand_) core.refuse(Kind::BadParameter, "the results need a place: call SetWorkspace first");
    const Operand blocks = awaitNext(core, "Iterate");
    return advancedBy(blocks, (partsTaken_ - 1) * blockElements(problem));
}

void Object::getTensorC(Core& core, const Destination& to, bool sync) {
    if (role == Role::Bystander) return;
    requireEnabled(core, problem.config().enableGetTensorC, "enableGetTensorC");
    if (problem.config().scheduleType == ScheduleType::OUTER_PRODUCT && to.sequential) {
        core.unsupported("enSequentialWrite with ScheduleType::OUTER_PRODUCT");
    }
    const bool ahead = onDemand_ || !parts_.empty() || partsTaken_ != 0;
    if (!ahead && !lastTile_) core.refuse(Kind::BadParameter, "there is no result yet: call Iterate first");
    if (onDemand_) {
        if (partsTaken_++ == problem.tiles()) {
            core.refuse(Kind::Deadlock, "all {} results of the asynchronous Iterate have been taken", problem.tiles());
        }
    } else if (ahead) {
        const Operand block = nextBlock(core);
        if (to.tensor.space == Space::UB) {
            if (to.atomic != 0) core.unsupported("enAtomic for a result that stays on the chip");
            const auto bytes = static_cast<int64_t>(bytesOf(block.type, blockElements(problem)));
            return copyToUb(core, to.tensor, block, 1, std::min<int64_t>(bytes, to.localBytes), 0);
        }
    }
    // Nothing leads from the workspace to another place in global memory, so such a block is computed again.
    const Tile tile = ahead ? problem.tileAt(partsTaken_ - 1) : *lastTile_;
    deliver(core, to, isStaged(core, to), sync ? Wait::Now : Wait::Never, turnOfBlock(core, Turn::Plain),
            [=](Core& cube, const Problem& sent, const Output& output) {
                if (ahead) Engine::of(cube).multiply(cube, sent, tile, false, nullptr);
                Engine::of(cube).store(cube, sent, tile, output);
            });
}

void Object::iterateAll(Core& core, const Destination& to, Wait wait, bool fake) {
    if (role == Role::Bystander) return;
    // dav-2201 serves it with the code of Iterate.
    requireMode(core, reachesUb(core) ? ITERATE_MODE_ALL : ITERATE_MODE_ALL | ITERATE_MODE_NORMAL);
    const bool dual = problem.config().enableMixDualMaster;
    const Turn turn = dual || sharesBothFactors() ? Turn::Joint : Turn::Plain;
    const bool onlyWaits = role == Role::Client && (dual || (turn == Turn::Joint && core.place().subBlock != 0));
    if (fake || onlyWaits) {
        return deliver(core, to, isStaged(core, to), dual && wait != Wait::Now ? Wait::Later : wait, turn,
                       [](Core&, const Problem&, const Output&) {});
    }
    if (begun_ && ordinal_ == problem.tiles()) restart();
    begin(core);
    const int64_t first = std::exchange(ordinal_, problem.tiles());
    deliver(core, to, isStaged(core, to), wait, turn, [=](Core& cube, const Problem& sent, const Output& output) {
        Engine::of(cube).run(cube, sent, first, false, output);
    });
}

void Object::iterateBatch(Core& core, const Destination& to, const Batch& batch, Wait wait) {
    if (role == Role::Bystander) return;
    requireMode(core, ITERATE_MODE_BATCH);
    requireOwnTurn(core);
    begin(core);
    const bool inUb = to.tensor.space == Space::UB;
    requireBatch(core, problem, batch, inUb);
    deliver(
        core, to, inUb && role == Role::Client, wait, Turn::Plain,
        [=](Core& cube, const Problem& sent, const Output& output) { runBatch(cube, sent, batch, 0, output, inUb); });
}

void Object::iterateNBatch(Core& core, uint32_t loops, const Batch& batch, Destination to, Wait wait) {
    if (role == Role::Bystander) return;
    if (!problem.config().isNBatch) core.refuse(Kind::BadParameter, "isNBatch is false in the object's MatmulConfig");
    requireMode(core, ITERATE_MODE_N_BATCH);
    requireOwnTurn(core);
    begin(core);
    const bool inUb = device::spaceOf(problem.descriptor->c.position) == Space::UB;
    requireBatch(core, problem, batch, inUb);
    core.requireRange("batchLoop", loops, 1, UINT16_MAX);
    core.requireRange("enAtomic", to.atomic, 0, kMaxAtomicMode);
    const Output output{.tensor = workspaceOperand(core), .atomic = to.atomic, .sequential = to.sequential};
    parts_.clear();
    partsTaken_ = 0;
    for (uint32_t loop = 0; loop < loops; ++loop) {
        parts_.push_back(submit(core, Turn::Plain, [=](Core& cube, const Problem& sent) {
            runBatch(cube, sent, batch, loop, output, inUb);
        }));
    }
    finish(core, parts_.back(), wait);
}

Operand Object::nextBatch(Core& core, const Batch& batch, const Destination* to) {
    const Operand all = awaitNext(core, "IterateNBatch");
    const Stack c = resultStack(problem, device::spaceOf(problem.descriptor->c.position) == Space::UB);
    const int64_t results = resultsOf(problem, batch);
    const Operand first = advancedBy(all, c.offsetOf((partsTaken_ - 1) * results));
    const auto size = static_cast<int64_t>(bytesOf(first.type));
    if (to != nullptr && c.interleaved()) {
        copyToUb(core, to->tensor, first, problem.single.m, results * c.rowLength * size, c.pitch() * size);
    } else if (to != nullptr) {
        copyToUb(core, to->tensor, first, 1, results * c.size * size, 0);
    }
    return first;
}

void Object::end(Core& core) {
    if (role == Role::Bystander || (role == Role::Client && problem.config().enableMixDualMaster)) return;
    submit(core, Turn::Plain, [](Core& cube, const Problem&) { Engine::of(cube).settle(cube); });
}

}  // namespace belay::matmul
