// A tensor of this API is a pointer and a layout. It owns nothing.
#pragma once

#include "belay/tensor/pointer.h"
#include "belay/tensor/slice.h"

namespace AscendC {

template <typename T>
class GlobalTensor;
template <typename T>
class LocalTensor;

template <typename EngineType, typename LayoutType>
struct TensorAttribute {};

}  // namespace AscendC

namespace belay::tensor {

template <typename Engine, typename Layout>
constexpr auto tensorOf(const Engine& engine, const Layout& layout) {
    using Attribute = AscendC::TensorAttribute<Engine, Layout>;
    return std::conditional_t<std::is_same_v<Te::GetMemLocation<Engine>, At::GM>, AscendC::GlobalTensor<Attribute>,
                              AscendC::LocalTensor<Attribute>>(engine, layout);
}

}  // namespace belay::tensor

namespace AscendC::Te {

using AscendC::TensorAttribute;

template <typename EngineType, typename LayoutType>
struct BaseTensor {
    using engineType = EngineType;
    using layoutType = LayoutType;
    using iterator = typename EngineType::iterator;
    using elementType = typename EngineType::elementType;
    using valueType = typename EngineType::valueType;
    using reference = typename EngineType::reference;
    static constexpr int rank = LayoutType::rank;

    constexpr BaseTensor(const EngineType& engine = {}, const LayoutType& layout = {})
        : engine_(engine), layout_(layout) {}

    constexpr const BaseTensor& Tensor() const { return *this; }
    constexpr EngineType& Engine() { return engine_; }
    constexpr const EngineType& Engine() const { return engine_; }
    constexpr iterator& Data() { return engine_.Begin(); }
    constexpr const iterator& Data() const { return engine_.Begin(); }
    constexpr const LayoutType& Layout() const { return layout_; }
    constexpr auto Shape() const { return layout_.Shape(); }
    constexpr auto Stride() const { return layout_.Stride(); }
    constexpr auto Size() const { return layout_.Size(); }
    constexpr auto Capacity() const { return layout_.Capacity(); }

    template <typename CoordType>
    constexpr reference operator[](const CoordType& coord) const {
        return Data()[layout_(coord)];
    }

    // From the coordinate to the end.
    template <typename CoordType>
    constexpr auto operator()(const CoordType& coord) const {
        return belay::tensor::tensorOf(engine_ + layout_(coord), belay::tensor::remainder(layout_, coord));
    }
    template <typename First, typename Second, typename... Others>
    constexpr auto operator()(const First& first, const Second& second, const Others&... others) const {
        return (*this)(Te::MakeCoord(first, second, others...));
    }

    template <typename CoordType, typename Wanted>
    constexpr auto Slice(const CoordType& coord, const Wanted& wanted) const {
        return belay::tensor::tensorOf(engine_ + layout_(coord), belay::tensor::sliced(layout_, coord, wanted));
    }

private:
    EngineType engine_;
    LayoutType layout_;
};

}  // namespace AscendC::Te

namespace AscendC {

template <typename EngineType, typename LayoutType>
class GlobalTensor<TensorAttribute<EngineType, LayoutType>> : public Te::BaseTensor<EngineType, LayoutType> {
public:
    constexpr GlobalTensor(const EngineType& engine = {}, const LayoutType& layout = {})
        : Te::BaseTensor<EngineType, LayoutType>(engine, layout) {}

    constexpr void SetL2CacheHint(Te::CacheMode mode) { this->Engine().SetCacheMode(mode); }
};

template <typename EngineType, typename LayoutType>
class LocalTensor<TensorAttribute<EngineType, LayoutType>> : public Te::BaseTensor<EngineType, LayoutType> {
public:
    constexpr LocalTensor(const EngineType& engine = {}, const LayoutType& layout = {})
        : Te::BaseTensor<EngineType, LayoutType>(engine, layout) {}
};

}  // namespace AscendC

