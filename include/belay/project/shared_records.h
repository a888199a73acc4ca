// `belay cc --tiling-data=HEADER` includes this before HEADER. The records that HEADER defines in namespace optiling
// then have their plain names in kernel code, and nothing else of that namespace does.
#pragma once

#include "belay/project/kernel.h"
#include "belay/tiling/tiling_data.h"
#include "kernel_tiling/kernel_tiling.h"
// The library's records have kernel forms of their own, so they come before the macros below.
#include "tiling/tiling_api.h"

namespace optiling::belay_records {}
using namespace optiling::belay_records;

namespace belay::device {

// The vendor's convention: `Add` has the operator's own record, `Add_2` the one for key 2, `PartOp` a nested one.
template <size_t Size>
constexpr bool namesAnOperator(const char (&name)[Size]) {
    size_t end = Size - 1;
    if (end > 2 && name[end - 2] == 'O' && name[end - 1] == 'p') return false;
    while (end > 0 && name[end - 1] >= '0' && name[end - 1] <= '9') --end;
    return end == 0 || end == Size - 1 || name[end - 1] != '_';
}

template <bool IsDefault, typename Record>
struct RecordRole {
    BELAY_ANYWHERE RecordRole(RecordQuery<std::conditional_t<IsDefault, NoTilingRecord, RecordRole>>);
};

// A field such as a TCubeTiling: the host's form, which passes for the kernel's form with the same bytes.
template <typename Host, typename Kernel>
struct BothForms : Host {
    BELAY_ANYWHERE operator Kernel&() { return *operator&(); }
    BELAY_ANYWHERE operator const Kernel&() const { return *operator&(); }
    BELAY_ANYWHERE Kernel* operator&() { return reinterpret_cast<Kernel*>(this); }
    BELAY_ANYWHERE const Kernel* operator&() const { return reinterpret_cast<const Kernel*>(this); }
};

template <typename Host, typename Kernel>
using NestedRecord = std::conditional_t<std::is_same_v<Host, Kernel>, Host, BothForms<Host, Kernel>>;

}  // namespace belay::device

#undef TILING_DATA_FIELD_DEF_STRUCT
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) ::belay::device::NestedRecord<Type, ::Type> name;

#undef BELAY_SHARE_RECORD
#define BELAY_SHARE_RECORD(Name)    \
    class Name;                     \
    using BelayRecord##Name = Name; \
    namespace belay_records {       \
    using Name = BelayRecord##Name; \
    }

#undef REGISTER_TILING_DATA_CLASS
#define REGISTER_TILING_DATA_CLASS(type, Record)                                                         \
    namespace belay_records {                                                                            \
    BELAY_ANYWHERE Record                                                                                \
        belayTilingRecord(::belay::device::RecordRole<::belay::device::namesAnOperator(#type), Record>); \
    }
