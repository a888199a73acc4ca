// Native code that does the work of the benchmarks' kernels. Each contender's result has been checked.
#pragma once

#include "belay/narrow_float.h"
#include "interleave.h"

namespace belay::bench {

using Peers = std::vector<Contender>;

// Square row-major matrices whose elements every 8-bit type holds, so that the product is exact.
struct SquareProduct {
    explicit SquareProduct(bool integers);

    std::vector<float> transposedB() const;

    std::vector<float> a;
    std::vector<float> b;
    std::vector<float> c;
};

// On operands converted to float beforehand.
Contender sgemmPeer(const SquareProduct& product);
// That, and oneDNN in each type that holds the operands and that it has real code for.
Peers narrowProductPeers(const SquareProduct& product, bool integers);

// A function of each of kRowCount rows of halves. Without `gamma` it is softmax, and with it RMSNorm.
struct RowFunction {
    const Half* x;
    const Half* gamma;

    // Compares with the formula in doubles.
    void verify(const Half* y) const;
};

// A threaded loop, and oneDNN.
Peers rowPeers(const RowFunction& function);

}  // namespace belay::bench
