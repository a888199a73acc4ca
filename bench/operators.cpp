// The operators against the fastest peer for each shape. `bench_operators [TEXT]...` runs the rows whose name holds any
// TEXT.
#include "operators.h"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <span>

#include "acl/acl.h"
#include "belay/narrow_float.h"
#include "interleave.h"
#include "numeric/thread_pool.h"

namespace belay::bench::operators {

int threads() { return numeric::threadCount(); }

namespace {

struct MatmulRow {
    int m, k, n;
};
struct BatchRow {
    int count, n;
};

// The ragged sizes would show any cliff.
constexpr MatmulRow kMatmulRows[] = {{1, 4096, 4096},    {1, 4096, 14336},   {7, 4001, 4003},
                                     {16, 4096, 4096},   {45, 4001, 4003},   {128, 4096, 4096},
                                     {1001, 1003, 1005}, {1024, 1024, 1024}, {2048, 2048, 2048}};
constexpr BatchRow kCholeskyRows[] = {{10000, 4}, {10000, 5}, {10000, 8}, {4096, 16}, {3000, 23}, {3000, 32}, {512, 64},
                                      {128, 143}, {128, 145}, {64, 256},  {1, 1001},  {1, 1024},  {1, 4096}};
constexpr BatchRow kInverseRows[] = {{3000, 2}, {3000, 3}, {3000, 4}, {3000, 8}, {3000, 13}, {3000, 16}, {3000, 32},
                                     {256, 64}, {256, 65}, {128, 95}, {128, 97}, {64, 131},  {32, 256}};

Floats randomFloats(size_t count) {
    std::mt19937 random(count);
    std::uniform_real_distribution<float> uniform(-1, 1);
    Floats values(count);
    for (float& value : values) value = uniform(random);
    return values;
}

// Each check gives the error of one element over what is allowed, and is tried at random places.
using Check = std::function<double(const Floats& result, bool transposed, std::mt19937& random)>;

Check productCheck(const MatmulProblem& problem) {
    return [&problem](const Floats& result, bool, std::mt19937& random) {
        const size_t at = random() % result.size();
        double sum = 0;
        for (int p = 0; p < problem.k; ++p) {
            sum += static_cast<double>(problem.a[at / problem.n * problem.k + p]) *
                   problem.b[static_cast<size_t>(p) * problem.n + at % problem.n];
        }
        return std::abs(result[at] - sum) / (std::abs(sum) * (problem.bfloat16 ? 0x1p-8 : 0x1p-11) + problem.k * 1e-6);
    };
}

Check choleskyCheck(const BatchProblem& problem) {
    return [&problem](const Floats& result, bool transposed, std::mt19937& random) {
        const size_t n = problem.n;
        const size_t matrix = random() % problem.count * n * n;
        const size_t i = random() % n;
        const size_t j = random() % (i + 1);
        const auto factor = [&](size_t row, size_t column) -> double {
            return result[matrix + (transposed ? column * n + row : row * n + column)];
        };
        double sum = -problem.a[matrix + i * n + j];
        for (size_t p = 0; p <= j; ++p) sum += factor(i, p) * factor(j, p);
        return std::abs(sum) / (1e-5 * problem.a[matrix + i * n + i]);
    };
}

Check inverseCheck(const BatchProblem& problem) {
    return [&problem](const Floats& result, bool, std::mt19937& random) {
        const size_t n = problem.n;
        const size_t matrix = random() % problem.count * n * n;
        const auto* a = reinterpret_cast<const Complex*>(problem.a.data()) + matrix;
        const auto* x = reinterpret_cast<const Complex*>(result.data()) + matrix;
        const size_t i = random() % n;
        const size_t j = random() % n;
        std::complex<double> sum = i == j ? -1 : 0;
        double size = 0;
        for (size_t p = 0; p < n; ++p) {
            sum += std::complex<double>(x[i * n + p]) * std::complex<double>(a[p * n + j]);
            size += std::abs(x[i * n + p]) + std::abs(x[p * n + j]);
        }
        return std::abs(sum) / (size * static_cast<double>(n) * 30 * 0x1p-24);
    };
}

void verify(const Entrant& entrant, const Check& check) {
    entrant.run();
    const Floats result = entrant.result();
    std::mt19937 random(1);
    for (int sample = 0; sample < 1000; ++sample) {
        const double error = check(result, entrant.transposed, random);
        if (!(error <= 1))
            throw std::runtime_error(fmt::format("{} is wrong, by {} times the tolerance", entrant.name, error));
    }
}

class Table {
public:
    explicit Table(std::span<char*> filters) : filters_(filters) {
        fmt::print("{}\n{}\n{}\n{} threads\n\n", blasVersions(), eigenVersion(), oneDnnVersion(), threads());
        fmt::print(
            "| Operator and shape | Belay, us | Of memory's pace | Fastest peer | Peer, us | Speed-up |\n"
            "|---|--:|--:|---|--:|--:|\n");
    }

    bool wants(const std::string& name) const {
        return filters_.empty() ||
               std::ranges::any_of(filters_, [&](const char* text) { return name.find(text) != std::string::npos; });
    }

