// Eigen, with fixed sizes where it has unrolled code for them. Its matrices are column-major, which a symmetric input
// and an inverse do not notice.

#include "numeric/simd_targets.h"  // quietens g++ 12 about its own intrinsics

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "operators.h"

namespace belay::bench::operators {
namespace {

template <int order>
void factorRange(const BatchProblem& problem, int first, int end, float* out) {
    using Matrix = Eigen::Matrix<float, order, order>;
    const int n = problem.n;
    for (size_t at = static_cast<size_t>(first) * n * n; first < end; ++first, at += static_cast<size_t>(n) * n) {
        Eigen::Map<Matrix> matrix(out + at, n, n);
        matrix = Eigen::Map<const Matrix>(&problem.a[at], n, n);
        const Eigen::LLT<Eigen::Ref<Matrix>> inPlace(matrix);
    }
}

// Not inverse(), which up to order 4 uses cofactors and no pivots.
template <int order>
void invertRange(const BatchProblem& problem, int first, int end, float* out) {
    using Matrix = Eigen::Matrix<Complex, order, order>;
    const int n = problem.n;
    Eigen::PartialPivLU<Matrix> lu(n);
    for (size_t at = static_cast<size_t>(first) * n * n; first < end; ++first, at += static_cast<size_t>(n) * n) {
        lu.compute(Eigen::Map<const Matrix>(reinterpret_cast<const Complex*>(problem.a.data()) + at, n, n));
        Eigen::Map<Matrix>(reinterpret_cast<Complex*>(out) + at, n, n) = lu.solve(Matrix::Identity(n, n));
    }
}

Entrant batchEntrant(const char* name, const BatchProblem& problem, decltype(&factorRange<4>) body) {
    return entrantWriting(name, problem.a.size(), [&problem, body](float* out) {
        acrossBatch(problem.count, [&](int first, int end) { body(problem, first, end, out); });
    });
}

}  // namespace

void addEigenMatmul(const MatmulProblem& problem, const FloatWeights& weights, Entrants& entrants) {
    using Matrix = Eigen::MatrixXf;
    entrants.push_back(
        entrantWriting("Eigen product", static_cast<size_t>(problem.m) * problem.n, [&problem, weights](float* out) {
            const Eigen::Map<const Matrix> a(problem.a.data(), problem.k, problem.m);
            const Eigen::Map<const Matrix> b(weights->next().data(), problem.n, problem.k);
            Eigen::Map<Matrix> c(out, problem.n, problem.m);
            // Eigen does not share a matrix-vector product among threads, so the columns of the weights are shared
            // here.
            acrossBatch(problem.m == 1 ? problem.n : 1, [&](int first, int end) {
                const int count = problem.m == 1 ? end - first : problem.n;
                c.middleRows(first, count).noalias() = b.middleRows(first, count) * a;
            });
        }));
}

void addEigenCholesky(const BatchProblem& problem, Entrants& entrants) {
    const int n = problem.n;
    entrants.push_back(batchEntrant("Eigen LLT", problem,
                                    n == 4   ? factorRange<4>
                                    : n == 8 ? factorRange<8>
                                             : factorRange<Eigen::Dynamic>));
    entrants.back().transposed = true;
}

void addEigenInverse(const BatchProblem& problem, Entrants& entrants) {
    const int n = problem.n;
    entrants.push_back(batchEntrant("Eigen PartialPivLU", problem,
                                    n == 2   ? invertRange<2>
                                    : n == 4 ? invertRange<4>
                                    : n == 8 ? invertRange<8>
                                             : invertRange<Eigen::Dynamic>));
}

std::string eigenVersion() {
    return "Eigen " + std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION) + "." +
           std::to_string(EIGEN_MINOR_VERSION);
}

}  // namespace belay::bench::operators
