// A thread's access goes through a window of pointers that are known to be good. The library sees the first access
// through each, and while the core is observed it opens none.
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/plugin/ir/threads.h"

namespace belay::plugin {

using namespace llvm;
using device::ThreadUse;

namespace {

constexpr uint64_t kLargestWindowedAccess = 32;

const Value* objectOf(const Value* pointer) { return getUnderlyingObject(pointer, 0); }

bool isThreadsRecord(const Value* object) {
    const auto* load = dyn_cast<LoadInst>(object);
    if (load == nullptr) return false;
    const Value* from = objectOf(load->getPointerOperand());
    if (const auto* local = dyn_cast<IntrinsicInst>(from);
        local != nullptr && local->getIntrinsicID() == Intrinsic::threadlocal_address)
        from = local->getArgOperand(0);
    return from->getName().ends_with("threadBlockE") || isThreadsRecord(from);
}

class ThreadHooks {
public:
    explicit ThreadHooks(ThreadFunction& threads) : threads_(threads), layout_(threads.function.getDataLayout()) {}

    void hook(Instruction& access) {
        IRBuilder<> builder(&access);
        const bool isVolatile = access.isVolatile();
        const ThreadUse reading = threads_.polls.contains(&access) ? ThreadUse::Poll
                                  : isVolatile                     ? ThreadUse::VolatileRead
                                                                   : ThreadUse::Read;
        const ThreadUse writing = isVolatile ? ThreadUse::VolatileWrite : ThreadUse::Write;
        if (auto* load = dyn_cast<LoadInst>(&access)) {
            redirect(load->getOperandUse(0), sizeOf(builder, load->getType()), load->getAlign(), reading);
            if (reading == ThreadUse::Poll) load->setVolatile(true);
        } else if (auto* store = dyn_cast<StoreInst>(&access)) {
            Value* value = store->getValueOperand();
            redirect(store->getOperandUse(1), sizeOf(builder, value->getType()), store->getAlign(), writing, value);
        } else if (auto* block = dyn_cast<MemIntrinsic>(&access)) {
            hookBlock(*block, reading, writing);
        } else {
            redirect(access.getOperandUse(0), sizeOf(builder, access.getOperand(1)->getType()), Align(),
                     ThreadUse::Swap);
        }
    }

private:
    Value* sizeOf(IRBuilder<>& builder, Type* type) const { return builder.getInt64(layout_.getTypeStoreSize(type)); }

    // The intrinsic's name has the address spaces of its pointers, so it is made anew.
    void hookBlock(MemIntrinsic& block, ThreadUse reading, ThreadUse writing) {
        Value* bytes = IRBuilder<>(&block).CreateZExt(block.getLength(), Type::getInt64Ty(block.getContext()));
        auto* copy = dyn_cast<MemTransferInst>(&block);
        if (copy != nullptr) redirect(copy->getRawSourceUse(), bytes, copy->getSourceAlign().valueOrOne(), reading);
        redirect(block.getRawDestUse(), bytes, block.getDestAlign().valueOrOne(), writing);
        IRBuilder<> builder(&block);
        if (copy != nullptr) {
            builder.CreateMemMove(block.getRawDest(), {}, copy->getRawSource(), {}, bytes);
        } else {
            builder.CreateMemSet(block.getRawDest(), cast<MemSetInst>(block).getValue(), bytes, {});
        }
        block.eraseFromParent();
    }

    // Accesses of one size to one object share a window.
    uint16_t windowFor(const Value* pointer, const Value* bytes) {
        const auto* size = dyn_cast<ConstantInt>(bytes);
        if (size == nullptr || !size->getValue().isPowerOf2() || size->getZExtValue() > kLargestWindowedAccess)
            return device::kWindowCount;
        const bool isInUb = pointer->getType()->getPointerAddressSpace() == static_cast<unsigned>(PointerSpace::UB);
        const uint32_t number = numbers_.try_emplace(objectOf(pointer), numbers_.size()).first->second;
        return device::windowOf(size->getValue().logBase2(), isInUb, number);
    }

    static Value* bitsOf(IRBuilder<>& builder, Value* value, const DataLayout& layout) {
        const uint64_t bits = value != nullptr ? layout.getTypeSizeInBits(value->getType()).getFixedValue() : 0;
        if (bits == 0 || bits > 64 || value->getType()->isAggregateType()) return nullptr;
        return builder.CreateZExt(builder.CreateBitOrPointerCast(value, builder.getIntNTy(bits)), builder.getInt64Ty());
    }

