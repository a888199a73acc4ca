// Kernels that are templates: ASCENDC_TPL_ARGS_DECL says how a tiling key encodes their arguments, and ASCENDC_TPL_SEL
// which combinations exist.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "belay/constexpr.h"

// clang-format off
enum C_DataType {
    C_DT_FLOAT, C_DT_FLOAT16, C_DT_INT8, C_DT_INT32, C_DT_UINT8, C_DT_INT16 = 6, C_DT_UINT16, C_DT_UINT32, C_DT_INT64,
    C_DT_UINT64, C_DT_DOUBLE, C_DT_BOOL, C_DT_COMPLEX64 = 16, C_DT_BF16 = 27, C_DT_INT4 = 29, C_DT_COMPLEX32 = 33,
    C_DT_HIFLOAT8, C_DT_FLOAT8_E5M2, C_DT_FLOAT8_E4M3FN, C_DT_FLOAT4_E2M1 = 40, C_DT_FLOAT4_E1M2,
};
enum C_Format { C_FORMAT_NCHW, C_FORMAT_NHWC, C_FORMAT_ND, C_FORMAT_NC1HWC0, C_FORMAT_FRACTAL_NZ = 29 };
// clang-format on

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

// These name the tensor that a type or format belongs to, and are not values of the argument.
#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))

constexpr uint64_t INVALID_TILING_KEY = UINT64_MAX;

namespace belay {
namespace project {

// Any integer or enumerator.
struct KeyValue {
    template <typename T>
    constexpr KeyValue(T given) : value(static_cast<uint64_t>(given)) {}
    uint64_t value;
};

class TemplateArgument {
public:
    // The key holds a Number's position among its values, and any other argument as it is.
    enum class Kind : uint8_t { Remark, Number, Plain, Type, KernelType };

    constexpr TemplateArgument() = default;
    BELAY_CONSTEXPR TemplateArgument(const char* argumentName, Kind argumentKind, uint32_t keyBits,
                                     std::initializer_list<KeyValue> words)
        : name(argumentName), kind(argumentKind), bits(keyBits) {
        for (const KeyValue word : words) {
            if (kind == Kind::Number || word.value < ASCENDC_TPL_INPUT(0)) words_[wordCount_++] = word.value;
        }
    }

    BELAY_CONSTEXPR uint64_t count() const {
        uint64_t total = wordCount_ - firstSingle();
        for (size_t range = 0; range < rangeCount(); ++range) total += lengthOf(range);
        return total;
    }

    BELAY_CONSTEXPR uint64_t at(uint64_t position) const {
        for (size_t range = 0; range < rangeCount(); position -= lengthOf(range++)) {
            if (position < lengthOf(range)) return words_[2 + 2 * range] + position;
        }
        return words_[firstSingle() + position];
    }

    // The bits that stand for the value, or INVALID_TILING_KEY.
    BELAY_CONSTEXPR uint64_t encode(uint64_t value) const {
        if (kind != Kind::Number) return value;
        for (uint64_t position = 0, end = count(); position < end; ++position) {
            if (at(position) == value) return position;
        }
        return INVALID_TILING_KEY;
    }

    const char* name = "";
    Kind kind = Kind::Remark;
    uint32_t bits = 0;

private:
    // A Number's words: its form; unless that is a list, the number of ranges and their ends; single values.
    BELAY_CONSTEXPR bool hasRanges() const { return kind == Kind::Number && words_[0] != ASCENDC_TPL_UI_LIST; }
    BELAY_CONSTEXPR size_t rangeCount() const { return hasRanges() ? words_[1] : 0; }
    BELAY_CONSTEXPR uint64_t lengthOf(size_t range) const { return words_[3 + 2 * range] - words_[2 + 2 * range] + 1; }
    BELAY_CONSTEXPR size_t firstSingle() const {
        return hasRanges() ? 2 + 2 * rangeCount() : kind == Kind::Number ? 1 : 0;
    }

    uint64_t words_[128] = {};
    size_t wordCount_ = 0;
};

struct TemplateArguments {
    static constexpr size_t kCapacity = 32;

