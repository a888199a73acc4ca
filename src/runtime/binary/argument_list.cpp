// The aclrtKernelArgs calls, which put arguments together one by one.
#include "runtime/binary/arguments.h"
#include "runtime/handle_table.h"
#include "runtime/pages.h"

namespace belay::runtime {
namespace {

// As in the vendor's runtime.
constexpr size_t kItemAlignment = 8;
constexpr size_t kMostItems = 128;
constexpr size_t kOwnBufferBytes = 64 << 10;
constexpr size_t kSystemParameterBytes = 64;

struct ArgumentList {
    struct Item {
        Slot slot;
        bool isPlaceholder;
        std::optional<size_t> dataOffset = {};
    };

    Slot reserve(size_t bytes) {
        if (isFinal) refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "the list takes no more after aclrtKernelArgsFinalize");
        const size_t offset = roundUp(used, kItemAlignment);
        if (bytes == 0 || offset > buffer.size() || bytes > buffer.size() - offset) {
            refuse(ACL_ERROR_RT_PARAM_INVALID, "the size is {}, and the list has used {} of its {} bytes", bytes, used,
                   buffer.size());
        }
        used = offset + bytes;
        return {offset, bytes};
    }

    // A parameter's handle is the list's number and its own.
    aclrtParamHandle append(size_t bytes, bool isPlaceholder) {
        if (std::ranges::any_of(items, [](const Item& item) { return item.dataOffset.has_value(); }))
            refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "every parameter must come before the first placeholder's buffer");
        if (items.size() == mostItems) refuse(ACL_ERROR_RT_PARAM_INVALID, "the list holds {} parameters", mostItems);
        items.push_back({reserve(bytes), isPlaceholder});
        return reinterpret_cast<aclrtParamHandle>(number * kMostItems + items.size() - 1);
    }

    Item& itemOf(aclrtParamHandle handle, bool isPlaceholder) {
        const uint64_t index = reinterpret_cast<uint64_t>(required(handle, "paramHandle")) - number * kMostItems;
        if (index >= items.size()) refuse(ACL_ERROR_RT_INVALID_HANDLE, "the parameter is not one of this list");
        if (items[index].isPlaceholder == isPlaceholder) return items[index];
        refuse(ACL_ERROR_RT_PARAM_INVALID, "the parameter is {}a placeholder", isPlaceholder ? "not " : "");
    }

    std::span<char> buffer;
    size_t mostItems;
    std::unique_ptr<char[]> ownBuffer = {};
    Moment number = nextMoment();
    std::vector<Item> items = {};
    size_t used = 0;
    bool isFinal = false;
    bool hasChanged = false;  // since then
};

HandleTable<ArgumentList>& ownLists() { return HandleTable<ArgumentList>::instance(); }

// The handle of such a list is an address of the program's.
struct UsersLists {
    os::ForkSafe<> mutex;
    std::unordered_map<void*, std::shared_ptr<ArgumentList>> byHandle;
};

struct ListOfThread {
    ~ListOfThread() {
        const Call call("the end of its thread");
        ownLists().remove(handle);
    }

    aclrtArgsHandle handle = nullptr;
};

std::shared_ptr<ArgumentList> findList(aclrtArgsHandle handle) {
    if (auto list = ownLists().find(required(handle, "argsHandle"))) return list;
    auto& [mutex, byHandle] = immortal<UsersLists>();
    std::unique_lock lock(mutex);
    if (const auto found = byHandle.find(handle); found != byHandle.end()) return found->second;
    lock.unlock();
    refuseDead(ACL_ERROR_RT_INVALID_HANDLE,
               fmt::format("{} is no list of arguments; a thread has one at a time from aclrtKernelArgsInit", handle),
               ownLists().endingOf(handle), "aclrtKernelArgsInit");
}

// The list and the kernel align small values differently, so that a parameter may fall between two items.
void requireInsideItem(const ArgumentList& list, const Function& function, size_t index) {
    const Slot& parameter = function.parameters[index];
    const auto holdsIt = [&](const ArgumentList::Item& item) {
        return item.slot.offset <= parameter.offset && parameter.end() <= item.slot.end();
    };
    // A struct may have been appended field by field.
    const auto startsIt = [&](const ArgumentList::Item& item) { return item.slot.offset == parameter.offset; };
    const bool isStruct = parameter.bytes > kItemAlignment && list.items.size() > function.parameters.size();
    if (std::ranges::any_of(list.items, holdsIt) || (isStruct && std::ranges::any_of(list.items, startsIt))) return;
    refuseAloud(ACL_ERROR_RT_PARAM_INVALID,
                fmt::format("{} reads {} bytes at offset {} for parameter {}, which no appended value covers",
                            function.kernel.name, parameter.bytes, parameter.offset, index),
                "append each parameter with its own size; each value starts at a multiple of 8, so append small "
                "neighbours as one");
}

}  // namespace

