#include "belay/opdev/level0.h"

#include <fmt/format.h>

#include <numeric>

#include "framework/views.h"
#include "opdev/recording.h"
#include "ops/cast/host.h"
#include "ops/weight_layout/host.h"
#include "ops/weight_layout/nz_shape.h"

namespace belay::opdev {
namespace {

using project::refuse;

// Builds the tensors and steps of one basic call.
class Level0 {
public:
    explicit Level0(aclOpExecutor* executor) : executor_(executor) {}

    template <typename Body>
    static const aclTensor* call(const char* name, aclOpExecutor* executor, const Body& body) {
        return serveWithResult(executor, [&]() -> const aclTensor* {
            const runtime::Call named(project::interned(fmt::format("{}, in {}", currentCallName(), name)));
            return body(Level0(executor));
        });
    }

    const aclTensor* view(const aclTensor* of, const Dims& shape, const Dims& strides, int64_t offset) const {
        TensorFacts facts = denseFacts(of, shape);
        facts.strides = strides;
        facts.offset = offset;
        return given(makeView(executor_, of, facts, false));
    }

    const aclTensor* inShape(const aclTensor* x, const Dims& shape) const {
        if (!isContiguous(x)) refuse("the tensor must be contiguous");
        if (framework::elementCount(shape) != framework::elementCount(x->viewShape))
            refuse("the shape [{}] cannot become [{}]", fmt::join(x->viewShape, ", "), fmt::join(shape, ", "));
        return described(x, shape);
    }

    // The memory of x as a dense tensor.
    const aclTensor* described(const aclTensor* x, const Dims& shape) const {
        const TensorFacts& facts = factsOf(x);
        const gert::Shape wanted = shapeWith(shape);
        const bool isAlready = x->contiguous() && facts.viewShape == wanted && facts.storageShape == wanted &&
                               facts.originalShape == wanted && !stateOf(x).showsStrides;
        return isAlready ? x : view(x, shape, framework::contiguousStrides(shape), x->offset);
    }

    const aclTensor* temporary(const TensorFacts& facts) const {
        return given(allocateTensor(executor_, facts, false));
    }

    const aclTensor* copy(const aclTensor* from, const aclTensor* to) const {
        if (from->dataType != to->dataType)
            refuse("{} cannot be copied to {}", framework::nameOf(from->dataType), framework::nameOf(to->dataType));
        const bool areSingle =
            framework::elementCount(from->viewShape) == 1 && framework::elementCount(to->viewShape) == 1;
        if (from->viewShape != to->viewShape && !areSingle)
            refuse("the shape [{}] cannot be copied to [{}]", fmt::join(from->viewShape, ", "),
                   fmt::join(to->viewShape, ", "));
        const bool isTiled = framework::isTiled(from->storageFormat) || framework::isTiled(to->storageFormat);
        if (isTiled && (from->storageFormat != to->storageFormat || from->storageShape != to->storageShape))
            refuse("the tensors have different formats");
        const bool areDense = isTiled || (from->contiguous() && to->contiguous());
        const auto startsInByte = [](const aclTensor* each) {
            return each->offset * framework::bitsOf(each->dataType) % 8 != 0;
        };
        if (framework::bitsOf(to->dataType) % 8 != 0 && (!areDense || startsInByte(from) || startsInByte(to)))
            refuse("elements narrower than a byte must be contiguous, and start at a whole byte");
        return step(from, to, areDense ? copyBytes : copyElements);
    }

    const aclTensor* denseCopy(const aclTensor* of) const { return copy(of, temporary(denseFacts(of, of->viewShape))); }

    const aclTensor* broadcast(const aclTensor* x, const Dims& shape) const {
        Dims strides(shape.size());
        for (size_t back = 1; back <= x->rank(); ++back) {
            const int64_t size = x->viewShape[x->rank() - back];
            if (back > shape.size() || (size != 1 && size != shape[shape.size() - back]))
                refuse("the shape [{}] does not broadcast to [{}]", fmt::join(x->viewShape, ", "),
                       fmt::join(shape, ", "));
            if (size != 1) strides[shape.size() - back] = x->strides[x->rank() - back];
        }
        return denseCopy(view(x, shape, strides, x->offset));
    }