    BELAY_CONSTEXPR TemplateArguments(std::initializer_list<TemplateArgument> given) {
        for (const TemplateArgument& argument : given) {
            if (argument.kind != TemplateArgument::Kind::Remark) list[size++] = argument;
        }
    }

    TemplateArgument list[kCapacity] = {};
    size_t size = 0;
};

// The first argument takes the lowest bits. INVALID_TILING_KEY, and a line on standard error, for a value that is not
// declared or does not fit.
uint64_t encodeTilingKey(const TemplateArguments& declared, const uint64_t* values, size_t count);
uint64_t encodeTilingKey(const TemplateArguments& declared, std::initializer_list<KeyValue> values);

}  // namespace project
}  // namespace belay

#define BELAY_TPL_ARGUMENT(name, kind, bits, ...) \
    ::belay::project::TemplateArgument(name, ::belay::project::TemplateArgument::Kind::kind, bits, {__VA_ARGS__})

#define ASCENDC_TPL_UINT_DECL(name, bits, ...) BELAY_TPL_ARGUMENT(#name, Number, bits, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) BELAY_TPL_ARGUMENT(#name, Plain, 1, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_DECL(name, ...) BELAY_TPL_ARGUMENT(#name, Plain, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) BELAY_TPL_ARGUMENT(#name, Plain, 8, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) BELAY_TPL_ARGUMENT(#name, Type, 8, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) BELAY_TPL_ARGUMENT(#name, KernelType, 8, __VA_ARGS__)

#define ASCENDC_TPL_UINT_SEL(name, ...) BELAY_TPL_ARGUMENT(#name, Number, 0, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL(name, ...) BELAY_TPL_ARGUMENT(#name, Plain, 0, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_SEL(name, ...) BELAY_TPL_ARGUMENT(#name, Plain, 0, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_SEL(name, ...) BELAY_TPL_ARGUMENT(#name, Plain, 0, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_SEL(name, ...) BELAY_TPL_ARGUMENT(#name, Type, 0, __VA_ARGS__)
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(name, ...) BELAY_TPL_ARGUMENT(#name, KernelType, 0, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) BELAY_TPL_ARGUMENT("", KernelType, 0, __VA_ARGS__)
// These two only describe an instance to the vendor's packaging.
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) ::belay::project::TemplateArgument()
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) ::belay::project::TemplateArgument()

#define ASCENDC_TPL_ARGS_SEL(...) ::belay::project::TemplateArguments({__VA_ARGS__})
#if __cplusplus < 201703L || !defined(__CCE__)
// Such host code launches no kernel. The vendor does not read its selections either.
#define ASCENDC_TPL_ARGS_DECL(type, ...) \
    __attribute__((unused)) static const ::belay::project::TemplateArguments kBelayDeclaredArguments = {__VA_ARGS__}
#define ASCENDC_TPL_SEL(...) static_assert(true, "")
#elif defined(BELAY_MENDED_SELECTIONS)
// The vendor's build matches these as text and passes over slips, so a package may give them anew.
#define ASCENDC_TPL_ARGS_DECL(...) \
    static constexpr ::belay::project::TemplateArguments kBelayDeclaredArguments = {BELAY_MENDED_ARGUMENTS}
#define ASCENDC_TPL_SEL(...)  \
    template <typename Table> \
    static constexpr Table kBelaySelectedArguments[] = {BELAY_MENDED_SELECTIONS}
#else
#define ASCENDC_TPL_ARGS_DECL(type, ...) \
    [[maybe_unused]] static constexpr ::belay::project::TemplateArguments kBelayDeclaredArguments = {__VA_ARGS__}
// A template, so that only a file that launches the kernel pays for the table.
#define ASCENDC_TPL_SEL(...)  \
    template <typename Table> \
    [[maybe_unused]] static constexpr Table kBelaySelectedArguments[] = {__VA_ARGS__}
#endif

#define GET_TPL_TILING_KEY(...) ::belay::project::encodeTilingKey(kBelayDeclaredArguments, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
