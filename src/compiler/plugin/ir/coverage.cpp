#include "compiler/plugin/ir/coverage.h"

#include <clang/AST/ASTContext.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/plugin/statements.h"

namespace belay::plugin {

using namespace llvm;

namespace {

constexpr StringLiteral kCountPlaceholder = "belay.count";
constexpr int kBeforeAnyLaunch = 101;

// To be added up: one for each instance of a template.
using Counters = std::vector<uint64_t>;

std::string sumOf(const Counters& counters) {
    return formatv("\1{0:$[ ]}\2", make_range(counters.begin(), counters.end()));
}

class FileCoverage {
public:
    FileCoverage(SourceFile source, uint64_t& counters)
        : source_(std::move(source)), counters_(counters), ofStatements_(source_.statements.size()) {}

    void count(Function& function) {
        std::set<size_t> counted;
        std::map<Position, unsigned> choices;
        for (BasicBlock* block : SmallVector<BasicBlock*>(make_pointer_range(function))) {
            std::optional<uint64_t> counter;
            for (const Instruction& instruction : *block) {
                const std::optional<size_t> statement = source_.statementAt(positionOf(instruction));
                if (!statement || !counted.insert(*statement).second) continue;
                if (!counter) counter = counters_++;
                ofStatements_[*statement].push_back(*counter);
            }
            if (counter) putCounter(*block, *counter, block->getTerminator()->getDebugLoc());
            Instruction& end = *block->getTerminator();
            const bool isWritten = isa<BranchInst, SwitchInst>(end) && end.getNumSuccessors() > 1 &&
                                   !end.getOperand(0)->getName().starts_with("cleanup");
            if (isWritten && source_.statementAt(positionOf(end))) countEdges(end, choices[positionOf(end)]++);
        }
    }

    std::string table() const {
        // A statement may need no code, and then runs when those around it do.
        std::vector<Counters> own(source_.sequences.size());
        for (size_t i = 0; i < ofStatements_.size(); ++i) {
            if (Counters& first = own[source_.statements[i].sequence]; first.empty()) first = ofStatements_[i];
        }
        std::vector<Counters> inner(own.size());
        for (size_t i = own.size(); i-- != 0;) {
            if (own[i].empty()) own[i] = inner[i];
            if (const std::optional<size_t> outer = source_.sequences[i].outer) append_range(inner[*outer], own[i]);
        }
        std::string text;
        for (const auto& [sequence, counters] : zip(source_.sequences, own)) {
            if (sequence.name.empty()) continue;
            const std::string name = formatv("{0} at line {1}", sequence.name, sequence.line);
            text += formatv("FN:{0},{1}\nFNDA:{2},{1}\n", sequence.line, name, sumOf(counters));
        }
        for (const auto& [key, counters] : ofEdges_)
            text += formatv("BRDA:{0},{1},{2},{3}\n", key[0], key[1], key[2], sumOf(counters));
        unsigned line = 0;
        for (const auto& [statement, counters] : zip(source_.statements, ofStatements_)) {
            if (std::exchange(line, statement.begin.first) != statement.begin.first)
                text += formatv("DA:{0},{1}\n", line, sumOf(counters.empty() ? own[statement.sequence] : counters));
        }
        return text;
    }

private:
    static Position positionOf(const Instruction& instruction) {
        const DebugLoc& place = instruction.getDebugLoc();
        return place ? Position(place.getLine(), place.getCol()) : Position();
    }

    static void putCounter(BasicBlock& block, uint64_t counter, const DebugLoc& place) {
        IRBuilder<> builder(&block, block.getFirstNonPHIOrDbgOrAlloca());
        builder.SetCurrentDebugLocation(place);
        callLibrary(builder, kCountPlaceholder, builder.getVoidTy(), builder.getInt64(counter));
    }

    // A choice is known by its column, since each build of the file must give it the same number.
    void countEdges(Instruction& choice, unsigned atSamePlace) {
        constexpr unsigned kMostAtOnePlace = 100;
        const auto [line, column] = positionOf(choice);
        for (unsigned edge = 0; edge < choice.getNumSuccessors(); ++edge) {
            BasicBlock* between = SplitKnownCriticalEdge(&choice, edge);
            if (between == nullptr) continue;
            ofEdges_[{line, column * kMostAtOnePlace + atSamePlace, edge}].push_back(counters_);
            putCounter(*between, counters_++, choice.getDebugLoc());
        }
    }

    SourceFile source_;
    uint64_t& counters_;
    std::vector<Counters> ofStatements_;
    std::map<std::array<unsigned, 3>, Counters> ofEdges_;
};

}  // namespace

CoverageTable planCoverage(DeviceModule& code) {
    const clang::SourceManager& sources = code.context.getSourceManager();
    CoverageTable table;
    std::map<clang::FileID, FileCoverage> files;
    for (auto& [id, source] : statementsIn(code.context, code.diagnostics.origins()))
        files.try_emplace(id, std::move(source), table.counters);
    for (Function* function : SmallVector<Function*>(make_pointer_range(code.module))) {
        const clang::Decl* decl = function->isDeclaration() ? nullptr : code.declarationOf(*function);
        if (decl == nullptr || decl->getBody() == nullptr) continue;
        const auto file = files.find(sources.getFileID(sources.getExpansionLoc(decl->getBody()->getBeginLoc())));
        if (file != files.end()) file->second.count(*function);
    }
    for (const auto& [id, file] : files) {
        SmallString<256> path(sources.getFilename(sources.getLocForStartOfFile(id)));
        if (SmallString<256> real; !sys::fs::real_path(path, real)) path = real;
        table.text += formatv("SF:{0}\n{1}end_of_record\n", path, file.table());
    }
    return table;
}

void addCounters(Module& module, const CoverageTable& table) {
    LLVMContext& context = module.getContext();
    Function* start = Function::Create(FunctionType::get(Type::getVoidTy(context), false), GlobalValue::InternalLinkage,
                                       "belay.coverage", module);
    IRBuilder<> builder(BasicBlock::Create(context, "", start));
    auto* counters = new GlobalVariable(module, builder.getPtrTy(), false, GlobalValue::InternalLinkage,
                                        Constant::getNullValue(builder.getPtrTy()), "belay.counters");
    builder.CreateStore(callLibrary(builder, "belayRegisterCoverage", builder.getPtrTy(),
                                    {builder.CreateGlobalString(table.text), builder.getInt64(table.counters)}),
                        counters);
    builder.CreateRetVoid();
    appendToGlobalCtors(module, start, kBeforeAnyLaunch);

    Function* placeholder = module.getFunction(kCountPlaceholder);
    if (placeholder == nullptr) return;
    for (User* user : make_early_inc_range(placeholder->users())) {
        auto* call = cast<CallInst>(user);
        builder.SetInsertPoint(call);
        Value* counter = builder.CreateGEP(builder.getInt64Ty(), builder.CreateLoad(builder.getPtrTy(), counters),
                                           call->getArgOperand(0));
        builder.CreateAtomicRMW(AtomicRMWInst::Add, counter, builder.getInt64(1), MaybeAlign(),
                                AtomicOrdering::Monotonic);
        call->eraseFromParent();
    }
    placeholder->eraseFromParent();
}

}  // namespace belay::plugin
