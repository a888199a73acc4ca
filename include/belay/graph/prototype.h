// An operator's prototype for graphs, which some tiling code includes. Belay runs no graph, so it declares nothing.
#pragma once

#include "belay/graph/operator.h"

namespace belay {

struct Prototype {
    const Prototype& clause() const { return *this; }
};

}  // namespace belay

#define REG_OP(type)                       \
    inline void belayPrototypeOf##type() { \
        ::belay::Prototype()
#define INPUT(...) clause()
#define OPTIONAL_INPUT(...) clause()
#define DYNAMIC_INPUT(...) clause()
#define OUTPUT(...) clause()
#define DYNAMIC_OUTPUT(...) clause()
#define ATTR(...) clause()
#define REQUIRED_ATTR(...) clause()
#define DATATYPE(...) clause()
#define GRAPH(...) clause()
#define DYNAMIC_GRAPH(...) clause()
#define OP_END_FACTORY_REG(type) \
    clause();                    \
    }
