// Each copy takes a slice from within a larger tensor, and every element must arrive where its format says.
#include "stored.h"

namespace belay::test {
namespace {

struct Cut {
    int rows, columns;  // of the source
    int top, left, height, width;
    int matrices = 1;
};

struct End {
    Stored stored;
    Space space;
};

template <typename Place>
constexpr Space kSpaceOf = std::is_same_v<Place, At::L0ScaleA>   ? Space::L0AMx
                           : std::is_same_v<Place, At::L0ScaleB> ? Space::L0BMx
                                                                 : bufferOf(tensor::Memory<Place>::kSpace);

void expectMoved(const End& to, const End& from, const Cut& cut, const std::function<void(uint64_t, uint64_t)>& copy) {
    Device device(Arch::Dav3510, KernelType::Mixed1To1);
    device.audit = false;
    const auto bytesOf = [&](const End& end) { return end.stored.size() * cut.matrices * end.stored.bits / 8; };
    const auto global = device.upload(std::vector<uint8_t>(std::max(bytesOf(to), bytesOf(from))));
    // On chip the source starts at 0. The destination lies after it if they share a buffer.
    const auto addressOf = [&](const End& end) -> uint64_t {
        if (end.space == Space::Global) return reinterpret_cast<uint64_t>(global.GetPhyAddr());
        return &end == &to && to.space == from.space ? bytesOf(from) : 0;
    };
    const auto memoryOf = [&](const End& end) -> std::byte* {
        if ((end.space == Space::UB) != (g_coreType == AscendC::AIV)) return nullptr;
        return end.space == Space::Global ? reinterpret_cast<std::byte*>(addressOf(end))
                                          : onChip(end.space, addressOf(end), std::min(bytesOf(end), 4096));
    };
    const auto valueAt = [&](int matrix, int r, int c) {
        return ((matrix * 977 + r) * 1009ULL + c + 1) * 0x9E3779B97F4A7C15ULL >> (64 - from.stored.bits);
    };
    int right = 0;
    ASSERT_TRUE(device.runs([&] {
        if (std::byte* memory = memoryOf(from)) {
            if (from.space != Space::Global) onChip(from.space, 0, bytesOf(from));
            for (int i = 0; i < cut.matrices * cut.rows * cut.columns; ++i) {
                const int matrix = i / cut.columns / cut.rows, r = i / cut.columns % cut.rows, c = i % cut.columns;
                from.stored.set(memory, matrix, r, c, valueAt(matrix, r, c));
            }
        }
        meet();
        copy(addressOf(to), addressOf(from));
        meet();
        const std::byte* memory = memoryOf(to);
        for (int i = 0; memory != nullptr && i < cut.matrices * cut.height * cut.width; ++i) {
            const int matrix = i / cut.width / cut.height, r = i / cut.width % cut.height, c = i % cut.width;
            right += to.stored.get(memory, matrix, r, c) == valueAt(matrix, cut.top + r, cut.left + c);
        }
    }));
    EXPECT_EQ(right, cut.matrices * cut.height * cut.width);
}

template <tensor::Path path, typename Operation, typename To, typename From, typename T, bool batched = false>
void expectCopy(const char* name, const Cut& cut) {
    SCOPED_TRACE(name);
    using Ends = tensor::Ends<path>;
    constexpr int kBits = bitsOf(kElementType<T>);
    constexpr int kC0 = std::is_same_v<T, fp8_e8m0_t> ? 2 : tensor::leavesL0C(path) ? 16 : 256 / kBits;
    const End to = {{tensor::kFormOf<To>, kBits, kC0, cut.height, cut.width}, kSpaceOf<typename Ends::To>};
    const End from = {{tensor::kFormOf<From>, kBits, kC0, cut.rows, cut.columns}, kSpaceOf<typename Ends::From>};
    expectMoved(to, from, cut, [&](uint64_t dst, uint64_t src) {
        const auto corner = Te::MakeCoord(cut.top, cut.left);
        const auto extents = Te::MakeShape(cut.height, cut.width);
        const auto copy = [&](const auto& coord, const auto& shape, auto... count) {
            const auto whole = Te::MakeFrameLayout<From, kC0>(count..., cut.rows, cut.columns);
            copyAndWait<Operation>(
                tensorAt<typename Ends::To, T>(dst, Te::MakeFrameLayout<To, kC0>(count..., cut.height, cut.width)),
                tensorAt<typename Ends::From, T>(src, whole).Slice(coord, shape));
        };
        if constexpr (batched) {
            copy(Te::MakeCoord(0, corner), Te::MakeShape(cut.matrices, extents), cut.matrices);
        } else {
            copy(corner, extents);
        }
    });
}

#define COPY_AS(batched, path, from, to, T, ...)                                                        \
    expectCopy<tensor::Path::path, Te::Copy##path, Te::to##LayoutPtn, Te::from##LayoutPtn, T, batched>( \
        #path " " #from " to " #to " of " #T, {__VA_ARGS__})
#define COPY(...) COPY_AS(false, __VA_ARGS__)
#define BATCH(...) COPY_AS(true, __VA_ARGS__)

TEST(TensorCopy, IntoL1) {
    COPY(GM2L1, NDExt, NZ, half, 50, 70, 3, 5, 37, 41);
    COPY(GM2L1, NDExt, NZ, fp4x2_e2m1_t, 50, 200, 3, 6, 37, 130);
    COPY(GM2L1, DNExt, NZ, int8_t, 50, 70, 3, 5, 37, 41);
    COPY(GM2L1, ND, ZN, float, 50, 70, 3, 5, 37, 41);
    BATCH(GM2L1, DN, ZN, half, 50, 70, 3, 5, 37, 41, 3);
    COPY(GM2L1, NZ, NZ, half, 64, 80, 16, 32, 40, 35);
    BATCH(GM2L1, ZN, ZN, int8_t, 64, 80, 0, 16, 64, 35, 2);
    COPY(GM2L1, NDExt, NDExt, float, 9, 70, 3, 5, 4, 24);
    COPY(GM2L1, NDExt, NDExt, float, 9, 70, 3, 5, 1, 21);
    BATCH(GM2L1, ND, ND, half, 4, 16, 1, 0, 2, 16, 3);
}

TEST(TensorCopy, OfScales) {
    COPY(GM2L1, ScaleAND, ZZ, fp8_e8m0_t, 50, 14, 3, 4, 37, 6);
    BATCH(GM2L1, ScaleADN, ZZ, fp8_e8m0_t, 50, 14, 3, 4, 37, 6, 2);
    COPY(GM2L1, ScaleBND, NN, fp8_e8m0_t, 14, 50, 4, 3, 6, 37);
    COPY(GM2L1, ScaleBDN, NN, fp8_e8m0_t, 14, 50, 4, 3, 6, 37);
    BATCH(GM2L1, NN, NN, fp8_e8m0_t, 14, 64, 4, 16, 6, 37, 2);
    COPY(L12L0ScaleA, ZZ, ZZ, fp8_e8m0_t, 64, 14, 16, 4, 37, 6);
    BATCH(L12L0ScaleB, NN, NN, fp8_e8m0_t, 14, 64, 4, 16, 6, 37, 2);
}

TEST(TensorCopy, OutOfL1) {
    COPY(L12L0A, NZ, NZ, half, 64, 96, 16, 32, 40, 50);
    COPY(L12L0A, ZN, NZ, float, 64, 96, 16, 32, 40, 48);
    COPY(L12L0A, ZN, NZ, int8_t, 128, 128, 32, 32, 64, 70);
    // Half of the last square of fractals lies outside the destination.
    COPY(L12L0A, ZN, NZ, int8_t, 128, 128, 32, 32, 40, 70);
    BATCH(L12L0B, ZN, ZN, half, 48, 64, 0, 16, 48, 40, 2);
    BATCH(L12L0B, NZ, ZN, half, 64, 96, 16, 32, 40, 50, 2);
    COPY(L12L0B, NZ, ZN, fp4x2_e1m2_t, 192, 192, 64, 64, 128, 80);
    COPY(L12BT, NDExt, NDExt, float, 2, 80, 1, 8, 1, 41);
    COPY(L12FB, NDExt, NDExt, uint64_t, 2, 80, 1, 8, 1, 41);
    COPY(L12UB, DN, DN, half, 80, 9, 16, 2, 48, 5);
    COPY(L12UB, NZ, NZ, float, 64, 40, 16, 8, 32, 24);
}

TEST(TensorCopy, OutOfL0C) {
    COPY(L0C2GM, NZ, NDExt, int32_t, 64, 80, 16, 16, 37, 41);
    BATCH(L0C2GM, NZ, DN, int32_t, 64, 80, 16, 16, 37, 41, 2);
    BATCH(L0C2GM, NZ, NZ, int32_t, 48, 32, 0, 0, 48, 32, 2);
    BATCH(L0C2UB, NZ, ND, int32_t, 64, 80, 16, 16, 37, 40, 2);
    COPY(L0C2L1, NZ, NZ, int32_t, 64, 80, 16, 16, 32, 48);
}

TEST(TensorCopy, OnTheVectorCore) {
    COPY(GM2UB, NDExt, NDExt, half, 9, 70, 3, 5, 4, 48);
    COPY(GM2UB, ZN, ZN, int8_t, 96, 80, 32, 16, 64, 48);
    COPY(UB2GM, DNExt, DNExt, float, 40, 9, 8, 2, 21, 5);
    COPY(UB2L1, NZ, NZ, half, 64, 80, 16, 32, 32, 48);
    COPY(UB2L1, NDExt, NDExt, half, 9, 80, 3, 16, 4, 48);
    COPY(UB2UB, NDExt, NDExt, half, 9, 80, 3, 16, 1, 48);
}

auto rowMajor(int rows, int columns) { return Te::MakeFrameLayout<Te::NDExtLayoutPtn>(rows, columns); }
auto inFractals(int rows, int columns) { return Te::MakeFrameLayout<Te::NZLayoutPtn>(rows, columns); }

TEST(TensorCopy, MistakesAreReportedUnderItsName) {
    CheckedDevice device(Arch::Dav3510, KernelType::Cube);
    const auto a = device.upload(std::vector<half>(20 * 32, half(1)));
    const auto l1 = tensorAt<At::L1, half>(0, inFractals(32, 32));
    EXPECT_TRUE(device.faults(Kind::OutOfBounds, "CopyGM2L1",
                              [&] { copyAndWait<Te::CopyGM2L1>(l1, inGm(a, rowMajor(32, 32))); }));
    EXPECT_TRUE(device.faults(Kind::BadParameter, "the number of panels", [&] {
        copyAndWait<Te::CopyL12L0A>(tensorAt<At::L0A, half>(0, inFractals(16, 4096)), l1);
    }));
    EXPECT_TRUE(device.needsRepair(Kind::Race, Severity::Error, "CopyL12L0A", [&](bool repaired) {
        Te::Copy(Te::MakeCopy(Te::CopyGM2L1{}), l1, inGm(a, rowMajor(16, 32)));
        if (repaired) AscendC::PipeBarrier<PIPE_ALL>();
        copyAndWait<Te::CopyL12L0A>(tensorAt<At::L0A, half>(0, inFractals(16, 32)), l1);
    }));
    EXPECT_TRUE(Device(Arch::Dav3510).faults(Kind::Unsupported, "strides as gaps", [&] {
        copyAndWait<Te::CopyUB2UB>(tensorAt<At::UB, half>(0, rowMajor(2, 16)),
                                   tensorAt<At::UB, half>(512, rowMajor(2, 16)));
    }));
}

}  // namespace
}  // namespace belay::test
