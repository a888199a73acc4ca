#include "machine_peers.h"

#include <cblas.h>
#include <fmt/core.h>

#include <cmath>
#include <memory>

#include "kernels.h"
#include "machine_rows.h"
#include "numeric/convert.h"
#include "numeric/simd_targets.h"
#include "numeric/thread_pool.h"

// After simd_targets.h, which quietens g++ 12 about its own intrinsics.
#include <Eigen/Core>

#ifdef BELAY_HAS_ONEDNN
#include <oneapi/dnnl/dnnl.hpp>
#endif

namespace belay::bench {
namespace {

constexpr int kSide = kMatrixSide;
constexpr size_t kRowElements = size_t{kRowCount} * kRowLength;

void sgemm(const SquareProduct& product, float* c) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, kSide, kSide, kSide, 1, product.a.data(), kSide,
                product.b.data(), kSide, 0, c, kSide);
}

using Row = Eigen::Array<float, kRowLength, 1>;

void applyNatively(const RowFunction& function, Half* y) {
    constexpr size_t kRowsPerTask = kRowCount / 64;
    Row gamma = Row::Zero();
    if (function.gamma != nullptr) numeric::widenToFloat(function.gamma, gamma.data(), kRowLength);
    numeric::parallelFor(kRowCount / kRowsPerTask, [&](size_t task) {
        for (size_t row = task * kRowsPerTask; row < (task + 1) * kRowsPerTask; ++row) {
            Row values;
            numeric::widenToFloat(function.x + row * kRowLength, values.data(), kRowLength);
            if (function.gamma == nullptr) {
                values = (values - values.maxCoeff()).exp();
                values *= 1 / values.sum();
            } else {
                values *= gamma * (1 / std::sqrt(values.square().mean() + kNormEpsilon));
            }
            numeric::narrowFromFloat(values.data(), y + row * kRowLength, kRowLength);
        }
    });
}

#ifdef BELAY_HAS_ONEDNN
using dnnl::memory;
using Type = memory::data_type;
constexpr auto kRowMajor = memory::format_tag::ab;

struct OneDnn {
    dnnl::engine engine{dnnl::engine::kind::cpu, 0};
    dnnl::stream stream{engine};

    static bool isReal(const dnnl::primitive_desc& plan) {
        return plan && std::string(plan.impl_info_str()).find("ref") == std::string::npos;
    }

    memory converted(memory from, const memory::desc& wanted) {
        memory result(wanted, engine);
        dnnl::reorder(from, result).execute(stream, from, result);
        stream.wait();
        return result;
    }

    memory over(const void* data, const memory::desc& description) const {
        return {description, engine, const_cast<void*>(data)};
    }

    // It has run once.
    Contender contender(std::string name, const dnnl::primitive& primitive,
                        const std::unordered_map<int, memory>& arguments) const {
        Contender made{std::move(name), [queue = stream, primitive, arguments] {
                           primitive.execute(queue, arguments);
                           dnnl::stream(queue).wait();
                       }};
        made.run();
        return made;
    }
};

void addOneDnnProduct(const SquareProduct& product, const char* name, Type type, Peers& peers) {
    OneDnn library;
    const memory::dims square{kSide, kSide};
    const memory::desc floats(square, Type::f32, kRowMajor);
    const dnnl::matmul::primitive_desc plan(library.engine, {square, type, kRowMajor},
                                            {square, type, memory::format_tag::any},
                                            {square, type == Type::s8 ? Type::s32 : Type::f32, kRowMajor}, {}, true);
    if (!OneDnn::isReal(plan)) return;
    const memory result(plan.dst_desc(), library.engine);
    peers.push_back(library.contender(
        name, dnnl::matmul(plan),
        {{DNNL_ARG_SRC, library.converted(library.over(product.a.data(), floats), plan.src_desc())},
         {DNNL_ARG_WEIGHTS, library.converted(library.over(product.b.data(), floats), plan.weights_desc())},
         {DNNL_ARG_DST, result}}));
    const memory sums = library.converted(result, floats);
    require(std::equal(product.c.begin(), product.c.end(), static_cast<const float*>(sums.get_data_handle())),
            "a wrong product by oneDNN");
}

