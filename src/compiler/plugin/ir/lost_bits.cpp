// Finds the narrowing conversions and 32-bit products from which a count, stride, length or offset is computed.
//
// Each tells the machine when it loses bits, and each use of its result then asks whether it did the last time. Until
// the first loss, a use costs a test of one flag.
#include <clang/AST/Expr.h>
#include <llvm/IR/InstIterator.h>

#include <map>

#include "compiler/plugin/ir/lowering.h"
#include "compiler/plugin/ir/places.h"

namespace belay::plugin {

using namespace llvm;

namespace {

constexpr size_t kMostSources = 6;
// How far a constant may stand from the line of its call.
constexpr unsigned kMostLinesOfCall = 6;

using Sources = SmallSetVector<Instruction*, 2>;

bool namesExtent(StringRef name) {
    const std::string lower = name.lower();
    const auto isIn = [&](const char* part) { return StringRef(lower).contains(part); };
    return is_contained({"m", "n", "k", "nvalue", "dvalue", "srcdvalue"}, StringRef(lower)) ||
           any_of(std::array{"count", "repeat", "stride", "len", "size", "gap", "offset", "index", "num", "burst"},
                  isIn);
}

bool losesBits(const Instruction& instruction) {
    if (isa<TruncInst>(instruction))
        return instruction.getOperand(0)->getType()->getScalarSizeInBits() <= 64 &&
               instruction.getType()->getScalarSizeInBits() >= 8;
    return instruction.getOpcode() == Instruction::Mul && instruction.getType()->isIntegerTy(32);
}

// A mask, a remainder or a shift to the right shows that the lost bits were not wanted.
bool passesBitsOn(const Instruction& instruction) {
    return isa<ZExtInst, SExtInst, TruncInst, PHINode, SelectInst>(instruction) ||
           is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl, Instruction::UDiv,
                         Instruction::SDiv},
                        instruction.getOpcode());
}

// A constant that the compiler has narrowed itself.
struct FoldedLoss {
    APSInt value;
    unsigned bits;
    unsigned line;
};

std::vector<FoldedLoss> foldedLossesIn(const clang::Decl* decl) {
    std::vector<FoldedLoss> losses;
    const auto* declared = dyn_cast_or_null<clang::FunctionDecl>(decl);
    const clang::FunctionDecl* function = declared != nullptr ? declared->getDefinition() : nullptr;
    if (function == nullptr) return losses;
    const clang::ASTContext& context = function->getASTContext();
    forEachStep(*function, [&](const Step& step) {
        const auto* conversion = dyn_cast<clang::CastExpr>(&step.statement);
        if (conversion == nullptr || conversion->getCastKind() != clang::CK_IntegralCast) return;
        const unsigned bits = context.getIntWidth(conversion->getType());
        clang::Expr::EvalResult result;
        if (bits >= context.getIntWidth(conversion->getSubExpr()->getType()) || conversion->isValueDependent() ||
            !conversion->getSubExpr()->EvaluateAsInt(result, context))
            return;
        const APSInt& value = result.Val.getInt();
        if (value.isIntN(bits) || value.isSignedIntN(bits) || value.getBitWidth() > 64) return;
        losses.push_back({value, bits, context.getSourceManager().getPresumedLineNumber(conversion->getExprLoc())});
    });
    return losses;
}

class Widths {
public:
    explicit Widths(DeviceModule& code) : code_(code) {}

    void watch() {
        std::vector<Function*> own;
        for (Function& function : code_.module) {
            if (!function.isDeclaration() && !code_.isBelays(function)) own.push_back(&function);
        }
        for (Function* function : own) {
            own_.insert(function);
            for (Instruction& instruction : instructions(*function)) noteStore(instruction);
        }
        for (Function* function : own) {
            folded_.reset();
            for (Instruction& instruction : instructions(*function)) findUses(instruction);
        }
        for (const Sink& sink : sinks_) report(sink);
        for (const auto& [source, number] : numbers_) watchSource(*source, number);
    }

private:
    struct Sink {
        Instruction* user;
        std::string name;
        Sources sources;
        std::optional<FoldedLoss> folded = {};
    };

    void noteStore(Instruction& instruction) {
        auto* store = dyn_cast<StoreInst>(&instruction);
        if (store == nullptr || !store->getValueOperand()->getType()->isIntegerTy()) return;
        if (const std::optional<Place> place = placeOf(store->getPointerOperand()))
            stored_[*place].push_back(store->getValueOperand());
    }

