// OpenBLAS and MKL export the same names, so each is opened privately and called through pointers.
#include <dlfcn.h>

#include <algorithm>
#include <stdexcept>

#include "operators.h"

namespace belay::bench::operators {
namespace {

// The values that CBLAS and MKL give these.
constexpr int kRowMajor = 101, kColumnMajor = 102, kPlain = 111, kTransposed = 112, kPacked = 151, kRightOperand = 162;
constexpr int kUpper = 121, kLower = 122;

class Library {
public:
    Library(std::string libraryName, const char* path, const char* threadSetter)
        : name(std::move(libraryName)), handle_(dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND)) {
        if (handle_ == nullptr) throw std::runtime_error(dlerror());
        setThreads = find<void(int)>(threadSetter);
    }

    template <typename Signature>
    Signature* find(const char* symbol) const {
        void* address = dlsym(handle_, symbol);
        if (address == nullptr) throw std::runtime_error(name + " has no " + symbol);
        return reinterpret_cast<Signature*>(address);
    }

    bool isMkl() const { return name == "MKL"; }

    std::string name;
    void (*setThreads)(int);

private:
    void* handle_;
};

const std::vector<Library>& libraries() {
    static const std::vector<Library> kLibraries = {
        {"OpenBLAS", BELAY_OPENBLAS_LIBRARY, "openblas_set_num_threads"},
#ifdef BELAY_MKL_LIBRARY
        {"MKL", BELAY_MKL_LIBRARY, "MKL_Set_Num_Threads"},
#endif
    };
    return kLibraries;
}

// body(first, end, out) does those matrices, on one thread of the library unless there is only one matrix.
template <typename Body>
Entrant batchEntrant(const Library& library, const std::string& form, const BatchProblem& problem, Body body) {
    return entrantWriting(library.name + " " + form, problem.a.size(), [&library, &problem, body](float* out) {
        library.setThreads(problem.count == 1 ? threads() : 1);
        acrossBatch(problem.count, [&](int first, int end) { body(first, end, out); });
    });
}

// Packing and unpacking are timed, a cache-sized group at a time: the other entrants also start and end with plain
// matrices.
void addCompactCholesky(const Library& mkl, const BatchProblem& problem, Entrants& entrants) {
    const int format = mkl.find<int()>("mkl_get_format_compact")();
    const auto pack =
        mkl.find<void(int, int, int, const float* const*, int, float*, int, int, int)>("mkl_sgepack_compact");
    const auto unpack =
        mkl.find<void(int, int, int, float* const*, int, const float*, int, int, int)>("mkl_sgeunpack_compact");
    const auto factor = mkl.find<void(int, int, int, float*, int, int*, int, int)>("mkl_spotrf_compact");
    const int n = problem.n;
    const size_t size = static_cast<size_t>(n) * n;
    const int group = std::clamp(4096 / (n * n) / 16 * 16, 16, 256);
    for (const int layout : {kRowMajor, kColumnMajor}) {
        entrants.push_back(batchEntrant(mkl, layout == kRowMajor ? "compact, by rows" : "compact, by columns", problem,
                                        [=, &problem](int first, int end, float* out) {
                                            struct alignas(64) Line {
                                                float values[16];
                                            };
                                            thread_local std::vector<Line> lines;
                                            lines.resize(group * size / 16);
                                            const float* sources[256];
                                            float* targets[256];
                                            for (; first < end; first += group) {
                                                const int count = std::min(group, end - first);
                                                for (int i = 0; i < count; ++i) {
                                                    sources[i] = &problem.a[(first + i) * size];
                                                    targets[i] = out + (first + i) * size;
                                                }
                                                int info = 0;
                                                pack(layout, n, n, sources, n, lines[0].values, n, format, count);
                                                factor(layout, layout == kRowMajor ? kLower : kUpper, n,
                                                       lines[0].values, n, &info, format, count);
                                                unpack(layout, n, n, targets, n, lines[0].values, n, format, count);
                                            }
                                        }));
    }
}

void addPackedMatmul(const Library& mkl, const MatmulProblem& problem, Entrants& entrants) {
    const auto bytes = mkl.find<size_t(int, int, int, int)>("cblas_sgemm_pack_get_size");
    const auto pack =
        mkl.find<void(int, int, int, int, int, int, float, const float*, int, float*)>("cblas_sgemm_pack");
    const auto compute =
        mkl.find<void(int, int, int, int, int, int, const float*, int, const float*, int, float, float*, int)>(
            "cblas_sgemm_compute");
    const int m = problem.m, k = problem.k, n = problem.n;
    mkl.setThreads(threads());
    const auto weights = std::make_shared<Rotation<Floats>>(problem.copiesFor(sizeof(float)), [&] {
        Floats packed(bytes(kRightOperand, m, n, k) / sizeof(float) + 1);
        pack(kRowMajor, kRightOperand, kPlain, m, n, k, 1, problem.b.data(), n, packed.data());
        return packed;
    });
    entrants.push_back(entrantWriting("MKL packed sgemm", static_cast<size_t>(m) * n, [=, &problem](float* out) {
        compute(kRowMajor, kPlain, kPacked, m, n, k, problem.a.data(), k, weights->next().data(), n, 0, out, n);
    }));
}

}  // namespace

