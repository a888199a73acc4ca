#include "operators.h"

#ifdef BELAY_HAS_ONEDNN
#include <oneapi/dnnl/dnnl.hpp>
#endif

namespace belay::bench::operators {

#ifdef BELAY_HAS_ONEDNN

// Every mix of float and 16-bit operands that oneDNN has real code for on this CPU, in the weight layout that it
// chooses.
void addOneDnnMatmul(const MatmulProblem& problem, Entrants& entrants) {
    using dnnl::memory;
    using Type = memory::data_type;
    constexpr auto kRowMajor = memory::format_tag::ab;
    const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
    dnnl::stream stream(engine);
    const auto converted = [&](const Floats& values, const memory::desc& wanted) {
        memory plain({wanted.get_dims(), Type::f32, kRowMajor}, engine, const_cast<float*>(values.data()));
        memory result(wanted, engine);
        dnnl::reorder(plain, result).execute(stream, plain, result);
        stream.wait();
        return result;
    };
    const Type narrow = problem.bfloat16 ? Type::bf16 : Type::f16;
    const std::tuple<const char*, Type, Type> forms[] = {{"oneDNN float", Type::f32, Type::f32},
                                                         {"oneDNN 16-bit weights", Type::f32, narrow},
                                                         {"oneDNN 16-bit", narrow, narrow}};
    for (const auto& [name, sourceType, weightType] : forms) {
        const dnnl::matmul::primitive_desc plan(engine, {{problem.m, problem.k}, sourceType, kRowMajor},
                                                {{problem.k, problem.n}, weightType, memory::format_tag::any},
                                                {{problem.m, problem.n}, Type::f32, kRowMajor}, dnnl::primitive_attr(),
                                                true);
        if (!plan || std::string(plan.impl_info_str()).starts_with("ref")) continue;
        const memory source = converted(problem.a, plan.src_desc());
        const auto weights =
            std::make_shared<Rotation<memory>>(problem.copiesFor(memory::data_type_size(weightType)),
                                               [&] { return converted(problem.b, plan.weights_desc()); });
        entrants.push_back(entrantWriting(
            name, static_cast<size_t>(problem.m) * problem.n,
            [engine, stream, source, weights, product = dnnl::matmul(plan),
             target = memory(plan.dst_desc(), engine, nullptr)](float* out) {
                target.set_data_handle(out);
                product.execute(stream,
                                {{DNNL_ARG_SRC, source}, {DNNL_ARG_WEIGHTS, weights->next()}, {DNNL_ARG_DST, target}});
                dnnl::stream(stream).wait();
            }));
    }
}

std::string oneDnnVersion() {
    return "oneDNN " + std::to_string(dnnl::version()->major) + "." + std::to_string(dnnl::version()->minor);
}

#else

void addOneDnnMatmul(const MatmulProblem&, Entrants&) {}

std::string oneDnnVersion() { return "oneDNN was not found"; }

#endif

}  // namespace belay::bench::operators
