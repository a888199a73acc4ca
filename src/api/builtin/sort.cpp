// The builtins that sort and transpose, and the address registers.
#include "api/builtin/scope.h"
#include "belay/ascendc/builtin_sort.h"
#include "belay/ascendc/vector_sort.h"
#include "belay/ascendc/vector_transpose.h"

namespace belay::builtin {
namespace {

using api::BuiltinScope;
using api::operandIn;
using device::UbPointer;

void sortGroupsOf(const BuiltinScope& /*scope*/, UbPointer dst, UbPointer scores, UbPointer indices, uint8_t repeats) {
    api::requireSameType(dst, scores);
    device::sortGroups(operandIn(Space::UB, dst), operandIn(Space::UB, scores),
                       device::operandAt(indices, Space::UB, ElementType::Uint32), repeats);
}

constexpr size_t kBlocksPerRegister = 8;
constexpr size_t kListedBlocks = AscendC::NCHW_CONV_ADDR_LIST_SIZE;

struct AddressRegisters {
    std::optional<std::array<uint64_t, kBlocksPerRegister>> held[VA7 + 1];
};

std::array<device::Operand, kListedBlocks> blocksOf(ub_addr8_t first, ElementType type) {
    api::Core& core = BuiltinScope::core();
    core.requireRange("the register", first, VA0, VA7);
    if (first % 2 != 0)
        core.refuse(api::Kind::BadParameter, "VA{} is odd, but a list starts at an even register", +first);
    std::array<device::Operand, kListedBlocks> blocks = {};
    for (size_t i = 0; i < kListedBlocks; ++i) {
        const size_t number = first + i / kBlocksPerRegister;
        const auto& addresses = core.state<AddressRegisters>().held[number];
        if (!addresses) core.refuse(api::Kind::BadParameter, "VA{} has not been given its addresses", number);
        blocks[i] = device::operandAt(reinterpret_cast<void*>((*addresses)[i % kBlocksPerRegister]), Space::UB, type);
    }
    return blocks;
}

void transposeListed(const BuiltinScope& /*scope*/, ElementType type, ub_addr8_t dst, ub_addr8_t src,
                     const AscendC::TransDataTo5HDParams& params) {
    if (!BuiltinScope::core().serves(api::CoreKind::Vector)) return;
    device::transposeBlocks(blocksOf(dst, type).data(), blocksOf(src, type).data(), params);
}

}  // namespace

void vbitsort(UbPointer dst, UbPointer scores, UbPointer indices, uint8_t repeats) {
    sortGroupsOf(api::Dav2201Scope(__func__), dst, scores, indices, repeats);
}

void vbs(UbPointer dst, UbPointer scores, UbPointer indices, uint64_t config) {
    sortGroupsOf(api::Dav3510Scope(__func__), dst, scores, indices, config >> 56);
}

void vmrgsort4(UbPointer dst, const device::ListPointers& lists, uint8_t repeats, uint16_t length0, uint16_t length1,
               uint16_t length2, uint16_t length3, bool stopsWhenExhausted, uint8_t validLists) {
    const BuiltinScope scope(__func__);
    api::requireSameType(dst, lists.starts[0]);
    const auto list = [&](int i) { return operandIn(Space::UB, lists.starts[i]); };
    const uint16_t lengths[] = {length0, length1, length2, length3};
    device::mergeLists(operandIn(Space::UB, dst), {list(0), list(1), list(2), list(3)},
                       {lengths, stopsWhenExhausted, validLists, repeats});
}

void vmrgsort4(UbPointer dst, const device::ListPointers& lists, uint64_t lengths, uint64_t config) {
    const BuiltinScope scope(__func__);
    const auto length = [&](int i) { return static_cast<uint16_t>(lengths >> (16 * i)); };
    vmrgsort4(dst, lists, static_cast<uint8_t>(config), length(0), length(1), length(2), length(3),
              (config >> 12 & 1) != 0, config >> 8 & 15);
}

int64_t get_vms4_sr() {
    const BuiltinScope scope(__func__);
    return static_cast<int64_t>(device::mergedCounts());
}

void vtranspose(UbPointer dst, UbPointer src) {
    const BuiltinScope scope(__func__);
    api::requireSameType(dst, src);
    device::transposeTile(operandIn(Space::UB, dst), operandIn(Space::UB, src));
}

void set_va_reg_sb(ub_addr8_t target, const uint64_t* addresses) {
    api::Core& core = api::Core::enter(__func__);
    core.requireRange("the register", target, VA0, VA7);
    std::copy_n(addresses, kBlocksPerRegister, core.state<AddressRegisters>().held[target].emplace().begin());
}

void scatter_vnchwconv_b8(ub_addr8_t dst, ub_addr8_t src, uint8_t repeats, uint16_t dstStride, uint16_t srcStride,
                          bool dstHighHalf, bool srcHighHalf) {
    transposeListed(BuiltinScope(__func__), ElementType::Uint8, dst, src,
                    {dstHighHalf, srcHighHalf, repeats, dstStride, srcStride});
}

void scatter_vnchwconv_b16(ub_addr8_t dst, ub_addr8_t src, uint8_t repeats, uint16_t dstStride, uint16_t srcStride) {
    transposeListed(BuiltinScope(__func__), ElementType::Uint16, dst, src,
                    {false, false, repeats, dstStride, srcStride});
}

void scatter_vnchwconv_b32(ub_addr8_t dst, ub_addr8_t src, uint8_t repeats, uint16_t dstStride, uint16_t srcStride) {
    transposeListed(BuiltinScope(__func__), ElementType::Uint32, dst, src,
                    {false, false, repeats, dstStride, srcStride});
}

}  // namespace belay::builtin