HostArguments argumentsFromList(const Function& function, aclrtArgsHandle handle) {
    const std::shared_ptr<const ArgumentList> list = findList(handle);
    if (!list->isFinal || list->hasChanged) {
        refuseAloud(ACL_ERROR_RT_PARAM_INVALID, "the list of arguments is not final",
                    "call aclrtKernelArgsFinalize after its last change");
    }
    if (list->items.empty()) refuseAloud(ACL_ERROR_RT_PARAM_INVALID, "the list of arguments is empty", "");
    for (size_t index = 0; index < function.parameters.size(); ++index) requireInsideItem(*list, function, index);
    checkArgumentBytes(function, list->items.back().slot.end());
    HostArguments arguments = {{list->buffer.data(), list->used}};
    for (const auto& [slot, isPlaceholder, dataOffset] : list->items) {
        if (!isPlaceholder) continue;
        if (!dataOffset) {
            refuseAloud(ACL_ERROR_RT_PARAM_INVALID, "a placeholder has no data",
                        "call aclrtKernelArgsGetPlaceHolderBuffer for each");
        }
        arguments.placeholders.push_back({static_cast<uint32_t>(slot.offset), static_cast<uint32_t>(*dataOffset)});
    }
    return arguments;
}

}  // namespace belay::runtime

using namespace belay::runtime;

aclError aclrtKernelArgsInit(aclrtFuncHandle funcHandle, aclrtArgsHandle* argsHandle) {
    return guarded([&] {
        thread_local ListOfThread ofThisThread;
        required(argsHandle, "argsHandle");
        findFunction(funcHandle);
        std::shared_ptr<ArgumentList> earlier = ownLists().remove(ofThisThread.handle);
        auto bytes = earlier ? std::move(earlier->ownBuffer) : std::make_unique<char[]>(kOwnBufferBytes);
        const std::span buffer(bytes.get(), kOwnBufferBytes);
        *argsHandle = ofThisThread.handle =
            ownLists().add(std::make_shared<ArgumentList>(ArgumentList{buffer, kMostItems, std::move(bytes)}));
    });
}

aclError aclrtKernelArgsInitByUserMem(aclrtFuncHandle funcHandle, aclrtArgsHandle argsHandle, void* userHostMem,
                                      size_t actualArgsSize) {
    return guarded([&] {
        required(argsHandle, "argsHandle");
        if (actualArgsSize == 0) refuse(ACL_ERROR_RT_PARAM_INVALID, "actualArgsSize is 0");
        const std::span buffer(static_cast<char*>(required(userHostMem, "userHostMem")), actualArgsSize);
        const size_t mostItems = std::min(findFunction(funcHandle)->parameters.size(), kMostItems);
        auto& [mutex, byHandle] = immortal<UsersLists>();
        const std::lock_guard lock(mutex);
        byHandle[argsHandle] = std::make_shared<ArgumentList>(ArgumentList{buffer, mostItems});
    });
}

aclError aclrtKernelArgsGetMemSize(aclrtFuncHandle funcHandle, size_t userArgsSize, size_t* actualArgsSize) {
    return guarded([&] {
        const size_t padding = findFunction(funcHandle)->parameters.size() * kItemAlignment;
        *required(actualArgsSize, "actualArgsSize") = userArgsSize + kSystemParameterBytes + padding;
    });
}

// Only the address of that memory is used.
aclError aclrtKernelArgsGetHandleMemSize(aclrtFuncHandle funcHandle, size_t* memSize) {
    return guarded([&] {
        findFunction(funcHandle);
        *required(memSize, "memSize") = sizeof(ArgumentList);
    });
}

aclError aclrtKernelArgsAppend(aclrtArgsHandle argsHandle, void* param, size_t paramSize,
                               aclrtParamHandle* paramHandle) {
    return guarded([&] {
        required(param, "param");
        required(paramHandle, "paramHandle");
        const std::shared_ptr<ArgumentList> list = findList(argsHandle);
        *paramHandle = list->append(paramSize, false);
        std::memcpy(&list->buffer[list->items.back().slot.offset], param, paramSize);
    });
}

aclError aclrtKernelArgsAppendPlaceHolder(aclrtArgsHandle argsHandle, aclrtParamHandle* paramHandle) {
    return guarded([&] {
        required(paramHandle, "paramHandle");
        *paramHandle = findList(argsHandle)->append(sizeof(void*), true);
    });
}

aclError aclrtKernelArgsGetPlaceHolderBuffer(aclrtArgsHandle argsHandle, aclrtParamHandle paramHandle, size_t dataSize,
                                             void** bufferAddr) {
    return guarded([&] {
        required(bufferAddr, "bufferAddr");
        const std::shared_ptr<ArgumentList> list = findList(argsHandle);
        ArgumentList::Item& item = list->itemOf(paramHandle, true);
        *bufferAddr = &list->buffer[item.dataOffset.emplace(list->reserve(dataSize).offset)];
    });
}

aclError aclrtKernelArgsParaUpdate(aclrtArgsHandle argsHandle, aclrtParamHandle paramHandle, void* param,
                                   size_t paramSize) {
    return guarded([&] {
        const std::shared_ptr<ArgumentList> list = findList(argsHandle);
        const Slot slot = list->itemOf(paramHandle, false).slot;
        if (paramSize != slot.bytes)
            refuse(ACL_ERROR_RT_PARAM_INVALID, "the size is {}, but the parameter has {}", paramSize, slot.bytes);
        std::memcpy(&list->buffer[slot.offset], required(param, "param"), paramSize);
        list->hasChanged = true;
    });
}

aclError aclrtKernelArgsFinalize(aclrtArgsHandle argsHandle) {
    return guarded([&] {
        const std::shared_ptr<ArgumentList> list = findList(argsHandle);
        list->isFinal = true;
        list->hasChanged = false;
    });
}
