// The problems of the operator benchmark, and the contenders that solve them.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace belay::bench::operators {

using Floats = std::vector<float>;
using Complex = std::complex<float>;

struct Entrant {
    std::string name;
    std::function<void()> run;
    std::function<Floats()> result;  // of the last run
    bool transposed = false;         // the result is column-major
};
using Entrants = std::vector<Entrant>;

inline size_t copiesPastCache(size_t bytes) { return 1 + (size_t{160} << 20) / bytes; }

// Both operands hold values that the 16-bit type has, so every entrant multiplies the same numbers.
struct MatmulProblem {
    int m, k, n;
    bool bfloat16;
    Floats a, b;

    // An entrant uses this many copies of its weights in turn, which keeps them out of the caches.
    size_t copiesFor(size_t elementBytes) const { return copiesPastCache(b.size() * elementBytes); }
};

// Symmetric matrices for Cholesky, whose lower triangles are the result, or complex ones to invert.
struct BatchProblem {
    int count, n;
    Floats a;
};

template <typename T>
class Rotation {
public:
    template <typename Make>
    Rotation(size_t copies, const Make& make) {
        for (size_t i = 0; i < copies; ++i) items_.push_back(make());
    }
    T& next() { return items_[turn_++ % items_.size()]; }

private:
    std::vector<T> items_;
    size_t turn_ = 0;
};

using FloatWeights = std::shared_ptr<Rotation<Floats>>;

// An entrant whose run(out) fills `size` floats.
template <typename Run>
Entrant entrantWriting(std::string name, size_t size, Run run) {
    const auto out = std::make_shared<Floats>(size);
    return {std::move(name), [out, run] { run(out->data()); }, [out] { return *out; }};
}

int threads();

// Calls body(first, end) for an equal share of a batch on each thread. A single matrix is left to the library's
// threads.
template <typename Body>
void acrossBatch(int count, const Body& body) {
    if (count == 1) return body(0, 1);
    const int shares = threads();
#pragma omp parallel for num_threads(shares)
    for (int share = 0; share < shares; ++share) body(count * share / shares, count * (share + 1) / shares);
}

// Device memory, which lies in huge pages.
std::shared_ptr<void> allocate(size_t bytes);

Entrant belayMatmul(const MatmulProblem& problem);
Entrant belayCholesky(const BatchProblem& problem);
Entrant belayInverse(const BatchProblem& problem);

// OpenBLAS, and MKL if the build found it.
void addBlasMatmul(const MatmulProblem& problem, const FloatWeights& weights, Entrants& entrants);
void addBlasCholesky(const BatchProblem& problem, Entrants& entrants);
void addBlasInverse(const BatchProblem& problem, Entrants& entrants);
std::string blasVersions();

void addEigenMatmul(const MatmulProblem& problem, const FloatWeights& weights, Entrants& entrants);
void addEigenCholesky(const BatchProblem& problem, Entrants& entrants);
void addEigenInverse(const BatchProblem& problem, Entrants& entrants);
std::string eigenVersion();

// Nothing if the build did not find oneDNN.
void addOneDnnMatmul(const MatmulProblem& problem, Entrants& entrants);
std::string oneDnnVersion();

// What memory allows: a run only reads that many bytes, from outside the caches, or only copies them.
std::function<void()> plainRead(size_t bytes);
std::function<void()> plainCopy(size_t bytes);

}  // namespace belay::bench::operators