    const aclTensor* filled(const aclTensor* like, const Dims& shape, int64_t value) const {
        aclTensor* const one = given(allocateTensor(executor_, denseFacts(like, {}), true));
        if (!convertValues(&value, ge::DT_INT64, 1, addressOf(one), factsOf(like).type))
            refuse("a tensor of {} cannot be filled", framework::nameOf(like->dataType));
        return withFormat(broadcast(one, shape), denseFacts(like, shape).viewFormat);
    }

    const aclTensor* part(const aclTensor* x, const Dims& offsets, Dims sizes) const {
        if (offsets.size() != x->rank() || sizes.size() != x->rank()) refuse("each axis needs an offset and a size");
        for (size_t axis = 0; axis < x->rank(); ++axis) {
            const int64_t rest = x->viewShape[axis] - offsets[axis];
            if (sizes[axis] == -1) sizes[axis] = rest;
            if (offsets[axis] < 0 || sizes[axis] < 0 || sizes[axis] > rest)
                refuse("axis {} has no {} elements from {} on", axis, sizes[axis], offsets[axis]);
        }
        return view(x, sizes, x->strides,
                    std::inner_product(offsets.begin(), offsets.end(), x->strides.begin(), x->offset));
    }

    const aclTensor* step(const aclTensor* in, const aclTensor* out, void (*work)(const Tensor&, const Tensor&)) const {
        Recording::of(executor_).addStep(in, out, work);
        return out;
    }

    // A format names the axes, so it goes when their number changes.
    static TensorFacts denseFacts(const aclTensor* like, const Dims& shape) {
        const TensorFacts& facts = factsOf(like);
        if (framework::isTiled(like->storageFormat) && shape != like->storageShape &&
            like->viewShape != like->storageShape)
            refuse("the tensor has the format {}", ge::GetFormatName(facts.storageFormat));
        const gert::Shape sizes = shapeWith(shape);
        const ge::Format format = shape.size() == like->rank() ? facts.storageFormat : ge::FORMAT_ND;
        return {facts.type, sizes, sizes, sizes, denseStridesOf(sizes), 0, format, format, format};
    }

    static const aclTensor* withFormat(const aclTensor* x, ge::Format format) {
        TensorFacts facts = factsOf(x);
        facts.viewFormat = facts.storageFormat = facts.originalFormat = format;
        changeFacts(x, facts);
        return x;
    }

private:
    static void copyElements(const Tensor& from, const Tensor& to) { framework::copyView(to, from); }

    static void copyBytes(const Tensor& from, const Tensor& to) {
        const auto startOf = [](const Tensor& each) { return each.offset * framework::bitsOf(each.dataType) / 8; };
        std::memmove(static_cast<std::byte*>(to.data) + startOf(to), static_cast<std::byte*>(from.data) + startOf(from),
                     *to.extentBytes() - startOf(to));
    }

