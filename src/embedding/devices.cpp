// The current device and streams, which a tensor library shares with its extensions.
#include "embedding/devices.h"

#include "belay/acl/device.h"
#include "belay/acl/stream.h"
#include "belay/embedding.h"
#include "runtime/context.h"
#include "runtime/immortal.h"
#include "runtime/session.h"

namespace belay::embedding {
namespace {

constexpr size_t kStreamsInPool = 32;

struct CardsInUse {
    struct Card {
        aclrtContext context = nullptr;
        // It is not the context's default stream, so a launch on the null stream is not ordered with it.
        aclrtStream defaultStream = nullptr;
        aclrtStream pool[kStreamsInPool] = {};
        size_t handedOut = 0;
    };

    os::ForkSafe<> mutex;
    // All contexts are this device's, whatever chips later libraries are built for.
    runtime::Device& device = runtime::currentDevice();
    Card cards[chip::kMostCards];
};

thread_local aclrtStream threadStreams[chip::kMostCards];
thread_local bool threadHasCard = false;

void succeed(aclError status) {
    if (status != ACL_SUCCESS) throw runtime::Failure(status, aclGetRecentErrMsg());
}

void enterCard(int32_t number) {
    runtime::requireDevice(number);
    auto& inUse = runtime::immortal<CardsInUse>();
    const runtime::OnDevice onDevice(inUse.device);
    const std::lock_guard lock(inUse.mutex);
    CardsInUse::Card& card = inUse.cards[number];
    if (card.context == nullptr) {
        succeed(aclrtSetDevice(number));
        succeed(aclrtCreateStream(&card.defaultStream));
        card.context = runtime::currentContextHandle();
    }
    succeed(aclrtSetCurrentContext(card.context));
    threadHasCard = true;
}

aclrtStream streamOn(int32_t device, belayStreamChoice choice) {
    const auto current = static_cast<int32_t>(currentCard());
    const int32_t number = device < 0 ? current : device;
    runtime::requireDevice(number);
    if (choice == BELAY_STREAM_CURRENT && threadStreams[number] != nullptr) return threadStreams[number];
    auto& inUse = runtime::immortal<CardsInUse>();
    enterCard(number);
    std::unique_lock lock(inUse.mutex);
    CardsInUse::Card& card = inUse.cards[number];
    aclrtStream& chosen =
        choice == BELAY_STREAM_FROM_POOL ? card.pool[card.handedOut++ % kStreamsInPool] : card.defaultStream;
    const aclError status = chosen == nullptr ? aclrtCreateStream(&chosen) : ACL_SUCCESS;
    lock.unlock();
    if (number != current) enterCard(current);
    succeed(status);
    if (choice == BELAY_STREAM_CURRENT) threadStreams[number] = chosen;
    return chosen;
}

}  // namespace

uint32_t currentCard() {
    if (!threadHasCard) enterCard(static_cast<int32_t>(runtime::currentCard()));
    return runtime::currentCard();
}

std::shared_ptr<runtime::Stream> currentStream() { return runtime::findStream(streamOn(-1, BELAY_STREAM_CURRENT)); }

}  // namespace belay::embedding

using namespace belay;

aclError belayGetDevice(int32_t* device) {
    return runtime::guarded([&] { *device = static_cast<int32_t>(embedding::currentCard()); });
}

aclError belaySetDevice(int32_t device) {
    return runtime::guarded([&] { embedding::enterCard(device); }, ACL_ERROR_RT_MEMORY_ALLOCATION, "set_device");
}

aclError belayGetStream(int32_t device, belayStreamChoice choice, aclrtStream* stream) {
    return runtime::guarded([&] { *stream = embedding::streamOn(device, choice); });
}

aclError belaySetStream(int32_t device, aclrtStream stream) {
    return runtime::guarded([&] {
        runtime::requireDevice(device);
        embedding::threadStreams[device] = stream;
    });
}
