#include "framework/package/tensor_descriptions.h"

using belay::framework::Descriptors;
using belay::framework::Dims;
using belay::package::live;
using belay::runtime::guarded;
using belay::runtime::required;

namespace {

template <typename T>
std::vector<T> listAt(const T* values, int count) {
    if (count < 0) belay::runtime::refuse(ACL_ERROR_INVALID_PARAM, "the count is {}", count);
    return count == 0 ? std::vector<T>() : std::vector<T>(required(values, "the list"), values + count);
}

// For the calls that return a value, and `otherwise` when they refuse.
template <typename Result, typename Body>
Result answerOr(Result otherwise, const Body& body, const char* api = __builtin_FUNCTION()) {
    guarded([&] { otherwise = body(); }, ACL_ERROR_BAD_ALLOC, api);
    return otherwise;
}

template <typename Object>
Object* created(Object object) {
    return Descriptors<Object>::instance().add(std::make_shared<Object>(std::move(object)));
}

template <typename Object>
void destroyIfAny(const Object* handle) {
    if (handle != nullptr) Descriptors<Object>::instance().destroy(handle);
}

void setAttribute(aclopAttr* attr, const char* name, const belay::project::Attribute& value) {
    auto& values = live(attr).values;
    std::erase_if(values, [&](const auto& each) { return each.name == required(name, "the name"); });
    values.push_back({required(name, "the name"), value});
}

int64_t dimOf(const aclTensorDesc* desc, size_t index) {
    const Dims& dims = live(desc).tensor.storageShape;
    if (index >= dims.size())
        belay::runtime::refuse(ACL_ERROR_INVALID_PARAM, "index is {}, but there are {} dimensions", index, dims.size());
    return dims[index];
}

}  // namespace

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) {
    return answerOr<aclDataBuffer*>(nullptr, [&] { return created(aclDataBuffer{data, size}); });
}
aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer) {
    return guarded([&] { destroyIfAny(required(dataBuffer, "the buffer")); });
}
aclError aclUpdateDataBuffer(aclDataBuffer* dataBuffer, void* data, size_t size) {
    return guarded([&] { live(dataBuffer) = {data, size}; });
}
void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer) {
    return answerOr<void*>(nullptr, [&] { return live(dataBuffer).data; });
}
uint32_t aclGetDataBufferSize(const aclDataBuffer* dataBuffer) {
    return static_cast<uint32_t>(aclGetDataBufferSizeV2(dataBuffer));
}
size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer) {
    return answerOr<size_t>(0, [&] { return live(dataBuffer).size; });
}

