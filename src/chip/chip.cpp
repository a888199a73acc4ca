#include "chip/chip.h"

#include <cctype>

namespace belay::chip {
namespace {

using enum Feature;

constexpr uint32_t kKiB = 1024;

// From the architecture guide of the vendor's asc-devkit. Capacities are physical sizes, in the order of Space.
constexpr Architecture kArchitectures[] = {
    {.id = Arch::Dav2201,
     .name = "dav-2201",
     .defaultSoc = "Ascend910B1",
     .features = featureSet({Int4Products, SparseProducts, DirectL0, L1Boundary}),
     .capacity = {0, 192 * kKiB, 512 * kKiB, 64 * kKiB, 64 * kKiB, 128 * kKiB, 1 * kKiB, 2 * kKiB, 0, 0},
     .ubReported = 192 * kKiB,
     .l1Reported = 512 * kKiB,
     .cubeCacheBytes = 16 * kKiB,
     .vectorCacheBytes = 32 * kKiB,
     .l0aLayout = FractalLayout::Zz,
     .systemCounterMhz = 50,
     .mallocPadding = 32,
     .vectorPipeInOrder = false,
     .crossCoreWaitPerPipe = false,
     .crossCoreModes = 0b00111,
     .callsLoadMask = true,
     .estimatesReciprocals = true,
     .initResetsControl = false,
     .scratchBytes = 8 * kKiB},
    {.id = Arch::Dav3510,
     .name = "dav-3510",
     .defaultSoc = "Ascend950PR_9589",
     .features = featureSet({Registers, Mutexes, PathsInBlock, LoopMode, NdCopy, ScalarsAnywhere, AtomicCache, Float8,
                             MxScales, OptionalGemv, MatrixLoads, StridedUnfolding, WideFixpipe, BitModes, Threads}),
     .capacity = {0, 256 * kKiB, 512 * kKiB, 64 * kKiB, 64 * kKiB, 256 * kKiB, 4 * kKiB, 4 * kKiB, 4 * kKiB, 4 * kKiB},
     .ubReported = 248 * kKiB,
     .l1Reported = 512 * kKiB,
     .cubeCacheBytes = 32 * kKiB,
     .vectorCacheBytes = 32 * kKiB,
     .l0aLayout = FractalLayout::Nz,
     .systemCounterMhz = 1000,
     .mallocPadding = 0,
     .vectorPipeInOrder = true,
     .crossCoreWaitPerPipe = true,
     .crossCoreModes = 0b10111,
     .callsLoadMask = false,
     .estimatesReciprocals = false,
     .initResetsControl = true,
     .scratchBytes = 0},
};

constexpr const Architecture* k2201 = &kArchitectures[0];
constexpr const Architecture* k3510 = &kArchitectures[1];

// From the platform files of the vendor's runtime.
constexpr Soc kSocs[] = {
    // name, architecture, cube cores, vector cores, MHz, L2, HBM, rate hints
    {"Ascend910B1", k2201, 24, 48, 1850, 201326592, 68719476736, 32, 110},
    {"Ascend910B2", k2201, 24, 48, 1800, 201326592, 68719476736, 32, 110},
    {"Ascend910B2C", k2201, 24, 48, 1800, 201326592, 0, 32, 110},
    {"Ascend910B3", k2201, 20, 40, 1800, 201326592, 68719476736, 32, 110},
    {"Ascend910B4-1", k2201, 20, 40, 1500, 176160768, 34359738368, 32, 110},
    {"Ascend910B4", k2201, 20, 40, 1500, 100663296, 34359738368, 32, 110},
    {"Ascend910_9362", k2201, 20, 40, 1500, 176160768, 68719476736, 32, 110},
    {"Ascend910_9363", k2201, 20, 40, 1500, 176160768, 34359738368, 32, 110},
    {"Ascend910_9372", k2201, 20, 40, 1800, 201326592, 68719476736, 32, 110},
    {"Ascend910_9381", k2201, 24, 48, 1800, 201326592, 68719476736, 32, 110},
    {"Ascend910_9382", k2201, 24, 48, 1800, 201326592, 68719476736, 32, 110},
    {"Ascend910_9391", k2201, 24, 48, 1850, 201326592, 68719476736, 32, 110},
    {"Ascend910_9392", k2201, 24, 48, 1850, 201326592, 68719476736, 32, 110},
    {"Ascend950DT_950x", k3510, 8, 16, 1650, 33554432, 25769803776, 19, 100},
    {"Ascend950DT_950y", k3510, 8, 16, 1650, 33554432, 17179869184, 14, 100},
    {"Ascend950DT_9571", k3510, 28, 56, 1650, 134217728, 154618822656, 80, 100},
    {"Ascend950DT_9572", k3510, 28, 56, 1650, 134217728, 103079215104, 80, 100},
    {"Ascend950DT_9573", k3510, 28, 56, 1650, 117440512, 135291569824, 70, 100},
    {"Ascend950DT_9574", k3510, 28, 56, 1650, 117440512, 90194313216, 70, 100},
    {"Ascend950DT_9575", k3510, 28, 56, 1650, 134217728, 103079215104, 61, 100},
    {"Ascend950DT_9576", k3510, 28, 56, 1650, 134217728, 68719476736, 61, 100},
    {"Ascend950DT_9577", k3510, 28, 56, 1650, 117440512, 90194313216, 54, 100},
    {"Ascend950DT_9578", k3510, 28, 56, 1650, 117440512, 60129542144, 54, 100},
    {"Ascend950DT_9581", k3510, 32, 64, 1650, 134217728, 154618822656, 80, 100},
    {"Ascend950DT_9581x", k3510, 32, 64, 1650, 134217728, 154618822656, 80, 100},
    {"Ascend950DT_9582", k3510, 32, 64, 1650, 134217728, 103079215104, 80, 100},
    {"Ascend950DT_9582x", k3510, 32, 64, 1650, 134217728, 103079215104, 80, 100},
    {"Ascend950DT_9583", k3510, 32, 64, 1650, 117440512, 135291469824, 70, 100},
    {"Ascend950DT_9584", k3510, 32, 64, 1650, 117440512, 90194313216, 70, 100},
    {"Ascend950DT_9585", k3510, 32, 64, 1650, 134217728, 103079215104, 61, 100},
    {"Ascend950DT_9586", k3510, 32, 64, 1650, 134217728, 68719476736, 61, 100},
    {"Ascend950DT_9587", k3510, 32, 64, 1650, 117440512, 90194313216, 54, 100},
    {"Ascend950DT_9588", k3510, 32, 64, 1650, 117440512, 60129542144, 54, 100},
    {"Ascend950DT_9591", k3510, 36, 72, 1800, 134217728, 154618822656, 80, 100},
    {"Ascend950DT_9592", k3510, 36, 72, 1800, 134217728, 103079215104, 80, 100},
    {"Ascend950DT_9595", k3510, 36, 72, 1800, 134217728, 103079215104, 61, 100},
    {"Ascend950DT_9596", k3510, 36, 72, 1800, 134217728, 68719476736, 61, 100},
    {"Ascend950DT_95A1", k3510, 36, 72, 1800, 134217728, 154618822656, 80, 100},
    {"Ascend950DT_95A2", k3510, 36, 72, 1800, 134217728, 103079215104, 80, 100},
    {"Ascend950PR_950z", k3510, 4, 8, 1650, 16777216, 25769803776, 4, 100},
    {"Ascend950PR_9579", k3510, 28, 56, 1650, 134217728, 137438953472, 31, 100},
    {"Ascend950PR_957b", k3510, 28, 56, 1650, 117440512, 120259084288, 27, 100},
    {"Ascend950PR_957bx", k3510, 28, 56, 1650, 117440512, 120259084288, 27, 100},
    {"Ascend950PR_957c", k3510, 28, 56, 1650, 117440512, 90194313216, 27, 100},
    {"Ascend950PR_957d", k3510, 28, 56, 1650, 100663296, 103079215104, 23, 100},
    {"Ascend950PR_9589", k3510, 32, 64, 1650, 134217728, 137438953472, 31, 100},
    {"Ascend950PR_958b", k3510, 32, 64, 1650, 117440512, 120259084288, 27, 100},
    {"Ascend950PR_9599", k3510, 36, 72, 1800, 134217728, 137438953472, 31, 100},
};

template <typename Entry>
const Entry* findByName(std::span<const Entry> entries, std::string_view name) {
    const auto sameLetter = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
    for (const Entry& entry : entries) {
        const std::string_view candidate = entry.name;
        if (std::equal(name.begin(), name.end(), candidate.begin(), candidate.end(), sameLetter)) return &entry;
    }
    return nullptr;
}

}  // namespace

std::span<const Architecture> architectures() { return kArchitectures; }
std::span<const Soc> socs() { return kSocs; }
const Architecture& architecture(Arch arch) { return *std::ranges::find(kArchitectures, arch, &Architecture::id); }
const Soc& defaultSoc(Arch arch) { return *findSoc(architecture(arch).defaultSoc); }
const Architecture* findArchitecture(std::string_view name) { return findByName(architectures(), name); }
const Soc* findSoc(std::string_view name) { return findByName(socs(), name); }

}  // namespace belay::chip
