#include "trace/history.h"

#include <fmt/format.h>

#include <set>

#include "trace/follower.h"

namespace belay::trace {
namespace {

constexpr size_t kScalarReadsKept = 3;
// A line inside a loop is shown this often. Its other turns are followed all the same.
constexpr uint64_t kTurnsShown = 2;
constexpr uint64_t kTurnsFollowed = 4096;
constexpr uint64_t kSearchesAtOneLine = 16;

struct BlockWriters {
    Shadow<uint64_t> onChip;
};

}  // namespace

class HistoryWriter : public Follower {
public:
    HistoryWriter(Core& core, History& history) : Follower(core), history_(history) {}

private:
    using Writer = History::Writer;

    static std::vector<History::Stretch> stretchesOf(const std::vector<Writer>& writers) {
        std::vector<History::Stretch> stretches;
        for (size_t i = 0; i < writers.size(); ++i) {
            if (i == 0 || writers[i] != writers[i - 1] + (writers[i - 1] != 0 ? 1 : 0))
                stretches.push_back({i, writers[i]});
        }
        return stretches;
    }

    bool wantsReaders() const override { return true; }

    void follow(Step step) override {
        const std::lock_guard lock(history_.mutex_);
        if (history_.bytes_ > History::kMostBytes) return;
        const size_t index = history_.entries_.size();
        History::Entry& entry = history_.entries_.emplace_back(History::Entry{std::move(step), {}, {}});
        const std::vector<Part>& parts = entry.step.parts;
        const auto shadowOf = [&](const Part& part) -> Shadow<Writer>& {
            return part.isGlobal ? history_.global_ : core().block().state.get<BlockWriters>().onChip;
        };
        history_.bytes_ += sizeof(entry) + (entry.step.run ? sizeof(machine::Instruction) : 0);
        for (const Part& part : parts) {
            entry.writers.push_back(part.isRead ? stretchesOf(shadowOf(part).of(part))
                                                : std::vector<History::Stretch>());
            history_.bytes_ +=
                sizeof(part) + part.before.size() + part.after.size() * (part.isGlobal ? 1 + sizeof(Writer) : 1) +
                part.runs.size() * sizeof(Part::Run) + entry.writers.back().size() * sizeof(History::Stretch);
        }
        for (size_t i = 0; i < parts.size(); ++i) {
            const Writer first = ((index + 1) << History::kPartBits | i) << History::kPositionBits;
            if (parts[i].isWritten)
                shadowOf(parts[i]).set(parts[i], [&](uint64_t position) { return first + position; });
        }
        std::vector<size_t>& reads = scalarReads_[entry.step.thread];
        const bool isFill = std::ranges::none_of(parts, &Part::isRead);
        if (isFill && reduction_ && history_.entries_[*reduction_].step.site == entry.step.site) {
            entry.reduction = reduction_;
        } else if (entry.step.scalar || isFill) {
            entry.scalarReads = reads;
        }
        if (entry.step.run && !isFill && std::ranges::none_of(parts, &Part::isWritten)) reduction_ = index;
        if (entry.step.run || !parts[0].isRead) return;
        if (reads.size() == kScalarReadsKept) reads.erase(reads.begin());
        reads.push_back(index);
    }

    History& history_;
    std::map<uint32_t, std::vector<size_t>> scalarReads_;  // by thread
    std::optional<size_t> reduction_;
};

// Runs on a core, since it runs steps again.
class HistoryReader {
public:
    struct Node {
        size_t entry;
        size_t part;
        uint64_t element;

        auto operator<=>(const Node&) const = default;
    };

    explicit HistoryReader(const History& history) : history_(history) {}

    Node nodeAt(History::Writer writer) const {
        const size_t entry = (writer >> (History::kPositionBits + History::kPartBits)) - 1;
        const size_t part = (writer >> History::kPositionBits) % (1U << History::kPartBits);
        return {entry, part,
                writer % (1U << History::kPositionBits) / history_.entries_[entry].step.parts[part].unit()};
    }

