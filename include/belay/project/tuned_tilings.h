// The toolkit's closed store of tuned tilings, whose functions the libraries declare for themselves. Belay's is empty,
// so each lookup misses and the caller goes on to its own rules.
#pragma once

#include <memory>
#include <string>

#include "belay/project/context.h"

namespace tuningtiling {
class TuningTilingDef;
}  // namespace tuningtiling

namespace RuntimeKb {

uint32_t QueryBank(const void* key, size_t keyBytes, const std::string& type, const std::string& soc, uint32_t cores,
                   std::shared_ptr<tuningtiling::TuningTilingDef>& tiling);

}  // namespace RuntimeKb

namespace optiling {

enum class QbmmType : uint32_t;
struct QuantBatchMatmulRunParas;
struct WeightQuantBatchMatmulCacheTilingParas;
struct WeightQuantBatchMatmulCacheTilingData;

bool TilingPrepareForOpCache(gert::TilingContext* context);
bool TilingPrepareForOpCache(gert::TilingParseContext* context);
bool CheckSupportConditionQbmm(QbmmType type, QuantBatchMatmulRunParas& call, uint64_t cores, bool hasFixpipe);
bool GenWqbmmTiling(const std::string& type, const WeightQuantBatchMatmulCacheTilingParas& call,
                    WeightQuantBatchMatmulCacheTilingData& tiling);

}  // namespace optiling
