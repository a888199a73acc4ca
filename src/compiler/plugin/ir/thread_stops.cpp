// Threads run one at a time, each up to its next stop. The stops are where the order among them shows.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

#include "compiler/plugin/ir/threads.h"

namespace belay::plugin {

using namespace llvm;
using device::StopKind;

namespace {

std::optional<StopKind> stopAt(Instruction& instruction) {
    const CallBase* stop = callOf(instruction, "belayStop");
    if (stop == nullptr) return std::nullopt;
    return static_cast<StopKind>(cast<ConstantInt>(stop->getArgOperand(0))->getZExtValue());
}

void stopBefore(Instruction& instruction, StopKind kind, const DebugLoc& place) {
    IRBuilder<> builder(&instruction);
    builder.SetCurrentDebugLocation(place);
    callLibrary(builder, "belayStop", builder.getVoidTy(),
                {builder.getInt8(static_cast<uint8_t>(kind)), ConstantPointerNull::get(builder.getPtrTy())});
}

template <typename Predicate>
bool anyIn(const Loop& loop, Predicate&& holds) {
    return any_of(loop.blocks(), [&](BasicBlock* block) { return any_of(*block, holds); });
}

bool isSharedAccess(const Instruction& instruction) {
    const Value* pointer = getLoadStorePointerOperand(&instruction);
    return pointer != nullptr ? mayBeShared(pointer) : isa<MemIntrinsic>(instruction);
}

// What each pass adds to the loop's counters.
SmallVector<Value*> stepsOf(const Loop& loop) {
    SmallVector<Value*> steps;
    for (PHINode& counter : loop.getHeader()->phis()) {
        Value* next = counter.getIncomingValueForBlock(loop.getLoopLatch());
        SmallPtrSet<Value*, 4> seen;
        // The end of a scope merges the paths that go on with those that leave.
        for (auto* merge = dyn_cast<PHINode>(next); merge != nullptr && seen.insert(merge).second;
             merge = dyn_cast<PHINode>(next)) {
            const auto* found = find_if(merge->incoming_values(), [&](const Value* in) { return in != &counter; });
            if (found != merge->op_end()) next = *found;
        }
        auto* step = dyn_cast<Instruction>(next);
        if (step == nullptr || !isa<BinaryOperator, GetElementPtrInst, CastInst>(step) || !loop.contains(step))
            continue;
        while (isa<CastInst>(step) && isa<Instruction>(step->getOperand(0)))
            step = cast<Instruction>(step->getOperand(0));
        if (isa<BinaryOperator, GetElementPtrInst>(step)) steps.push_back(step->getOperand(step->getNumOperands() - 1));
    }
    return steps;
}

// Neighbouring threads take neighbouring elements, so one thread alone would touch a line of cache in each pass.
bool stridesOverThreads(const Loop& loop) {
    return loop.isOutermost() && anyIn(loop, isSharedAccess) && any_of(stepsOf(loop), [](const Value* step) {
               const auto* constant = dyn_cast<ConstantInt>(step);
               return constant == nullptr || constant->getSExtValue() >= device::kWarpSize;
           });
}

bool steersBranch(const Instruction& value, const Loop& loop) {
    SetVector<const Instruction*> reached;
    reached.insert(&value);
    for (size_t i = 0; i < reached.size(); ++i) {
        if (reached[i]->isTerminator()) return true;
        for (const User* user : reached[i]->users()) {
            if (loop.contains(cast<Instruction>(user))) reached.insert(cast<Instruction>(user));
        }
    }
    return false;
}

bool isCompareAndSwap(const CallBase& atomic) {
    const auto* form = dyn_cast<ConstantInt>(atomic.getArgOperand(1));
    return form != nullptr && static_cast<device::AtomicOp>(form->getZExtValue()) == device::AtomicOp::Cas;
}

// Returns whether the loop may wait for another thread.
bool findPolls(Loop& loop, const LoopInfo& loops, ThreadFunction& threads) {
    const bool counts = !stepsOf(loop).empty();
    bool waits = false;
    for (BasicBlock* block : loop.blocks()) {
        for (Instruction& instruction : make_early_inc_range(*block)) {
            CallBase* atomic = callOf(instruction, "belayAtomic");
            auto* load = dyn_cast<LoadInst>(&instruction);
            if (loops.getLoopFor(block) != &loop ||
                (atomic == nullptr && (load == nullptr || !isSharedAccess(*load))) || !steersBranch(instruction, loop))
                continue;
            bool changed = false;
            const bool looksAgain = loop.makeLoopInvariant(instruction.getOperand(0), changed);
            const bool isMeant = atomic != nullptr || load->isVolatile();
            if (isMeant ? !looksAgain && counts : !looksAgain || counts) continue;
            waits = true;
            if (load != nullptr) threads.polls.insert(load);
        }
    }
    return waits;
}

// A loop around a compare-and-swap starts from a plain look, which may be out of date without harm.
void findFirstLooks(ThreadFunction& threads) {
    SmallPtrSet<const Value*, 4> swapped;
    for (Instruction& instruction : instructions(threads.function)) {
        CallBase* atomic = callOf(instruction, "belayAtomic");
        if (atomic != nullptr) atomic->setArgOperand(4, IRBuilder<>(atomic).getInt32(atomic->use_empty() ? 0 : 1));
        if ((atomic != nullptr && isCompareAndSwap(*atomic)) || threads.polls.contains(&instruction))
            swapped.insert(instruction.getOperand(0)->stripPointerCasts());
    }
    for (Instruction& instruction : instructions(threads.function)) {
        if (isa<LoadInst>(instruction) && swapped.contains(instruction.getOperand(0)->stripPointerCasts()))
            threads.polls.insert(&instruction);
    }
}

// Each block comes after those that lead to it, but for a loop's way back, and after the whole of a loop that it
// follows.
std::vector<BasicBlock*> inProgramOrder(Function& function, const LoopInfo& loops) {
    const auto followersOf = [&](BasicBlock* block) {
        SmallVector<BasicBlock*> followers(successors(block));
        if (loops.isLoopHeader(block)) loops.getLoopFor(block)->getExitBlocks(followers);
        return std::pair(block, followers);
    };
    std::vector<BasicBlock*> order;
    SmallPtrSet<BasicBlock*, 32> seen = {&function.getEntryBlock()};
    std::vector path = {followersOf(&function.getEntryBlock())};
    while (!path.empty()) {
        if (path.back().second.empty()) {
            order.push_back(path.back().first);
            path.pop_back();
        } else if (BasicBlock* next = path.back().second.pop_back_val(); seen.insert(next).second) {
            path.push_back(followersOf(next));
        }
    }
    std::ranges::reverse(order);
    return order;
}

class Coroutine {
public:
    explicit Coroutine(ThreadFunction& threads) : threads_(threads), function_(threads.function) {
        function_.setPresplitCoroutine();
        function_.removeFnAttr(Attribute::AlwaysInline);
        IRBuilder<> builder(&*function_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        Constant* null = ConstantPointerNull::get(builder.getPtrTy());
        // LLVM expects a promise where there is debug information.
        Value* promise = builder.CreateAlloca(builder.getInt8Ty());
        Value* id = builder.CreateIntrinsic(Intrinsic::coro_id, {}, {builder.getInt32(0), promise, null, null});
        Value* memory = callLibrary(builder, "belayThreadFrame", builder.getPtrTy(),
                                    {builder.CreateIntrinsic(Intrinsic::coro_size, builder.getInt64Ty(), {}),
                                     builder.CreateIntrinsic(Intrinsic::coro_align, builder.getInt64Ty(), {})});
        Value* frame = builder.CreateIntrinsic(Intrinsic::coro_begin, {}, {id, memory});
        // The optimiser would otherwise take the frame for one that nobody reads.
        builder.CreateStore(frame, threads.inThread(builder, offsetof(device::Thread, frame)));

        SmallVector<ReturnInst*> returns;
        for (BasicBlock& block : function_) {
            if (auto* end = dyn_cast<ReturnInst>(block.getTerminator())) returns.push_back(end);
        }
        leave_ = BasicBlock::Create(function_.getContext(), "", &function_);
        builder.SetInsertPoint(leave_);
        builder.CreateIntrinsic(Intrinsic::coro_end, {}, {frame, builder.getFalse(), noToken()});
        builder.CreateRetVoid();
        for (ReturnInst* end : returns) {
            builder.SetInsertPoint(end);
            standAt(builder, device::kEnded);
            builder.CreateBr(leave_);
            end->eraseFromParent();
        }
    }

    void suspendAt(CallBase& stop, uint32_t position) {
        const StopKind kind = *stopAt(stop);
        const uint32_t number = (kind == StopKind::Barrier ? device::kAtBarrier : 0) |
                                position << device::kStopKindBits | static_cast<uint32_t>(kind);
        BasicBlock* before = stop.getParent();
        BasicBlock* after = before->splitBasicBlock(&stop);
        before->getTerminator()->eraseFromParent();
        IRBuilder<> builder(before);
        builder.SetCurrentDebugLocation(stop.getDebugLoc());
        if (kind == StopKind::Barrier || kind == StopKind::Exchange)
            callLibrary(builder, "belayThreadStands", builder.getVoidTy(),
                        {builder.getInt32(number), stop.getArgOperand(1)});
        standAt(builder, number);
        Value* outcome = builder.CreateIntrinsic(Intrinsic::coro_suspend, {}, {noToken(), builder.getFalse()});
        builder.CreateSwitch(outcome, leave_)->addCase(builder.getInt8(0), after);
        stop.eraseFromParent();
    }

private:
    Value* noToken() const { return ConstantTokenNone::get(function_.getContext()); }
    void standAt(IRBuilder<>& builder, uint32_t stop) const {
        builder.CreateStore(builder.getInt32(stop), threads_.inThread(builder, offsetof(device::Thread, stop)));
    }

    ThreadFunction& threads_;
    Function& function_;
    BasicBlock* leave_;
};

}  // namespace

void placeStops(ThreadFunction& threads) {
    DominatorTree dominators(threads.function);
    LoopInfo loops(dominators);
    for (Loop* loop : SmallVector<Loop*>(loops.begin(), loops.end()))
        simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
    SmallPtrSet<const Loop*, 4> spinning;
    const auto outermostFirst = loops.getLoopsInPreorder();
    for (Loop* loop : outermostFirst) {
        if (loop->getLoopLatch() != nullptr && findPolls(*loop, loops, threads)) spinning.insert(loop);
    }
    findFirstLooks(threads);
    if (!threads.isEntry) return;

    // Code that relies on the lanes of a warp moving in step says so with `volatile`.
    for (Instruction& access : instructions(threads.function)) {
        if (access.isVolatile() && isSharedAccess(access) && !threads.polls.contains(&access))
            stopBefore(access, StopKind::Converge, access.getDebugLoc());
    }
    for (Loop* loop : reverse(outermostFirst)) {
        if (loop->getLoopLatch() == nullptr) continue;
        const bool hasBarrier = anyIn(*loop, [](Instruction& each) { return stopAt(each) == StopKind::Barrier; });
        // Lanes meet at a stop only in the same pass.
        const bool lanesMeet = anyIn(*loop, [](Instruction& each) {
            return stopAt(each) == StopKind::Converge || stopAt(each) == StopKind::Exchange;
        });
        Instruction& end = *loop->getLoopLatch()->getTerminator();
        if (spinning.contains(loop)) {
            stopBefore(end, StopKind::Spin, end.getDebugLoc());
        } else if (lanesMeet || (!hasBarrier && stridesOverThreads(*loop))) {
            stopBefore(end, StopKind::Turn, end.getDebugLoc());
        }
    }
}

void suspendAtStops(ThreadFunction& threads) {
    const DominatorTree dominators(threads.function);
    const LoopInfo loops(dominators);
    std::vector<CallBase*> stops;
    for (BasicBlock* block : inProgramOrder(threads.function, loops)) {
        for (Instruction& instruction : *block) {
            if (CallBase* stop = callOf(instruction, "belayStop")) stops.push_back(stop);
        }
    }
    if (stops.empty()) return;
    Coroutine coroutine(threads);
    for (uint32_t position = 0; position < stops.size(); ++position) coroutine.suspendAt(*stops[position], position);
}

}  // namespace belay::plugin
