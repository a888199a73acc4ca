#include "isa/copy/fractal.h"
#include <cstring>
#include "isa/copy/to_cube.h"
#include "numeric/arithmetic.h"
#include "numeric/nz_layout.h"
#include "numeric/rows_ahead.h"

namespace belay::isa {
namespace {

template <size_t PanelBytes>
void copyWholePanels(std::byte* to, const std::byte* from, const ToNz& layout) {
    // Four rows at a time fill whole cache lines of a panel, whose stride tends to map to one set of the cache.
    constexpr uint64_t kBand = 4;
    const auto [rows, toRow, fromRow] = layout.rows;
    const uint64_t panels = layout.rowBytes / PanelBytes;
    const uint64_t panelStride = layout.panelStride;
    const auto copyBand = [=]<uint64_t Rows>(uint64_t first) {
        std::byte* a = to + first * toRow;
        const std::byte* b = from + first * fromRow;
        for (uint64_t panel = 0; panel < panels; ++panel, a += panelStride, b += PanelBytes) {
            for (uint64_t i = 0; i < Rows; ++i) std::memcpy(a + i * toRow, b + i * fromRow, PanelBytes);
        }
    };
    uint64_t row = 0;
    numeric::RowsAhead<false> ahead(from, fromRow, layout.rowBytes, rows);
    for (; row + kBand <= rows; row += kBand) {
        ahead.fetchPast(row + kBand);
        copyBand.template operator()<kBand>(row);
    }
    for (; row < rows; ++row) copyBand.template operator()<1>(row);
}

void copyRows(std::byte* to, const std::byte* from, const ToNz& layout) {
    (layout.panelBytes == kBlockBytes ? copyWholePanels<kBlockBytes> : copyWholePanels<2 * kBlockBytes>)(to, from,
                                                                                                         layout);
    const uint64_t tail = layout.tailBytes();
    if (tail == 0) return;
    Bursts{tail, {layout.rows}}.forEach(to + layout.wholePanels() * layout.panelStride, from + layout.rowBytes - tail,
                                        [&](std::byte* a, const std::byte* b) {
                                            std::memset(a + (tail - 1) / kBlockBytes * kBlockBytes, 0, kBlockBytes);
                                            std::memcpy(a, b, tail);
                                        });
}

// For a transposed source and for packed rows.
template <typename Element>
void copyElements(std::byte* to, const std::byte* from, const ToNz& layout) {
    if (layout.packedBytes != 0) std::memset(to, 0, layout.packedBytes);
    const uint64_t end = layout.packedBytes != 0 ? layout.rowBytes : roundUp(layout.rowBytes, kBlockBytes);
    for (uint64_t at = 0; at < end; at += sizeof(Element), from += layout.elementStride) {
        std::byte* const column = to + at / kBlockBytes * layout.panelStride + at % kBlockBytes;
        const bool inside = at < layout.rowBytes;
        Bursts{sizeof(Element), {layout.rows}}.forEach(column, from, [&](std::byte* a, const std::byte* b) {
            Element value = 0;
            if (inside) std::memcpy(&value, b, sizeof value);
            std::memcpy(a, &value, sizeof value);
        });
    }
}

constexpr Operation kToNz{.name = "copy to NZ",
                          .cost = CostClass::MoveToNz,
                          .flow = Flow::Moved,
                          .execute =
                              [](const Instruction& instruction, Core& core) {
                                  static constexpr decltype(&copyRows) kByElement[] = {
                                      copyElements<uint8_t>, copyElements<uint16_t>, copyElements<uint32_t>};
                                  const auto& layout = instruction.parameters<ToNz>();
                                  const bool byRow =
                                      layout.elementStride == layout.elementBytes && layout.packedBytes == 0;
                                  const auto copyMatrix = byRow ? copyRows : kByElement[layout.elementBytes / 2];
                                  Bursts{1, {layout.matrices}}.forEach(
                                      destinationOf(instruction, core), core.at(instruction.region(1)),
                                      [&](std::byte* to, const std::byte* from) { copyMatrix(to, from, layout); });
                              },
                          .writesOnce = true};

}  // namespace

void issueToNz(Core& core, const Route& route, const Operand& dst, const Operand& src, const ToNz& layout) {
    const auto& [matrices, rows] = std::pair(layout.matrices, layout.rows);
    if (matrices.count == 0 || rows.count == 0 || layout.rowBytes == 0) return;
    Instruction instruction(kToNz, route.pipe);
    const auto writesPanels = [&](uint64_t first, uint64_t count, uint64_t bytes) {
        instruction.writes("dst", dst.advanced(first * layout.panelStride), bytes)
            .times(rows.count, rows.dstStride)
            .times(count, static_cast<int64_t>(layout.panelStride))
            .times(matrices.count, matrices.dstStride);
    };
    const uint64_t written = roundUp(layout.rowBytes, kBlockBytes);
    const uint64_t panels = written / layout.panelBytes;
    if (layout.packedBytes != 0) {
        instruction.writes("dst", dst, layout.packedBytes).times(matrices.count, matrices.dstStride);
    } else {
        writesPanels(0, panels, layout.panelBytes);
    }
    const Axis along{layout.rowBytes / layout.elementBytes, static_cast<int64_t>(layout.elementStride)};
    const Axis down{rows.count, rows.srcStride};
    const auto [inner, outer] =
        layout.elementStride == layout.elementBytes ? std::pair(along, down) : std::pair(down, along);
    instruction.reads("src", src, layout.elementBytes)
        .times(inner.count, inner.stride)
        .times(outer.count, outer.stride)
        .times(matrices.count, matrices.srcStride);
    if (written % layout.panelBytes != 0) writesPanels(panels, 1, kBlockBytes);
    instruction.setParameters(layout);
    issueCopy(core, instruction);
}

}  // namespace belay::isa