void addOneDnnRows(const RowFunction& function, Peers& peers) {
    constexpr auto kInference = dnnl::prop_kind::forward_inference;
    OneDnn library;
    const memory::desc rows({kRowCount, kRowLength}, Type::f16, kRowMajor);
    const memory result(rows, library.engine);
    std::unordered_map<int, memory> arguments{{DNNL_ARG_SRC, library.over(function.x, rows)}, {DNNL_ARG_DST, result}};
    dnnl::primitive_desc plan;
    if (function.gamma == nullptr) {
        plan = dnnl::softmax_forward::primitive_desc(library.engine, kInference, dnnl::algorithm::softmax_accurate,
                                                     rows, rows, 1, {}, true);
    } else {
        using Flags = dnnl::normalization_flags;
        plan = dnnl::layer_normalization_forward::primitive_desc(library.engine, kInference, rows, rows, kNormEpsilon,
                                                                 Flags::rms_norm | Flags::use_scale, {}, true);
        arguments[DNNL_ARG_SCALE] =
            library.converted(library.over(function.gamma, {{kRowLength}, Type::f16, memory::format_tag::a}),
                              {{kRowLength}, Type::f32, memory::format_tag::a});
    }
    if (!OneDnn::isReal(plan)) return;
    peers.push_back(library.contender("oneDNN", dnnl::primitive(plan), arguments));
    function.verify(static_cast<const Half*>(result.get_data_handle()));
}
#endif

}  // namespace

SquareProduct::SquareProduct(bool integers)
    : a(randomValues(size_t{kSide} * kSide)), b(randomValues(a.size())), c(a.size()) {
    for (size_t i = 0; i < a.size() && integers; ++i) {
        a[i] *= 8;
        b[i] *= 8;
    }
    sgemm(*this, c.data());
}

std::vector<float> SquareProduct::transposedB() const {
    std::vector<float> transposed(b.size());
    for (size_t i = 0; i < b.size(); ++i) transposed[i % kSide * kSide + i / kSide] = b[i];
    return transposed;
}

Contender sgemmPeer(const SquareProduct& product) {
    return {fmt::format("OpenBLAS sgemm ({})", openblas_get_corename()),
            [&product, c = std::make_shared<std::vector<float>>(product.c)] { sgemm(product, c->data()); }};
}

Peers narrowProductPeers(const SquareProduct& product, [[maybe_unused]] bool integers) {
    Peers peers{sgemmPeer(product)};
#ifdef BELAY_HAS_ONEDNN
    addOneDnnProduct(product, "oneDNN float", Type::f32, peers);
    addOneDnnProduct(product, "oneDNN bf16", Type::bf16, peers);
    addOneDnnProduct(product, integers ? "oneDNN int8" : "oneDNN fp8", integers ? Type::s8 : Type::f8_e4m3, peers);
#endif
    return peers;
}

void RowFunction::verify(const Half* y) const {
    for (size_t first = 0; first < kRowElements; first += kRowLength) {
        const auto at = [&](size_t i) { return double{static_cast<float>(x[first + i])}; };
        double total = 0;
        for (size_t i = 0; i < kRowLength; ++i) total += gamma == nullptr ? std::exp(at(i)) : at(i) * at(i);
        for (size_t i = 0; i < kRowLength; ++i) {
            const double expected =
                gamma == nullptr ? std::exp(at(i)) / total
                                 : at(i) * static_cast<float>(gamma[i]) / std::sqrt(total / kRowLength + kNormEpsilon);
            require(std::abs(static_cast<float>(y[first + i]) - expected) <= std::abs(expected) * 0x1p-9,
                    "a wrong row");
        }
    }
}

Peers rowPeers(const RowFunction& function) {
    const auto y = std::make_shared<std::vector<Half>>(kRowElements);
    Peers peers{{"threaded Eigen loop", [function, y] { applyNatively(function, y->data()); }}};
    peers[0].run();
    function.verify(y->data());
#ifdef BELAY_HAS_ONEDNN
    addOneDnnRows(function, peers);
#endif
    return peers;
}

}  // namespace belay::bench
