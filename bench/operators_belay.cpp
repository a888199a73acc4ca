// Belay through its public API: a run is both phases and the synchronise.
#include <stdexcept>

#include "acl/acl.h"
#include "aclnnop/aclnn_linalg_cholesky.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "cann_ops_solver.h"
#include "numeric/arithmetic.h"
#include "numeric/convert.h"
#include "operators.h"

namespace belay::bench::operators {
namespace {

void check(aclError code) {
    if (code == ACL_SUCCESS) return;
    const char* message = aclGetRecentErrMsg();
    throw std::runtime_error(message != nullptr ? message : "error " + std::to_string(code));
}

class Tensor {
public:
    Tensor(ElementType type, const std::vector<int64_t>& shape, const Floats& values, size_t room = 0)
        : type_(type), count_(values.size()), data_(allocate(bytesOf(type, std::max(room, count_)))) {
        std::vector<char> bytes(bytesOf(type, count_));
        numeric::narrowFromFloat(type, values.data(), bytes.data(), count_);
        check(aclrtMemcpy(data_.get(), bytes.size(), bytes.data(), bytes.size(), ACL_MEMCPY_HOST_TO_DEVICE));
        const aclDataType dataType = type == ElementType::Float  ? ACL_FLOAT
                                     : type == ElementType::Half ? ACL_FLOAT16
                                                                 : ACL_BF16;
        tensor_.reset(aclCreateTensor(shape.data(), shape.size(), dataType, nullptr, 0, ACL_FORMAT_ND, shape.data(),
                                      shape.size(), data_.get()),
                      aclDestroyTensor);
    }

    operator aclTensor*() const { return tensor_.get(); }

    Floats values() const {
        std::vector<char> bytes(bytesOf(type_, count_));
        check(aclrtMemcpy(bytes.data(), bytes.size(), data_.get(), bytes.size(), ACL_MEMCPY_DEVICE_TO_HOST));
        Floats result(count_);
        numeric::widenToFloat(type_, bytes.data(), result.data(), count_);
        return result;
    }

private:
    ElementType type_;
    size_t count_;
    std::shared_ptr<void> data_;
    std::shared_ptr<aclTensor> tensor_;
};

// Keeps its workspace from call to call, as the peers keep their buffers.
class Caller {
public:
    template <typename First, typename Second, typename... Args>
    void operator()(First first, Second second, const Args&... args) {
        uint64_t size = 0;
        aclOpExecutor* executor = nullptr;
        check(first(args..., &size, &executor));
        if (size > size_) workspace_ = allocate(size_ = size);
        check(second(workspace_.get(), size, executor, nullptr));
        check(aclrtSynchronizeStream(nullptr));
    }

private:
    std::shared_ptr<void> workspace_;
    uint64_t size_ = 0;
};

}  // namespace

std::shared_ptr<void> allocate(size_t bytes) {
    void* data = nullptr;
    check(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    return {data, aclrtFree};
}

Entrant belayMatmul(const MatmulProblem& problem) {
    const ElementType type = problem.bfloat16 ? ElementType::BFloat16 : ElementType::Half;
    const Tensor self(type, {problem.m, problem.k}, problem.a);
    const Tensor out(type, {problem.m, problem.n}, Floats(static_cast<size_t>(problem.m) * problem.n));
    Caller prepare;
    const auto weights = std::make_shared<Rotation<Tensor>>(problem.copiesFor(2), [&] {
        Tensor weight(type, {problem.k, problem.n}, problem.b, roundUp(problem.k, 16) * roundUp(problem.n, 16));
        prepare(aclnnTransMatmulWeightGetWorkspaceSize, aclnnTransMatmulWeight, weight);
        return weight;
    });
    return {"Belay",
            [=, call = Caller()]() mutable {
                call(aclnnMatmulWeightNzGetWorkspaceSize, aclnnMatmulWeightNz, self, weights->next(), out, int8_t{0});
            },
            [out] { return out.values(); }};
}

Entrant belayCholesky(const BatchProblem& problem) {
    const Tensor self(ElementType::Float, {problem.count, problem.n, problem.n}, problem.a);
    const Tensor out(ElementType::Float, {problem.count, problem.n, problem.n}, problem.a);
    return {"Belay",
            [=, call = Caller()]() mutable {
                call(aclnnLinalgCholeskyGetWorkspaceSize, aclnnLinalgCholesky, self, false, out);
            },
            [out] { return out.values(); }};
}

Entrant belayInverse(const BatchProblem& problem) {
    const auto info = std::make_shared<std::vector<int32_t>>(problem.count);
    return entrantWriting("Belay", problem.a.size(), [&problem, info](float* out) {
        auto* a = reinterpret_cast<Complex*>(const_cast<float*>(problem.a.data()));
        check(aclsolverCmatinvBatched(nullptr, problem.n, a, problem.n, reinterpret_cast<Complex*>(out), problem.n,
                                      info->data(), problem.count));
    });
}

}  // namespace belay::bench::operators
