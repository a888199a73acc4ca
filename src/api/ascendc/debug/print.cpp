#include <cstdarg>
#include <cstdlib>

#include "api/ascendc/debug/text.h"
#include "belay/thread_block.h"
// Last, because it takes over the names printf and assert.
#include "belay/ascendc/print.h"

namespace belay::device {
namespace {

using Holds = PrintArgument::Kind;

struct LastLog {
    std::string text;
};

// One conversion of a format, such as %-8.3lf.
struct Conversion {
    std::string_view whole;
    std::string_view layout;  // flags, width and precision
    char letter;              // 0 if it is not one that can be printed
    bool chipKnows;
};

Conversion parseConversion(std::string_view text) {
    size_t at = 1;
    const auto skip = [&](std::string_view letters, size_t most) {
        const size_t from = at;
        while (at < text.size() && at - from < most && letters.find(text[at]) != std::string_view::npos) ++at;
        return text.substr(from, at - from);
    };
    constexpr std::string_view kDigits = "0123456789";
    skip("-+ #0", 5);
    skip(kDigits, 3);
    if (!skip(".", 1).empty()) skip(kDigits, 3);
    const std::string_view layout = text.substr(1, at - 1);
    const std::string_view length = skip("hljztL", 2);
    const std::string_view letter = skip("diuxXocfFeEgGsp%", 1);
    if (letter.empty()) return {text.substr(0, at + 1), layout, 0, false};
    const std::string_view known = length.empty() ? "diuxXfFsp%" : length[0] == 'l' ? "diuxX" : "";
    return {text.substr(0, at), layout, letter[0], layout.empty() && known.find(letter) != std::string_view::npos};
}

template <typename T>
std::string printed(std::string_view layout, std::string_view conversion, T value) {
    const std::string format = fmt::format("%{}{}", layout, conversion);
    std::string text(std::max(std::snprintf(nullptr, 0, format.c_str(), value), 0), '\0');
    std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
    return text;
}

// The argument's type decides what is printed, and the letter only how.
std::string printed(const Conversion& conversion, const PrintArgument& argument) {
    const char letter = conversion.letter;
    const std::string_view layout = conversion.layout;
    const bool wantsReal = std::string_view("fFeEgG").find(letter) != std::string_view::npos;
    const auto integer = static_cast<long long>(argument.bits);
    if (argument.kind == Holds::Unprintable) return "(unprintable)";
    if (argument.kind == Holds::Real || wantsReal) {
        const double real =
            argument.kind == Holds::Real ? std::bit_cast<double>(argument.bits) : static_cast<double>(integer);
        return printed(layout, std::string(1, wantsReal ? letter : 'f'), real);
    }
    if (letter == 's' && argument.kind == Holds::Text) {
        return printed(layout, "s", integer != 0 ? reinterpret_cast<const char*>(integer) : "(null)");
    }
    if (letter == 'p' || (letter == 's' && argument.kind == Holds::Pointer)) {
        return printed(layout, "p", reinterpret_cast<const void*>(integer));
    }
    if (letter == 'c') return printed(layout, "c", static_cast<int>(integer));
    return printed(layout, std::string("ll") + (letter == 's' ? 'd' : letter), integer);
}

std::string textOf(const Message& message) {
    const auto warn = [](const Conversion& conversion, const char* problem) {
        if (Core* core = Core::running()) {
            core->notice(
                Kind::BadParameter, Severity::Warning,
                fmt::format("{}: the chip stops printing at {}, which {}", core->api(), conversion.whole, problem));
        }
    };
    std::string text;
    std::string_view rest = message.format != nullptr ? message.format : "(null)";
    size_t used = 0;
    for (size_t percent = rest.find('%'); percent != std::string_view::npos; percent = rest.find('%')) {
        const Conversion conversion = parseConversion(rest.substr(percent));
        text += rest.substr(0, percent);
        rest.remove_prefix(percent + conversion.whole.size());
        if (!conversion.chipKnows) warn(conversion, "is none of %d %i %u %x %X %f %F %s %p");
        if (conversion.letter == '%') {
            text += '%';
        } else if (conversion.letter != 0 && used < message.count) {
            text += printed(conversion, message.arguments[used++]);
        } else {
            if (conversion.letter != 0) warn(conversion, "has no argument");
            text += conversion.whole;
        }
    }
    return text += rest;
}

void printWithPrefix(Core& core, std::string_view text) {
    if (threadBlock != nullptr) return core.print(std::string(text));
    const CorePlace& place = core.place();
    core.print(
        fmt::format("[{} Block {}/{}] {}", printedKindOf(core), core.index(), place.blocks * place.subBlocks, text));
}

std::string withoutLineEnd(std::string text) {
    text.erase(text.find_last_not_of("\n ") + 1);
    return text;
}

[[noreturn]] void fail(const Assertion& assertion, const Message& message, void* site) {
    Core* core = Core::running() != nullptr ? &Core::enter("assert", site) : nullptr;
    const bool quotesLog = message.format == nullptr;
    std::string text = !quotesLog        ? withoutLineEnd(textOf(message))
                       : core != nullptr ? core->state<LastLog>().text
                                         : "";
    {
        const std::string line =
            fmt::format("[ASSERT] {}:{}: {}: Assertion `{}' failed.{}{}\n", assertion.file, assertion.line,
                        assertion.function, assertion.condition, text.empty() ? "" : " ", text);
        if (core == nullptr) {
            std::fputs(line.c_str(), stderr);
            std::abort();
        }
        printWithPrefix(*core, line);
    }
    text = fmt::format("assertion `{}' failed{}{}", assertion.condition, text.empty() ? "" : ": ", text);
    core->fault(Kind::Assert, std::move(text));
}

}  // namespace

int printOnCore(const Message& message) {
    Core& core = Core::enter("printf");
    const std::string text = textOf(message);
    printWithPrefix(core, text);
    return static_cast<int>(text.size());
}

int printOnHost(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int written = std::vprintf(format, arguments);
    va_end(arguments);
    return written;
}

void logMessage(const char* level, const Message& message) {
    Core* core = Core::running() != nullptr ? &Core::enter("KERNEL_LOG") : nullptr;
    const std::string text = withoutLineEnd(textOf(message));
    std::string_view name = level;
    if (name.starts_with("KERNEL_")) name.remove_prefix(name.find('_') + 1);
    if (core == nullptr) return fmt::print(stderr, "[{}] {}\n", name, text);
    core->state<LastLog>().text = text;
    printWithPrefix(*core, fmt::format("[{}] {}\n", name, text));
}

void forgetLog() {
    if (Core* core = Core::running()) core->state<LastLog>().text.clear();
}

void failAssertion(const Assertion& assertion, const Message& message) {
    fail(assertion, message, __builtin_return_address(0));
}

void trap() { Core::enter("Trap").fault(Kind::Assert, "the kernel called Trap"); }

}  // namespace belay::device

void belayAssertFail(const char* condition, const char* file, unsigned line, const char* function) noexcept {
    belay::device::fail({condition, file, line, function}, {"", nullptr, 0}, __builtin_return_address(0));
}
