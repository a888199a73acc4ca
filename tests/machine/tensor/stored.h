// Matrices in the chip's formats, written from the definitions of those formats and not with layouts.
#pragma once

#include "belay/ascendc/cross_core.h"
#include "belay/ascendc/sync.h"
#include "check/checked_device.h"
#include "tensor_api/tensor.h"

namespace belay::test {

namespace Te = AscendC::Te;
namespace At = Te::Location;
using tensor::Form;

constexpr int ceilTo(int count, int unit) { return (count + unit - 1) / unit * unit; }

struct Stored {
    Form form;
    int bits, c0, rows, columns;

    int size() const { return ceilTo(rows, 64) * ceilTo(columns, 64); }

    // Where an element lies, and where the next matrix of a batch starts.
    std::pair<int, int> place(int r, int c) const {
        const int tall = ceilTo(rows, 16);
        const int wide = ceilTo(columns, 16);
        // clang-format off
        switch (form) {
            case Form::NZ: return {c / c0 * tall * c0 + r * c0 + c % c0, tall * ceilTo(columns, c0)};
            case Form::ZN: return {r / c0 * wide * c0 + c * c0 + r % c0, wide * ceilTo(rows, c0)};
            case Form::ZZ: return {r / 16 * 16 * columns + c / 2 * 32 + r % 16 * 2 + c % 2, tall * columns};
            case Form::NN: return {c / 16 * 16 * rows + r / 2 * 32 + c % 16 * 2 + r % 2, wide * rows};
            case Form::ScaleADN: return {c / 2 * 2 * rows + r * 2 + c % 2, rows * columns};
            case Form::ScaleBND: return {r / 2 * 2 * columns + c * 2 + r % 2, rows * columns};
            case Form::DN: case Form::DNExt: case Form::ScaleBDN: return {c * rows + r, rows * columns};
            default: return {r * columns + c, rows * columns};
        }
        // clang-format on
    }

    int bitOf(int matrix, int r, int c) const { return (place(r, c).first + matrix * place(r, c).second) * bits; }

    uint64_t get(const std::byte* memory, int matrix, int r, int c) const {
        const int bit = bitOf(matrix, r, c);
        uint64_t value = 0;
        std::memcpy(&value, memory + bit / 8, (bits + 7) / 8);
        return bits == 4 ? value >> bit % 8 & 15 : value;
    }

    void set(std::byte* memory, int matrix, int r, int c, uint64_t value) const {
        const int bit = bitOf(matrix, r, c);
        if (bits == 4) value = (value & 15) << bit % 8 | (static_cast<uint64_t>(memory[bit / 8]) & 0xF0 >> bit % 8);
        std::memcpy(memory + bit / 8, &value, (bits + 7) / 8);
    }
};

template <typename Place, typename T, typename Layout>
auto tensorAt(uint64_t address, const Layout& layout) {
    return Te::MakeTensor(Te::MakeMemPtr<Place, T>(address), layout);
}

template <typename T, typename Layout>
auto inGm(const AscendC::GlobalTensor<T>& memory, const Layout& layout) {
    return Te::MakeTensor(Te::MakeMemPtr<At::GM>(const_cast<T*>(memory.GetPhyAddr())), layout);
}

// Between two copies, on every pipe.
template <typename Operation, typename... Args>
void copyAndWait(const Args&... args) {
    Te::Copy(Te::MakeCopy(Operation{}), args...);
    AscendC::PipeBarrier<PIPE_ALL>();
}

// For a cube core and its one vector core.
inline void meet() {
    AscendC::PipeBarrier<PIPE_ALL>();
    if ASCEND_IS_AIC {
        AscendC::CrossCoreSetFlag<2, PIPE_FIX>(0);
        AscendC::CrossCoreWaitFlag(1);
    } else {
        AscendC::CrossCoreSetFlag<2, PIPE_MTE3>(1);
        AscendC::CrossCoreWaitFlag(0);
    }
    AscendC::PipeBarrier<PIPE_ALL>();
}

}  // namespace belay::test
