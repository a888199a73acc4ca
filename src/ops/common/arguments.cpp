#include "ops/common/arguments.h"

#include "framework/overlap.h"
#include "runtime/memory.h"
#include "runtime/session.h"

namespace belay::ops {

void requireNonNull(std::initializer_list<Pointer> pointers, aclError code) {
    for (const Pointer& pointer : pointers) {
        requireOr(code, pointer.value != nullptr, "{} is null, but must not be", pointer.name);
    }
}

Argument::Argument(const char* argumentName, const Tensor& argument) : name(argumentName), tensor(argument) {
    require(framework::bitsOf(tensor.dataType) != 0, "{} has type {} ({}), but must have a numeric type", name,
            framework::nameOf(tensor.dataType), static_cast<int>(tensor.dataType));
    require(framework::elementCount(tensor.viewShape) && tensor.extentBytes(),
            "{} has shape {}, strides {}, offset {} and storage shape {}, but none may be negative and the size must "
            "fit in 63 bits",
            name, tensor.viewShape, tensor.strides, tensor.offset, tensor.storageShape);
}

void Argument::requireRank(size_t lowest, size_t highest) const {
    if (tensor.rank() >= lowest && tensor.rank() <= highest) return;
    require(false, "{} has rank {} (shape {}), but must have rank {}", name, tensor.rank(), tensor.viewShape,
            lowest == highest ? fmt::format("{}", lowest) : fmt::format("{} to {}", lowest, highest));
}

void Argument::requireType(std::span<const aclDataType> allowed) const {
    if (std::ranges::find(allowed, tensor.dataType) != allowed.end()) return;
    std::string names;
    for (const aclDataType type : allowed)
        names += fmt::format("{}{}", names.empty() ? "" : ", ", framework::nameOf(type));
    require(false, "{} has type {}, but on {} must be one of {}", name, framework::nameOf(tensor.dataType),
            currentArchitecture().name, names);
}

void Argument::requireUntiled() const {
    require(!framework::isTiled(tensor.storageFormat), "{} has the tiled storage format {}, but must be ND (2)", name,
            static_cast<int>(tensor.storageFormat));
}

void Argument::requireInsideAllocation() const {
    const auto allocation = runtime::findAllocation(tensor.data);
    if (!allocation || tensor.empty()) return;
    const uint64_t skipped = reinterpret_cast<uint64_t>(device::withoutTag(tensor.data)) - allocation->begin;
    const uint64_t available = allocation->requested - std::min(skipped, allocation->requested);
    const uint64_t needed = tensor.extentBytes().value_or(UINT64_MAX);
    require(needed <= available, "{} takes {} bytes{}, but its allocation has only {} from its address on", name,
            needed, framework::isTiled(tensor.storageFormat) ? " with its NZ padding" : "", available);
}

void Argument::requireWritable() const {
    for (size_t axis = 0; axis < tensor.rank() && !tensor.empty(); ++axis) {
        require(tensor.strides[axis] != 0 || tensor.viewShape[axis] == 1,
                "{} has strides {} for shape {}, but an output may have stride 0 only on an axis of size 1", name,
                tensor.strides, tensor.viewShape);
    }
    require(!framework::overlapsItself(tensor),
            "{} has strides {} for shape {}, but the elements of an output must not overlap", name, tensor.strides,
            tensor.viewShape);
    requireInsideAllocation();
}

const chip::Architecture& currentArchitecture() { return *runtime::currentSoc().arch; }

}  // namespace belay::ops
