#include "compiler/plugin/template_statics.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>

namespace belay::plugin {

using namespace clang;

void TemplateStatics::note(ArrayRef<TemplateArgument> arguments) {
    for (const TemplateArgument& argument : arguments) {
        if (argument.getKind() == TemplateArgument::Pack) note(argument.getPackAsArray());
        auto* variable =
            argument.getKind() == TemplateArgument::Declaration ? dyn_cast<VarDecl>(argument.getAsDecl()) : nullptr;
        if (variable != nullptr && variable->isStaticLocal() && variable->isTemplated()) found_.insert(variable);
    }
}

void TemplateStatics::noteArgumentsOf(const Decl& instance) {
    for (const DeclContext* scope = dyn_cast<FunctionDecl>(&instance); scope != nullptr; scope = scope->getParent()) {
        if (const auto* owner = dyn_cast<ClassTemplateSpecializationDecl>(scope))
            note(owner->getTemplateArgs().asArray());
        const auto* function = dyn_cast<FunctionDecl>(scope);
        if (function != nullptr && function->getTemplateSpecializationArgs() != nullptr)
            note(function->getTemplateSpecializationArgs()->asArray());
    }
}

void TemplateStatics::moveToFileScope(ASTConsumer& generator) {
    size_t number = 0;
    for (VarDecl* variable : found_) {
        ASTContext& context = variable->getASTContext();
        variable->setDeclContext(context.getTranslationUnitDecl());
        variable->setLexicalDeclContext(context.getTranslationUnitDecl());
        variable->setDeclName(&context.Idents.get((variable->getName() + "__" + Twine(++number)).str()));
        variable->addAttr(CUDAConstantAttr::CreateImplicit(context));
        generator.HandleTopLevelDecl(DeclGroupRef(variable));
    }
}

}  // namespace belay::plugin