    aclOpExecutor* executor_;
};

size_t axisAmong(size_t count, int64_t axis) {
    const auto limit = static_cast<int64_t>(count);
    if (axis < -limit || axis >= limit) refuse("there is no axis {} among {}", axis, count);
    return axis < 0 ? axis + limit : axis;
}

const aclTensor* squeezed(const aclTensor* x, const Dims* axes, aclOpExecutor* executor) {
    return Level0::call("SqueezeNd", executor, [&](Level0 build) {
        std::vector<bool> isNamed(given(x)->rank(), given(axes)->empty());
        for (const int64_t axis : *axes) isNamed[axisAmong(x->rank(), axis)] = true;
        Dims shape;
        for (size_t axis = 0; axis < x->rank(); ++axis) {
            if (!isNamed[axis] || x->viewShape[axis] != 1) shape.push_back(x->viewShape[axis]);
        }
        return build.inShape(x, shape);
    });
}

const aclTensor* unsqueezed(const aclTensor* x, const Dims* axes, aclOpExecutor* executor) {
    return Level0::call("UnsqueezeNd", executor, [&](Level0 build) {
        const size_t rank = given(x)->rank() + given(axes)->size();
        std::set<size_t> added;
        for (const int64_t axis : *axes) {
            if (!added.insert(axisAmong(rank, axis)).second) refuse("the axis {} is named twice", axis);
        }
        Dims shape = x->viewShape;
        for (const size_t axis : added) shape.insert(shape.begin() + static_cast<ptrdiff_t>(axis), 1);
        return build.inShape(x, shape);
    });
}

const Dims* integersIn(const aclIntArray* array) { return array != nullptr ? &array->values : nullptr; }

}  // namespace

aclnnStatus addCopy(aclOpExecutor* executor, const aclTensor* from, const aclTensor* to) {
    return serve(executor, [&] {
        const Level0 build(executor);
        build.copy(build.inShape(given(from), given(to)->viewShape), to);
    });
}

}  // namespace belay::opdev

