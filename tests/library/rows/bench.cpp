#include "bench.h"

#include "belay/ascendc/copy.h"
#include "belay/ascendc/lanes.h"
#include "belay/ascendc/sync.h"
#include "isa/control.h"
#include "numeric/arithmetic.h"
#include "runtime/session.h"

namespace belay::test {
namespace {

using namespace AscendC;
using Bytes = std::vector<uint8_t>;

template <typename Visit>
void visitType(ElementType type, const Visit& visit) {
    const auto among = [&](auto... zeros) { ((type == kElementType<decltype(zeros)> ? visit(zeros) : void()), ...); };
    among(float{}, Half{}, BFloat16{}, int8_t{}, uint8_t{}, int16_t{}, uint16_t{}, int32_t{}, uint32_t{}, int64_t{},
          uint64_t{});
}

Bytes encoded(ElementType type, const Values& values) {
    Bytes bytes(bytesOf(type, values.size()));
    visitType(type, [&]<typename T>(T) {
        // Narrow integers wrap, which only a conversion between integers may.
        using Via = std::conditional_t<std::is_integral_v<T> && sizeof(T) < sizeof(int64_t), int64_t, double>;
        for (size_t i = 0; i < values.size(); ++i)
            reinterpret_cast<T*>(bytes.data())[i] = static_cast<T>(static_cast<Via>(values[i]));
    });
    return bytes;
}

Values decoded(ElementType type, const Bytes& bytes) {
    Values values(bytes.size() / bytesOf(type));
    visitType(type, [&]<typename T>(T) {
        for (size_t i = 0; i < values.size(); ++i)
            values[i] = static_cast<double>(reinterpret_cast<const T*>(bytes.data())[i]);
    });
    return values;
}

}  // namespace

Bench::Bench(Arch arch) : arch_(arch) { runtime::session().choose(chip::defaultSoc(arch)); }

Buffer& Bench::input(ElementType type, const Values& values) {
    buffers_.push_back({type, next_, decoded(type, encoded(type, values)), true});
    next_ += roundUp(bytesOf(type, values.size()), 32);
    return buffers_.back();
}

Buffer& Bench::random(ElementType type, size_t count, double lowest, double highest) {
    Values values(count);
    for (double& value : values) value = lowest + (highest - lowest) * static_cast<double>(random_()) / 0x1p32;
    return input(type, values);
}

Buffer& Bench::output(ElementType type, size_t count) {
    Buffer& buffer = input(type, Values(count));
    buffer.given = false;
    return buffer;
}

testing::AssertionResult Bench::runs(uint32_t temporaryBytes, const Call& call) {
    CheckedDevice device(arch_);
    device.autoSync = false;
    std::vector<GlobalTensor<uint8_t>> global;
    for (const Buffer& buffer : buffers_) global.push_back(device.upload(encoded(buffer.type, buffer.values)));
    const auto forEachBuffer = [&](const auto& visit) {
        auto copy = global.begin();
        for (Buffer& buffer : buffers_) {
            const auto bytes = static_cast<uint32_t>(copy->GetSize());
            visit(buffer, Temporary(TPosition::VECCALC, buffer.address, roundUp(bytes, 32)), *copy++,
                  DataCopyExtParams{1, bytes, 0, 0, 0});
        }
    };
    const testing::AssertionResult silent = device.isSilent([&] {
        forEachBuffer([](Buffer& buffer, const auto& local, const auto& copy, const auto& all) {
            if (buffer.given) DataCopyPad(local, copy, all, DataCopyPadExtParams<uint8_t>{});
        });
        PipeBarrier<PIPE_ALL>();
        // A routine must not depend on the mask that it finds.
        SetMaskCount();
        SetVectorMask<float, MaskMode::COUNTER>(0, 3);
        call({TPosition::VECCALC, next_, temporaryBytes});
        EXPECT_EQ(isa::controlOf(*machine::Core::running()).mask.counter, arch_ == Arch::Dav3510);
        SetMaskNorm();
        PipeBarrier<PIPE_ALL>();
        forEachBuffer(
            [](Buffer&, const auto& local, const auto& copy, const auto& all) { DataCopyPad(copy, local, all); });
    });
    forEachBuffer([](Buffer& buffer, const auto&, const auto& copy, const auto&) {
        buffer.values = decoded(buffer.type, Device::download(copy));
    });
    return silent;
}

void Bench::check(Sizes sizes, const Call& call, const std::function<void()>& verify, bool demandsBuffer) {
    const std::list<Buffer> before = buffers_;
    const uint32_t free = chip::defaultSoc(arch_).arch->ubReported - next_;
    ASSERT_LE(sizes.least, free);
    for (const uint32_t bytes : {std::min(std::max(sizes.most, sizes.least), free), demandsBuffer ? sizes.least : 0}) {
        SCOPED_TRACE(testing::Message() << bytes << " bytes of buffer");
        std::copy(before.begin(), before.end(), buffers_.begin());
        ASSERT_TRUE(runs(bytes, call));
        verify();
    }
    if (!demandsBuffer || sizes.least == 0) return;
    EXPECT_TRUE(Device(arch_).faults(Kind::Capacity, "temporary buffer", [&] {
        call({TPosition::VECCALC, next_, sizes.least - 32});
    }));
}

testing::AssertionResult Bench::refuses(Kind kind, const std::string& text, const Call& call) {
    return Device(arch_).faults(kind, text, [&] { call({TPosition::VECCALC, next_, 32768}); });
}

TensorShape shapeOf(std::initializer_list<int64_t> dims) { return TensorShape(dims); }

Values repeated(const Values& values, size_t times) {
    Values all;
    for (const double value : values) all.insert(all.end(), times, value);
    return all;
}

size_t perBlock(ElementType type) { return 32 / bytesOf(type); }

testing::AssertionResult matches(const Buffer& actual, const Values& expected, double scale) {
    const double rounding = actual.type == ElementType::Half       ? 0x1p-11
                            : actual.type == ElementType::BFloat16 ? 0x1p-8
                                                                   : 0;
    const double subnormal = actual.type == ElementType::Half ? 0x1p-25 : 0x1p-126;
    return near(actual.values, expected, 4e-6 * scale + subnormal, rounding + 4e-6);
}

}  // namespace belay::test
