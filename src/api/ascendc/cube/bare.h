// The cube's instructions as the builtins issue them, and the registers that those share with the C++ API.
#pragma once

#include <array>
#include <optional>
#include "api/entry.h"
#include "belay/ascendc/cube_load.h"
#include "belay/ascendc/fixpipe_params.h"
#include "belay/ascendc/img2col.h"

namespace belay::device {

// Of dav-3510's copies from global memory to L1. One that is empty holds whatever an earlier kernel left.
struct InboundRegisters {
    // Strides count blocks.
    struct Nz {
        uint16_t matrices;
        uint16_t rowStride;
        uint16_t panelStride;
        uint16_t matrixStride;
    };

    std::optional<Nz> nz;
    std::optional<int32_t> srcFractalStride;
    uint32_t padValue = kPoison * 0x01010101U;
};

struct Img2ColRegisters {
    struct FeatureMap {
        uint16_t height = 0;
        uint16_t width = 0;
        std::array<uint8_t, AscendC::PAD_SIZE> pads = {};
        bool set = false;
    };
    struct Repeat : AscendC::LoadDataRepeatParam {
        uint16_t firstFractal = 0;  // of the destination
    };

    FeatureMap maps[2];  // by FmatrixMode
    Repeat repeat;
    // What SetLoadDataRepeat set. LoadData with LoadData3DParamsV2 puts it back, over what came with a stride.
    AscendC::LoadDataRepeatParam plainRepeat;
    // On dav-3510 these go with the second map.
    Repeat secondRepeat;
    uint32_t secondPadding = 0;
};

// Fixpipe sets these on its way, and DataCopy and the builtins find them as they were left.
struct FixpipeRegisters {
    static constexpr uint64_t kTableUnit = 128;

    struct Matrices {
        int64_t count;
        int64_t srcBytes;
        int64_t dstElements;
    };

    std::optional<Matrices> matrices;
    uint16_t rowStride = 0;  // in L0C, on the way to a column-major result
    uint64_t scalar = 0;
    std::optional<float> slope;
    Operand table = Operand::raw(Space::Fixpipe, 0, ElementType::Uint64);
    bool tableIsSet = false;  // by SetFixPipeConfig, so that a Fixpipe may do without cbufWorkspace
    uint64_t restOfFpc = 0;   // the fields beside the table's address, for get_fpc
};

struct BareDrain {
    AscendC::CO2Layout layout;
    uint16_t columns;
    uint16_t rows;
    uint32_t dstStride;
    uint16_t srcStride;
    uint8_t unitFlag;
    QuantMode_t mode;
    AscendC::ReluMode relu;
    bool split;
    uint8_t halving = 0;
    bool subBlock = false;
};

// These run on a cube core, and leave the types of their operands to the caller.
void loadMatrix(Core& core, const Operand& dst, const Operand& src, const AscendC::LoadData2DParamsV2& params);
void loadScales(Core& core, const Operand& factor, const Operand& scales, const AscendC::LoadData2DMxParams& params);

void unfoldBare(Core& core, const Operand& dst, const Operand& src, const Img2ColParams& params);
void drainBare(Core& core, const Operand& dst, const Operand& src, const BareDrain& fields);

}  // namespace belay::device
