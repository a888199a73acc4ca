// The aclrtc calls.
#include <cstring>
#include <filesystem>
#include <utility>

#include "belay/acl/compile.h"
#include "runtime/binary/compilation.h"
#include "runtime/handle_table.h"

using namespace belay::runtime;

namespace {

struct RtcProgram {
    SourceProgram source;
    std::string log;
    std::string image;  // empty unless the last compile succeeded
    std::vector<NotedKernel> kernels;
};

HandleTable<RtcProgram>& programs() { return HandleTable<RtcProgram>::instance(); }

std::shared_ptr<RtcProgram> findProgram(aclrtcProg handle) {
    if (auto program = programs().find(required(handle, "prog", rtc_code::kInvalidProgram))) return program;
    refuseDead(rtc_code::kInvalidProgram,
               fmt::format("the program {} was never created, or has been destroyed", handle),
               programs().endingOf(handle), "aclrtcDestroyProg");
}

const std::string& imageOf(const RtcProgram& program) {
    if (program.image.empty()) refuse(rtc_code::kInvalidProgram, "the program has not been compiled with success");
    return program.image;
}

template <typename T>
T* given(T* argument, const char* name) {
    return required(argument, name, rtc_code::kInvalidInput);
}

std::vector<std::string> stringsOf(const char* const* array, int count, const char* name) {
    if (count < 0) refuse(rtc_code::kInvalidInput, "the count of {} is {}", name, count);
    std::vector<std::string> strings;
    for (int index = 0; index < count; ++index) {
        if (given(array, name)[index] == nullptr) refuse(rtc_code::kInvalidInput, "{}[{}] is null", name, index);
        strings.emplace_back(array[index]);
    }
    return strings;
}

// These calls have their own code for a lack of memory.
template <typename Body>
aclError guardedRtc(const Body& body, const char* api = __builtin_FUNCTION(),
                    void* site = __builtin_return_address(0)) {
    return guarded(body, rtc_code::kOutOfMemory, api, site);
}

}  // namespace

aclError aclrtcCreateProg(aclrtcProg* prog, const char* src, const char* name, int numHeaders, const char** headers,
                          const char** includeNames) {
    return guardedRtc([&] {
        given(prog, "prog");
        const auto program = std::make_shared<RtcProgram>();
        std::vector<SourceText>& sources = program->source.sources;
        sources.push_back({*given(name, "name") != '\0' ? name : "program", given(src, "src")});
        const std::vector<std::string> texts = stringsOf(headers, numHeaders, "headers");
        for (const std::string& includeName : stringsOf(includeNames, numHeaders, "includeNames")) {
            const std::filesystem::path path = includeName;
            if (path.is_absolute() || !path.lexically_normal().has_filename())
                refuse(rtc_code::kInvalidInput, "the include name '{}' is not a relative path to a file", includeName);
            sources.push_back({includeName, texts[sources.size() - 1]});
        }
        *prog = programs().add(program);
    });
}

aclError aclrtcDestroyProg(aclrtcProg* prog) {
    return guardedRtc([&] {
        findProgram(*given(prog, "prog"));
        programs().remove(std::exchange(*prog, nullptr));
    });
}

aclError aclrtcAddNameExpr(aclrtcProg prog, const char* nameExpression) {
    return guardedRtc([&] {
        const std::shared_ptr<RtcProgram> program = findProgram(prog);
        if (*given(nameExpression, "nameExpression") == '\0') refuse(rtc_code::kInvalidName, "the expression is empty");
        if (!program->image.empty())
            refuse(rtc_code::kNameAfterCompilation, "a name expression must be added before aclrtcCompileProg");
        program->source.nameExpressions.emplace_back(nameExpression);
    });
}

aclError aclrtcCompileProg(aclrtcProg prog, int numOptions, const char** options) {
    return guardedRtc([&] {
        const std::shared_ptr<RtcProgram> program = findProgram(prog);
        const std::vector<std::string> words = stringsOf(options, numOptions, "options");
        program->image.clear();
        program->image = compileProgram(program->source, words, program->log);
        program->kernels = kernelsOfImage(program->image);
    });
}

aclError aclrtcGetLoweredName(aclrtcProg prog, const char* nameExpression, const char** loweredName) {
    return guardedRtc([&] {
        const std::shared_ptr<RtcProgram> program = findProgram(prog);
        given(loweredName, "loweredName");
        const std::vector<std::string>& expressions = program->source.nameExpressions;
        const auto added = std::ranges::find(expressions, given(nameExpression, "nameExpression"));
        if (program->image.empty())
            refuse(rtc_code::kNameBeforeCompilation, "the program has not been compiled with success");
        if (added == expressions.end())
            refuse(rtc_code::kInvalidName, "'{}' was not given to aclrtcAddNameExpr", nameExpression);
        const auto named = std::ranges::find(program->kernels, added - expressions.begin() + 1,
                                             [](const NotedKernel& kernel) { return kernel.note.namingNumber; });
        if (named == program->kernels.end())
            refuse(rtc_code::kInvalidName, "'{}' is not a __global__ kernel", nameExpression);
        *loweredName = named->symbol.c_str();
    });
}

aclError aclrtcGetBinDataSize(aclrtcProg prog, size_t* binDataSizeRet) {
    return guardedRtc([&] { *given(binDataSizeRet, "binDataSizeRet") = imageOf(*findProgram(prog)).size(); });
}

aclError aclrtcGetBinData(aclrtcProg prog, char* binData) {
    return guardedRtc([&] {
        const std::shared_ptr<RtcProgram> program = findProgram(prog);
        std::ranges::copy(imageOf(*program), given(binData, "binData"));
    });
}

aclError aclrtcGetCompileLogSize(aclrtcProg prog, size_t* logSizeRet) {
    return guardedRtc([&] { *given(logSizeRet, "logSizeRet") = findProgram(prog)->log.size() + 1; });
}

aclError aclrtcGetCompileLog(aclrtcProg prog, char* log) {
    return guardedRtc([&] {
        const std::shared_ptr<RtcProgram> program = findProgram(prog);
        std::memcpy(given(log, "log"), program->log.c_str(), program->log.size() + 1);
    });
}
