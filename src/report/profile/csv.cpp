#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "report/profile/formats.h"
#include "report/source_text.h"

namespace belay::report {
namespace {

using device::CoreKind;
using device::KernelType;
using timing::Cause;

constexpr chip::PerArch<std::string_view> kPipeColumns = {
    "aic_time(us),aic_total_cycles,aic_cube_time(us),aic_cube_ratio,aic_mte1_time(us),aic_mte1_ratio,"
    "aic_mte1_active_bw(GB/s),aic_mte2_time(us),aic_mte2_ratio,aic_mte2_active_bw(GB/"
    "s),aic_mte3_time(us),aic_mte3_ratio,"
    "aic_mte3_active_bw(GB/s),aic_fixpipe_time(us),aic_fixpipe_ratio,aic_fixpipe_active_bw(GB/s),aic_icache_miss_rate,"
    "aic_scalar_time(us),aic_scalar_ratio,aic_scalar_single_time(us),aic_scalar_dual_time(us),"
    "aic_scalar_mte1_stall_time(us),aic_scalar_mte2_stall_time(us),aic_scalar_mte3_stall_time(us),"
    "aic_scalar_cube_stall_time(us),aic_scalar_wait_ib_time(us),aic_scalar_wait_time(us),aiv_time(us),aiv_total_cycles,"
    "aiv_vec_time(us),aiv_vec_ratio,aiv_mte2_time(us),aiv_mte2_ratio,aiv_mte2_active_bw(GB/s),aiv_mte3_time(us),"
    "aiv_mte3_ratio,aiv_mte3_active_bw(GB/s),aiv_icache_miss_rate,aiv_scalar_time(us),aiv_scalar_ratio,"
    "aiv_scalar_single_time(us),aiv_scalar_dual_time(us),aiv_scalar_mte2_stall_time(us),aiv_scalar_mte3_stall_time(us),"
    "aiv_scalar_stall_by_ub_time(us),aiv_scalar_vector_stall_time(us),aiv_scalar_wait_ib_time(us),"
    "aiv_scalar_wait_time(us)",
    "aic_time(us),aic_total_cycles,aic_cube_time(us),aic_cube_ratio,aic_scalar_time(us),aic_scalar_ratio,"
    "aic_mte1_time(us),aic_mte1_ratio,aic_mte1_active_bw(GB/s),aic_mte2_time(us),aic_mte2_ratio,aic_mte2_active_bw(GB/"
    "s),"
    "aic_mte3_time(us),aic_mte3_ratio,aic_mte3_active_bw(GB/s),aic_fixpipe_time(us),aic_fixpipe_ratio,"
    "aic_fixpipe_active_bw(GB/s),aic_icache_miss_rate,aiv_time(us),aiv_total_cycles,aiv_vec_time(us),aiv_vec_ratio,"
    "aiv_scalar_time(us),aiv_scalar_ratio,aiv_mte2_time(us),aiv_mte2_ratio,aiv_mte2_active_bw(GB/s),aiv_mte3_time(us),"
    "aiv_mte3_ratio,aiv_icache_miss_rate"};

// The vendor's words for the pipes, in the order of Pipe.
constexpr std::string_view kPipeWords[] = {"scalar", "vec", "cube", "mte1", "mte2", "mte3", "fixpipe"};
constexpr const char* kSimulatorPipes[] = {"SCALAR", "VECTOR", "CUBE", "MTE1", "MTE2", "MTE3", "FIXP"};

std::string csvField(std::string_view raw) {
    std::string text = printable(raw);
    // A spreadsheet would run it as a formula.
    if (text.find_first_of("=+-@\t") == 0) text.insert(text.begin(), '\'');
    if (text.find_first_of(",\"\n") == std::string::npos) return text;
    std::string field = "\"";
    for (const char c : text) field.append(c == '"' ? 2 : 1, c);
    return field + '"';
}

std::string number(double value) { return fmt::format("{:.6f}", value); }

// `metric` is a column's name after aic_ or aiv_. What the model does not know is NA.
std::string cellOf(const timing::Profile& profile, const timing::CoreProfile& core, std::string_view metric) {
    const double cycles = core.end - core.start;
    if (metric == "time(us)") return number(profile.microseconds(cycles));
    if (metric == "total_cycles") return fmt::format("{:.0f}", cycles);
    const std::string_view word = metric.substr(0, metric.find('_'));
    const auto* pipe = std::ranges::find(kPipeWords, word);
    if (pipe == std::end(kPipeWords)) return "NA";
    const timing::PipeUse& use = core.pipes[pipe - kPipeWords];
    const double time = profile.microseconds(use.busy);
    metric.remove_prefix(word.size() + 1);
    if (metric == "time(us)") return number(time);
    if (metric == "ratio") return number(use.busy / cycles);
    if (metric == "active_bw(GB/s)") return number(time == 0 ? 0 : static_cast<double>(use.bytes) / time / 1000);
    if (metric != "wait_time(us)") return "NA";
    double waited = 0;
    for (size_t cause = 0; cause < static_cast<size_t>(Cause::FullQueue); ++cause) waited += use.waits[cause];
    return number(profile.microseconds(waited));
}

}  // namespace

std::string basicInfoCsv(const Summary& summary, int processId) {
    const timing::Profile& profile = summary.profile;
    const bool mixed = profile.type != KernelType::Vector && profile.type != KernelType::Cube;
    const uint32_t vectorBlocks = profile.blocks * (profile.type == KernelType::Mixed1To2 ? 2 : 1);
    return fmt::format(
        "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Pid,Current Freq,Rated Freq\n"
        "{},{},{},{},{},0,{},{},{}\n",
        csvField(profile.kernel), mixed ? "mix" : nameOf(profile.cores.front().kind), number(summary.time),
        profile.blocks, mixed ? std::to_string(vectorBlocks) : "NA", processId, profile.clockMhz,
        profile.soc->clockMhz);
}

std::string pipeUtilizationCsv(const Summary& summary) {
    const timing::Profile& profile = summary.profile;
    const std::string_view columns = kPipeColumns[profile.soc->arch->id];
    std::string text = fmt::format("block_id,sub_block_id,{}\n", columns);
    for (const timing::CoreProfile& core : profile.cores) {
        text += fmt::format("{},{}{}", core.block, nameOf(core.kind), core.subBlock);
        const std::string_view prefix = core.kind == CoreKind::Cube ? "aic_" : "aiv_";
        for (const auto name : std::views::split(columns, ',')) {
            const std::string_view column(name.begin(), name.end());
            text += ',';
            text += column.starts_with(prefix) ? cellOf(profile, core, column.substr(prefix.size())) : "NA";
        }
        text += '\n';
    }
    return text;
}

std::string instructionsCsv(const Summary& summary) {
    const timing::Profile& profile = summary.profile;
    std::map<uint32_t, std::pair<uint64_t, double>> byCall;
    for (const timing::Slice& slice : profile.slices) {
        if (slice.core != 0 || slice.waits) continue;
        ++byCall[slice.call].first;
        byCall[slice.call].second += slice.end - slice.start;
    }
    std::string text = "instr,addr,pipe,call_count,cycles,running_time(us),detail\n";
    for (const auto& [index, sums] : byCall) {
        const timing::Call& call = profile.calls[index];
        std::string name = call.operation;
        std::ranges::transform(name, name.begin(),
                               [](char c) { return c == ' ' ? '_' : static_cast<char>(std::toupper(c)); });
        text += fmt::format("{},NA,{},{},{:.0f},{},{}\n", name, kSimulatorPipes[indexOf(call.pipe)], sums.first,
                            sums.second, number(profile.microseconds(sums.second)),
                            csvField(placeOf(summary.lines[summary.lineOfCall[index]].location)));
    }
    return text;
}

}  // namespace belay::report
