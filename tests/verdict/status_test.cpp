// The exit status and the findings file, across the processes of a run.
#include "verdict/verdict.h"

namespace belay::test {
namespace {

TEST(Status, FollowsTheFindings) {
    expectCases({
        {"./host clean", 0},
        {"./host race", 66, "belay: 1 error"},
        {"./host race fail", 3},
        {"BELAY_CHECK=off ./host fault", 66, "belay: 1 fault"},
        {"./host warning", 0, "belay: 1 warning"},
        {"belay run --strict host -- warning", 66},
        {"belay run --error-exitcode 9 host -- race", 9},
        {"belay run --error-exitcode 0 host -- race", 0, "belay: 1 error"},
        {"belay profile host -- race", 66},
        {"belay run --error-exitcode 256 host", 1, "a number from 0 to 255"},
        {"BELAY_ERROR_EXITCODE=-1 ./host", 2, "a number from 0 to 255"},
    });
}

TEST(Status, HoldsForEveryWayOut) {
    for (const std::string way : {"exit", "_exit", "_Exit", "quick_exit"}) {
        expectCases({{"BELAY_FINDINGS=f.json ./host race sync " + way + "; echo $? $(found)", 0, "66 found: race."},
                     {"./host clean sync " + way, 0}});
    }
    expectCases({{"BELAY_FINDINGS=f.json ./host race sync kill; found", 0, "found: race."},
                 {"belay run host -- kill; echo status $?", 0, "status 137"}});
}

TEST(Status, SaysWhenNothingWasChecked) {
    expectCases({
        {"./host device", 0, "nothing was checked: no kernel was launched"},
        {"BELAY_STRICT=1 ./host", 0, "nothing was checked: no kernel was launched"},
        {"BELAY_CHECK=off ./host race", 0, "nothing was checked: the checker is off"},
        {"belay run /bin/true", 0, "nothing was checked: no process used Belay"},
        {"echo [$(BELAY_STRICT=1 ./host clean 2>&1)]", 0, "[]"},
        {"echo [$(BELAY_STRICT=1 ./host device fork clean 2>&1)]", 0, "[child 0]"},
    });
}

TEST(Status, SaysWhatASuppressionHasMatched) {
    expectCases({
        {"BELAY_SUPPRESS=race:host.asc,race:gone.asc:7 ./host race", 0,
         "belay: the suppression 'race:gone.asc:7' matched nothing\nbelay: 1 suppressed"},
        {"BELAY_SUPPRESS=race:races.asc:$(grep -n 2.0F races.asc | cut -d: -f1) ./races 1 2", 0,
         "hides 2 different findings"},
        {"BELAY_SUPPRESS=race ./host fork race 2>&1 | grep -c 'matched nothing'", 1},
    });
}

TEST(Run, AForkedChildFailsItsParent) {
    expectCases({
        {"BELAY_FINDINGS=f.json ./host fork race; echo $? $(found)", 0, "66 found: race."},
        {"./host fork fork race sync _exit", 66, "child 66\n"},
        {"BELAY_FINDINGS=f.json ./host race sync fork clean; grep count.: f.json", 0, "child 0\n"},
        {"BELAY_FINDINGS=f.json ./host race sync fork race sync _exit; grep count.: f.json", 0, "\"count\": 14,"},
    });
}

TEST(Run, AScriptKeepsTheFindingsOfAllItsProcesses) {
    built().write("steps.sh", "#!/bin/sh\n./host race; ./host fault; ./host clean\n");
    built().write("moves.sh", "#!/bin/sh\nmkdir -p sub; cd sub; ../host race; cd ..; ./host clean\n");
    built().write("exports.sh", "export BELAY_FINDINGS=f.json\n./host race; (./host clean); ./host clean\n");
    built().write("crowd.sh", "for i in 1 2 3 4 5 6; do ./host race & ./host clean & done; wait\n");
    built().outputOf("chmod +x *.sh");
    expectCases({
        {"BELAY_FINDINGS=f.json sh steps.sh; found", 0, "found: out-of-bounds race."},
        {"belay run --findings f.json steps.sh; echo $? $(found)", 0, "66 found: out-of-bounds race."},
        {"belay run --findings f.json moves.sh; echo $? $(found)", 0, "66 found: race."},
        {"sh exports.sh; found", 0, "found: race."},
        {"bash exports.sh; found", 0, "found: race."},
        {"printf './host race\\n./host clean\\n' | BELAY_FINDINGS=f.json sh; found", 0, "found: race."},
        {"BELAY_FINDINGS=f.json sh crowd.sh; grep count.: f.json", 0, "\"count\": 42,"},
        {"belay run /bin/sh -- -c 'env -i ./host race; true'", 66},
        {"belay run /bin/sh -- -c 'BELAY_ERROR_EXITCODE=0 ./host race'", 0},
    });
}

TEST(Run, ALaterRunStartsAfresh) {
    expectCases({
        {"BELAY_FINDINGS=f.json ./host race; BELAY_FINDINGS=f.json ./host clean; found", 0, "found: ."},
        {"for step in race fault; do BELAY_FINDINGS=f.json sh -c \"./host $step; ./host clean\"; done; found", 0,
         "found: out-of-bounds."},
        {"belay run --findings f.json host -- race; belay run --findings f.json /bin/true; found", 0, "found: ."},
    });
}

TEST(Run, PythonAndItsWorkersFail) {
    if (kSanitized) GTEST_SKIP() << "Python is not built with the sanitizer";
    const std::string worker = R"(
worker = multiprocessing.get_context('fork').Process(target=lambda: take(load('./host.so'), 'race sync'))
worker.start(); worker.join(); print('worker', worker.exitcode))";
    expectCases({
        {python("take(load('./host.so'), 'race')"), 66},
        {python("take(load('./host.so'), 'race sync'); os._exit(0)"), 66},
        {"BELAY_FINDINGS=f.json " + python(worker) + "found", 0, "worker 66\nfound: race."},
        {python("load('./host.so')" + worker), 66, "a process that this one started has failed"},
        {python("load('./host.so'); subprocess.run(['./host', 'race'], env={})"), 66},
        {"BELAY_FINDINGS=f.json " + python("for step in 'race', 'clean': subprocess.run(['./host', step])") + "found",
         0, "found: race."},
    });
}

}  // namespace
}  // namespace belay::test
