// Fork, exit, Ctrl-C and dlclose with work in the streams. The last block of the kernel stores 17.
#include "verdict/verdict.h"

namespace belay::test {
namespace {

TEST(Life, AForkedChildLaunchesAgain) {
    if (kSanitized) GTEST_SKIP() << "a sanitizer starts no thread in the child of a threaded process";
    expectCases({
        {"BELAY_THREADS=3 ./host clean sync fork clean bounded show reset", 0, "bounded 0\nlast 17\nchild 0\n"},
        {"./host $(yes clean | head -200) fork sync clean sync show", 0, "sync 0\nlast 17\nchild 0\n"},
        {"./host endless clean fork sync clean sync show 2>/dev/null", 0, "sync 507000\nsync 0\nlast 17\nchild 0\n"},
    });
}

TEST(Life, EndsAfterASynchroniseHasTimedOut) {
    expectCases({
        {"./host endless clean hurry fail", 3, "the launch was stopped: 7 cores have not finished"},
        {"./host endless hurry reset clean sync show", 0, "sync 0\nlast 17\n"},
    });
}

TEST(Life, CtrlCEndsAnEndlessKernel) {
    expectCases({
        {"env --default-signal=INT ./host interrupt endless sync; echo status $?", 0, "status 130"},
        {"./host handle endless interrupt sync clean sync show", 0, "sync 507034\nsync 0\nlast 17\n"},
    });
    if (kSanitized) return;
    expectCases({{python(R"(
signal.signal(signal.SIGINT, signal.default_int_handler)
library = load('./host.so')
try: take(library, 'endless interrupt sync')
except KeyboardInterrupt: take(library, 'clean sync show'))"),
                  0, "sync 0\nlast 17\n"}});
}

TEST(Life, ALibraryOutlastsItsFileAndItsHandle) {
    if (kSanitized) GTEST_SKIP() << "Python is not built with the sanitizer";
    built().outputOf("(echo; echo; cat host.asc) > moved.asc && belay cc -shared moved.asc -o moved.so");
    const std::string load = "shutil.copy('host.so', 'copy.so'); library = load('./copy.so'); os.remove('copy.so')\n";
    const std::string replace = "shutil.copy('moved.so', 'copy.so')\n";
    const std::string close = "_ctypes.dlclose(library._handle)\n";
    expectCases({
        {python(load + "take(library, 'race')"), 66, "host.asc:24 in count"},
        {python(load + replace + "take(library, 'race')"), 66, "host.asc:24 in count"},
        {python(load + "take(library, 'race')\n" + close), 66, "host.asc:24 in count"},
        {python(load + "take(library, 'clean')\n" + close + replace + "take(load('./copy.so'), 'race')"), 66,
         "moved.asc:26 in count"},
        {python(load + "take(library, 'endless hurry')\n" + close), 0, "the library stays loaded"},
    });
}

}  // namespace
}  // namespace belay::test
