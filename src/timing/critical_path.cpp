#include "timing/critical_path.h"

namespace belay::timing {

void CriticalPath::follow(Moment end, std::vector<Call>& calls) const {
    double known = 0;
    double unknown = 0;
    double accesses = 0;
    for (; end.step != 0; end = {steps_[end.step - 1].start, steps_[end.step - 1].before}) {
        const Step& step = steps_[end.step - 1];
        const double cycles = end.time - step.start;
        if (step.doing == Doing::Start) continue;
        (step.doing == Doing::Unknown ? unknown : known) += cycles;
        if (step.doing == Doing::Accesses) accesses += cycles;
        if (step.doing == Doing::Work) calls[step.call].critical += cycles;
        if (step.doing == Doing::Lead) calls[step.call].criticalLead += cycles;
    }
    const auto ownWorkOf = [](const Call& call) { return call.pipe == Pipe::S ? call.busy : 0; };
    double ownWork = 0;
    for (const Call& call : calls) ownWork += ownWorkOf(call);
    // What was not followed is taken to be like the rest.
    const double scale = known > 0 ? 1 + unknown / known : 0;
    for (Call& call : calls) {
        call.critical = scale * (call.critical + (ownWork > 0 ? accesses * ownWorkOf(call) / ownWork : 0));
        call.criticalLead *= scale;
    }
}

}  // namespace belay::timing
