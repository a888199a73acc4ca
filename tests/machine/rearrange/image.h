// A call is tested on a picture of UB: the oracle edits one copy, the machine the other, and all bytes must agree.
#pragma once

#include <numeric>
#include <random>

#include "belay/ascendc/lanes.h"
#include "support/device.h"

namespace belay::test {

// Where the operands are.
inline constexpr uint32_t kDst = 0;
inline constexpr uint32_t kWork = 4096;
inline constexpr uint32_t kSecond = 8192;
inline constexpr uint32_t kSrc = 16384;

template <typename T>
AscendC::LocalTensor<T> ub(uint32_t address) {
    return {AscendC::TPosition::VECCALC, address, 0};
}

class Image {
public:
    explicit Image(Arch chip, size_t bytes = 28672) : arch(chip), before_(bytes) {
        for (size_t i = 0; i < bytes; i += 4) {
            const auto word = static_cast<uint32_t>(random());
            std::memcpy(&before_[i], &word, std::min(sizeof(word), bytes - i));
        }
        after_ = before_;
    }

    // The element `index` places after a byte address, before the call.
    template <typename T>
    T get(size_t address, size_t index = 0) const {
        T value;
        std::memcpy(&value, &before_.at(address + index * sizeof(T)), sizeof(T));
        return value;
    }
    template <typename T>
    void expect(size_t address, size_t index, T value) {
        std::memcpy(&after_.at(address + index * sizeof(T)), &value, sizeof(T));
    }
    template <typename T>
    void set(size_t address, size_t index, T value) {
        std::memcpy(&before_.at(address + index * sizeof(T)), &value, sizeof(T));
        expect(address, index, value);
    }
    // Multiples of `step`, at most `steps` of them from zero.
    template <typename T>
    void setNumbers(size_t address, size_t count, int steps, double step) {
        for (size_t i = 0; i < count; ++i) {
            const int whole = static_cast<int>(random() % (2 * steps + 1)) - steps;
            set(address, i, std::is_integral_v<T> ? static_cast<T>(whole) : static_cast<T>(whole * step));
        }
    }

    // The call may leave anything in the first `workBytes` of the work buffer.
    testing::AssertionResult matchesAfter(const std::function<void()>& call, size_t workBytes = 0) const {
        std::vector<uint8_t> actual;
        Device device(arch);
        device.audit = before_.size() < 65536;
        testing::AssertionResult ran = device.runs([&] {
            poke(ub<uint8_t>(0), before_);
            call();
            actual = peek(ub<uint8_t>(0), before_.size());
        });
        if (!ran) return ran;
        std::memcpy(&actual[kWork], &after_[kWork], workBytes);
        if (actual == after_) return testing::AssertionSuccess();
        const auto [got, want] = std::mismatch(actual.begin(), actual.end(), after_.begin());
        return testing::AssertionFailure() << "on dav-" << static_cast<int>(arch) << " byte " << got - actual.begin()
                                           << " is " << int{*got} << ", expected " << int{*want};
    }

    Arch arch;
    std::mt19937 random{7};

private:
    std::vector<uint8_t> before_;
    std::vector<uint8_t> after_;
};

inline bool bitAt(const Image& image, size_t address, size_t bit) {
    return ((image.get<uint8_t>(address, bit / 8) >> (bit % 8)) & 1) != 0;
}

// A mask and repeats, in each way that a call can be given them.
struct Masking {
    enum Form { Prefix, Bits, Counter } form;
    uint64_t mask[2];
    uint8_t repeatTime;

    uint32_t repeats(uint32_t lanes) const { return form == Counter ? (mask[0] + lanes - 1) / lanes : repeatTime; }
    bool isOn(uint32_t repeat, uint32_t lane, uint32_t lanes) const {
        if (form == Bits) return ((mask[lane / 64] >> (lane % 64)) & 1) != 0;
        return (form == Counter ? repeat * lanes : 0) + lane < mask[0];
    }
    // Calls visit(repeat, lane) for each lane that is on.
    void forEachLane(uint32_t lanes, const std::function<void(uint32_t, uint32_t)>& visit) const {
        for (uint32_t i = 0; i < repeats(lanes) * lanes; ++i) {
            if (isOn(i / lanes, i % lanes, lanes)) visit(i / lanes, i % lanes);
        }
    }
    // Inside the kernel.
    device::MaskArgument argument() const {
        if (form == Counter) AscendC::SetMaskCount();
        return form == Prefix ? device::MaskArgument(mask[0]) : device::MaskArgument(mask);
    }
};

inline constexpr Masking kMaskings[] = {{Masking::Prefix, {128, 0}, 3},
                                        {Masking::Prefix, {37, 0}, 2},
                                        {Masking::Bits, {0x8F00'0000'3C05'A6F2, 0x0400'0000'00FF'0031}, 3},
                                        {Masking::Counter, {203, 0}, 1}};

inline constexpr device::Strides kStrides[] = {{1, 8}, {2, 19}};

// The byte offset of a lane.
inline size_t laneAt(device::Strides strides, size_t repeat, size_t lane, size_t size) {
    return (repeat * strides.repeat + lane * size / 32 * strides.block) * 32 + lane * size % 32;
}

// Calls visit for each chip, mask and layout.
inline void sweep(const std::function<void(Arch, const Masking&, device::Strides)>& visit) {
    for (const Arch arch : kArchs) {
        for (const Masking& masking : kMaskings) {
            for (const device::Strides strides : kStrides) {
                SCOPED_TRACE(testing::Message() << "mask " << masking.mask[0] << ", block stride " << strides.block);
                visit(arch, masking, strides);
            }
        }
    }
}

}  // namespace belay::test
