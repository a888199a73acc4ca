// The Matmul object: MatmulImpl runs on the cube core that calls it, and MatmulClient has a vector core call.
#pragma once

#include "belay/matmul/handle.h"
#include "belay/matmul/internals.h"

namespace AscendC {
class TPipe;
}

namespace belay::matmul {

template <class A, class B, class C, class Bias, const auto& config, class Callbacks,
          template <const auto&, typename...> class Policy, bool served>
class Interface {
protected:
    template <typename T>
    using Global = AscendC::GlobalTensor<T>;
    template <typename T>
    using Local = AscendC::LocalTensor<T>;
    using SrcAT = typename A::T;
    using SrcBT = typename B::T;
    using DstT = typename C::T;
    using BiasT = typename Bias::T;

public:
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;
    using CallBack = Callbacks;

    // The buffers come from the core's one TPipe, whichever pointer is given.
    BELAY_INLINE void Init(const TCubeTiling* cubeTiling, AscendC::TPipe* = nullptr) { handle_.init(cubeTiling); }

    BELAY_INLINE void SetOrgShape(int orgM, int orgN, int orgK) { handle_.setOrgShape(orgM, orgN, orgK, orgK, 0); }
    BELAY_INLINE void SetOrgShape(int orgM, int orgN, int orgKa, int orgKb, int orgKc = 0) {
        handle_.setOrgShape(orgM, orgN, orgKa, orgKb, orgKc);
    }
    BELAY_INLINE void SetSingleShape(int singleM, int singleN, int singleK) {
        handle_.setSingleShape("Matmul::SetSingleShape", singleM, singleN, singleK);
    }
    BELAY_INLINE void SetTail(int tailM = -1, int tailN = -1, int tailK = -1) {
        handle_.setSingleShape("Matmul::SetTail", tailM, tailN, tailK);
    }

    BELAY_INLINE void SetTensorA(const Global<SrcAT>& gm, bool isTransposeA = false) {
        set(Input::A, gm, isTransposeA);
    }
    BELAY_INLINE void SetTensorA(const Local<SrcAT>& leftMatrix, bool isTransposeA = false) {
        set(Input::A, leftMatrix, isTransposeA);
    }
    BELAY_INLINE void SetTensorA(SrcAT aScalar) { handle_.setScalar(Input::A, device::scalarBits(aScalar)); }
    BELAY_INLINE void SetTensorB(const Global<SrcBT>& gm, bool isTransposeB = false) {
        set(Input::B, gm, isTransposeB);
    }
    BELAY_INLINE void SetTensorB(const Local<SrcBT>& rightMatrix, bool isTransposeB = false) {
        set(Input::B, rightMatrix, isTransposeB);
    }
    BELAY_INLINE void SetTensorB(SrcBT bScalar) { handle_.setScalar(Input::B, device::scalarBits(bScalar)); }
    template <template <typename> class Tensor>
    BELAY_INLINE void SetTensorScaleA(const Tensor<fp8_e8m0_t>& scales, bool isTransposeScaleA = false) {
        set(Input::ScaleA, scales, isTransposeScaleA);
    }
    template <template <typename> class Tensor>
    BELAY_INLINE void SetTensorScaleB(const Tensor<fp8_e8m0_t>& scales, bool isTransposeScaleB = true) {
        set(Input::ScaleB, scales, isTransposeScaleB);
    }
    BELAY_INLINE void SetSparseIndex(const Global<uint8_t>& indexGlobal) { set(Input::SparseIndex, indexGlobal); }

    BELAY_INLINE void SetBias(const Global<BiasT>& biasGlobal) { set(Input::Bias, biasGlobal); }
    BELAY_INLINE void SetBias(const Local<BiasT>& inputBias) { set(Input::Bias, inputBias); }
    BELAY_INLINE void DisableBias() { handle_.disableBias(); }
    BELAY_INLINE void ClearBias() { handle_.disableBias(); }

    BELAY_INLINE void SetQuantScalar(uint64_t quantScalar) { handle_.setScalar(Input::Quant, quantScalar); }
    BELAY_INLINE void SetQuantVector(const Global<uint64_t>& quantTensor) { set(Input::Quant, quantTensor); }
    BELAY_INLINE void SetQuantVector(const Local<uint64_t>& quantTensor) { set(Input::Quant, quantTensor); }
    BELAY_INLINE void SetAntiQuantScalar(SrcAT, SrcAT) { device::unsupported("Matmul::SetAntiQuantScalar", kAbsent); }
    BELAY_INLINE void SetAntiQuantVector(const Local<SrcAT>&, const Local<SrcAT>&) {
        device::unsupported("Matmul::SetAntiQuantVector", kAbsent);
    }

    BELAY_INLINE void SetUserDefInfo(uint64_t tilingPtr) { handle_.setUserInfo(tilingPtr); }
    BELAY_INLINE void SetSelfDefineData(uint64_t dataPtr) { handle_.setUserData(dataPtr); }
    BELAY_INLINE void SetHF32(bool enableHF32 = false, int32_t transMode = 0) {
        handle_.setHf32(enableHF32, transMode);
    }
    BELAY_INLINE void SetSubBlockIdx(uint8_t subBlockIdx) { handle_.setSubBlock(subBlockIdx); }
    BELAY_INLINE uint8_t GetSubBlockIdx() { return handle_.subBlock(); }

