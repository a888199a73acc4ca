#include "interleave.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <map>
#include <thread>

namespace belay::bench {
namespace {

// Thread pools spin for a while after their work, which would slow whoever comes next.
void waitForIdleThreads() {
    for (int attempt = 0; attempt < 100; ++attempt) {
        const std::clock_t before = std::clock();
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        if (std::clock() - before < CLOCKS_PER_SEC / 2000) return;
    }
}

class Collector : public benchmark::BenchmarkReporter {
public:
    bool ReportContext(const Context&) override { return true; }
    void ReportRuns(const std::vector<Run>& runs) override {
        for (const Run& run : runs) {
            if (run.aggregate_name == "median") medians[run.run_name.function_name] = run.GetAdjustedRealTime();
        }
    }

    std::map<std::string, double> medians;
};

void initialize() {
    static char program[] = "bench";
    static char interleave[] = "--benchmark_enable_random_interleaving=true";
    static char* arguments[] = {program, interleave};
    int count = 2;
    static const bool once = (benchmark::Initialize(&count, arguments), true);
    static_cast<void>(once);
}

}  // namespace

std::vector<double> timeInterleaved(const std::vector<Contender>& contenders, int rounds, double secondsPerTurn) {
    initialize();
    for (size_t i = 0; i < contenders.size(); ++i) {
        const auto turn = [&run = contenders[i].run](benchmark::State& state) {
            waitForIdleThreads();
            run();
            while (state.KeepRunning()) run();
        };
        benchmark::RegisterBenchmark(std::to_string(i).c_str(), turn)
            ->Repetitions(std::max(rounds, 2))
            ->MinTime(secondsPerTurn)
            ->UseRealTime()
            ->Unit(benchmark::kSecond);
    }
    Collector collector;
    benchmark::RunSpecifiedBenchmarks(&collector);
    benchmark::ClearRegisteredBenchmarks();
    std::vector<double> seconds;
    for (size_t i = 0; i < contenders.size(); ++i) seconds.push_back(collector.medians.at(std::to_string(i)));
    return seconds;
}

}  // namespace belay::bench
