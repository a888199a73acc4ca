// Arange and PhiloxRandom.
#include "belay/library/sequence.h"

#include <array>

#include "api/ascendc/events.h"
#include "belay/ascendc/vector_fill.h"
#include "isa/moves.h"
#include "library/shape/rearrange.h"
#include "numeric/arithmetic.h"

namespace belay::device {
namespace {

using namespace library;
using namespace isa;
using enum ElementType;

// The scalar unit writes the first block, and the rest is whole blocks. The other way starts from a whole repeat.
constexpr chip::PerArch<bool> kStartsInScalarUnit{true, false};

// Scalars are bits here, because a double cannot hold every int64_t.
void applyBits(VectorOp op, const Operand& dst, const Operand& src, uint64_t bits, uint64_t count) {
    compute(op, {"", firstLanes(static_cast<int64_t>(count)), {}, {}, bits}, dst, src);
    settle();
}

// first + step * times, in the arithmetic of the scalar unit.
uint64_t termOf(ElementType type, uint64_t first, uint64_t step, uint64_t times) {
    if (type != Half && type != Float) return (first + step * times) & (~uint64_t{0} >> (64 - bitsOf(type)));
    const auto valueOf = [&](uint64_t bits) {
        return type == Half ? static_cast<float>(std::bit_cast<belay::Half>(static_cast<uint16_t>(bits)))
                            : std::bit_cast<float>(static_cast<uint32_t>(bits));
    };
    return bitsAs(type, valueOf(first) + valueOf(step) * static_cast<float>(times));
}

// Each stretch is the one before plus a constant, so floats gather rounding errors as they do on the chip. Integers
// have none, and can double the stretch.
void extend(const Operand& dst, uint64_t step, uint64_t known, uint64_t count) {
    const bool exact = dst.type != Half && dst.type != Float;
    for (uint64_t done = known, stretch = known; done < count; done += stretch) {
        if (exact) stretch = done;
        applyBits(VectorOp::Adds, from(dst, done), from(dst, done - stretch), termOf(dst.type, 0, step, stretch),
                  std::min(stretch, count - done));
    }
}

using Words = std::array<uint32_t, 4>;
using Counter = __uint128_t;

struct Generator {
    Words counter;
    uint32_t key[2];
    uint32_t rounds;
    AscendC::PhiloxRandomParams shape;
};

// Philox 4x32, of Salmon, Moraes, Dror and Shaw.
Words philoxOf(Words x, uint32_t key0, uint32_t key1, uint32_t rounds) {
    for (uint32_t round = 0; round < rounds; ++round, key0 += 0x9E3779B9, key1 += 0xBB67AE85) {
        const uint64_t low = uint64_t{0xD2511F53} * x[0];
        const uint64_t high = uint64_t{0xCD9E8D57} * x[2];
        x = {static_cast<uint32_t>(high >> 32) ^ x[1] ^ key0, static_cast<uint32_t>(high),
             static_cast<uint32_t>(low >> 32) ^ x[3] ^ key1, static_cast<uint32_t>(low)};
    }
    return x;
}

void executePhilox(const Instruction& instruction, Core& core) {
    const auto& [counter, key, rounds, shape] = instruction.parameters<Generator>();
    const bool fractions = instruction.region(0).type == Float;
    uint32_t* next = core.at<uint32_t>(instruction.region(0));
    for (uint64_t row = 0; row < shape.row; ++row) {
        for (uint64_t column = 0; column < shape.column; column += 4) {
            const Counter now = std::bit_cast<Counter>(counter) + (row * shape.stride + column) / 4;
            Words words = philoxOf(std::bit_cast<Words>(now), key[0], key[1], rounds);
            for (uint32_t& word : words) {
                if (fractions) word = std::bit_cast<uint32_t>(static_cast<float>(word & 0x7FFFFF) * 0x1p-23F);
            }
            next = std::copy_n(words.begin(), std::min<uint64_t>(4, shape.column - column), next);
        }
    }
}

// On the chip this is a loop over registers that never reads UB.
constexpr Operation kPhilox{.name = "PhiloxRandom", .cost = CostClass::Random, .execute = executePhilox};

}  // namespace

void progression(const char* api, const Operand& dst, uint64_t first, uint64_t step, int32_t count) {
    constexpr TypeSet kTypes{Int16, Half, Int32, Float};
    const Call call(api);
    if (!call.runsHere()) return;
    Core& core = call.core();
    core.requireType(dst.type, {kTypes, kTypes | TypeSet(Int64)});
    core.requireRange("count", count, 0, INT32_MAX);
    if (count == 0) return;
    uint64_t total = count;
    const uint64_t repeat = lanesPerRepeat(dst.type);
    if (kStartsInScalarUnit[core.arch().id]) {
        const uint64_t block = lanesPerBlock(dst.type);
        const auto size = static_cast<uint32_t>(bytesOf(dst.type));
        core.requireSpace("dst", dst, Space::UB);
        api::orderPipes(core, AscendC::HardEvent::V_S);
        for (uint64_t i = 0; i < std::min(total, block); ++i) {
            const uint64_t bits = termOf(dst.type, first, step, i);
            std::memcpy(accessScalar(api, from(dst, i), size, ScalarAccess::Write), &bits, size);
        }
        api::orderPipes(core, AscendC::HardEvent::S_V);
        total = roundUp(total, block);
        extend(dst, step, block, std::min(total, repeat));
    } else {
        const uint64_t known = std::min(total, repeat);
        createIndices({"", firstLanes(static_cast<int64_t>(known))}, dst);
        applyBits(VectorOp::Muls, dst, dst, step, known);
        applyBits(VectorOp::Adds, dst, dst, first, known);
    }
    extend(dst, step, repeat, total);
}

void philox(const Operand& dst, uint32_t rounds, const AscendC::PhiloxKey& key, const AscendC::PhiloxCounter& counter,
            const AscendC::PhiloxRandomParams& params) {
    const Call call("PhiloxRandom");
    if (!call.runsHere()) return;
    Core& core = call.core();
    core.requireType(dst.type, {{}, {Int32, Uint32, Float}});
    if (rounds != 7 && rounds != 10) core.refuse(Kind::BadParameter, "Rounds is {}, but must be 7 or 10", rounds);
    if (params.row > 1 && (params.stride % 4 != 0 || params.column % 4 != 0 || params.stride < params.column)) {
        core.refuse(Kind::BadParameter,
                    "stride is {} and column {}, but both must be multiples of 4, and stride no smaller", params.stride,
                    params.column);
    }
    if (params.row == 0 || params.column == 0) return;
    Instruction instruction(kPhilox, Pipe::V);
    instruction.setParameters(Generator{std::to_array(counter), {key[0], key[1]}, rounds, params});
    const uint64_t rowBytes = bytesOf(dst.type, params.column);
    addInUb(core, instruction, "dstLocal", dst, Access::Write, rowBytes)
        .times(params.row, static_cast<int64_t>(rowBytes));
    core.issue(instruction);
}

}  // namespace belay::device