    // Belay is the first entrant. `plainPass` moves the same bytes with no arithmetic.
    void addRow(const std::string& name, const Entrants& entrants, const Check& check,
                const std::function<void()>& plainPass) {
        std::vector<Contender> contenders;
        for (const Entrant& entrant : entrants) {
            verify(entrant, check);
            contenders.push_back({entrant.name, entrant.run});
        }
        contenders.push_back({"plain pass", plainPass});
        const std::vector<double> seconds = timeInterleaved(contenders);
        const auto peer = std::min_element(seconds.begin() + 1, seconds.end() - 1);
        speedUps_.push_back(*peer / seconds[0]);
        fmt::print("| {} | {:.1f} | {:.0f}% | {} | {:.1f} | {:.2f}x |\n", name, seconds[0] * 1e6,
                   100 * seconds.back() / seconds[0], entrants[peer - seconds.begin()].name, *peer * 1e6,
                   speedUps_.back());
        std::fflush(stdout);
    }

    // Of the rows since the last such line.
    void addMean(const char* name) {
        if (speedUps_.empty()) return;
        double logarithms = 0;
        for (const double speedUp : speedUps_) logarithms += std::log(speedUp);
        fmt::print("| {}, geometric mean of {} | | | | | {:.2f}x |\n", name, speedUps_.size(),
                   std::exp(logarithms / static_cast<double>(speedUps_.size())));
        speedUps_.clear();
    }

private:
    std::span<char*> filters_;
    std::vector<double> speedUps_;
};

void runMatmul(Table& table, const MatmulRow& row, bool bfloat16) {
    const std::string name = fmt::format("matmul {} {},{},{}", bfloat16 ? "bf16" : "fp16", row.m, row.k, row.n);
    if (!table.wants(name)) return;
    MatmulProblem problem{row.m,
                          row.k,
                          row.n,
                          bfloat16,
                          randomFloats(static_cast<size_t>(row.m) * row.k),
                          randomFloats(static_cast<size_t>(row.k) * row.n)};
    for (Floats* values : {&problem.a, &problem.b}) {
        for (float& value : *values)
            value = bfloat16 ? static_cast<float>(BFloat16(value)) : static_cast<float>(Half(value));
    }
    const auto weights =
        std::make_shared<Rotation<Floats>>(problem.copiesFor(sizeof(float)), [&] { return problem.b; });
    Entrants entrants = {belayMatmul(problem)};
    addBlasMatmul(problem, weights, entrants);
    addEigenMatmul(problem, weights, entrants);
    addOneDnnMatmul(problem, entrants);
    table.addRow(name, entrants, productCheck(problem), plainRead(2 * problem.b.size()));
}

void runCholesky(Table& table, const BatchRow& row) {
    const std::string name = fmt::format("cholesky {},{}", row.count, row.n);
    if (!table.wants(name)) return;
    const size_t n = row.n;
    BatchProblem problem{row.count, row.n, randomFloats(row.count * n * n)};
    for (float* matrix = problem.a.data(); matrix < problem.a.data() + problem.a.size(); matrix += n * n) {
        for (size_t i = 0; i < n; ++i) {
            for (size_t j = 0; j < i; ++j) matrix[j * n + i] = matrix[i * n + j];
            matrix[i * n + i] += static_cast<float>(n + 1);
        }
    }
    Entrants entrants = {belayCholesky(problem)};
    addBlasCholesky(problem, entrants);
    addEigenCholesky(problem, entrants);
    table.addRow(name, entrants, choleskyCheck(problem), plainCopy(problem.a.size() * sizeof(float)));
}

// Plain random matrices, so that nearly every step exchanges rows.
void runInverse(Table& table, const BatchRow& row) {
    const std::string name = fmt::format("inverse {},{}", row.count, row.n);
    if (!table.wants(name)) return;
    const BatchProblem problem{row.count, row.n, randomFloats(static_cast<size_t>(2) * row.count * row.n * row.n)};
    Entrants entrants = {belayInverse(problem)};
    addBlasInverse(problem, entrants);
    addEigenInverse(problem, entrants);
    table.addRow(name, entrants, inverseCheck(problem), plainCopy(problem.a.size() * sizeof(float)));
}

}  // namespace
}  // namespace belay::bench::operators

int main(int argc, char** argv) try {
    using namespace belay::bench::operators;
    if (aclrtSetDevice(0) != ACL_SUCCESS) throw std::runtime_error(aclGetRecentErrMsg());
    belay::bench::shortenOpenMpSpin();
    omp_set_num_threads(threads());
    Table table({argv + 1, argv + argc});
    for (const MatmulRow& row : kMatmulRows) {
        for (const bool bfloat16 : {false, true}) runMatmul(table, row, bfloat16);
    }
    table.addMean("matmul");
    for (const BatchRow& row : kCholeskyRows) runCholesky(table, row);
    table.addMean("cholesky");
    for (const BatchRow& row : kInverseRows) runInverse(table, row);
    table.addMean("inverse");
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "bench_operators: {}\n", error.what());
    return 1;
}