    std::vector<Link> linksFrom(Node start) {
        std::map<CallSite, uint64_t> turns;
        std::vector<std::pair<Node, std::vector<Phrase>>> shown;
        for (pending_ = {start}; !pending_.empty();) {
            const Node node = pending_.extract(std::prev(pending_.end())).value();
            const Step& step = history_.entries_[node.entry].step;
            // The steps of a routine share its line.
            const bool continues = step.routine != 0 && !shown.empty() && isSameCall(shown.back().first, node);
            const uint64_t turn = continues ? 0 : turns[step.site]++;
            if (turn >= (step.isLanewise || !step.run ? kTurnsFollowed : kSearchesAtOneLine)) continue;
            std::vector<Phrase> phrases = describe(node);
            if (turn >= kTurnsShown) continue;
            numbers_[node] = shown.size() + 1;
            shown.emplace_back(node, std::move(phrases));
        }
        std::vector<Link> links;
        for (const auto& [node, phrases] : shown) {
            std::string note;
            for (const auto& [text, source] : phrases) {
                note += text;
                if (source)
                    note += numbers_.contains(*source) ? fmt::format(" (#{})", numbers_[*source]) : " (another turn)";
            }
            links.push_back({history_.entries_[node.entry].step.siteWith(note), numbers_[node]});
        }
        return links;
    }

private:
    struct Phrase {
        std::string text;
        std::optional<Node> source = {};
    };

    bool isSameCall(Node a, Node b) const {
        const auto callOf = [&](Node node) {
            const Step& step = history_.entries_[node.entry].step;
            return std::tuple(step.kind, step.core, step.routine);
        };
        return callOf(a) == callOf(b);
    }

    std::string nameOf(const Part& part, uint64_t element) const {
        if (part.isGlobal) return history_.arguments_.nameOf(part.addressOf(element), part.unit());
        return part.elements() == 1 ? part.name : fmt::format("{}[{}]", part.name, element);
    }

    Phrase operandPhrase(const History::Entry& entry, Element element, const std::string& before) {
        const Part& part = entry.step.parts[element.part];
        const std::string text =
            fmt::format("{}{} = {}", before, nameOf(part, element.index), part.textIn(part.before, element.index));
        const std::vector<History::Stretch>& stretches = entry.writers[element.part];
        const uint64_t position = element.index * part.unit();
        const auto next = std::ranges::upper_bound(stretches, position, {}, &History::Stretch::position);
        if (next == stretches.begin() || std::prev(next)->first == 0)
            return {text + (part.isGlobal ? " (an input)" : part.isRegister ? " (assigned)" : " (never written)")};
        const Node source = nodeAt(std::prev(next)->first + (position - std::prev(next)->position));
        pending_.insert(source);
        return {text, source};
    }

    // Scalar code is not seen, so a value is put down to a read that gave the same, or else to the last ones.
    void addScalarReads(const History::Entry& entry, double value, std::vector<Phrase>& phrases) {
        const auto valueOf = [&](size_t read) {
            const Part& part = history_.entries_[read].step.parts[0];
            return part.valueIn(part.before, 0);
        };
        const auto same = std::ranges::find(entry.scalarReads, value, valueOf);
        for (const size_t read : entry.scalarReads) {
            const Step& step = history_.entries_[read].step;
            // Sizes and offsets come from integers in global memory.
            const bool isSetting =
                step.thread == 0 && step.parts[0].isGlobal && !isFloat(step.parts[0].type) && entry.step.run;
            if (same != entry.scalarReads.end() ? read != *same : isSetting || value == 0) continue;
            pending_.insert({read, 0, 0});
            phrases.push_back({same != entry.scalarReads.end()
                                   ? ", as read"
                                   : ", perhaps from a read of " + step.parts[0].textIn(step.parts[0].before, 0),
                               Node{read, 0, 0}});
        }
    }