void addBlasMatmul(const MatmulProblem& problem, const FloatWeights& weights, Entrants& entrants) {
    const int m = problem.m, k = problem.k, n = problem.n;
    const float* a = problem.a.data();
    for (const Library& library : libraries()) {
        const auto gemm = library.find<void(int, int, int, int, int, int, float, const float*, int, const float*, int,
                                            float, float*, int)>("cblas_sgemm");
        const auto gemv =
            library.find<void(int, int, int, int, float, const float*, int, const float*, int, float, float*, int)>(
                "cblas_sgemv");
        library.setThreads(threads());
        entrants.push_back(
            entrantWriting(library.name + (m == 1 ? " sgemv" : " sgemm"), static_cast<size_t>(m) * n, [=](float* out) {
                const float* b = weights->next().data();
                m == 1 ? gemv(kRowMajor, kTransposed, k, n, 1, b, n, a, 1, 0, out, 1)
                       : gemm(kRowMajor, kPlain, kPlain, m, n, k, 1, a, k, b, n, 0, out, n);
            }));
        if (library.isMkl()) addPackedMatmul(library, problem, entrants);
    }
}

// LAPACK works in place, so a run copies each matrix first. It is not asked to clear the other triangle.
void addBlasCholesky(const BatchProblem& problem, Entrants& entrants) {
    const int n = problem.n;
    const size_t size = static_cast<size_t>(n) * n;
    for (const Library& library : libraries()) {
        const auto factor = library.find<void(const char*, const int*, float*, const int*, int*, size_t)>("spotrf_");
        for (const char* triangle : {"U", "L"}) {
            Entrant entrant = batchEntrant(library, std::string("spotrf ") + triangle, problem,
                                           [=, &problem](int first, int end, float* out) {
                                               for (int info = 0; first < end; ++first) {
                                                   std::copy_n(&problem.a[first * size], size, out + first * size);
                                                   factor(triangle, &n, out + first * size, &n, &info, 1);
                                               }
                                           });
            entrant.transposed = *triangle == 'L';
            entrants.push_back(std::move(entrant));
        }
        if (library.isMkl() && problem.count > 1) addCompactCholesky(library, problem, entrants);
    }
}

// MKL's compact inverse does not pivot, so it is no peer.
void addBlasInverse(const BatchProblem& problem, Entrants& entrants) {
    const int n = problem.n;
    const size_t size = static_cast<size_t>(2) * n * n;
    for (const Library& library : libraries()) {
        const auto factor = library.find<void(const int*, const int*, float*, const int*, int*, int*)>("cgetrf_");
        const auto invert =
            library.find<void(const int*, float*, const int*, const int*, Complex*, const int*, int*)>("cgetri_");
        entrants.push_back(
            batchEntrant(library, "cgetrf + cgetri", problem, [=, &problem](int first, int end, float* out) {
                const int workSize = 64 * n;
                std::vector<Complex> work(workSize);
                std::vector<int> pivots(n);
                for (int info = 0; first < end; ++first) {
                    float* matrix = out + first * size;
                    std::copy_n(&problem.a[first * size], size, matrix);
                    factor(&n, &n, matrix, &n, pivots.data(), &info);
                    invert(&n, matrix, &n, pivots.data(), work.data(), &workSize, &info);
                }
            }));
    }
}

std::string blasVersions() {
    std::string versions = libraries().front().find<char*()>("openblas_get_config")();
    if (!libraries().back().isMkl()) return versions + "\nMKL was not found";
    char text[200] = {};
    libraries().back().find<void(char*, int)>("MKL_Get_Version_String")(text, sizeof(text) - 1);
    return versions + "\n" + text;
}

}  // namespace belay::bench::operators
