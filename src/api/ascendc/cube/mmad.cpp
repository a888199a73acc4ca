// Mmad and its modes.
#include "belay/ascendc/mmad.h"
#include "api/entry.h"
#include "isa/cube/mmad.h"

namespace belay::device {
namespace {

using namespace isa::cube;
using enum ElementType;

}  // namespace

void mmad(const Operand& dst, const Operand& fm, const Operand& filter, const Operand* bias,
          const AscendC::MmadParams& params) {
    Core& core = Core::enter("Mmad");
    if (!core.serves(CoreKind::Cube)) return;
    // The 4-bit floats exist only with scales.
    const bool scaled = bitsOf(fm.type) == 4 && fm.type != Int4;
    multiply(core, dst, fm, filter, bias, params, scaled ? ProductForm::Scaled : ProductForm::Plain);
}

void mmadScaled(const Operand& dst, const Operand& fm, const Operand& filter, const Operand* bias,
                const AscendC::MmadParams& params) {
    Core& core = Core::enter("MmadMx");
    if (!core.serves(CoreKind::Cube)) return;
    core.require(Feature::MxScales, "MX scales", "build for dav-3510");
    multiply(core, dst, fm, filter, bias, params, ProductForm::Scaled);
}

void mmadSparse(const Operand& dst, const Operand& fm, const Operand& filter, const AscendC::MmadParams& params) {
    Core& core = Core::enter("MmadWithSparse");
    if (!core.serves(CoreKind::Cube)) return;
    core.require(Feature::SparseProducts, "sparse matrices", "load the dense matrix with LoadData, and use Mmad");
    core.requireType(fm.type, {{Int8}, {}});
    multiply(core, dst, fm, filter, nullptr, params, ProductForm::Sparse);
}

void setHf32(bool enabled) { controlOf(Core::enter("SetHF32Mode")).hf32.enabled = enabled; }

void setHf32Ties(bool towardZero) { controlOf(Core::enter("SetHF32TransMode")).hf32.tiesTowardZero = towardZero; }

}  // namespace belay::device
