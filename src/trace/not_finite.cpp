#include "trace/not_finite.h"

#include <fmt/format.h>

#include <cmath>

#include "trace/follower.h"

namespace belay::trace {
namespace {

using Cause = Origin::Cause;
// One for each element of a part. Empty if all are 0.
using Marks = std::vector<Mark>;

// Past these counts, values share the origin of the one before them.
constexpr uint64_t kMostOriginsOfCore = 1 << 14;
constexpr uint64_t kMostGroups = 8;
// Each costs many runs of a step.
constexpr uint64_t kMostSearches = 64;

struct BlockMarks {
    Shadow<Mark> onChip;
};

// An operand's element, as far as a result has to know it.
struct Carried {
    Mark mark = 0;
    bool isNan = false;
};

bool isAlike(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

double smallestOf(ElementType type) {
    const bool isUnsigned = TypeSet(ElementType::Uint8, ElementType::Uint16, ElementType::Uint32).contains(type);
    return isUnsigned ? 0 : -largestOf(type) - (isFloat(type) ? 0 : 1);
}

// By more than rounding would explain.
bool isBeyond(double value, ElementType type) {
    const double slack = isFloat(type) ? largestOf(type) / 8 : 1;
    return value > largestOf(type) + slack || value < smallestOf(type) - slack;
}

bool isAtLimit(double value, ElementType type) { return value == largestOf(type) || value == smallestOf(type); }

class CoreTracer : public Follower {
public:
    CoreTracer(Core& core, Origins& origins) : Follower(core), origins_(origins) {}

    void leaveVectorFunction(machine::FunctionRun /*run*/) override {
        settle();
        registers_ = {};
    }
    void enterThreads() override {
        settle();
        inScalars_ = 0;
    }

    void computedNotFinite(const machine::ScalarResult& result) override {
        settle();
        const bool isLoad = result.operands.empty();
        const bool isPassedOn = std::ranges::any_of(result.operands, [](double x) { return !std::isfinite(x); });
        const Mark before = inScalars_;
        const bool isExplained = before != 0 && !originOf(before).isDeliberate();
        // The accesses of threads are shown late, so there the first value has to stand for all.
        if (isExplained && (isLoad || isPassedOn || result.isOfThread)) return;
        if (isLoad ? before != 0 && isAlike(inScalarsValue_, result.value) : isPassedOn && !std::isnan(result.value))
            return;
        Step step = {core().site(),
                     result.isOfThread ? "SIMT code" : "scalar code",
                     result.isOfThread ? machine::Pipe::V : machine::Pipe::S,
                     core().kind(),
                     core().index(),
                     core().place().block,
                     0};
        step_ = &step;
        std::vector<std::string> operands;
        for (const double operand : result.operands) operands.push_back(textOf(operand, ElementType::Float));
        const std::string value = textOf(result.value, ElementType::Float);
        inScalarsValue_ = result.value;
        inScalars_ = add(isLoad ? Cause::Loaded : Cause::Made, result.value, isPassedOn ? before : 0, [&] {
            return isLoad ? fmt::format("{} loads {}", step.api, value)
                          : fmt::format("{} makes {} from {}", result.what, value, fmt::join(operands, " and "));
        });
        step_ = nullptr;
    }

private:
    void follow(Step step) override {
        step_ = &step;
        marks_.assign(step.parts.size(), {});
        bool isMarked = false;
        for (size_t i = 0; i < step.parts.size(); ++i) {
            if (step.parts[i].isRead && step.parts[i].elements() != 0) marks_[i] = marksOf(step.parts[i]);
            isMarked |= !marks_[i].empty();
        }
        std::vector<Marks> results(step.parts.size());
        for (size_t i = 0; i < step.parts.size(); ++i) {
            const Part& part = step.parts[i];
            if (!step.run) {
                results[i] = throughScalarCode(part, marks_[i]);
            } else if (part.isWritten && (isMarked || part.holdsNotFinite(part.after) || maySaturate(part))) {
                results[i] = step.isLanewise ? byLanes(i) : byRunning(i);
                // The core's registers must hold what the real operands gave.
                if (!step.isLanewise) step.run(step, core(), step.inputs());
            }
        }
        for (size_t i = 0; i < step.parts.size(); ++i) {
            if (step.parts[i].isWritten && step.parts[i].bytes != 0) keep(step.parts[i], results[i]);
        }
        step_ = nullptr;
    }

    Shadow<Mark>& shadowOf(const Part& part) {
        return part.isRegister ? registers_ : core().block().state.get<BlockMarks>().onChip;
    }

    void keep(const Part& part, const Marks& marks) {
        std::vector<Mark> byByte;
        if (std::ranges::any_of(marks, std::identity())) {
            for (const Mark mark : marks) byByte.insert(byByte.end(), part.unit(), mark);
            byByte.resize(part.bytes);
        }
        if (part.isGlobal) return origins_.store(*step_, part, byByte);
        if (byByte.empty()) return shadowOf(part).clear(part);
        shadowOf(part).set(part, [&](uint64_t position) { return byByte[position]; });
    }

    template <typename Describe>
    Mark add(Cause cause, double value, Mark earlier, const Describe& describe) {
        const bool isPlain = cause == Cause::Constant || (cause == Cause::Loaded && value < 0);
        Mark& last = lastAt_[{step_->site, cause, std::isnan(value), value < 0}];
        if (last != 0 && (isPlain || added_ >= kMostOriginsOfCore)) return last;
        const uint64_t coreOrder = uint64_t{step_->block} * 2 + static_cast<uint64_t>(step_->kind);
        return last = origins_.add({cause,
                                    value,
                                    step_->siteWith(""),
                                    describe(),
                                    {coreOrder << 32 | step_->core, added_++},
                                    step_->routine,
                                    earlier != 0 ? &originOf(earlier) : nullptr});
    }

    // A value that is not finite and has no mark yet gets one here.
    Marks marksOf(const Part& part) {
        const std::vector<Mark> byByte = part.isGlobal ? origins_.load(*step_, part) : shadowOf(part).of(part);
        if (byByte.empty() && !part.holdsNotFinite(part.before)) return {};
        Marks marks(part.elements());
        for (uint64_t i = 0; i < marks.size(); ++i) {
            Mark& mark = marks[i] = byByte.empty() ? 0 : byByte[(i + 1) * part.unit() - 1];
            if (!isFloat(part.type)) continue;
            const double value = part.valueIn(part.before, i);
            if (std::isfinite(value) && (mark & kHidden) == 0) mark = 0;
            if (!std::isfinite(value) && mark == 0) mark = ofUnknown(part, i, value);
            if (mark != 0 && part.isRegister) inRegisters_ = mark;
        }
        return std::ranges::any_of(marks, std::identity()) ? marks : Marks();
    }

    Mark ofUnknown(const Part& part, uint64_t element, double value) {
        // Assigning a register is plain C++, which goes unseen.
        if (part.isRegister && inRegisters_ != 0) return inRegisters_;
        const auto bytes = std::span(part.before).subspan(element * part.unit(), part.unit());
        const bool isPoison =
            !part.isGlobal && std::ranges::count(bytes, std::byte{machine::kPoison}) == std::ssize(bytes);
        return add(isPoison ? Cause::Unwritten : Cause::Loaded, value, 0, [&] {
            const std::string place = part.isGlobal ? origins_.arguments().nameOf(part.addressOf(element), part.unit())
                                                    : fmt::format("{}[{}]", part.name, element);
            return fmt::format("{} loads {} from {}{}", step_->api, textOf(value, part.type), place,
                               isPoison ? ", which was never written" : "");
        });
    }

    Marks throughScalarCode(const Part& part, const Marks& read) {
        if (!read.empty() && read[0] != 0 && (read[0] & kHidden) == 0) {
            inScalars_ = step_->thread != 0 ? worseOf(inScalars_, read[0]) : read[0];
            inScalarsValue_ = part.valueIn(part.before, 0);
        }
        if (!part.isWritten || part.elements() != 1) return {};
        if (part.after == part.before) return read;
        if (part.isUntyped) {
            // All ones is more likely -1.
            const bool mayBeFloat = (part.unit() == 2 || part.unit() == 4) && part.valueIn(part.after, 0) != -1;
            const ElementType type = part.unit() == 2 ? ElementType::Half : ElementType::Float;
            return {mayBeFloat && !std::isfinite(valueAt(part.after.data(), type)) ? inScalars_ : 0};
        }
        const double value = part.valueIn(part.after, 0);
        return {std::isfinite(value) ? 0 : ofScalar(value)};
    }

    Mark ofScalar(double value) {
        if (inScalars_ != 0 &&
            (isAlike(inScalarsValue_, value) || (std::isnan(value) && !originOf(inScalars_).isDeliberate())))
            return inScalars_;
        return add(std::isnan(value) ? Cause::Made : Cause::Constant, value, 0, [&] {
            return fmt::format("{} is given {} by scalar code", step_->api, textOf(value, ElementType::Float));
        });
    }

    bool maySaturate(const Part& result) const {
        const bool isNarrow = step_->converts ? result.type != ElementType::Float : result.type == ElementType::Half;
        if (step_->pipe != machine::Pipe::V || !isNarrow || !(step_->converts || step_->isLanewise)) return false;
        for (uint64_t i = 0; i < result.elements(); ++i) {
            if (isAtLimit(result.valueIn(result.after, i), result.type)) return true;
        }
        return false;
    }

    std::string describe(Element result, const char* verb) {
        const Part& part = step_->parts[result.part];
        std::vector<std::string> operands;
        if (step_->isLanewise || searches_++ < kMostSearches) {
            for (const Sources& sources : sourcesOf(*step_, result, core())) {
                const Part& source = step_->parts[sources.chosen.part];
                operands.push_back(
                    fmt::format("{}[{}] = {}{}", source.name, sources.chosen.index,
                                source.textIn(source.before, sources.chosen.index),
                                sources.count > 1 ? fmt::format(" and {} more of it", sources.count - 1) : ""));
            }
        }
        if (step_->scalar) operands.push_back("the scalar " + textOf(*step_->scalar, part.type));
        return fmt::format("{} {} {} in element {} of {} ({}){}{}", step_->api, verb,
                           part.textIn(part.after, result.index), result.index, part.name, nameOf(part.type),
                           operands.empty() ? "" : ", from ", fmt::join(operands, " and "));
    }

    Mark made(Element result, double value, Mark earlier = 0) {
        return add(Cause::Made, value, earlier, [&] { return describe(result, "makes"); });
    }

    Mark saturated(Element result, double value) {
        return add(Cause::Saturated, value, 0, [&] { return describe(result, "saturates at"); }) | kHidden;
    }

    // The mark of a result that depends on a marked operand.
    Mark passedOn(Element result, double value, Carried from) {
        const Origin& origin = originOf(from.mark);
        const bool isHidden = (from.mark & kHidden) != 0;
        if (!std::isfinite(value)) {
            if (isHidden) return made(result, value);
            return std::isnan(value) && !from.isNan && origin.isDeliberate() ? made(result, value, from.mark)
                                                                             : from.mark;
        }
        const bool isBytes =
            !isFloat(step_->parts[result.part].type) && step_->parts.front().type == step_->parts.back().type;
        if (isHidden || isBytes) return from.mark;
        // A routine of the library knows what to do with its own infinities.
        const bool isRoutines =
            origin.routine != 0 && origin.routine == step_->routine && origin.site.frames[0] == step_->site;
        return (step_->divides || step_->converts) && !origin.isDeliberate() && !isRoutines ? from.mark | kHidden : 0;
    }

    Marks byLanes(size_t index) {
        const Part& part = step_->parts[index];
        const bool saturates = maySaturate(part);
        const double scalar = step_->scalar.value_or(0);
        Marks marks(part.elements());
        for (uint64_t lane = 0; lane < marks.size(); ++lane) {
            const double value = part.valueIn(part.after, lane);
            Carried from;
            double largest = std::abs(scalar);
            double operand = 0;
            bool hasOperand = false;
            for (size_t i = 0; i < marks_.size(); ++i) {
                if (!step_->parts[i].isRead) continue;
                hasOperand = true;
                operand = step_->parts[i].valueIn(step_->parts[i].before, lane);
                largest = std::max(largest, std::abs(operand));
                if (marks_[i].empty() || marks_[i][lane] == 0 || (from.isNan && !std::isnan(operand))) continue;
                from = {worseOf(from.isNan == std::isnan(operand) ? from.mark : 0, marks_[i][lane]),
                        std::isnan(operand)};
            }
            if (!std::isfinite(value) && !from.isNan && (!hasOperand || !std::isfinite(scalar)))
                from = {worseOf(from.mark, ofScalar(hasOperand ? scalar : value)),
                        std::isnan(hasOperand ? scalar : value)};
            // Nobody scales by an infinity on purpose, unless it is that of a mask.
            if (from.mark != 0 && value > 0 && std::isinf(scalar) && originOf(from.mark).cause == Cause::Constant &&
                hasOperand)
                from = {};
            if (from.mark != 0) {
                marks[lane] = passedOn({index, lane}, value, from);
            } else if (!std::isfinite(value)) {
                marks[lane] = made({index, lane}, value);
            } else if (saturates && hasOperand && isAtLimit(value, part.type) &&
                       (step_->converts ? isBeyond(operand, part.type) : largest < largestOf(part.type))) {
                marks[lane] = saturated({index, lane}, value);
            }
        }
        return marks;
    }

    // The marked elements whose origins are at one line, or with no mark those that a conversion cannot hold.
    struct Group {
        Carried carried;
        std::vector<Element> elements;
    };

    std::vector<Group> groupsFor(const Part& result) {
        std::map<std::tuple<CallSite, Cause, bool, bool>, Group> byLine;
        Group beyond;
        const bool saturates = step_->converts && maySaturate(result);
        for (size_t i = 0; i < marks_.size(); ++i) {
            const Part& part = step_->parts[i];
            for (uint64_t element = 0; part.isRead && (saturates || !marks_[i].empty()) && element < part.elements();
                 ++element) {
                const double value = part.valueIn(part.before, element);
                const Mark mark = marks_[i].empty() ? 0 : marks_[i][element];
                if (mark == 0 && saturates && isBeyond(value, result.type)) beyond.elements.push_back({i, element});
                if (mark == 0) continue;
                Group& group = byLine[{originOf(mark).site.frames[0], originOf(mark).cause, (mark & kHidden) != 0,
                                       std::isnan(value)}];
                group.carried = {worseOf(group.carried.mark, mark), std::isnan(value)};
                group.elements.push_back({i, element});
            }
        }
        std::vector<Group> groups;
        groups.reserve(byLine.size() + 1);
        for (auto& [line, group] : byLine) groups.push_back(std::move(group));
        std::ranges::sort(groups, [](const Group& a, const Group& b) {
            if (a.carried.isNan != b.carried.isNan) return a.carried.isNan;
            return worseOf(b.carried.mark, a.carried.mark) != b.carried.mark;
        });
        for (; groups.size() > kMostGroups; groups.pop_back())
            std::ranges::copy(groups.back().elements, std::back_inserter(groups[kMostGroups - 1].elements));
        if (!beyond.elements.empty()) groups.push_back(std::move(beyond));
        return groups;
    }

    // What the step gives if only these of the marked elements have their own values.
    Image resultWith(size_t index, Images ordinary, std::span<const Element> restored) {
        for (const auto& [part, element] : restored) {
            const uint64_t unit = step_->parts[part].unit();
            std::copy_n(&step_->parts[part].before[element * unit], unit, &ordinary[part][element * unit]);
        }
        return step_->run(*step_, core(), ordinary)[index];
    }

    // Lanes that are dropped and lanes that count may come from one line.
    Mark markThatReaches(size_t index, const Images& ordinary, const Image& baseline, const Group& group) {
        std::span<const Element> left = group.elements;
        const auto markOf = [&](Element element) { return marks_[element.part][element.index]; };
        const bool isOne = std::ranges::all_of(left, [&](Element each) { return markOf(each) == group.carried.mark; });
        if (isOne || originOf(group.carried.mark).isDeliberate() || narrowings_++ >= kMostSearches * kMostSearches)
            return group.carried.mark;
        while (left.size() > 1) {
            const auto half = left.first(left.size() / 2);
            left = resultWith(index, ordinary, half) != baseline ? half : left.subspan(half.size());
        }
        return markOf(left[0]);
    }

    Marks byRunning(size_t index) {
        const Part& part = step_->parts[index];
        const std::vector<Group> groups = groupsFor(part);
        Images ordinary = step_->inputs();
        for (const Group& group : groups) {
            for (const auto& [operand, element] : group.elements)
                step_->parts[operand].makeOrdinary(ordinary[operand], element);
        }
        const Image baseline = groups.empty() ? part.after : resultWith(index, ordinary, {});
        Marks marks(part.elements());
        for (const Group& group : groups) {
            const Image with = resultWith(index, ordinary, group.elements);
            if (with == baseline) continue;
            Carried from = group.carried;
            if (from.mark != 0) from.mark = markThatReaches(index, ordinary, baseline, group);
            for (uint64_t i = 0; i < marks.size(); ++i) {
                if (marks[i] != 0 || !part.differs(with, baseline, i)) continue;
                const double value = part.valueIn(part.after, i);
                if (from.mark != 0) marks[i] = passedOn({index, i}, value, from);
                if (from.mark == 0 && isAtLimit(value, part.type)) marks[i] = saturated({index, i}, value);
            }
        }
        if (part.holdsNotFinite(part.after)) markNew(index, marks);
        return marks;
    }

    // An infinity that is there whatever the operands are is a constant, such as a padding value.
    void markNew(size_t index, Marks& marks) {
        const Part& part = step_->parts[index];
        Image regardless;
        for (uint64_t i = 0; i < marks.size(); ++i) {
            const double value = part.valueIn(part.after, i);
            if (marks[i] != 0 || std::isfinite(value)) continue;
            if (regardless.empty()) {
                Images ordinary = step_->inputs();
                for (size_t k = 0; k < ordinary.size(); ++k) {
                    const Part& operand = step_->parts[k];
                    for (uint64_t element = 0; operand.isRead && isFloat(operand.type) && element < operand.elements();
                         ++element)
                        operand.makeOrdinary(ordinary[k], element);
                }
                regardless = resultWith(index, ordinary, {});
            }
            marks[i] =
                step_->converts || part.differs(regardless, part.after, i) ? made({index, i}, value) : ofScalar(value);
        }
    }

    Origins& origins_;
    Shadow<Mark> registers_;
    std::map<std::tuple<CallSite, Cause, bool, bool>, Mark> lastAt_;
    uint64_t added_ = 0;
    uint64_t searches_ = 0;
    uint64_t narrowings_ = 0;
    // Those of the last such values that scalar code and registers have held.
    Mark inScalars_ = 0;
    double inScalarsValue_ = 0;
    Mark inRegisters_ = 0;

    // While one is followed.
    const Step* step_ = nullptr;
    std::vector<Marks> marks_;  // of what it reads, by part
};

}  // namespace

std::unique_ptr<machine::CoreObserver> NotFiniteTracer::attach(Core& core) {
    return std::make_unique<CoreTracer>(core, origins_);
}

}  // namespace belay::trace
