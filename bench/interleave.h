// Times several ways of doing one job in one run, so that a change in the machine's load meets them all alike.
#pragma once

#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

namespace belay::bench {

struct Contender {
    std::string name;
    std::function<void()> run;
};

// The peers' OpenMP threads then sleep after 20 ms and not 200, which shortens the wait between turns.
inline void shortenOpenMpSpin() { setenv("KMP_BLOCKTIME", "20", 0); }

// The median seconds per run of each contender, over `rounds` turns taken in random order.
std::vector<double> timeInterleaved(const std::vector<Contender>& contenders, int rounds = 9,
                                    double secondsPerTurn = 0.03);

}  // namespace belay::bench
