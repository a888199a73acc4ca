#include "belay/project/tuned_tilings.h"

namespace tuningtiling {

void TuningTilingClassFactory::RegisterTilingData(const ge::AscendString&, std::shared_ptr<TuningTilingDef> (*)()) {}
OpBankKeyFuncRegistry::OpBankKeyFuncRegistry(const ge::AscendString&, const KeyOfCall&) {}
OpBankKeyFuncRegistry::OpBankKeyFuncRegistry(const ge::AscendString&, const KeyToText&, const KeyFromText&) {}
OpBankKeyFuncRegistryV2::OpBankKeyFuncRegistryV2(const ge::AscendString&, const KeyOfCall&) {}
OpBankKeyFuncRegistryV2::OpBankKeyFuncRegistryV2(const ge::AscendString&, const KeyToText&, const KeyFromText&) {}

}  // namespace tuningtiling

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