namespace l0op {

using namespace belay::opdev;
namespace framework = belay::framework;

const aclTensor* Reshape(const aclTensor* x, const op::Shape& shape, aclOpExecutor* executor) {
    return Level0::call("Reshape", executor, [&](Level0 build) {
        Dims sizes = op::ToShapeVector(shape);
        if (const auto open = std::ranges::find(sizes, -1); open != sizes.end()) {
            *open = 1;
            *open = factsOf(given(x)).viewShape.GetShapeSize() /
                    std::max<int64_t>(framework::elementCount(sizes).value_or(1), 1);
        }
        return build.inShape(given(x), sizes);
    });
}

const aclTensor* Reshape(const aclTensor* x, const aclIntArray* shape, aclOpExecutor* executor) {
    return shape != nullptr ? Reshape(x, shapeWith(shape->values), executor) : nullptr;
}

const aclTensor* ReFormat(const aclTensor* x, const op::Format& format, aclOpExecutor* executor) {
    return Level0::call("ReFormat", executor, [&](Level0 build) {
        static const std::map<ge::Format, size_t> kRanks = {{ge::FORMAT_NCHW, 4},  {ge::FORMAT_NHWC, 4},
                                                            {ge::FORMAT_HWCN, 4},  {ge::FORMAT_NCDHW, 5},
                                                            {ge::FORMAT_NDHWC, 5}, {ge::FORMAT_DHWCN, 5}};
        const size_t rank = given(x)->rank();
        if (kRanks.contains(format) && kRanks.at(format) != rank)
            refuse("{} is not a format of {} axes", ge::GetFormatName(format), rank);
        const Dims strides = framework::contiguousStrides(x->viewShape);
        return Level0::withFormat(executor != nullptr ? build.view(x, x->viewShape, strides, x->offset) : x, format);
    });
}

const aclTensor* SqueezeNd(const aclTensor* x, const aclIntArray* axes, aclOpExecutor* executor) {
    return squeezed(x, integersIn(axes), executor);
}

const aclTensor* SqueezeNd(const aclTensor* x, int64_t axis, aclOpExecutor* executor) {
    const Dims axes = {axis};
    return squeezed(x, &axes, executor);
}

const aclTensor* UnsqueezeNd(const aclTensor* x, const aclIntArray* axes, aclOpExecutor* executor) {
    return unsqueezed(x, integersIn(axes), executor);
}

const aclTensor* UnsqueezeNd(const aclTensor* x, int64_t axis, aclOpExecutor* executor) {
    const Dims axes = {axis};
    return unsqueezed(x, &axes, executor);
}

const aclTensor* PickViewAsContiguous(const aclTensor* x, aclOpExecutor* executor) {
    return Level0::call("PickViewAsContiguous", executor, [&](Level0 build) {
        if (!op::CanPickViewAsContiguous(given(x))) refuse("the elements are not dense in any order");
        return build.described(x, x->viewShape);
    });
}

const aclTensor* Contiguous(const aclTensor* x, aclOpExecutor* executor) {
    return Level0::call("Contiguous", executor, [&](Level0 build) {
        if (framework::isTiled(given(x)->storageFormat)) return x;
        return x->contiguous() ? build.described(x, x->viewShape) : build.denseCopy(x);
    });
}

const aclTensor* ViewCopy(const aclTensor* x, const aclTensor* y, aclOpExecutor* executor) {
    return Level0::call("ViewCopy", executor, [&](Level0 build) {
        if (storageOf(given(y)).isTemporary) refuse("the target is a temporary");
        const bool areSame = &storageOf(given(x)) == &storageOf(y) && x->offset == y->offset &&
                             x->strides == y->strides && x->viewShape == y->viewShape && x->dataType == y->dataType;
        return areSame ? y : build.copy(x, y);
    });
}

const aclTensor* ReViewToOut(const aclTensor* x, const aclTensor* y, aclOpExecutor* executor) {
    return Level0::call("ReViewToOut", executor, [&](Level0 build) {
        if (!op::CanPickViewAsContiguous(given(y))) refuse("the target's elements are not dense in any order");
        build.copy(given(x), build.described(y, y->viewShape));
        return y;
    });
}

const aclTensor* TensorMove(const aclTensor* x, const aclTensor* y, aclOpExecutor* executor) {
    return addCopy(executor, x, y) == ACLNN_SUCCESS ? y : nullptr;
}

const aclTensor* Cast(const aclTensor* x, op::DataType type, aclOpExecutor* executor) {
    return Level0::call("Cast", executor, [&](Level0 build) {
        const ge::DataType from = factsOf(given(x)).type;
        if (from == type) return x;
        for (const ge::DataType each : {from, type}) {
            const bool isPlain = op::IsRealNumberType(each) || op::IsComplexType(each) || each == ge::DT_BOOL;
            if (!isPlain && (each != ge::DT_INT4 || each == from))
                refuse("{} cannot be cast to {}", ge::GetDataTypeName(from), ge::GetDataTypeName(type));
        }
        TensorFacts facts = Level0::denseFacts(x, x->viewShape);
        facts.type = type;
        return build.step(x, build.temporary(facts), belay::ops::castOnHost);
    });
}

const aclTensor* Transpose(const aclTensor* x, const aclIntArray* order, aclOpExecutor* executor) {
    return Level0::call("Transpose", executor, [&](Level0 build) {
        Dims shape;
        Dims strides;
        std::set<size_t> seen;
        for (const int64_t named : given(order)->values) {
            const size_t axis = *seen.insert(axisAmong(given(x)->rank(), named)).first;
            shape.push_back(x->viewShape[axis]);
            strides.push_back(x->strides[axis]);
        }
        if (seen.size() != given(x)->rank() || shape.size() != seen.size())
            refuse("[{}] is not an order of {} axes", fmt::join(order->values, ", "), x->rank());
        return build.denseCopy(build.view(x, shape, strides, x->offset));
    });
}

const aclTensor* Slice(const aclTensor* x, const aclIntArray* offsets, const aclIntArray* sizes,
                       aclOpExecutor* executor) {
    return Level0::call("Slice", executor, [&](Level0 build) {
        return build.denseCopy(build.part(given(x), given(offsets)->values, given(sizes)->values));
    });
}

const aclTensor* Pad(const aclTensor* x, const aclTensor* paddings, aclOpExecutor* executor) {
    return Level0::call("Pad", executor, [&](Level0 build) {
        Dims widths(2 * given(x)->rank());
        const Storage& constant = storageOf(given(paddings));
        if (constant.hostValues.size() != widths.size() * aclDataTypeSize(paddings->dataType) ||
            !convertValues(constant.hostValues.data(), factsOf(paddings).type, widths.size(), widths.data(),
                           ge::DT_INT64))
            refuse("the paddings must be a constant with two numbers for each axis");
        Dims shape = x->viewShape;
        Dims before(x->rank());
        for (size_t axis = 0; axis < x->rank(); ++axis)
            shape[axis] += (before[axis] = widths[2 * axis]) + widths[2 * axis + 1];
        const aclTensor* const padded = build.filled(x, shape, 0);
        build.copy(x, build.part(padded, before, x->viewShape));
        return padded;
    });
}

const aclTensor* BroadcastTo(const aclTensor* x, const aclIntArray* shape, aclOpExecutor* executor) {
    return Level0::call("BroadcastTo", executor,
                        [&](Level0 build) { return build.broadcast(given(x), given(shape)->values); });
}

// `shape` holds that of y, for the kernel.
const aclTensor* BroadcastTo(const aclTensor* x, const aclTensor* y, const aclTensor* /*shape*/,
                             aclOpExecutor* executor) {
    return Level0::call("BroadcastTo", executor,
                        [&](Level0 build) { return build.copy(build.broadcast(given(x), given(y)->viewShape), y); });
}

const aclTensor* Expand(const aclTensor* x, const aclIntArray* shape, aclOpExecutor* executor) {
    return Level0::call("Expand", executor, [&](Level0 build) {
        Dims sizes = given(shape)->values;
        for (size_t back = 1; back <= std::min(given(x)->rank(), sizes.size()); ++back) {
            int64_t& size = sizes[sizes.size() - back];
            if (size == -1) size = x->viewShape[x->rank() - back];
        }
        return build.broadcast(x, sizes);
    });
}

// `dims` holds the same numbers as `shape`, for the kernel.
const aclTensor* Fill(const aclTensor* /*dims*/, const aclTensor* value, const aclIntArray* shape,
                      aclOpExecutor* executor) {
    return Level0::call("Fill", executor, [&](Level0 build) {
        return build.broadcast(build.inShape(given(value), {}), given(shape)->values);
    });
}

const aclTensor* ZerosLike(const aclTensor* x, aclOpExecutor* executor) {
    return Level0::call("ZerosLike", executor, [&](Level0 build) { return build.filled(x, given(x)->viewShape, 0); });
}

const aclTensor* OnesLike(const aclTensor* x, aclOpExecutor* executor) {
    return Level0::call("OnesLike", executor, [&](Level0 build) { return build.filled(x, given(x)->viewShape, 1); });
}

const aclTensor* TransData(const aclTensor* x, op::Format format, int64_t groups, aclOpExecutor* executor) {
    return Level0::call("TransData", executor, [&](Level0 build) {
        TensorFacts facts = factsOf(given(x));
        if (facts.storageFormat == format) return x;
        const bool packs = facts.storageFormat == ge::FORMAT_ND && format == ge::FORMAT_FRACTAL_NZ;
        const bool unpacks = facts.storageFormat == ge::FORMAT_FRACTAL_NZ && format == ge::FORMAT_ND;
        if ((!packs && !unpacks) || groups > 1 || x->rank() < 2 || framework::bitsOf(x->dataType) % 8 != 0)
            refuse("Belay converts only matrices of whole bytes between ND and FRACTAL_NZ, not {} to {}",
                   ge::GetFormatName(facts.storageFormat), ge::GetFormatName(format));
        const Dims packed = belay::ops::nzShapeOf(x->viewShape, belay::ops::fractalColumnsOf(x->dataType));
        if (unpacks && x->storageShape != packed) refuse("the storage does not have the NZ shape of the view");
        facts.originalShape = facts.viewShape;
        facts.storageShape = packs ? shapeWith(packed) : facts.viewShape;
        facts.strides = denseStridesOf(facts.viewShape);
        facts.offset = 0;
        facts.viewFormat = facts.originalFormat = ge::FORMAT_ND;
        facts.storageFormat = format;
        return build.step(x, build.temporary(facts), packs ? belay::ops::packNzOnHost : belay::ops::unpackNzOnHost);
    });
}

}  // namespace l0op
