// What belay/language.h and the API's headers say about a declaration or a type.
#pragma once

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/SourceManager.h>

#include "belay/address_spaces.h"

namespace belay::plugin {

// The texts of `annotate` attributes.
namespace mark {
inline constexpr const char* kKernel = "belay.kernel";
inline constexpr const char* kCores = "belay.cores";           // with the counts of cube and vector cores
inline constexpr const char* kTaskType = "belay.task_type";    // with a KernelType
inline constexpr const char* kKeyedType = "belay.keyed_type";  // with a KernelType and a tiling key
inline constexpr const char* kVectorFunction = "belay.vector_function";
inline constexpr const char* kThreadFunction = "belay.thread_function";
inline constexpr const char* kThreadCallee = "belay.thread_callee";
inline constexpr const char* kMostThreads = "belay.most_threads";
inline constexpr const char* kScheduleMode = "belay.schedule_mode";
inline constexpr const char* kWorkspace = "belay.workspace";
inline constexpr const char* kOnCube = "belay.on_cube";
inline constexpr const char* kOnVector = "belay.on_vector";
inline constexpr const char* kOnBoth = "belay.on_both";
inline constexpr const char* kOnEither = "belay.on_either";
// The section of a variable that lies in a buffer: this and the number of its address space.
inline constexpr llvm::StringLiteral kSpaceSection = "belay.space.";
inline constexpr llvm::StringLiteral kCoreLocalSection = "belay.core_local";
}  // namespace mark

// On any declaration of the entity.
const clang::AnnotateAttr* findMark(const clang::Decl& decl, llvm::StringRef mark);
int64_t argumentOf(const clang::AnnotateAttr& mark, unsigned index, const clang::ASTContext& context);

inline bool isKernel(const clang::Decl& decl) { return findMark(decl, mark::kKernel) != nullptr; }
// Written for the device alone: with __aicore__ or __global__, and without __host__.
bool isDeviceOnly(const clang::FunctionDecl& function);
// Written with __aicore__ or __global__.
bool isWrittenForDevice(const clang::FunctionDecl& function);
// Whether SIMT threads run it.
bool isForThreads(const clang::FunctionDecl& function);
// Its launch bound, or the usual one.
uint64_t mostThreadsOf(const clang::FunctionDecl& function);
// The function around a lambda, a local class or a statement. Null outside functions.
const clang::FunctionDecl* outermostFunction(const clang::DeclContext* context);

PointerSpace spaceOf(clang::QualType type);
clang::LangAS languageSpace(PointerSpace space);
const char* qualifierOf(PointerSpace space);

// A text of clang's, with qualifiers and types as Ascend C spells them.
std::string inAscendTerms(std::string text);
std::string spell(clang::QualType type, const clang::ASTContext& context);

// Whose file a place lies in, after macros are expanded.
class Origins {
public:
    enum class Kind : uint8_t { User, DeviceApi, OtherBelay, System };

    explicit Origins(const clang::SourceManager& sources) : sources_(sources) {}

    Kind of(clang::SourceLocation place) const;
    // A system header that holds device code counts as the user's.
    Kind of(const clang::Decl& decl) const;
    bool isBelays(clang::SourceLocation place) const {
        return of(place) == Kind::DeviceApi || of(place) == Kind::OtherBelay;
    }

    // The high-level library has calls of the same names.
    bool isBasicApi(clang::SourceLocation place) const {
        return of(place) == Kind::DeviceApi &&
               sources_.getFilename(sources_.getExpansionLoc(place)).contains("belay/ascendc/");
    }

private:
    const clang::SourceManager& sources_;
    mutable llvm::DenseMap<clang::FileID, Kind> known_;
};

}  // namespace belay::plugin
