// TensorTrait: an element type together with a position and a layout, as the template argument of a tensor.
#pragma once

#include "belay/ascendc/layout.h"
#include "belay/ascendc/tensor.h"

namespace AscendC {

template <typename T, TPosition pos = TPosition::GM, typename LayoutType = Layout<Shape<>, Stride<>>>
struct TensorTrait {
    static_assert(is_layout_v<LayoutType>, "the last argument of TensorTrait must be a Layout");

    using LiteType = T;
    using LiteLayoutType = LayoutType;
    static constexpr TPosition tPos = pos;

    constexpr TensorTrait(const LayoutType& layout = {}) : layout_(layout) {}

    constexpr LayoutType& GetLayout() { return layout_; }
    constexpr const LayoutType& GetLayout() const { return layout_; }
    constexpr void SetLayout(const LayoutType& layout) { layout_ = layout; }
    constexpr const auto& GetShape() const { return layout_.GetShape(); }
    constexpr const auto& GetStride() const { return layout_.GetStride(); }

private:
    LayoutType layout_;
};

template <typename T, TPosition pos, typename LayoutType>
constexpr auto MakeTensorTrait(const LayoutType& layout) {
    return TensorTrait<T, pos, LayoutType>(layout);
}

template <typename T>
struct is_tensorTrait : Std::false_type {};
template <typename T, TPosition pos, typename LayoutType>
struct is_tensorTrait<TensorTrait<T, pos, LayoutType>> : Std::true_type {};
template <typename T>
inline constexpr bool is_tensorTrait_v = is_tensorTrait<T>::value;

}  // namespace AscendC

namespace belay::device {

template <typename T, AscendC::TPosition pos, typename LayoutType>
class TraitHolder<AscendC::TensorTrait<T, pos, LayoutType>> {
    using Trait = AscendC::TensorTrait<T, pos, LayoutType>;

public:
    Trait& GetTensorTrait() { return trait_; }
    const Trait& GetTensorTrait() const { return trait_; }
    void SetTensorTrait(const Trait& trait) { trait_ = trait; }
    const LayoutType& GetLayout() const { return trait_.GetLayout(); }
    const auto& GetShape() const { return trait_.GetShape(); }
    const auto& GetStride() const { return trait_.GetStride(); }

private:
    Trait trait_;
};

}  // namespace belay::device