    std::vector<Phrase> describe(Node node) {
        const History::Entry& entry = history_.entries_[node.entry];
        const Step& step = entry.step;
        const Part& part = step.parts[node.part];
        if (!part.isWritten || (!step.run && part.after == part.before))
            return {operandPhrase(entry, {node.part, node.element}, "reads ")};
        std::vector<Phrase> phrases = {
            {fmt::format("{} = {}", nameOf(part, node.element), part.textIn(part.after, node.element))}};
        const machine::Neighbourhood& block = Core::running()->block();
        Core& core = step.kind == device::CoreKind::Cube ? *block.cube : *block.vectors[0];
        for (const Sources& sources : sourcesOf(step, {node.part, node.element}, core)) {
            const std::string many =
                fmt::format("{}{} elements such as ", sources.mayBeMore ? "at least " : "", sources.count);
            phrases.push_back(operandPhrase(
                entry, sources.chosen,
                (phrases.size() == 1 ? ", from " : " and ") + (sources.count > 1 || sources.mayBeMore ? many : "")));
        }
        if (entry.reduction) {
            const History::Entry& sum = history_.entries_[*entry.reduction];
            const Part& terms = sum.step.parts[0];
            phrases.push_back(
                operandPhrase(sum, {0, 0}, fmt::format(", from {} elements such as ", terms.bytes / terms.unit())));
            return phrases;
        }
        if (step.scalar && phrases.size() > 1)
            phrases.push_back({" and the scalar " + textOf(*step.scalar, step.parts.back().type)});
        addScalarReads(entry, step.scalar.value_or(part.valueIn(part.after, node.element)), phrases);
        return phrases;
    }

    const History& history_;
    std::set<Node> pending_;
    std::map<Node, uint64_t> numbers_;
};

std::unique_ptr<machine::CoreObserver> History::attach(Core& core) {
    return std::make_unique<HistoryWriter>(core, *this);
}

Explanation History::explain(const Arguments::Tensor& tensor, uint64_t index) const {
    const std::string name = fmt::format("{}[{}] of kernel {}", tensor.name, index, request_.kernel.name);
    if (bytes_ > kMostBytes)
        return {fmt::format("{} cannot be explained: the launch's values take more than {} GiB; try a smaller case",
                            name, kMostBytes >> 30)};
    const auto isInside = [&](const Part& part) {
        return part.isWritten && part.isGlobal && part.bytes != 0 && part.runs[0].address >= tensor.begin &&
               tensor.allocation.holds(part.runs[0].address, part.runs[0].address);
    };
    uint64_t unit = 0;
    for (const Entry& entry : entries_) {
        const auto written = std::ranges::find_if(entry.step.parts, isInside);
        if (written != entry.step.parts.end()) unit = written->unit();
    }
    if (unit == 0) return {fmt::format("{} is not written, nor is any other element of {}", name, tensor.name)};
    const uint64_t count = (tensor.allocation.begin + tensor.allocation.requested - tensor.begin) / unit;
    if (index >= count) return {fmt::format("{} does not exist: there are {} elements of {} bytes", name, count, unit)};
    Part element = {"", ElementType::Uint8, true, false};
    element.addRun(tensor.begin + index * unit, 1);
    const std::vector<Writer> writers = global_.of(element);
    if (writers.empty()) return {fmt::format("{} is not written by this launch", name)};

    struct Job {
        const History& history;
        Writer writer;
        std::vector<Link> links;
    } job = {*this, writers[0], {}};
    Job* const argument = &job;
    const auto read = [](const void* arguments) {
        Job& own = **static_cast<Job* const*>(arguments);
        HistoryReader reader(own.history);
        own.links = reader.linksFrom(reader.nodeAt(own.writer));
    };
    const auto idle = [](const void* /*arguments*/) {};
    // The cube core comes first, so the others of its block are there too.
    const machine::LaunchRequest host = {
        .frontEnd = request_.frontEnd,
        .kernel = {"explanation", device::KernelType::Mixed1To2, request_.kernel.arch, false},
        .body = {{read, idle}, static_cast<const void*>(&argument)},
        .soc = request_.soc,
        .memory = request_.memory};
    if (const std::optional<machine::Finding> fault = machine::runLaunch(host).fault)
        return {fmt::format("{} cannot be explained: {}", name, fault->message)};
    return {fmt::format("{} comes from these instructions, the last first", name), std::move(job.links)};
}

}  // namespace belay::trace
