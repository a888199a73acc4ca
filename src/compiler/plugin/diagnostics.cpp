#include "compiler/plugin/diagnostics.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/TextDiagnostic.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringSet.h>

#include "compiler/plugin/rewording.h"
#include "compiler/plugin_protocol.h"

namespace belay::plugin {

using namespace clang;
using Level = DiagnosticsEngine::Level;

namespace {

// Two declarations that differ only in __gm__ are one to the host and two to the device.
bool isAboutRedeclaring(unsigned id, Side side) {
    constexpr unsigned kOnHost[] = {diag::err_redefinition,
                                    diag::err_member_redeclared,
                                    diag::err_constructor_redeclared,
                                    diag::err_ovl_diff_return_type,
                                    diag::err_partial_spec_redeclared,
                                    diag::err_var_partial_spec_redeclared,
                                    diag::err_param_default_argument_redefinition,
                                    diag::err_template_param_default_arg_redefinition,
                                    diag::err_partial_spec_args_match_primary_template,
                                    diag::ext_partial_spec_not_more_specialized_than_primary};
    constexpr unsigned kOnDevice[] = {diag::err_conflicting_types, diag::err_member_decl_does_not_match};
    return side == Side::Host ? llvm::is_contained(kOnHost, id) : llvm::is_contained(kOnDevice, id);
}

// No address space tells two such definitions apart, and clang would go on to emit the second.
bool redefinesHostCode(const Diagnostic& diagnostic) {
    if (diagnostic.getID() != diag::err_redefinition || diagnostic.getArgKind(0) != DiagnosticsEngine::ak_nameddecl)
        return false;
    const auto& decl = *reinterpret_cast<const NamedDecl*>(diagnostic.getRawArg(0));
    return decl.getKind() == Decl::Var || (isa<FunctionDecl>(decl) && !decl.hasAttr<CUDADeviceAttr>());
}

bool isAboutSides(unsigned id) {
    return id == diag::err_ref_bad_target || id == diag::err_cuda_device_exceptions || id == diag::err_cuda_ovl_target;
}

bool missesMemberOfTemplate(const Diagnostic& diagnostic) {
    return (diagnostic.getID() == diag::err_no_member || diagnostic.getID() == diag::err_no_member_suggest) &&
           diagnostic.getArgKind(1) == DiagnosticsEngine::ak_declcontext &&
           reinterpret_cast<const DeclContext*>(diagnostic.getRawArg(1))->isDependentContext();
}

// Also under -Werror.
bool isWarningByNature(unsigned id) {
    return DiagnosticIDs::isBuiltinWarningOrExtension(id) && !DiagnosticIDs::isDefaultMappingAsError(id);
}

const char* leniencyFor(const Remark& remark, Side side, Preprocessor& preprocessor) {
    const auto says = [&](StringRef words) {
        return llvm::any_of(remark, [&](const StoredDiagnostic& part) { return part.getMessage().contains(words); });
    };
    const unsigned id = remark.front().getID();
    if (side != Side::Host) {
        if (id == diag::err_bad_reinterpret_cast_small_int) return leniency::kNarrowAddresses;
        const bool placesText = says("__gm__ char") || says("__ubuf__ char");
        return says("'const char[") && placesText ? leniency::kPlacedText : nullptr;
    }
    if (id == diag::err_global_call_not_config && preprocessor.isMacroDefined("ICPU_RUN_KF"))
        return leniency::kDirectCalls;
    const bool passesVoid =
        id == diag::err_init_conversion_failed
            ? says("of type 'void *'") || says("(aka 'void *')")
            : id == diag::err_ovl_no_viable_function_in_call && (says("void *') to '") || says("void *' to '"));
    return passesVoid && says("unsigned char *") ? leniency::kVoidArguments : nullptr;
}

std::string render(const Remark& remark, const CompilerInstance& compiler) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    DiagnosticOptions& format = compiler.getDiagnostics().getDiagnosticOptions();
    stream.enable_colors(format.ShowColors);
    TextDiagnostic printer(stream, compiler.getLangOpts(), &format);
    for (const StoredDiagnostic& part : remark) {
        printer.emitDiagnostic(part.getLocation(), part.getLevel(), part.getMessage(), part.getRanges(),
                               part.getFixIts());
    }
    return text;
}

std::string identityOf(const StoredDiagnostic& first) {
    if (first.getLocation().isInvalid()) return first.getMessage().str();
    // The passes may spell a type differently, but one instantiation's error is not another's.
    const StringRef what = first.getID() == 0 ? first.getMessage() : "";
    return first.getLocation().printToString(first.getLocation().getManager()) + std::to_string(first.getID()) +
           what.str();
}

bool liesInUnreadAssertion(SourceLocation place, const Preprocessor& preprocessor) {
    const SourceManager& sources = preprocessor.getSourceManager();
    while (place.isMacroID()) {
        place = sources.getImmediateExpansionRange(place).getBegin();
        SmallString<32> buffer;
        const StringRef macro = preprocessor.getSpelling(sources.getSpellingLoc(place), buffer);
        if (macro == "ASCENDC_ASSERT" || macro == "ASSERT" || macro == "KERNEL_LOG") return true;
    }
    return false;
}

}  // namespace

