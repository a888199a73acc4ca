// Tensors as the chip's runtime prints them.
#include <cstring>

#include "api/ascendc/debug/text.h"
#include "api/ascendc/events.h"
#include "isa/scalar/cache.h"
#include "numeric/tiny_float.h"
// Last, because it takes over the names printf and assert.
#include "belay/ascendc/dump.h"

namespace belay::device {
namespace {

template <typename T>
std::string textAt(const std::byte* at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    if constexpr (std::is_integral_v<T>) {
        return std::to_string(value);
    } else {
        return std::to_string(static_cast<float>(value));
    }
}

template <ElementType type>
std::string tinyTextAt(const std::byte* at) {
    return std::to_string(numeric::decodeTinyFloat(type, static_cast<uint8_t>(*at)));
}

struct Printable {
    ElementType type;
    const char* name;
    std::string (*text)(const std::byte*);
};

using enum ElementType;
constexpr Printable kPrintables[] = {
    {Bool, "bool", [](const std::byte* at) { return std::string(*at != std::byte{0} ? "1" : "0"); }},
    {Int8, "int8", textAt<int8_t>},
    {Uint8, "uint8", textAt<uint8_t>},
    {Int16, "int16", textAt<int16_t>},
    {Uint16, "uint16", textAt<uint16_t>},
    {Int32, "int32", textAt<int32_t>},
    {Uint32, "uint32", textAt<uint32_t>},
    {Int64, "int64", textAt<int64_t>},
    {Uint64, "uint64", textAt<uint64_t>},
    {Half, "float16", textAt<half>},
    {BFloat16, "bfloat16", textAt<bfloat16_t>},
    {Float, "float32", textAt<float>},
    {Fp8E4M3, "float8_e4m3fn", textAt<fp8_e4m3fn_t>},
    {Fp8E5M2, "float8_e5m2", textAt<fp8_e5m2_t>},
    {Fp8E8M0, "float8_e8m0", tinyTextAt<Fp8E8M0>},
    {HiFloat8, "hifloat8", tinyTextAt<HiFloat8>},
};

// By Space. Null where the chip cannot print.
constexpr chip::PerArch<std::array<const char*, kSpaceCount>> kPositions = {
    {"GM", "UB", "L1", nullptr, nullptr, "L0C"}, {"GM", "UB", "L1", nullptr, nullptr, "L0C", "BIAS", "FIXBUF"}};

// No core prints more than a mebibyte, and an element takes at least a byte of that.
constexpr uint64_t kMaxElements = uint64_t{1} << 20;

const Printable& printableOf(Core& core, ElementType type) {
    for (const Printable& printable : kPrintables) {
        if (printable.type == type) return printable;
    }
    core.unsupported(nameOf(type));
}

// Of a quantisation parameter, the fixpipe buffer keeps only the fields that the chip reads.
std::vector<std::byte> keptFields(const std::byte* first, uint64_t bytes) {
    constexpr uint64_t kKept = 0x00007FE0FFFFE0FF;
    std::vector<std::byte> kept(first, first + bytes);
    for (uint64_t i = 0; i < bytes; ++i) kept[i] &= static_cast<std::byte>(kKept >> (i % sizeof(kKept) * 8));
    return kept;
}

struct Elements {
    const Printable& printable;
    const std::byte* first;
    uint64_t count;