    void findUses(Instruction& instruction) {
        if (auto* call = dyn_cast<CallBase>(&instruction)) return findArguments(*call);
        auto* element = dyn_cast<GetElementPtrInst>(&instruction);
        const PointerSpace global = options().isSimt ? PointerSpace::Private : PointerSpace::Global;
        if (element != nullptr && element->getAddressSpace() == static_cast<unsigned>(global)) {
            for (Value* index : element->indices()) addSink(instruction, "the offset", index);
        }
        auto* store = dyn_cast<StoreInst>(&instruction);
        if (store == nullptr || !isFieldOfApi(store->getPointerOperand())) return;
        const StringRef field = store->getPointerOperand()->getName().rtrim("0123456789");
        if (namesExtent(field)) addSink(instruction, field, store->getValueOperand());
    }

    void findArguments(CallBase& call) {
        Function* callee = call.getCalledFunction();
        if (callee == nullptr || own_.contains(callee) || callee->isIntrinsic()) return;
        const auto* declared = dyn_cast_or_null<clang::FunctionDecl>(code_.declarationOf(*callee));
        const bool linesUp = declared != nullptr && declared->getNumParams() == callee->arg_size();
        for (Argument& parameter : callee->args()) {
            const unsigned index = parameter.getArgNo();
            const StringRef name =
                callee->isDeclaration() && linesUp ? declared->getParamDecl(index)->getName() : parameter.getName();
            if (index < call.arg_size() && namesExtent(name)) addSink(call, name, call.getArgOperand(index));
        }
    }

    void addSink(Instruction& user, StringRef name, Value* value) {
        if (const auto* constant = dyn_cast<ConstantInt>(value)) return addFoldedSink(user, name, constant->getValue());
        // An argument may be passed by reference.
        const std::optional<Place> place = value->getType()->isPointerTy() ? placeOf(value) : std::nullopt;
        Sources sources = place ? sourcesIn(*place) : sourcesOf(value);
        if (!sources.empty()) sinks_.push_back({&user, name.str(), std::move(sources)});
    }

    void addFoldedSink(Instruction& user, StringRef name, const APInt& kept) {
        if (!user.getDebugLoc() || isa<GetElementPtrInst>(user)) return;
        if (!folded_) folded_ = foldedLossesIn(code_.declarationOf(*user.getFunction()));
        std::erase_if(*folded_, [&, found = false](const FoldedLoss& loss) mutable {
            if (found || loss.bits != kept.getBitWidth() || APInt(loss.value).trunc(loss.bits) != kept ||
                loss.line - user.getDebugLoc().getLine() > kMostLinesOfCall)
                return false;
            sinks_.push_back({&user, name.str(), {}, loss});
            return found = true;
        });
    }

    static void addSome(Sources& to, const Sources& from) {
        for (Instruction* source : from) {
            if (to.size() < kMostSources) to.insert(source);
        }
    }

    // Here and below, a cycle finds nothing in what it is still working on.
    Sources sourcesIn(const Place& place) {
        const auto [known, isNew] = ofPlaces_.try_emplace(place);
        if (!isNew) return known->second;
        Sources sources;
        for (Value* value : stored_[place]) addSome(sources, sourcesOf(value));
        return known->second = sources;
    }

    Sources sourcesOf(Value* value) {
        if (isa<Constant>(value) || !value->getType()->isIntegerTy()) return {};
        const auto [known, isNew] = ofValues_.try_emplace(value);
        if (!isNew) return known->second;
        Sources sources;
        for (Value* input : inputsOf(*value)) addSome(sources, sourcesOf(input));
        if (auto* load = dyn_cast<LoadInst>(value)) {
            if (const std::optional<Place> place = placeOf(load->getPointerOperand())) sources = sourcesIn(*place);
        }
        if (auto* instruction = dyn_cast<Instruction>(value); instruction != nullptr && losesBits(*instruction))
            sources.insert(instruction);
        return known->second = sources;
    }

    SmallVector<Value*> inputsOf(Value& value) const {
        SmallVector<Value*> inputs;
        if (auto* parameter = dyn_cast<Argument>(&value)) {
            for (User* user : parameter->getParent()->users()) {
                auto* call = dyn_cast<CallBase>(user);
                if (call != nullptr && call->getCalledFunction() == parameter->getParent())
                    inputs.push_back(call->getArgOperand(parameter->getArgNo()));
            }
        } else if (auto* call = dyn_cast<CallBase>(&value);
                   call != nullptr && own_.contains(call->getCalledFunction())) {
            for (BasicBlock& block : *call->getCalledFunction()) {
                if (auto* end = dyn_cast<ReturnInst>(block.getTerminator())) inputs.push_back(end->getReturnValue());
            }
        } else if (auto* instruction = dyn_cast<Instruction>(&value);
                   instruction != nullptr && passesBitsOn(*instruction)) {
            append_range(inputs, instruction->operand_values());
        }
        return inputs;
    }

