// The versions of the toolkit's packages.
#include <algorithm>
#include <sstream>

#include "belay/acl/device.h"
#include "runtime/errors.h"

namespace belay::runtime {
namespace {

const char* versionOfPackage(const char* name) {
    constexpr std::string_view kPackages[] = {"asc-devkit",      "bisheng-compiler", "ge-compiler", "ge-executor",
                                              "metadef",         "opbase",           "ops-math",    "ops-nn",
                                              "ops-transformer", "runtime"};
    if (name == nullptr) refuse(ACL_ERROR_INVALID_PARAM, "pkgName is null");
    std::string dashed = name;
    std::ranges::replace(dashed, '_', '-');
    if (std::ranges::count(kPackages, dashed) == 0) refuse(ACL_ERROR_INVALID_FILE, "there is no package {}", name);
    return BELAY_CANN_VERSION;
}

}  // namespace
}  // namespace belay::runtime

aclError aclsysGetVersionStr(char* pkgName, char* versionStr) {
    using namespace belay::runtime;
    return guarded([&] {
        const std::string_view version = versionOfPackage(pkgName);
        answer(versionStr, '\0');
        *std::ranges::copy(version, versionStr).out = '\0';
    });
}

aclError aclsysGetVersionNum(char* pkgName, int32_t* versionNum) {
    using namespace belay::runtime;
    return guarded([&] {
        std::istringstream parts(versionOfPackage(pkgName));
        int32_t number = 0;
        for (const int32_t weight : {10'000'000, 100'000, 1000}) {
            int32_t part = 0;
            (parts >> part).ignore();
            number += part * weight;
        }
        answer(versionNum, number);
    });
}