    // As for any tensor in global memory, the allocation bounds the workspace and its stated size does not.
    template <class T>
    BELAY_INLINE void SetWorkspace(const Global<T>& addr) {
        handle_.setWorkspace(belay::device::plain(addr.GetPhyAddr()));
    }
    template <class T>
    BELAY_INLINE void SetWorkspace(const __gm__ T* addr, int /*size*/) {
        handle_.setWorkspace(belay::device::plain(addr));
    }
    // Scratch space in UB, which a core with its own path from L0C to global memory never needs.
    BELAY_INLINE void SetLocalWorkspace(const Local<uint8_t>&) {}

    template <bool sync = true>
    BELAY_INLINE bool Iterate(bool enPartialSum = false) {
        return handle_.iterate(sync, enPartialSum, nullptr);
    }
    template <bool sync = true, typename T>
    BELAY_INLINE bool Iterate(bool enPartialSum, const Local<T>& localCmatrix) {
        const Operand accumulator = localCmatrix.operand();
        return handle_.iterate(sync, enPartialSum, &accumulator);
    }

    template <bool sync = true>
    BELAY_INLINE void GetTensorC(const Global<DstT>& gm, uint8_t enAtomic = 0, bool enSequentialWrite = false) {
        handle_.getTensorC(to(gm, enAtomic, enSequentialWrite), sync);
    }
    template <bool sync = true>
    BELAY_INLINE void GetTensorC(const Local<DstT>& co2Local, uint8_t enAtomic = 0, bool enSequentialWrite = false) {
        handle_.getTensorC(to(co2Local, enAtomic, enSequentialWrite), sync);
    }
    template <bool sync = true>
    BELAY_INLINE void GetTensorC(const Global<DstT>& gm, const Local<DstT>& co2Local, uint8_t enAtomic = 0,
                                 bool enSequentialWrite = false) {
        handle_.getTensorC(to(gm, enAtomic, enSequentialWrite), co2Local.operand(), co2Local.GetLength());
    }
    template <bool isTurnOnDebug = true>
    BELAY_INLINE MatrixOffset GetOffsetC() {
        device::unsupported("Matmul::GetOffsetC", "is reserved and does nothing");
    }

    template <bool sync = true>
    BELAY_INLINE void IterateAll(const Global<DstT>& gm, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                                 bool waitIterateAll = false, bool fakeMsg = false) {
        handle_.iterateAll(to(gm, enAtomic, enSequentialWrite), waitOf(sync, waitIterateAll), fakeMsg);
    }
    template <bool sync = true>
    BELAY_INLINE void IterateAll(const Local<DstT>& ubCmatrix, uint8_t enAtomic = 0) {
        handle_.iterateAll(to(ubCmatrix, enAtomic, false), waitOf(sync, false), false);
    }

    BELAY_INLINE void End() { handle_.end(); }

protected:
    static constexpr const char* kAbsent = "does not exist";
    static_assert(!kReplacesModules<Policy<config, Interface, A, B, C, Bias>>,
                  "Belay does not support a Matmul policy that replaces one of the vendor's modules");
    static constexpr Descriptor kDescriptor = {kMatrixType<A>,
                                               kMatrixType<B>,
                                               kMatrixType<C>,
                                               kMatrixType<Bias>,
                                               staticTilingOf(config),
                                               {Callbacks::DataCopyOutPtr, Callbacks::CopyA1Ptr, Callbacks::CopyB1Ptr},
                                               Policy<config, Interface, A, B, C, Bias>::kCoverage,
                                               served,
                                               Policy<config, Interface, A, B, C, Bias>::kHalving};

    static constexpr Wait waitOf(bool sync, bool later) { return sync ? Wait::Now : later ? Wait::Later : Wait::Never; }

    template <typename T>
    BELAY_INLINE static uint32_t localBytes(const Local<T>& tensor) {
        return tensor.GetLength();
    }
    template <typename T>
    BELAY_INLINE static uint32_t localBytes(const Global<T>&) {
        return 0;
    }
    template <typename Tensor>
    BELAY_INLINE static Destination to(const Tensor& tensor, uint8_t atomic, bool sequential) {
        return {tensor.operand(), localBytes(tensor), atomic, sequential};
    }
    template <typename Tensor>
    BELAY_INLINE void set(Input input, const Tensor& tensor, bool transposed = false) {
        handle_.setInput(input, tensor.operand(), localBytes(tensor), transposed);
    }

    friend class Session;
    Handle handle_{kDescriptor};
};

}  // namespace belay::matmul