    GlobalVariable* flag() {
        Type* byte = Type::getInt8Ty(code_.module.getContext());
        if (flag_ == nullptr) {
            flag_ = new GlobalVariable(code_.module, byte, false, GlobalValue::InternalLinkage,
                                       ConstantInt::get(byte, 0), "belay.lost_bits");
        }
        return flag_;
    }

    Value* hasHappened(IRBuilder<>& builder) {
        LoadInst* load = builder.CreateLoad(builder.getInt8Ty(), flag());
        load->setAtomic(AtomicOrdering::Unordered);
        return builder.CreateIsNotNull(load);
    }

    // An address that stands for no other source of any module.
    Value* nameOfSource(IRBuilder<>& builder, uint64_t number) {
        constexpr int kAboveAddresses = 47;
        return builder.CreateConstGEP1_64(builder.getInt8Ty(), flag(), number << kAboveAddresses);
    }

    void note(IRBuilder<>& builder, uint64_t number, Value* value, Value* bits, bool isProduct) {
        callLibrary(builder, "belayNoteWidth", builder.getVoidTy(),
                    {nameOfSource(builder, number), value, bits, builder.getInt32(isProduct ? 1 : 0)});
    }

    void report(const Sink& sink) {
        const auto use = [&](IRBuilder<>& builder, uint64_t number) {
            Constant*& name = names_[sink.name];
            if (name == nullptr) name = builder.CreateGlobalString(sink.name);
            callLibrary(builder, "belayUseWidth", builder.getVoidTy(), {nameOfSource(builder, number), name});
        };
        IRBuilder<> builder(sink.user);
        if (sink.folded) {
            note(builder, 0, builder.getInt64(sink.folded->value.getExtValue()), builder.getInt32(sink.folded->bits),
                 false);
            return use(builder, 0);
        }
        callIf(hasHappened(builder), *sink.user, sink.user->getDebugLoc(), [&](IRBuilder<>& cold) {
            for (Instruction* source : sink.sources)
                use(cold, numbers_.insert({source, numbers_.size() + 1}).first->second);
        });
    }

    // The code does not say whether a number is signed, so it has to fit neither way.
    void watchSource(Instruction& source, uint64_t number) {
        IRBuilder<> builder(&source);
        const bool isProduct = !isa<TruncInst>(source);
        const auto exact = [&](bool isSigned) {
            const auto wide = [&](unsigned i) {
                return builder.CreateIntCast(source.getOperand(i), builder.getInt64Ty(), isSigned);
            };
            return isProduct ? builder.CreateMul(wide(0), wide(1)) : wide(0);
        };
        const auto wraps = [&](Value* value, bool isSigned) {
            return builder.CreateICmpNE(
                value, builder.CreateIntCast(builder.CreateTrunc(value, source.getType()), value->getType(), isSigned));
        };
        const bool isKnownSigned = isProduct && source.hasNoSignedWrap();
        Value* asSigned = exact(true);
        Value* asUnsigned = exact(false);
        Value* loses =
            isKnownSigned ? wraps(asSigned, true) : builder.CreateAnd(wraps(asSigned, true), wraps(asUnsigned, false));
        // The chip wraps, so the optimiser must not assume otherwise.
        if (isProduct) source.setHasNoSignedWrap(false);
        callIf(builder.CreateOr(loses, hasHappened(builder)), source, source.getDebugLoc(), [&](IRBuilder<>& cold) {
            cold.CreateStore(cold.getInt8(1), flag())->setAtomic(AtomicOrdering::Unordered);
            note(cold, number, isProduct && !isKnownSigned ? asUnsigned : asSigned,
                 cold.CreateSelect(loses, cold.getInt32(source.getType()->getIntegerBitWidth()), cold.getInt32(0)),
                 isProduct);
        });
    }

    DeviceModule& code_;
    SmallPtrSet<const Function*, 32> own_;
    std::map<Place, std::vector<Value*>> stored_;
    std::map<Place, Sources> ofPlaces_;
    std::map<const Value*, Sources> ofValues_;
    std::optional<std::vector<FoldedLoss>> folded_;  // of the function at hand
    std::vector<Sink> sinks_;
    MapVector<Instruction*, uint64_t> numbers_;
    StringMap<Constant*> names_;
    GlobalVariable* flag_ = nullptr;
};

}  // namespace

void watchWidths(DeviceModule& code) { Widths(code).watch(); }

}  // namespace belay::plugin