aclTensorDesc* aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t* dims, aclFormat format) {
    return answerOr<aclTensorDesc*>(nullptr, [&] {
        const Dims shape = listAt(dims, numDims);
        return created(
            aclTensorDesc{{dataType, shape, belay::framework::contiguousStrides(shape), 0, format, shape, format}});
    });
}
void aclDestroyTensorDesc(const aclTensorDesc* desc) {
    guarded([&] { destroyIfAny(desc); });
}
aclDataType aclGetTensorDescType(const aclTensorDesc* desc) {
    return answerOr(ACL_DT_UNDEFINED, [&] { return live(desc).tensor.dataType; });
}
aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) {
    return answerOr(ACL_FORMAT_UNDEFINED, [&] { return live(desc).tensor.storageFormat; });
}
size_t aclGetTensorDescSize(const aclTensorDesc* desc) {
    size_t bits = 0;
    const bool overflows = __builtin_mul_overflow(aclGetTensorDescElementCount(desc),
                                                  belay::framework::bitsOf(aclGetTensorDescType(desc)), &bits);
    return overflows ? 0 : bits / 8 + (bits % 8 != 0 ? 1 : 0);
}
size_t aclGetTensorDescElementCount(const aclTensorDesc* desc) {
    return answerOr<size_t>(0,
                            [&] { return belay::framework::elementCount(live(desc).tensor.storageShape).value_or(0); });
}
size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) {
    return answerOr<size_t>(0, [&] { return live(desc).tensor.storageShape.size(); });
}
int64_t aclGetTensorDescDim(const aclTensorDesc* desc, size_t index) {
    return answerOr<int64_t>(-1, [&] { return dimOf(desc, index); });
}
aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize) {
    return guarded([&] { *required(dimSize, "dimSize") = dimOf(desc, index); });
}
void aclSetTensorDescName(aclTensorDesc* desc, const char* name) {
    guarded([&] { live(desc).name = required(name, "the name"); });
}
const char* aclGetTensorDescName(aclTensorDesc* desc) {
    return answerOr("", [&] { return live(desc).name.c_str(); });
}
aclError aclSetTensorFormat(aclTensorDesc* desc, aclFormat format) {
    return guarded([&] { live(desc).tensor.storageFormat = format; });
}
aclError aclSetTensorShape(aclTensorDesc* desc, int numDims, const int64_t* dims) {
    return guarded([&] { live(desc).tensor.storageShape = listAt(dims, numDims); });
}
aclError aclSetTensorOriginFormat(aclTensorDesc* desc, aclFormat format) {
    return guarded([&] { live(desc).tensor.viewFormat = format; });
}
aclError aclSetTensorOriginShape(aclTensorDesc* desc, int numDims, const int64_t* dims) {
    return guarded([&] {
        belay::framework::Tensor& tensor = live(desc).tensor;
        tensor.viewShape = listAt(dims, numDims);
        tensor.strides = belay::framework::contiguousStrides(tensor.viewShape);
    });
}
aclError aclSetTensorConst(aclTensorDesc* desc, void* dataBuffer, size_t length) {
    return guarded([&] {
        const auto* first = static_cast<const std::byte*>(required(dataBuffer, "the values"));
        live(desc).constant.emplace(first, first + length);
    });
}
aclError aclSetTensorPlaceMent(aclTensorDesc* desc, aclMemType memType) {
    return guarded([&] { live(desc).isOnHost = memType != ACL_MEMTYPE_DEVICE; });
}

aclopAttr* aclopCreateAttr() {
    return answerOr<aclopAttr*>(nullptr, [] { return created(aclopAttr()); });
}
void aclopDestroyAttr(const aclopAttr* attr) {
    guarded([&] { destroyIfAny(attr); });
}
aclError aclopSetAttrBool(aclopAttr* attr, const char* attrName, uint8_t attrValue) {
    return guarded([&] { setAttribute(attr, attrName, attrValue != 0); });
}
aclError aclopSetAttrInt(aclopAttr* attr, const char* attrName, int64_t attrValue) {
    return guarded([&] { setAttribute(attr, attrName, attrValue); });
}
aclError aclopSetAttrFloat(aclopAttr* attr, const char* attrName, float attrValue) {
    return guarded([&] { setAttribute(attr, attrName, attrValue); });
}
aclError aclopSetAttrString(aclopAttr* attr, const char* attrName, const char* attrValue) {
    return guarded([&] { setAttribute(attr, attrName, required(attrValue, "the value")); });
}
aclError aclopSetAttrDataType(aclopAttr* attr, const char* attrName, aclDataType attrValue) {
    return guarded([&] { setAttribute(attr, attrName, attrValue); });
}
aclError aclopSetAttrListInt(aclopAttr* attr, const char* attrName, int numValues, const int64_t* values) {
    return guarded([&] { setAttribute(attr, attrName, listAt(values, numValues)); });
}
aclError aclopSetAttrListFloat(aclopAttr* attr, const char* attrName, int numValues, const float* values) {
    return guarded([&] { setAttribute(attr, attrName, listAt(values, numValues)); });
}
aclError aclopSetAttrListBool(aclopAttr* attr, const char* attrName, int numValues, const uint8_t* values) {
    return guarded([&] {
        const std::vector<uint8_t> list = listAt(values, numValues);
        setAttribute(attr, attrName, std::vector<bool>(list.begin(), list.end()));
    });
}
