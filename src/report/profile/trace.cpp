#include <fmt/compile.h>

#include <nlohmann/json.hpp>
#include <set>

#include "report/profile/formats.h"
#include "report/source_text.h"

namespace belay::report {
namespace {

// Cube cores come first in Perfetto's list.
constexpr uint32_t kFirstVectorProcess = 1000;

std::string jsonString(std::string_view text) { return nlohmann::json(printable(text)).dump(); }

uint32_t processOf(const timing::CoreProfile& core) {
    return core.slot + (core.kind == device::CoreKind::Cube ? 1 : kFirstVectorProcess);
}

uint32_t threadOf(const timing::CoreProfile& core, Pipe pipe) { return processOf(core) * 10 + indexOf(pipe); }

// Written by hand, since a document of a hundred thousand objects takes longer to build than the kernel to run.
class TraceWriter {
public:
    explicit TraceWriter(const Summary& summary) : summary_(summary), profile_(summary.profile) {}

    std::string write() && {
        const nlohmann::json about = {{"kernel", printable(profile_.kernel)},
                                      {"soc", profile_.soc->name},
                                      {"predicted", true},
                                      {"slicesLeftOut", profile_.slicesLeftOut}};
        fmt::format_to(out(), R"({{"displayTimeUnit":"ns","otherData":{},"traceEvents":[)", about.dump());
        writeTracks();
        writeSlices();
        writeArrows();
        const std::string title = profile_.slicesLeftOut == 0
                                      ? "the task ends"
                                      : fmt::format("the task ends; {} slices were cut", profile_.slicesLeftOut);
        fmt::format_to(out(),
                       "\n"
                       R"({{"ph":"i","s":"g","name":"{}","pid":0,"tid":0,"ts":{:.3f}}}]}})"
                       "\n",
                       title, summary_.time);
        return fmt::to_string(text_);
    }

private:
    fmt::appender out() { return fmt::appender(text_); }
    // Perfetto counts nanoseconds, and slices that meet must round to the same one.
    uint64_t nanoseconds(double cycles) const { return std::llround(profile_.microseconds(cycles) * 1000); }

    void writeTime(uint64_t time) { fmt::format_to(out(), FMT_COMPILE("{}.{:03}"), time / 1000, time % 1000); }

    void open(std::string_view head, uint32_t coreIndex, Pipe pipe, uint64_t time) {
        const timing::CoreProfile& core = profile_.cores[coreIndex];
        fmt::format_to(out(), FMT_COMPILE("\n{{{},\"pid\":{},\"tid\":{},\"ts\":"), head, processOf(core),
                       threadOf(core, pipe));
        writeTime(time);
    }

    void writeTracks() {
        std::set<uint32_t> named;
        for (const timing::CoreProfile& core : profile_.cores) {
            if (!named.insert(processOf(core)).second) continue;
            fmt::format_to(out(),
                           "\n"
                           R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":"{}"}}}},)",
                           processOf(core), trackOf(core));
            for (size_t index = 0; index < timing::kPipeCount; ++index) {
                const auto pipe = static_cast<Pipe>(index);
                fmt::format_to(out(),
                               "\n"
                               R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"{}"}}}},)",
                               processOf(core), threadOf(core, pipe), nameOf(pipe));
            }
        }
    }

    void writeSlices() {
        std::vector<std::array<std::string, 2>> heads;
        for (const LineSummary& line : summary_.lines) {
            const auto head = [&](const char* category, const std::string& name) {
                return fmt::format(R"("ph":"X","cat":"{}","name":{},"args":{{"line":{}}})", category, jsonString(name),
                                   jsonString(placeOf(line.location)));
            };
            heads.push_back({head("work", line.api), head("wait", "waits in " + line.api)});
        }
        for (const timing::Slice& slice : profile_.slices) {
            const uint64_t start = nanoseconds(slice.start);
            open(heads[summary_.lineOfCall[slice.call]][slice.waits ? 1 : 0], slice.core, slice.pipe, start);
            text_.append(std::string_view(",\"dur\":"));
            writeTime(nanoseconds(slice.end) - start);
            text_.append(std::string_view("},"));
        }
    }

    // An arrow binds to the slices around its ends: the work that ended with the set, and the wait that it ended.
    void writeArrows() {
        size_t id = 0;
        for (const timing::Arrow& arrow : profile_.arrows) {
            ++id;
            for (const auto& [head, end] : {std::pair(R"("ph":"s","cat":"flag","name":"flag")", arrow.from),
                                            std::pair(R"("ph":"f","bp":"e","cat":"flag","name":"flag")", arrow.to)}) {
                open(head, end.core, end.pipe, nanoseconds(end.time) - 1);
                fmt::format_to(out(), FMT_COMPILE(",\"id\":{}}},"), id);
            }
        }
    }

    const Summary& summary_;
    const timing::Profile& profile_;
    fmt::memory_buffer text_;
};

}  // namespace

std::string trackOf(const timing::CoreProfile& core) { return fmt::format("{}{}", nameOf(core.kind), core.slot); }

std::string traceJson(const Summary& summary) { return TraceWriter(summary).write(); }

}  // namespace belay::report
