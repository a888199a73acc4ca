// An instruction that has run, in a form that can be run again on other values. That shows which results depend on
// which operands, without anyone knowing what the instruction does.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "isa/register/transfer.h"
#include "machine/core.h"
#include "trace/part.h"

namespace belay::trace {

using machine::CallSite;
using machine::Core;

// By part. Those that do not take part are empty.
using Images = std::vector<Image>;

struct Step {
    CallSite site;
    const char* api;
    machine::Pipe pipe;
    device::CoreKind kind;
    uint32_t core;  // among those of its kind
    uint32_t block;
    uint64_t routine;  // as Core::routineCall gives it
    std::vector<Part> parts = {};
    std::optional<double> scalar = {};  // an operand that lies in no memory
    // Element i of the result comes from element i of each operand, and from no other.
    bool isLanewise = false;
    bool divides = false;
    bool converts = false;
    // Of SIMT code, the thread plus 1.
    uint32_t thread = 0;
    // From what it reads to what it writes, on any core of its kind. It leaves that core's memory as it was, but not
    // the registers in which a reduction leaves its result. Empty for an access by scalar code.
    std::function<Images(const Step&, Core&, const Images&)> run = {};

    // These take the operands from memory, so the instruction must not have run.
    static Step of(const machine::Instruction& instruction, Core& core);
    static Step of(const isa::RegisterCall& call, Core& core);
    static Step of(const machine::ThreadEvent& access, Core& core);

    std::string coreName() const;
    machine::Site siteWith(std::string note) const;
    Images inputs() const;
};

// An element of a step's part.
struct Element {
    size_t part;
    uint64_t index;
};

// Those of one operand that a result depends on.
struct Sources {
    Element chosen;  // one with the result's own value, or else one that is not finite, or else the largest
    uint64_t count;
    bool mayBeMore;
};

std::vector<Sources> sourcesOf(const Step& step, Element result, Core& core);

}  // namespace belay::trace