namespace AscendC::Te {

template <typename T>
struct IsAttrTensor : Std::false_type {};
template <template <typename> class Kind, typename EngineType, typename LayoutType>
struct IsAttrTensor<Kind<TensorAttribute<EngineType, LayoutType>>> : Std::true_type {};
template <typename T>
inline constexpr bool IsAttrTensorV = IsAttrTensor<Std::remove_cvref_t<T>>::value;

template <typename Place, typename Pointer, typename... Parts>
constexpr auto MakeTensor(const HardwareMemPtr<Place, Pointer>& pointer, const Layout<Parts...>& layout) {
    return belay::tensor::tensorOf(ViewEngine<HardwareMemPtr<Place, Pointer>>(pointer), layout);
}

template <typename Place, typename Pointer, typename ShapeType, typename StrideType>
constexpr auto MakeTensor(const HardwareMemPtr<Place, Pointer>& pointer, const ShapeType& shape,
                          const StrideType& stride) {
    return MakeTensor(pointer, Te::MakeLayout(shape, stride));
}

template <typename... Parts, typename CoordType, typename Wanted>
constexpr auto Slice(const BaseTensor<Parts...>& tensor, const CoordType& coord, const Wanted& wanted) {
    return tensor.Slice(coord, wanted);
}

template <size_t first, size_t... others, typename... Parts>
constexpr auto Squeeze(const BaseTensor<Parts...>& tensor) {
    return belay::tensor::tensorOf(tensor.Engine(), Squeeze<first, others...>(tensor.Layout()));
}

template <typename Marks, typename... Parts>
constexpr auto Squeeze(const BaseTensor<Parts...>& tensor, const Marks& marks) {
    return belay::tensor::tensorOf(tensor.Engine(), Squeeze(tensor.Layout(), marks));
}

}  // namespace AscendC::Te

namespace belay::tensor {

template <typename Extent, typename Step>
constexpr Mode modeOf(Extent extent, Step step) {
    return {static_cast<int64_t>(extent), static_cast<int64_t>(step)};
}

template <typename Shape, typename Stride, size_t... modes>
constexpr void describeImage(View& view, const Shape& shape, const Stride& stride,
                             std::index_sequence<modes...> /*modes*/) {
    ((view.modes[modes] = modeOf(std::get<modes>(shape), std::get<modes>(stride))), ...);
}

template <typename Shape, typename Stride>
constexpr void describeMatrix(View& view, const Shape& shape, const Stride& stride) {
    const auto& [rows, columns] = shape;
    const auto& [rowStep, columnStep] = stride;
    if constexpr (kLeaves<Shape> == 2) {
        view.modes[kOuterRows] = modeOf(rows, rowStep);
        view.modes[kOuterColumns] = modeOf(columns, columnStep);
    } else if constexpr (kLeaves<Shape> == 4) {
        view.modes[kInnerRows] = modeOf(std::get<0>(rows), std::get<0>(rowStep));
        view.modes[kOuterRows] = modeOf(std::get<1>(rows), std::get<1>(rowStep));
        view.modes[kInnerColumns] = modeOf(std::get<0>(columns), std::get<0>(columnStep));
        view.modes[kOuterColumns] = modeOf(std::get<1>(columns), std::get<1>(columnStep));
    } else {
        view.batched = true;
        view.modes[kBatch] = modeOf(std::get<0>(shape), std::get<0>(stride));
        describeMatrix(view, std::get<1>(shape), std::get<1>(stride));
    }
}

template <typename Engine, typename Layout>
View viewOf(const Te::BaseTensor<Engine, Layout>& tensor) {
    constexpr Form kForm = Anatomy<Layout>::kForm;
    View view = {addressOf(tensor.Data()),
                 kTypeOf<typename Engine::elementType>,
                 kForm,
                 false,
                 tensor.Engine().GetCacheMode(),
                 {}};
    if constexpr (isImage(kForm)) {
        describeImage(view, tensor.Shape(), tensor.Stride(), std::make_index_sequence<Layout::rank>{});
    } else {
        describeMatrix(view, tensor.Shape(), tensor.Stride());
    }
    return view;
}

}  // namespace belay::tensor