bool Messages::hasError() const { return llvm::any_of(list, std::mem_fn(&Message::isError)); }

void Messages::add(const Messages& more) {
    llvm::append_range(list, more.list);
    leniencies.insert(more.leniencies.begin(), more.leniencies.end());
}

Diagnostics::Diagnostics(CompilerInstance& compiler, Side side)
    : compiler_(compiler), side_(side), origins_(compiler.getSourceManager()) {}

Diagnostics& Diagnostics::install(CompilerInstance& compiler, Side side) {
    DiagnosticsEngine& engine = compiler.getDiagnostics();
    auto* diagnostics = new Diagnostics(compiler, side);
    engine.setClient(diagnostics);
    // The first comes of every address space in a cast. The others cannot tell, with half of the code skipped.
    for (const unsigned id :
         {diag::warn_type_attribute_wrong_type, diag::warn_unused_const_variable, diag::warn_unneeded_internal_decl,
          diag::warn_unused_private_field, diag::warn_kern_is_inline, diag::warn_pointer_to_int_cast,
          diag::warn_void_pointer_to_int_cast, diag::warn_kern_is_method}) {
        engine.setSeverity(id, diag::Severity::Ignored, {});
    }
    return *diagnostics;
}

bool Diagnostics::isOtherSides(const StoredDiagnostic& first, const FunctionDecl* function) const {
    if (first.getLevel() == Level::Fatal) return false;
    if (isAboutRedeclaring(first.getID(), side_) && function == nullptr) return true;
    if (side_ == Side::Host)
        return function != nullptr && isDeviceOnly(*function) && !function->hasAttr<CUDAHostAttr>();
    if (options().mixesSides() && isAboutSides(first.getID())) return true;
    if (function == nullptr) return first.getLevel() < Level::Error || isWarningByNature(first.getID());
    return !isWrittenForDevice(*function) && !origins_.isBelays(function->getLocation());
}

void Diagnostics::HandleDiagnostic(Level level, const Diagnostic& diagnostic) {
    StoredDiagnostic part = reworded(level, diagnostic);
    // Such as a failure to write the output.
    if (hasEnded_) {
        DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
        llvm::errs() << render({part}, compiler_);
        return;
    }
    if (level == Level::Note) {
        if (takesNotes_) kept_.back().push_back(std::move(part));
        return;
    }
    if (part.getID() == diag::warn_attribute_ignored ||
        part.getID() == diag::warn_attribute_ignored_for_field_of_type ||
        part.getMessage().starts_with("'belay_space' attribute")) {
        takesNotes_ = false;
        return;
    }
    const FunctionDecl* function = compiler_.hasSema() ? outermostFunction(compiler_.getSema().CurContext) : nullptr;
    takesNotes_ = (function == nullptr && redefinesHostCode(diagnostic)) || !isOtherSides(part, function);
    if (takesNotes_ && function != nullptr && side_ != Side::Host && missesMemberOfTemplate(diagnostic)) {
        takesNotes_ = !options().allows(leniency::kLateMembers);
        askFor(leniency::kLateMembers);
    }
    if (takesNotes_) return keep({std::move(part)});
    if (level < Level::Error) return;
    if (!isAboutSides(part.getID()) && !isWarningByNature(part.getID()))
        setAside_.emplace_back(function, Remark{std::move(part)});
    // Otherwise no code would be generated.
    if (!hasError_) compiler_.getDiagnostics().Reset(/*soft=*/true);
}

