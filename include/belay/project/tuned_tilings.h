// The toolkit's closed store of tuned tilings, whose functions the libraries declare for themselves. Belay's is empty,
// so each lookup misses and the caller goes on to its own rules.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "belay/project/context.h"

namespace tuningtiling {

class TuningTilingDef;

// What these register serves only to read the store.
struct TuningTilingClassFactory {
    static void RegisterTilingData(const ge::AscendString& type, std::shared_ptr<TuningTilingDef> (*make)());
};

using KeyOfCall = std::function<bool(const gert::TilingContext*, std::shared_ptr<void>&, size_t&)>;
using KeyToText = std::function<bool(const std::shared_ptr<void>&, size_t, ge::AscendString&)>;
using KeyFromText = std::function<bool(std::shared_ptr<void>&, size_t&, const ge::AscendString&)>;

struct OpBankKeyFuncRegistry {
    OpBankKeyFuncRegistry(const ge::AscendString& type, const KeyOfCall& convert);
    OpBankKeyFuncRegistry(const ge::AscendString& type, const KeyToText& write, const KeyFromText& read);
};

struct OpBankKeyFuncRegistryV2 {
    OpBankKeyFuncRegistryV2(const ge::AscendString& type, const KeyOfCall& convert);
    OpBankKeyFuncRegistryV2(const ge::AscendString& type, const KeyToText& write, const KeyFromText& read);
};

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
