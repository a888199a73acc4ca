#include "belay/project/tuned_tilings.h"

uint32_t RuntimeKb::QueryBank(const void*, size_t, const std::string&, const std::string&, uint32_t,
                              std::shared_ptr<tuningtiling::TuningTilingDef>&) {
    return ge::GRAPH_FAILED;
}

namespace optiling {

bool TilingPrepareForOpCache(gert::TilingContext* context) { return context != nullptr; }
bool TilingPrepareForOpCache(gert::TilingParseContext* context) { return context != nullptr; }
bool CheckSupportConditionQbmm(QbmmType, QuantBatchMatmulRunParas&, uint64_t, bool) { return false; }
bool GenWqbmmTiling(const std::string&, const WeightQuantBatchMatmulCacheTilingParas&,
                    WeightQuantBatchMatmulCacheTilingData&) {
    return false;
}

}  // namespace optiling