namespace AscendC {

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE, const auto& MM_CFG>
struct MatmulApiConfig {
    using AType = A_TYPE;
    using BType = B_TYPE;
    using CType = C_TYPE;
    using BiasType = BIAS_TYPE;
    static constexpr MatmulConfig Config = ToMatmulConfig(MM_CFG);
};

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy), typename = void>
class BELAY_ON_CUBE MatmulImpl
    : public belay::matmul::Interface<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY, false> {
public:
    BELAY_INLINE void SetBatchNum(int32_t batchA, int32_t batchB) { this->handle_.setBatchNum(batchA, batchB); }
    // It only gathers the results of several batches for one copy.
    void SetNBatchOutNum(int32_t /*count*/) {}

    template <template <typename> class Tensor>
    BELAY_INLINE void IterateBatch(const Tensor<typename C_TYPE::T>& c, bool enPartialSum, uint8_t enAtomic,
                                   bool enSequentialWrite, uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0,
                                   uint32_t matrixStrideC = 0) {
        this->handle_.iterateBatch(this->to(c, enAtomic, enSequentialWrite),
                                   {0, 0, matrixStrideA, matrixStrideB, enPartialSum, matrixStrideC}, true,
                                   belay::matmul::Wait::Now);
    }
};

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class BELAY_ON_BOTH MatmulClient
    : public belay::matmul::Interface<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY, true> {
    using Base = belay::matmul::Interface<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY, true>;
    using DstT = typename C_TYPE::T;

public:
    using Base::GetTensorC;

    // The cube core has written the block already, so the two arguments come too late, as on the chip.
    template <bool sync = true>
    BELAY_INLINE GlobalTensor<DstT> GetTensorC(uint8_t /*enAtomic*/ = 0, bool /*enSequentialWrite*/ = false) {
        uint64_t elements = 0;
        void* block = this->handle_.nextBlock(elements);
        return tensorAt(block, elements);
    }
    // The vendor does not document this form.
    template <bool sync, bool doPad>
    BELAY_INLINE void GetTensorC(const LocalTensor<DstT>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                                 uint32_t /*height*/ = 0, uint32_t /*width*/ = 0, uint32_t /*srcGap*/ = 0,
                                 uint32_t /*dstGap*/ = 0) {
        if (doPad) this->handle_.refusePadding();
        Base::template GetTensorC<sync>(c, enAtomic, enSequentialWrite);
    }
    BELAY_INLINE void AsyncGetTensorC(const LocalTensor<DstT>& c) {
        this->handle_.getTensorC(this->to(c, 0, true), false);
    }
    BELAY_INLINE void WaitGetTensorC() { this->handle_.waitForCopy(); }
    BELAY_INLINE void WaitIterateAll() { this->handle_.waitForResult("Matmul::WaitIterateAll"); }
    BELAY_INLINE void WaitIterateBatch() { this->handle_.waitForResult("Matmul::WaitIterateBatch"); }

    template <bool sync = true, bool waitIterateBatch = false, template <typename> class Tensor>
    BELAY_INLINE void IterateBatch(const Tensor<DstT>& c, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                                   uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0, uint32_t matrixStrideC = 0,
                                   bool enPartialSum = false, uint8_t enAtomic = 0) {
        this->handle_.iterateBatch(this->to(c, enAtomic, enSequentialWrite),
                                   {batchA, batchB, matrixStrideA, matrixStrideB, enPartialSum, matrixStrideC}, false,
                                   this->waitOf(sync, waitIterateBatch));
    }

    template <bool sync = true, bool waitIterateBatch = false>
    BELAY_INLINE void IterateNBatch(uint32_t batchLoop, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                                    uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0, uint32_t matrixStrideC = 0,
                                    bool enPartialSum = false, uint8_t enAtomic = 0) {
        this->handle_.iterateNBatch(batchLoop,
                                    {batchA, batchB, matrixStrideA, matrixStrideB, enPartialSum, matrixStrideC},
                                    enAtomic, enSequentialWrite, this->waitOf(sync, waitIterateBatch));
    }

    // enSequentialWrite is reserved in these.
    template <bool sync = true>
    BELAY_INLINE GlobalTensor<DstT> GetBatchTensorC(uint32_t batchA, uint32_t batchB, bool = false) {
        uint64_t elements = 0;
        void* result = this->handle_.nextBatch({batchA, batchB, 0, 0, false}, nullptr, elements);
        return tensorAt(result, elements);
    }
    template <bool sync = true>
    BELAY_INLINE void GetBatchTensorC(const LocalTensor<DstT>& c, uint32_t batchA, uint32_t batchB, bool = false) {
        uint64_t elements = 0;
        const belay::matmul::Destination to = this->to(c, 0, false);
        this->handle_.nextBatch({batchA, batchB, 0, 0, false}, &to, elements);
    }
    template <bool sync = true, typename... Arguments>
    BELAY_INLINE auto GetBatchC(const Arguments&... arguments) {
        return GetBatchTensorC<sync>(arguments...);
    }

private:
    BELAY_INLINE static GlobalTensor<DstT> tensorAt(void* address, uint64_t elements) {
        GlobalTensor<DstT> tensor;
        tensor.SetGlobalBuffer(belay::device::global<DstT>(address), elements);
        return tensor;
    }
};

}  // namespace AscendC

namespace matmul = AscendC;
