// The calls that the headers make. Each names itself, and lends its place in the program to all that it issues.
#include "belay/matmul/handle.h"

#include <algorithm>
#include <list>

#include "belay/ascendc/pipe.h"
#include "isa/sync/cross_core_flags.h"
#include "library/matmul/object.h"
#include "library/matmul/staging.h"

namespace belay::matmul {
namespace {

// The core owns them, because a fault ends it without running destructors.
struct Objects {
    std::list<Object> all;
};

// The vendor's library keeps its message queues and counters at the start of the system workspace. dav-3510 can be
// built to pass them through the SSBuffer.
void checkSystemWorkspace(Core& core, const void* workspace, bool isDual) {
    constexpr uint64_t kQueueBytes = 844800;
    constexpr uint64_t kBytesPerBlock = 128;
    const auto first = reinterpret_cast<uint64_t>(device::withoutTag(workspace));
    const auto allocation = core.launch().memory->findNear(reinterpret_cast<uint64_t>(workspace));
    const uint64_t bytes =
        allocation && allocation->holds(first, first + 1) ? allocation->begin + allocation->size - first : 0;
    if (bytes >= AscendC::RESERVED_WORKSPACE) return;
    const bool isOverrun = bytes < kQueueBytes + kBytesPerBlock * core.place().blocks && !isDual && !reachesUb(core);
    core.notice(Kind::BadParameter, isOverrun ? machine::Severity::Error : machine::Severity::Warning,
                fmt::format("{}: the cores pass their messages through a system workspace of {} bytes, but it {}",
                            core.api(), AscendC::RESERVED_WORKSPACE,
                            bytes == 0 ? "is null or not device memory" : fmt::format("has only {}", bytes)),
                "allocate GetLibApiWorkSpaceSize() bytes, mark that parameter __kfc_workspace__, and pass "
                "GetSysWorkSpacePtr()");
}

}  // namespace

class Handle::Call {
public:
    Call(Handle& handle, const char* api, void* site = __builtin_return_address(0))
        : routine_(api, reinterpret_cast<uintptr_t>(site)), core(*Core::running()), object(handle.object(core)) {}

private:
    device::Routine routine_;

public:
    Core& core;
    Object& object;
};

Object& Handle::object(Core& core) {
    if (object_ == nullptr) object_ = &core.state<Objects>().all.emplace_back(core, descriptor_);
    return *object_;
}

void Handle::close() {
    const Call call(*this, "Matmul::~Matmul");
    call.object.close(call.core);
    call.core.state<Objects>().all.remove_if([&](const Object& object) { return &object == object_; });
}

void Handle::init(const TCubeTiling* tiling) {
    const Call call(*this, "Matmul::Init");
    call.object.init(call.core, tiling);
}

void Handle::setOrgShape(int m, int n, int ka, int kb, int kc) {
    const Call call(*this, "Matmul::SetOrgShape");
    call.core.requireRange("orgKc", kc, 0, INT32_MAX);
    Problem& problem = call.object.restart();
    const bool isSame = m == problem.orgM && n == problem.orgN && ka == problem.orgKa && kb == problem.orgKb &&
                        (kc == problem.orgKc || (kc == n && problem.orgKc == 0));
    call.object.requireEnabled(call.core, isSame || problem.config().enableSetOrgShape, "enableSetOrgShape");
    problem.orgM = m;
    problem.orgN = n;
    problem.orgKa = ka;
    problem.orgKb = kb;
    problem.orgKc = kc;
}

void Handle::setSingleShape(const char* api, int m, int n, int k) {
    const Call call(*this, api);
    Shape& single = call.object.restart().single;
    const Shape wanted = {m != -1 ? m : single.m, n != -1 ? n : single.n, k != -1 ? k : single.k};
    const bool isSame = wanted.m == single.m && wanted.n == single.n && wanted.k == single.k;
    call.object.requireEnabled(call.core, isSame || descriptor_.constants.cfg.enableSetTail, "enableSetTail");
    single = wanted;
}

void Handle::setInput(Input input, const Operand& tensor, uint32_t localBytes, bool transposed) {
    constexpr const char* kNames[] = {"Matmul::SetTensorA",     "Matmul::SetTensorB",     "Matmul::SetBias",
                                      "Matmul::SetQuantVector", "Matmul::SetSparseIndex", "Matmul::SetTensorScaleA",
                                      "Matmul::SetTensorScaleB"};
    const Call call(*this, kNames[static_cast<int>(input)]);
    call.object.setInput(call.core, input, tensor, localBytes, transposed);
}

void Handle::setScalar(Input input, uint64_t bits) {
    const char* const factor = input == Input::A ? "Matmul::SetTensorA" : "Matmul::SetTensorB";
    const Call call(*this, input == Input::Quant ? "Matmul::SetQuantScalar" : factor);
    call.object.setScalar(call.core, input, bits);
}

void Handle::disableBias() { Call(*this, "Matmul::DisableBias").object.problem.bias = {}; }

void Handle::setBatchNum(int32_t a, int32_t b) {
    const Call call(*this, "Matmul::SetBatchNum");
    call.core.requireRange("batchA", a, 1, INT32_MAX);
    call.core.requireRange("batchB", b, 1, INT32_MAX);
    call.object.batchNumbers.a = a;
    call.object.batchNumbers.b = b;
}

void Handle::setUserInfo(uint64_t tilingPtr) {
    const Call call(*this, "Matmul::SetUserDefInfo");
    call.object.requireEnabled(call.core, descriptor_.constants.cfg.enableSetDefineData, "enableSetDefineData");
    call.object.problem.userInfo = tilingPtr;
}

void Handle::setUserData(uint64_t dataPtr) {
    const Call call(*this, "Matmul::SetSelfDefineData");
    call.object.requireEnabled(call.core, descriptor_.constants.cfg.enableSetDefineData, "enableSetDefineData");
    call.object.problem.userData = dataPtr;
}

void Handle::setHf32(bool enable, int32_t roundMode) {
    const Call call(*this, "Matmul::SetHF32");
    call.core.requireRange("transMode", roundMode, 0, 1);
    call.object.setHf32(call.core, enable, roundMode == 1);
}

void Handle::setWorkspace(const void* address) {
    Call(*this, "Matmul::SetWorkspace").object.workspace = reinterpret_cast<uint64_t>(address);
}

void Handle::setSubBlock(uint8_t index) { Call(*this, "Matmul::SetSubBlockIdx").object.subBlock = index; }

uint8_t Handle::subBlock() { return Call(*this, "Matmul::GetSubBlockIdx").object.subBlock; }

bool Handle::iterate(bool sync, bool partialSum, const Operand* accumulator) {
    const Call call(*this, "Matmul::Iterate");
    return call.object.iterate(call.core, sync, partialSum, accumulator);
}

void Handle::refusePadding() {
    Core::enter("Matmul::GetTensorC").unsupported("doPad", "pad the result with DataCopyPad");
}

void Handle::getTensorC(const Destination& to, bool sync) {
    const Call call(*this, "Matmul::GetTensorC");
    call.object.getTensorC(call.core, to, sync);
}

void Handle::getTensorC(const Destination& to, const Operand& copy, uint32_t copyBytes) {
    const Call call(*this, "Matmul::GetTensorC");
    if (call.object.role == Role::Worker) call.core.unsupported("a result in both GM and UB with ASCENDC_CUBE_ONLY");
    call.object.getTensorC(call.core, to, true);
    if (call.object.role == Role::Client) copyToUb(call.core, copy, to.tensor, 1, copyBytes, 0);
}

void* Handle::nextBlock(uint64_t& elements) {
    const Call call(*this, "Matmul::GetTensorC");
    if (call.object.role == Role::Bystander) return nullptr;
    const Operand block = call.object.nextBlock(call.core);
    elements = int64_t{call.object.problem.tiling.baseM} * call.object.problem.tiling.baseN;
    return reinterpret_cast<void*>(block.address);
}

void Handle::iterateAll(const Destination& to, Wait wait, bool fake) {
    const Call call(*this, "Matmul::IterateAll");
    call.object.iterateAll(call.core, to, wait, fake);
}

void Handle::iterateBatch(const Destination& to, Batch batch, bool ownNumbers, Wait wait) {
    const Call call(*this, "Matmul::IterateBatch");
    if (ownNumbers) {
        batch.a = call.object.batchNumbers.a;
        batch.b = call.object.batchNumbers.b;
    }
    call.object.iterateBatch(call.core, to, batch, wait);
}

void Handle::iterateNBatch(uint32_t loops, Batch batch, uint8_t atomic, bool sequential, Wait wait) {
    const Call call(*this, "Matmul::IterateNBatch");
    call.object.iterateNBatch(call.core, loops, batch, {{}, 0, atomic, sequential}, wait);
}

void* Handle::nextBatch(Batch batch, const Destination* to, uint64_t& elements) {
    const Call call(*this, "Matmul::GetBatchTensorC");
    if (call.object.role == Role::Bystander) return nullptr;
    const Operand first = call.object.nextBatch(call.core, batch, to);
    elements = std::max(batch.a, batch.b) * call.object.problem.single.m * call.object.problem.single.n;
    return reinterpret_cast<void*>(first.address);
}

void Handle::waitForResult(const char* api) {
    const Call call(*this, api);
    call.object.waitForResult(call.core);
}

void Handle::waitForCopy() {
    const Call call(*this, "Matmul::WaitGetTensorC");
    if (call.object.role == Role::Client) order(call.core, HardEvent::MTE2_V);
}

void Handle::end() {
    const Call call(*this, "Matmul::End");
    call.object.end(call.core);
}

bool Session::start(const void* workspace) {
    Core& core = Core::enter("REGIST_MATMUL_OBJ");
    const Descriptor& first = handles_[0]->descriptor_;
    const bool onCube = core.kind() == device::CoreKind::Cube;
    const bool dual = first.constants.cfg.enableMixDualMaster;
    Hooks hooks[kMaxObjects] = {};
    for (uint32_t i = 0; i < count_; ++i) {
        const Descriptor& descriptor = handles_[i]->descriptor_;
        if (descriptor.served != first.served || descriptor.constants.cfg.enableMixDualMaster != dual) {
            core.refuse(Kind::BadParameter, "the objects differ in their class or in enableMixDualMaster");
        }
        hooks[i] = descriptor.hooks;
        const device::Routine routine(core.api(), core.site());
        Object& object = handles_[i]->object(core);
        // A lone object may get its tiling later, from Init.
        if (tilings_[i] != nullptr || descriptor.constants.singleCoreM > 0) object.init(core, tilings_[i]);
    }
    if (!first.served) return onCube;

    // Each object has a flag for each vector core.
    core.state<isa::LibraryFlags>().end = 2 * count_;
    if (!onCube && core.index() == 0) checkSystemWorkspace(core, workspace, dual);
    Mailbox& mailbox = Mailbox::of(core);
    if (onCube) {
        mailbox.open({hooks, count_});
        if (dual) return true;
        Engine::of(core).attach();
        mailbox.serve(core);
        Engine::of(core).detach(core);
        return false;
    }
    const std::span<const Hooks> cubeHooks = mailbox.join(core);
    if (cubeHooks.size() != count_) {
        core.refuse(Kind::BadParameter, "the cube core registers {} objects, and this one {}", cubeHooks.size(),
                    count_);
    }
    for (uint32_t i = 0; i < count_; ++i) handles_[i]->object_->problem.hooks = cubeHooks[i];
    Staging::of(core).open(workspace);
    connected_ = !dual;
    return true;
}

void Session::leave() {
    Core& core = Core::enter("REGIST_MATMUL_OBJ");
    Mailbox::of(core).post(core, Turn::Leave, nullptr);
}

}  // namespace belay::matmul
