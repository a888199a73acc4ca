// BELAY_TEMPLATE_KERNEL(name) is the belay::Kernel with every instance that ASCENDC_TPL_SEL lists. It goes in a file
// that includes the kernel's source.
#pragma once

#include "belay/project/operator.h"
#include "belay/project/template_instance.h"

namespace belay::project {

constexpr uint64_t combinationCount(const TemplateArguments& selection) {
    uint64_t count = 1;
    for (size_t i = 0; i < selection.size; ++i) count *= selection.list[i].count();
    return count;
}

template <const TemplateArguments& Declared, const auto& Selections>
class TemplateKernel {
public:
    template <typename Pick>
    static Kernel make(Pick pick) {
        return make(pick, std::make_index_sequence<total()>());
    }

private:
    static constexpr uint64_t total() {
        uint64_t count = 0;
        for (const TemplateArguments& selection : Selections) count += combinationCount(selection);
        return count;
    }

    static constexpr Combination combination(uint64_t index) {
        const TemplateArguments* selection = Selections;
        while (index >= combinationCount(*selection)) index -= combinationCount(*selection++);
        return combinationIn(*selection, Declared, index);
    }

    template <uint64_t Index>
    static constexpr Combination kChoice = combination(Index);

    template <uint64_t Index, typename Pick>
    static Kernel::Instance instance(Pick pick) {
        Kernel::Instance result = Kernel::instanceOf(TemplateInstance<Declared, kChoice<Index>>::of(pick));
        result.key = encodeTilingKey(Declared, kChoice<Index>.values, Declared.size);
        result.type = kernelTypeWithId(kChoice<Index>.kernelType);
        return result;
    }

    template <typename Pick, size_t... Index>
    static Kernel make(Pick pick, std::index_sequence<Index...>) {
        return Kernel(std::vector<Kernel::Instance>{instance<Index>(pick)...});
    }
};

}  // namespace belay::project

#define BELAY_TEMPLATE_KERNEL(name)                                                                                  \
    ::belay::project::                                                                                               \
        TemplateKernel<kBelayDeclaredArguments, kBelaySelectedArguments<::belay::project::TemplateArguments>>::make( \
            BELAY_PICK_INSTANCE(name))
