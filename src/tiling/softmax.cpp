#include "belay/tiling/softmax.h"

#include "library/softmax/room.h"
#include "tiling/row_query.h"

namespace AscendC {
namespace {

using namespace belay::library::rows;
using belay::softmax::bandOf;
using belay::softmax::evenBand;
using belay::tiling::Filled;
using belay::tiling::RowQuery;

class SoftmaxQuery : public RowQuery {
public:
    SoftmaxQuery(const char* api, const TensorShape& shape, uint32_t dataSize, uint32_t totalsSize) : RowQuery(api) {
        std::tie(rows, columns) = rowsAndColumns(shape);
        size = {rows, columns, typeSize(dataSize), 32 / typeSize(totalsSize)};
    }
    SoftmaxQuery(const char* api, const TensorShape& shape, uint32_t dataSize)
        : SoftmaxQuery(api, shape, dataSize, dataSize) {}

    uint32_t rowsThatFit(uint32_t bufferBytes, uint64_t rowFloats) const {
        return static_cast<uint32_t>(std::min<uint64_t>(bufferBytes / sizeof(float) / rowFloats, rows));
    }
    template <typename Tiling>
    void fill(Filled<Tiling> result, uint32_t band) const {
        result.with(*this ? belay::softmax::inBands<Tiling>(rows, columns, size.perBlock, band) : Tiling{});
    }
    template <typename Tiling>
    void fillEvenly(Filled<Tiling> result, uint32_t bufferBytes, uint64_t rowFloats) const {
        fill(result, evenBand(bandOf(rowsThatFit(bufferBytes, rowFloats), rows), rows, columns));
    }

    uint32_t rows;
    uint32_t columns;
    SoftmaxSize size;
};

}  // namespace

#define BELAY_LIST(...) __VA_ARGS__
// GetXMinTmpSize and GetXMaxTmpSize.
#define BELAY_SIZE_QUERY(Name, bound, parameters, sizes, room)          \
    uint32_t Name(const TensorShape& srcShape, BELAY_LIST parameters) { \
        const SoftmaxQuery query(__func__, srcShape, BELAY_LIST sizes); \
        return query.bytes((room).bound);                               \
    }
#define BELAY_SIZE_QUERIES(Routine, ...)                             \
    BELAY_SIZE_QUERY(Get##Routine##MinTmpSize, minimum, __VA_ARGS__) \
    BELAY_SIZE_QUERY(Get##Routine##MaxTmpSize, maximum, __VA_ARGS__)

BELAY_SIZE_QUERIES(SoftMax, (uint32_t size, bool), (size), softmaxRoom(query.arch(), query.size))
BELAY_SIZE_QUERIES(LogSoftMax, (uint32_t size, bool), (size), softmaxRoom(query.arch(), query.size))
BELAY_SIZE_QUERIES(SoftMaxGrad, (uint32_t size, bool isFront, bool), (size),
                   softmaxGradRoom(query.arch(), query.size, isFront))
BELAY_SIZE_QUERIES(SoftMaxFlash, (uint32_t size, bool isUpdate, bool), (size),
                   flashRoom(query.arch(), query.size, isUpdate))
BELAY_SIZE_QUERIES(SoftMaxFlashV2, (uint32_t size, uint32_t totalsSize, bool isUpdate, bool isBasicBlock, bool packed),
                   (size, totalsSize), flashV2Room(query.arch(), query.size, isUpdate, isBasicBlock, packed))

void GetSoftMaxFlashV3MaxMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                                    uint32_t& maxValue, uint32_t& minValue, bool isUpdate, bool) {
    const SoftmaxQuery query(__func__, srcShape, dataTypeSize1, dataTypeSize2);
    query.answer(flashV3Room(query.arch(), query.size, isUpdate), maxValue, minValue);
}

void SoftMaxTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                       Filled<SoftMaxTiling> result) {
    const SoftmaxQuery query(__func__, srcShape, dataTypeSize);
    query.fillEvenly(result, localWorkSpaceSize, softmaxRowFloats(query.size));
}

void LogSoftMaxTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                          Filled<LogSoftMaxTiling> result) {
    const SoftmaxQuery query(__func__, srcShape, dataTypeSize);
    query.fillEvenly(result, localWorkSpaceSize, softmaxRowFloats(query.size));
}

void SoftMaxGradTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                           Filled<SoftMaxTiling> result, bool isFront) {
    const SoftmaxQuery query(__func__, srcShape, dataTypeSize);
    query.fillEvenly(result, localWorkSpaceSize, softmaxGradRowFloats(query.size, isFront));
}

void SoftMaxFlashTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                            Filled<SoftMaxTiling> result, bool isUpdate) {
    const SoftmaxQuery query(__func__, srcShape, dataTypeSize);
    query.fillEvenly(result, localWorkSpaceSize, flashRowFloats(query.size, isUpdate));
}

void SoftMaxFlashV2TilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                              uint32_t localWorkSpaceSize, Filled<SoftMaxTiling> result, bool, bool isBasicBlock,
                              bool isFlashOutputBrc) {
    const SoftmaxQuery query(__func__, srcShape, dataTypeSize1, dataTypeSize2);
    const bool basic = isBasicBlock && belay::softmax::suitsBasicBlocks(query.rows, query.columns);
    const uint32_t fitting = query.rowsThatFit(localWorkSpaceSize, flashV2RowFloats(query.size, basic));
    query.fill(result, bandOf(basic ? evenBand(fitting, query.rows, query.columns) : fitting, query.rows,
                              isFlashOutputBrc ? 32 / query.size.typeSize : 8));
}

void SoftMaxFlashV3TilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                              uint32_t localWorkSpaceSize, Filled<SoftMaxTiling> result, bool, bool) {
    const SoftmaxQuery query(__func__, srcShape, dataTypeSize1, dataTypeSize2);
    query.fill(result, bandOf(query.rowsThatFit(localWorkSpaceSize, flashV3RowFloats(query.size)), query.rows));
}

bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& given, uint32_t dataTypeSize) {
    return given.tailM == 0 && given.srcK % 64 == 0 && given.srcK < 2048 && uint64_t{given.srcK} * dataTypeSize >= 256;
}

bool IsBasicBlockInSoftMax(const optiling::SoftMaxTiling& given, uint32_t dataTypeSize) {
    return IsBasicBlockInSoftMax(std::bit_cast<tiling::SoftMaxTiling>(given), dataTypeSize);
}

}  // namespace AscendC