    std::string operator[](uint64_t i) const {
        return i < count ? printable.text(first + bytesOf(printable.type, i)) : "-";
    }
};

std::string asList(const Elements& elements) {
    constexpr uint64_t kPerLine = 30;
    std::string text = "[";
    for (uint64_t i = 0; i < std::min(elements.count, kMaxElements); ++i) {
        if (i > 0) text += i > 1 && i % kPerLine == 1 ? ", \n" : ", ";
        text += elements[i];
    }
    return text + "]\n";
}

void appendNested(std::string& text, const Elements& elements, std::span<const uint32_t> shape, uint64_t& next) {
    if (shape.empty()) {
        text += elements[next++];
        return;
    }
    text += '[';
    for (uint32_t i = 0; i < shape[0] && next < kMaxElements; ++i) {
        if (i > 0) text += shape.size() > 1 ? ",\n" : ",";
        appendNested(text, elements, shape.subspan(1), next);
    }
    text += ']';
}

std::string asNested(const Elements& elements, std::span<const uint32_t> shape) {
    std::string text;
    std::string extents;
    double size = 1;
    for (const uint32_t extent : shape) {
        extents += fmt::format("{}{}", extents.empty() ? "" : ", ", extent);
        size *= extent;
    }
    if (const auto count = static_cast<double>(elements.count); size != count) {
        text = fmt::format("shape is [{}], dumpSize is {}, {}.\n", extents, elements.count,
                           size < count ? "dumpSize is greater than shapeSize" : "data is not enough");
    }
    uint64_t next = 0;
    appendNested(text, elements, shape, next);
    return text + "\n";
}

}  // namespace

void dumpTensor(const char* api, const Operand& tensor, uint32_t label, uint32_t count,
                const AscendC::ShapeInfo* shape) {
    Core& core = Core::enter(api);
    if (tensor.space != Space::Global && !core.serves(tensor.space == Space::UB ? CoreKind::Vector : CoreKind::Cube)) {
        return;
    }
    const char* position = kPositions[core.arch().id][indexOf(tensor.space)];
    if (position == nullptr) core.unsupported(fmt::format("a tensor in {}", nameOf(tensor.space)));
    const Printable& printable = printableOf(core, tensor.type);
    std::span<const uint32_t> extents;
    if (shape != nullptr) {
        core.requireRange("shapeDim", shape->shapeDim, 0, AscendC::ShapeInfo::kMaxDims);
        extents = {shape->shape, shape->shapeDim};
    }
    for (const uint32_t extent : extents) core.requireRange("a dimension of the shape", extent, 1, UINT32_MAX);

    // The chip drains every pipe before it copies the tensor out, and reads past the scalar cache.
    barrier(core, Pipe::All);
    issueReadPastCache(core, "tensor", tensor, bytesOf(tensor.type, count));

    core.print(fmt::format("[{} Block {}] DumpTensor: desc={}, addr={:#x}, data_type={}, position={}, dump_size={}\n",
                           printedKindOf(core), core.index(), label, static_cast<uint32_t>(tensor.address),
                           printable.name, position, count));
    const std::vector<std::byte> kept =
        keptFields(core.at(tensor), tensor.space == Space::Fixpipe ? bytesOf(tensor.type, count) : 0);
    const Elements elements{printable, kept.empty() ? core.at(tensor) : kept.data(), count};
    core.print(extents.empty() ? asList(elements) : asNested(elements, extents));
}

void dumpRegister(const void* lanes, ElementType type, uint32_t capacity, uint32_t label, uint32_t count) {
    Core& core = Core::enter("asc_dump_reg");
    if (!core.serves(CoreKind::Vector)) return;
    const Printable& printable = printableOf(core, type);
    core.requireRange("dumpSize", count, 0, capacity);
    core.print(fmt::format("[{} Block {}] DumpTensor: desc={}, addr=0x0, data_type={}, position=REG, dump_size={}\n",
                           printedKindOf(core), core.index(), label, printable.name, count));
    core.print(asList({printable, static_cast<const std::byte*>(lanes), count}));
}

Operand operandAnywhere(const void* pointer, ElementType type) {
    const CoreMemory& memory = Core::enter("asc_dump").memory();
    for (size_t i = indexOf(Space::UB); i < kSpaceCount; ++i) {
        const auto space = static_cast<Space>(i);
        if (memory.capacity(space) != 0 && memory.buffer(space).surrounds(reinterpret_cast<uint64_t>(pointer))) {
            return operandAt(pointer, space, type);
        }
    }
    return operandAt(pointer, Space::Global, type);
}

void printTimeStamp(uint32_t label) {
    Core& core = Core::enter("PrintTimeStamp");
    core.print(fmt::format("descId is {}, rsv is 0, timeStamp is {}, pcPtr is {}, entry is 0.\n", label,
                           core.readSystemCounter(), core.site()));
}

}  // namespace belay::device
