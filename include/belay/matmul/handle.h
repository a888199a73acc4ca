// The library's side of a Matmul object. Nothing here is for programs to call.
#pragma once

#include "belay/matmul/static_tiling.h"

namespace belay::machine {
class Core;
}

namespace belay::matmul {

using device::Operand;

struct Descriptor {
    MatrixType a;
    MatrixType b;
    MatrixType c;
    MatrixType bias;
    MatmulApiStaticTiling constants;
    Hooks hooks;
    Coverage coverage;
    bool served;  // vector cores make the calls and their cube core does the work
    Halving halving = Halving::None;
};

enum class Input : uint8_t { A, B, Bias, Quant, SparseIndex, ScaleA, ScaleB };

// Where a call puts its part of C, and how.
struct Destination {
    Operand tensor;
    uint32_t localBytes;  // the size of an on-chip tensor
    uint8_t atomic;
    bool sequential;
};

struct Batch {
    uint32_t a;
    uint32_t b;
    uint32_t strideA;
    uint32_t strideB;
    bool partialSum;
    uint32_t strideC = 0;
};

// Whether a call from a vector core waits for its result, leaves that to a later call, or never waits.
enum class Wait : uint8_t { Now, Later, Never };

class Object;

class Handle {
public:
    explicit Handle(const Descriptor& descriptor) : descriptor_(descriptor) {}
    BELAY_INLINE ~Handle() {
        if (object_ != nullptr) close();
    }
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;

    void init(const TCubeTiling* tiling);
    void setOrgShape(int m, int n, int ka, int kb, int kc);
    void setSingleShape(const char* api, int m, int n, int k);
    void setInput(Input input, const Operand& tensor, uint32_t localBytes, bool transposed);
    void setScalar(Input input, uint64_t bits);
    void disableBias();
    void setBatchNum(int32_t a, int32_t b);
    void setUserInfo(uint64_t tilingPtr);
    void setUserData(uint64_t dataPtr);
    void setHf32(bool enable, int32_t roundMode);
    void setWorkspace(const void* address);
    void setSubBlock(uint8_t index);
    uint8_t subBlock();

    // `accumulator` is null unless the caller keeps C in L0C.
    bool iterate(bool sync, bool partialSum, const Operand* accumulator);
    void getTensorC(const Destination& to, bool sync);
    void refusePadding();
    void getTensorC(const Destination& to, const Operand& copy, uint32_t copyBytes);
    // The next base block that an asynchronous Iterate has left in the workspace.
    void* nextBlock(uint64_t& elements);
    void iterateAll(const Destination& to, Wait wait, bool fake);
    // With `ownNumbers`, the sizes of the batch are those given to SetBatchNum.
    void iterateBatch(const Destination& to, Batch batch, bool ownNumbers, Wait wait);
    void iterateNBatch(uint32_t loops, Batch batch, uint8_t atomic, bool sequential, Wait wait);
    // The next result of IterateNBatch: where it is in the workspace, after copying it to `to` unless that is null.
    void* nextBatch(Batch batch, const Destination* to, uint64_t& elements);
    void waitForResult(const char* api);
    void waitForCopy();
    void end();

private:
    friend class Session;
    class Call;

    Object& object(machine::Core& core);
    void close();

    const Descriptor& descriptor_;
    Object* object_ = nullptr;
};

// The objects of one REGIST_MATMUL_OBJ. On a vector core, the cube core serves them for as long as this lives.
class Session {
public:
    Session() = default;
    BELAY_INLINE ~Session() {
        if (connected_) leave();
    }
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    // Whether this core goes on with the function that holds the macro.
    template <typename... Arguments>
    BELAY_INLINE bool open(const void* /*pipe*/, const __gm__ void* workspace, Arguments&&... arguments) {
        static_assert(sizeof...(Arguments) <= 2 * kMaxObjects, "a kernel may register at most four Matmul objects");
        (take(arguments), ...);
        return start(device::plain(workspace));
    }

    static constexpr uint32_t kMaxObjects = 4;

private:
    template <typename Matmul, typename = typename Matmul::AType>
    BELAY_INLINE void take(Matmul& matmul) {
        handles_[count_++] = &matmul.handle_;
    }
    BELAY_INLINE void take(const TCubeTiling* tiling) { tilings_[count_ - 1] = tiling; }

    bool start(const void* workspace);
    void leave();

    Handle* handles_[kMaxObjects] = {};
    const TCubeTiling* tilings_[kMaxObjects] = {};
    uint32_t count_ = 0;
    bool connected_ = false;
};

}  // namespace belay::matmul
