// The fields of a tiling record, from which a package's kernel gets a plain struct with the same bytes.
#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

namespace belay {
namespace tiling {

struct FieldLayout {
    const char* type;
    const char* name;
    size_t offset;
    size_t bytes;
    size_t count;  // 0 unless it is an array
};

struct RecordLayout {
    const char* name;
    size_t bytes;
    std::vector<FieldLayout> fields;
};

// A record comes after those that it holds.
using RecordLayouts = std::vector<RecordLayout>;

// `type` is the operator's, with the tiling key after an underscore if the record is for one key.
bool registerRecord(const char* type, RecordLayouts (*describe)());

template <int>
struct Position {};

class RecordDescriber {
public:
    template <typename Record>
    static void describe(const Record& record, RecordLayouts& into) {
        RecordDescriber describer(&record, into);
        describer.addFrom(record, Position<0>(), Position<Record::kBelayFieldCount>());
        into.push_back({Record::belayName(), sizeof(Record), describer.fields_});
    }

    template <typename Field>
    void add(const char* type, const char* name, const Field& field) {
        const auto offset = static_cast<size_t>(reinterpret_cast<const char*>(&field) - start_);
        fields_.push_back({typeOf(type, field, First()), name, offset, sizeof(Field), std::extent<Field>::value});
    }

private:
    struct Third {};
    struct Second : Third {};
    struct First : Second {};

    RecordDescriber(const void* record, RecordLayouts& into) : start_(static_cast<const char*>(record)), into_(into) {}

    template <typename Record, int end>
    void addFrom(const Record& /*record*/, Position<end> /*next*/, Position<end> /*end*/) {}
    template <typename Record, int next, int end>
    void addFrom(const Record& record, Position<next> position, Position<end> last) {
        record.belayDescribe(position, *this);
        addFrom(record, Position<next + 1>(), last);
    }

    // Kernels have the library's records already.
    template <typename Field, typename = typename Field::Plain>
    const char* typeOf(const char* /*spelled*/, const Field& /*field*/, First /*choice*/) {
        return Field::belayName();
    }
    template <typename Field, int = Field::kBelayFieldCount>
    const char* typeOf(const char* /*spelled*/, const Field& field, Second /*choice*/) {
        describe(field, into_);
        return Field::belayName();
    }
    template <typename Field>
    const char* typeOf(const char* spelled, const Field& /*field*/, Third /*choice*/) {
        return spelled;
    }

    const char* start_;
    RecordLayouts& into_;
    std::vector<FieldLayout> fields_;
};

template <typename Record>
RecordLayouts layoutsOf() {
    RecordLayouts layouts;
    RecordDescriber::describe(Record(), layouts);
    return layouts;
}

}  // namespace tiling
}  // namespace belay
