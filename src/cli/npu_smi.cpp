// npu-smi: what scripts ask to learn the chip and the count of devices.
#include <fmt/core.h>

#include <charconv>

#include "chip/cards.h"
#include "cli/commands.h"
#include "cli/target.h"
#include "compiler/error.h"
#include "compiler/files.h"

namespace belay::cli {
namespace {

int deviceCount() {
    const std::string text = compiler::environmentVariable("BELAY_DEVICES");
    int count = chip::kUsualCards;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (!text.empty() && (error != std::errc() || *end != '\0' || count < 1 || count > chip::kMostCards))
        throw compiler::Error("BELAY_DEVICES is '{}', but must be 1 to {}", text, chip::kMostCards);
    return count;
}

}  // namespace

void runNpuSmi(const Words& words) {
    const std::string chosen = compiler::environmentVariable("BELAY_SOC");
    const chip::Soc& soc = chosen.empty() ? chip::defaultSoc(chip::kArchs[0]) : socNamed(chosen);
    const std::string name = compiler::replaced(soc.name, "Ascend", "");
    const int count = deviceCount();
    const auto asks = [&](const char* word) { return std::ranges::count(words, word) != 0 && words[0] == "info"; };
    if (words == Words{"info"}) {
        const std::string rule = "+" + std::string(62, '-') + "+\n";
        fmt::print("{0}| {1:<61}|\n{0}| {2:<8}{3:<20}| {4:<8}| {5:<21}|\n{0}", rule,
                   "npu-smi of Belay: these devices are emulated", "NPU", "Name", "Health", "HBM (MB)");
        for (int i = 0; i < count; ++i)
            fmt::print("| {:<8}{:<20}| {:<8}| {:<21}|\n", i, name, "OK", soc.hbmBytes >> 20);
        fmt::print("{}", rule);
    } else if (asks("-l")) {
        fmt::print("\tTotal Count : {}\n", count);
        for (int i = 0; i < count; ++i) fmt::print("\n\tNPU ID : {}\n\tChip Count : 1\n", i);
    } else if (asks("-m")) {
        fmt::print("\tNPU ID\tChip ID\tChip Logic ID\tChip Name\n");
        for (int i = 0; i < count; ++i) fmt::print("\t{0}\t0\t{0}\tAscend {1}\n", i, name);
    } else if (asks("board")) {
        fmt::print("\tChip Type : Ascend\n\tChip Name : {}\n", name);
    } else {
        throw compiler::Error("Belay's npu-smi answers only `info`, `info -l`, `info -m` and `info -t board`");
    }
}

}  // namespace belay::cli