    void redirect(llvm::Use& pointer, Value* bytes, Align alignment, ThreadUse use, Value* value = nullptr) {
        auto& access = *cast<Instruction>(pointer.getUser());
        if (!mayBeShared(pointer)) return checkVariable(access, pointer, bytes);
        IRBuilder<> builder(&access);
        Type* word = builder.getInt64Ty();
        Value* number = builder.CreatePtrToInt(pointer, word);
        const device::AccessForm form = {
            windowFor(pointer, bytes), use, static_cast<uint8_t>(pointer->getType()->getPointerAddressSpace()),
            static_cast<uint8_t>(Log2(std::min(alignment, Align(kLargestWindowedAccess)))), isa<MemIntrinsic>(access)};
        const auto ask = [&](IRBuilder<>& at) {
            Value* bits = bitsOf(at, value, layout_);
            return callLibrary(
                at, "belayThreadAccess", at.getPtrTy(),
                {number, bytes, at.getInt32(std::bit_cast<uint32_t>(form)), bits != nullptr ? bits : at.getInt64(0)});
        };
        if (form.window == device::kWindowCount || use == ThreadUse::Poll) return pointer.set(ask(builder));

        const auto field = [&](IRBuilder<>& at, uint64_t offset) {
            const uint64_t window = offsetof(device::ThreadBlock, windows) + form.window * sizeof(device::Window);
            return at.CreateLoad(word, threads_.inBlock(at, window + offset));
        };
        Value* offset = builder.CreateSub(number, field(builder, offsetof(device::Window, begin)));
        // A window counts in steps of the alignment, and a rotation makes a misaligned offset huge.
        Value* steps =
            builder.CreateIntrinsic(Intrinsic::fshr, word, {offset, offset, builder.getInt64(form.alignmentBits)});
        Value* last = builder.CreateLShr(field(builder, offsetof(device::Window, last)), form.alignmentBits);
        Instruction* inside = nullptr;
        Instruction* outside = nullptr;
        SplitBlockAndInsertIfThenElse(builder.CreateICmpULE(steps, last), &access, &inside, &outside,
                                      MDBuilder(access.getContext()).createLikelyBranchWeights());
        PHINode* onHost = PHINode::Create(builder.getPtrTy(), 2, "", access.getParent()->begin());
        IRBuilder<> quick(inside);
        onHost->addIncoming(
            quick.CreateIntToPtr(quick.CreateAdd(number, field(quick, offsetof(device::Window, toHost))),
                                 quick.getPtrTy()),
            inside->getParent());
        IRBuilder<> slow(outside);
        slow.SetCurrentDebugLocation(access.getDebugLoc());
        onHost->addIncoming(ask(slow), outside->getParent());
        pointer.set(onHost);
    }

    // The variables of all threads lie side by side.
    void checkVariable(Instruction& access, Value* pointer, Value* bytes) const {
        auto* variable = const_cast<AllocaInst*>(dyn_cast<AllocaInst>(objectOf(pointer)));
        const std::optional<TypeSize> size = variable != nullptr ? variable->getAllocationSize(layout_) : std::nullopt;
        if (!size) return;
        IRBuilder<> builder(&access);
        Value* offset = builder.getInt64(0);
        for (auto* step = dyn_cast<GEPOperator>(pointer->stripPointerCasts()); step != nullptr;
             step = dyn_cast<GEPOperator>(step->getPointerOperand()->stripPointerCasts()))
            offset = builder.CreateAdd(offset, emitGEPOffset(&builder, layout_, step, true));
        Value* limit = builder.getInt64(*size);
        Value* overruns = builder.CreateOr(builder.CreateICmpUGT(offset, limit),
                                           builder.CreateICmpUGT(builder.CreateAdd(offset, bytes), limit));
        if (overruns == builder.getFalse()) return;
        callIf(overruns, access, access.getDebugLoc(), [&](IRBuilder<>& cold) {
            callLibrary(cold, "belayThreadOverrunsVariable", cold.getVoidTy(), {offset, bytes, limit});
        });
    }

    ThreadFunction& threads_;
    const DataLayout& layout_;
    DenseMap<const Value*, uint32_t> numbers_;
};

}  // namespace

bool mayBeShared(const Value* pointer) {
    const Value* object = objectOf(pointer);
    if (const auto* parameter = dyn_cast<Argument>(object))
        return !parameter->hasByValAttr() && !parameter->hasStructRetAttr();
    return !isa<AllocaInst, GlobalValue>(object) && !isThreadsRecord(object) &&
           !(isa<IntrinsicInst>(object) &&
             cast<IntrinsicInst>(object)->getIntrinsicID() == Intrinsic::threadlocal_address);
}

void hookThreadAccesses(ThreadFunction& threads) {
    const auto isAccess = [](const Instruction& instruction) {
        return isa<LoadInst, StoreInst, MemIntrinsic, AtomicRMWInst, AtomicCmpXchgInst>(instruction);
    };
    const SmallVector<Instruction*> accesses(
        make_pointer_range(make_filter_range(instructions(threads.function), isAccess)));
    ThreadHooks hooks(threads);
    for (Instruction* access : accesses) hooks.hook(*access);
}

}  // namespace belay::plugin
