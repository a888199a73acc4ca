#include "library/matmul/feeder.h"

#include <algorithm>

#include "belay/ascendc/buffer_records.h"

namespace belay::matmul {

Panel Feeder::fetch(Core& core, const Problem& problem, const Operand& room, int64_t outer, int64_t k) {
    const SidePlan& plan = problem.plan.sideOf(input_);
    const Factor& factor = plan.factor;
    if (factor.inL1) {
        const Source& source = problem.sourceOf(input_);
        return within(factor, {source.tensor, {}, source.pitch}, outer * plan.base, k * plan.baseK);
    }
    // More than one base block across is of use only while all of K stays.
    Steps steps = plan.steps;
    if (steps.k * plan.baseK < problem.single.k) steps.outer = 1;
    const int64_t outerInBuffer = outer % steps.outer;
    const int64_t kInBuffer = k % steps.k;
    select(core, steps, outer - outerInBuffer, k - kInBuffer);

    const auto windowAt = [&](int64_t firstOuter, int64_t firstK, int64_t outerBlocks, int64_t kBlocks) {
        const int64_t length = isLeft(input_) ? problem.single.m : problem.single.n;
        return Window{firstOuter * plan.base, firstK * plan.baseK,
                      std::min(outerBlocks * plan.base, length - firstOuter * plan.base),
                      std::min(kBlocks * plan.baseK, problem.single.k - firstK * plan.baseK)};
    };
    Buffer& buffer = buffers_[current_];
    const int64_t piece = plan.blockwise ? 0 : outerInBuffer * steps.k + kInBuffer;
    const Window window =
        plan.blockwise ? windowAt(buffer.outer, buffer.k, steps.outer, steps.k) : windowAt(outer, k, 1, 1);
    const Panel panel =
        panelFor(factor, window, room.advanced(current_ * plan.bufferBytes() + piece * plan.blockBytes()));
    if (!buffer.filled[piece]) fill(core, problem, window, panel);
    copied_ |= !buffer.filled[piece];
    buffer.filled[piece] = true;
    return within(factor, panel, outer * plan.base - window.outer, k * plan.baseK - window.k);
}

void Feeder::select(Core& core, const Steps& steps, int64_t outer, int64_t k) {
    const auto holdsIt = [&](const Buffer& buffer) { return buffer.outer == outer && buffer.k == k; };
    if (holdsIt(buffers_[current_])) return;
    if (reading_) buffers_[current_].read.raise(core);
    reading_ = true;
    current_ = (current_ + 1) % steps.buffers;
    Buffer& buffer = buffers_[current_];
    buffer.read.pass(core);
    if (holdsIt(buffer)) return;
    buffer.outer = outer;
    buffer.k = k;
    buffer.filled.assign(steps.outer * steps.k, false);
}

void Feeder::fill(Core& core, const Problem& problem, const Window& window, const Panel& panel) const {
    const SidePlan& plan = problem.plan.sideOf(input_);
    const Source& source = problem.sourceOf(input_);
    if (const CopyInHook hook = isLeft(input_) ? problem.hooks.copyA : problem.hooks.copyB;
        hook != nullptr && !isScale(input_)) {
        const auto bytes = static_cast<uint32_t>(plan.factor.valueBytes(window.outerSize, window.kSize));
        const int outer[] = {static_cast<int>(window.outer / plan.base), static_cast<int>(window.outerSize)};
        const int k[] = {static_cast<int>(window.k / plan.baseK), static_cast<int>(window.kSize)};
        const int* rows = isLeft(input_) ? outer : k;
        const int* columns = isLeft(input_) ? k : outer;
        hook(device::tensorOver<int8_t>({panel.values.address, bytes, 0, 0, core.site()},
                                        isLeft(input_) ? AscendC::TPosition::A1 : AscendC::TPosition::B1),
             reinterpret_cast<const void*>(source.tensor.address), rows[0], columns[0], rows[1], columns[1],
             problem.userInfo, problem.userData);
    } else {
        copyToPanel(plan.factor, typeOf(*problem.descriptor, input_).format, source, window, panel);
    }
    if (plan.factor.isSparse) copyIndexToPanel(problem.index, window, panel);
}

void Feeder::forget() {
    for (Buffer& buffer : buffers_) buffer.outer = -1;
}

void Feeder::settle(Core& core) {
    if (std::exchange(reading_, false)) buffers_[current_].read.raise(core);
    for (Buffer& buffer : buffers_) buffer.read.pass(core);
    current_ = 0;
    forget();
}

}  // namespace belay::matmul
