#include "harness.h"

#include <cmath>

#include "belay/ascendc/copy.h"
#include "belay/ascendc/pipe.h"
#include "belay/ascendc/sync.h"
#include "check/checked_device.h"
#include "numeric/arithmetic.h"

namespace belay::test {
namespace {

using enum ElementType;
using Bytes = std::vector<uint8_t>;

uint64_t maskOf(ElementType type) { return ~uint64_t{0} >> (64 - bitsOf(type)); }

Bytes bytesOfArray(const Array& array) {
    Bytes bytes(roundUp(bytesOf(array.type, array.bits.size()), 32), 0xA5);
    for (size_t i = 0; i < array.bits.size(); ++i) {
        if (bitsOf(array.type) == 4) {
            bytes[i / 2] = static_cast<uint8_t>(i % 2 == 0 ? array.bits[i] : bytes[i / 2] | array.bits[i] << 4);
        } else {
            std::memcpy(&bytes[bytesOf(array.type, i)], &array.bits[i], bytesOf(array.type));
        }
    }
    return bytes;
}

uint64_t elementAt(const Bytes& bytes, ElementType type, size_t index) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[index * bitsOf(type) / 8], bytesOf(type));
    return bits >> (index * bitsOf(type) % 8) & maskOf(type);
}

bool isNan(ElementType type, uint64_t bits) {
    return TypeSet(Half, BFloat16, Float).contains(type) && (bits & maskOf(type) >> 1) > bitsOfValue(type, INFINITY);
}

// Copies the arrays in, calls the routine and copies them out again.
class Launch {
public:
    Launch(Device& device, const std::vector<Array>& arrays, uint32_t tmpBytes, const Routine& routine)
        : arrays_(arrays), tmpBytes_(tmpBytes), routine_(routine) {
        device.autoSync = false;
        for (const Array& array : arrays) global.push_back(device.upload(bytesOfArray(array)));
    }

    void operator()() const {
        AscendC::TPipe pipe;
        const auto allocate = [&](uint64_t bytes) {
            AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
            pipe.InitBuffer(buffer, bytes);
            return buffer.Get<uint8_t>();
        };
        Tensors tensors;
        for (size_t i = 0; i < global.size(); ++i) {
            tensors.all.push_back(allocate(global[i].GetSize()));
            tensors.types.push_back(arrays_[i].type);
            AscendC::DataCopy(tensors.all[i], global[i], global[i].GetSize());
        }
        tensors.tmp = allocate(std::max(tmpBytes_, 32U));
        tensors.tmp.SetSize(tmpBytes_);
        AscendC::SetFlag<AscendC::HardEvent::MTE2_V>(0);
        AscendC::WaitFlag<AscendC::HardEvent::MTE2_V>(0);
        routine_(tensors);
        AscendC::SetFlag<AscendC::HardEvent::V_MTE3>(0);
        AscendC::WaitFlag<AscendC::HardEvent::V_MTE3>(0);
        for (size_t i = 0; i < global.size(); ++i) AscendC::DataCopy(global[i], tensors.all[i], global[i].GetSize());
    }

    std::vector<AscendC::GlobalTensor<uint8_t>> global;

private:
    const std::vector<Array>& arrays_;
    uint32_t tmpBytes_;
    const Routine& routine_;
};

}  // namespace

Array Array::blank(ElementType type, size_t count) {
    return {type, std::vector<uint64_t>(count, 0x5A5A5A5A5A5A5A5A & maskOf(type))};
}

Array Array::counting(ElementType type, size_t count) {
    Array array{type, {}};
    for (uint64_t i = 0; i < count; ++i) array.bits.push_back((i + 1) * 0x9E3779B97F4A7C15 & maskOf(type));
    return array;
}

Array Array::of(ElementType type, const std::vector<double>& values) {
    Array array{type, {}};
    for (const double value : values) array.bits.push_back(bitsOfValue(type, value));
    return array;
}

double roundedTo(ElementType type, double value) {
    if (type == Half) return static_cast<float>(belay::Half(value));
    return type == BFloat16 ? static_cast<float>(belay::BFloat16(value)) : static_cast<float>(value);
}

uint64_t bitsOfValue(ElementType type, double value) {
    if (type == Half) return belay::Half(value).bits;
    if (type == BFloat16) return belay::BFloat16(value).bits;
    if (type == Float) return device::scalarBits(static_cast<float>(value));
    return static_cast<uint64_t>(static_cast<int64_t>(value)) & maskOf(type);
}

device::Operand Tensors::operator[](size_t index) const {
    device::Operand operand = all[index].operand();
    operand.type = types[index];
    return operand;
}

testing::AssertionResult gives(Arch arch, const std::vector<Array>& arrays, Room room, const Routine& routine,
                               const std::vector<Array>& expected) {
    const auto context = [&](testing::AssertionResult result, uint32_t tmpBytes) {
        return result << " (dav-" << static_cast<int>(arch) << ", " << nameOf(arrays[0].type) << ", buffer of "
                      << tmpBytes << ")";
    };
    for (const uint32_t tmpBytes : std::set{room.minimum, std::clamp(room.maximum, room.minimum, 1U << 17)}) {
        CheckedDevice device(arch);
        const Launch launch(device, arrays, tmpBytes, routine);
        if (const auto silent = device.isSilent(launch); !silent) return context(silent, tmpBytes);
        for (size_t k = 0; k < expected.size(); ++k) {
            const auto& [type, wanted] = expected[k];
            const Bytes bytes = Device::download(launch.global[k]);
            for (size_t i = 0; i < wanted.size(); ++i) {
                const uint64_t found = elementAt(bytes, type, i);
                if (found == wanted[i] || (isNan(type, found) && isNan(type, wanted[i]))) continue;
                return context(testing::AssertionFailure() << "element " << i << " of array " << k << " has the bits "
                                                           << found << " and not " << wanted[i],
                               tmpBytes);
            }
        }
    }
    if (room.minimum == 0) return testing::AssertionSuccess();
    return context(refuses(arch, Kind::Capacity, "temporary buffer", arrays, routine, room.minimum - 32),
                   room.minimum - 32);
}

testing::AssertionResult refuses(Arch arch, Kind kind, const std::string& text, const std::vector<Array>& arrays,
                                 const Routine& routine, uint32_t tmpBytes) {
    Device device(arch);
    device.audit = false;
    return device.faults(kind, text, Launch(device, arrays, tmpBytes, routine));
}

testing::AssertionResult passesAudit(Arch arch, const std::vector<Array>& arrays, const Routine& routine) {
    Device device(arch);
    return device.runs(Launch(device, arrays, 4096, routine));
}

const platform_ascendc::PlatformAscendC& platformOf(Arch arch) {
    return *platform_ascendc::PlatformAscendCManager::GetInstance(chip::defaultSoc(arch).name);
}

}  // namespace belay::test