void Diagnostics::keep(Remark remark) {
    const bool isError = remark.front().getLevel() >= Level::Error;
    hasError_ |= isError;
    // After a header that Belay lacks, every use of it would be an error too.
    const bool isRefusal = remark.front().getID() == diag::err_pp_hash_error &&
                           origins_.of(remark.front().getLocation()) != Origins::Kind::User;
    lacksHeader_ |= isRefusal;
    if (lacksHeader_ && !isRefusal) {
        takesNotes_ = false;
        return;
    }
    kept_.push_back(std::move(remark));
}

void Diagnostics::add(Level level, SourceLocation place, const Twine& text, SourceRange range) {
    SmallVector<CharSourceRange, 1> ranges;
    if (range.isValid()) ranges.push_back(CharSourceRange::getTokenRange(range));
    StoredDiagnostic part(level, 0, text.str(), FullSourceLoc(place, compiler_.getSourceManager()), ranges, {});
    if (level != Level::Note) {
        takesNotes_ = true;
        keep({std::move(part)});
    } else if (takesNotes_) {
        kept_.back().push_back(std::move(part));
    }
}

void Diagnostics::breach(Rule rule, SourceLocation place, const Twine& text, SourceRange range) {
    const Severity severity = options().severities[rule];
    takesNotes_ = false;
    if (severity == Severity::Off ||
        (severity == Severity::Warning && compiler_.getDiagnostics().getIgnoreAllWarnings()))
        return;
    add(severity == Severity::Error ? Level::Error : Level::Warning, place, text + tagOf(rule), range);
}

void Diagnostics::error(SourceLocation place, const Twine& text) { add(Level::Error, place, text); }

void Diagnostics::note(SourceLocation place, const Twine& text) { add(Level::Note, place, text); }

void Diagnostics::askFor(const char* leniency) { adopted_.leniencies.insert(leniency); }

void Diagnostics::admitErrorsOf(const FunctionDecl* function) {
    for (auto& [owner, remark] : setAside_) {
        if ((owner == function || owner == nullptr) && !remark.empty()) keep(std::exchange(remark, {}));
    }
    takesNotes_ = false;
}

Messages Diagnostics::take() {
    Messages messages = std::exchange(adopted_, {});
    for (Remark& remark : std::exchange(kept_, {})) {
        const bool isError = remark.front().getLevel() >= Level::Error;
        if (const char* leniency = isError ? leniencyFor(remark, side_, compiler_.getPreprocessor()) : nullptr) {
            messages.leniencies.insert(leniency);
        }
        if (isError && liesInUnreadAssertion(remark.front().getLocation(), compiler_.getPreprocessor()))
            messages.leniencies.insert(leniency::kUnreadAssertions);
        std::string identity = identityOf(remark.front());
        explain(remark, origins_);
        messages.list.push_back({std::move(identity), render(remark, compiler_), isError});
    }
    takesNotes_ = false;
    return messages;
}

void Diagnostics::adopt(const Messages& messages) {
    adopted_.add(messages);
    if (!hasError_ && !messages.hasError()) return;
    // The engine has not seen the errors of other passes or of Belay's rules, and would go on to generate code.
    DiagnosticsEngine& engine = compiler_.getDiagnostics();
    IgnoringDiagConsumer silent;
    std::unique_ptr<DiagnosticConsumer> self = engine.takeClient();
    engine.setClient(&silent, /*ShouldOwnClient=*/false);
    engine.Report(engine.getCustomDiagID(Level::Error, "the source has errors"));
    engine.setClient(self.release());
    hasError_ = true;
}

void Diagnostics::EndSourceFile() {
    if (side_ != Side::Host || std::exchange(hasEnded_, true)) return;
    // clang would count the errors as made "when compiling for host".
    compiler_.getLangOpts().CUDA = false;
    const Messages messages = take();
    const unsigned limit = compiler_.getDiagnostics().getDiagnosticOptions().ErrorLimit;
    llvm::StringSet<> shown;
    for (const Message& message : messages.list) {
        if (!shown.insert(message.identity).second) continue;
        ++(message.isError ? NumErrors : NumWarnings);
        if (limit == 0 || NumErrors <= limit) llvm::errs() << message.text;
    }
    for (const std::string& leniency : messages.leniencies) {
        if (!options().allows(leniency.c_str())) llvm::errs() << compiler::kRetryWith << "allow=" << leniency << "\n";
    }
}

}  // namespace belay::plugin
