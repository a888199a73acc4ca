// The checks of arguments with which a hand-written aclnn layer starts. Each runs `action` if it fails.
#pragma once

#include "belay/opdev/opdev.h"

namespace belay::opdev {

template <typename Value>
std::string spelled(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
        return std::to_string(value);
    } else {
        return op::ToString(value).GetString();
    }
}

}  // namespace belay::opdev

// Some layers leave out the semicolon.
#define BELAY_REQUIRE(holds, name, what, given, relation, expected, action)                   \
    if (!(holds)) {                                                                           \
        BELAY_REFUSE("aclnn", "the " what " of " name " is ", ::belay::opdev::spelled(given), \
                     ", but must " relation " ", ::belay::opdev::spelled(expected));          \
        action;                                                                               \
    }
#define BELAY_REQUIRE_RANK(tensor, sign, relation, rank, action)                                        \
    BELAY_REQUIRE((tensor)->GetViewShape().GetDimNum() sign static_cast<size_t>(rank), #tensor, "rank", \
                  (tensor)->GetViewShape().GetDimNum(), relation, static_cast<size_t>(rank), action)
#define BELAY_REQUIRE_SHAPE(holds, tensor, relation, shape, action) \
    BELAY_REQUIRE(holds, #tensor, "shape", (tensor)->GetViewShape(), relation, shape, action)

#define OP_CHECK_NULL(pointer, action) \
    { OP_CHECK((pointer) != nullptr, OP_LOGE("aclnn", "%s is null", #pointer), action); }
#define OP_CHECK_COMM_INPUT(size, executor) \
    CHECK_RET((size) != nullptr && (executor) != nullptr, ACLNN_ERR_PARAM_NULLPTR)
#define OP_CHECK_DTYPE_NOT_SUPPORT(tensor, types, action)                                                    \
    BELAY_REQUIRE(::op::CheckType((tensor)->GetDataType(), types), #tensor, "type", (tensor)->GetDataType(), \
                  "be one of", types, action)
#define OP_CHECK_DTYPE_NOT_MATCH(tensor, type, action) \
    BELAY_REQUIRE((tensor)->GetDataType() == (type), #tensor, "type", (tensor)->GetDataType(), "be", type, action)
#define OP_CHECK_DTYPE_NOT_SAME(tensor, other, action) OP_CHECK_DTYPE_NOT_MATCH(tensor, (other)->GetDataType(), action)
#define OP_CHECK_RESULT_DTYPE_CAST_FAILED(type, wanted, action) \
    BELAY_REQUIRE(::op::CanCast(type, wanted), "the result", "type", type, "cast to", wanted, action)
#define OP_CHECK_WRONG_DIMENSION(tensor, rank, action) BELAY_REQUIRE_RANK(tensor, ==, "be", rank, action)
#define OP_CHECK_MAX_DIM(tensor, rank, action) BELAY_REQUIRE_RANK(tensor, <=, "be at most", rank, action)
#define OP_CHECK_MIN_DIM(tensor, rank, action) BELAY_REQUIRE_RANK(tensor, >=, "be at least", rank, action)
#define OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, shape, action) \
    BELAY_REQUIRE_SHAPE((tensor)->GetViewShape() == (shape), tensor, "be", shape, action)
#define OP_CHECK_SHAPE_NOT_EQUAL(tensor, other, action) \
    OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, (other)->GetViewShape(), action)
#define OP_CHECK_SHAPE_AND_SCALAR_EQUAL(tensor, other, action)                                                    \
    BELAY_REQUIRE_SHAPE(                                                                                          \
        (tensor)->GetViewShape() == (other)->GetViewShape() || ((tensor)->Numel() == 1 && (other)->Numel() == 1), \
        tensor, "be", (other)->GetViewShape(), action)
#define OP_CHECK_BROADCAST_WITH_SHAPE(tensor, shape, action)                                                         \
    BELAY_REQUIRE_SHAPE(::op::CheckBroadcastShape((tensor)->GetViewShape(), shape), tensor, "broadcast with", shape, \
                        action)
#define OP_CHECK_BROADCAST(tensor, other, action) OP_CHECK_BROADCAST_WITH_SHAPE(tensor, (other)->GetViewShape(), action)
#define OP_CHECK_BROADCAST_AND_INFER_SHAPE(tensor, other, result, action)                                             \
    BELAY_REQUIRE_SHAPE(::op::BroadcastInferShape((tensor)->GetViewShape(), (other)->GetViewShape(), result), tensor, \
                        "broadcast with", (other)->GetViewShape(), action)
#define OP_CHECK_TENSORLIST_SIZE_EQUAL(list, other, action) \
    BELAY_REQUIRE((list)->Size() == (other)->Size(), #list, "length", (list)->Size(), "be", (other)->Size(), action)
#define OP_CHECK_INFERSHAPE(failed, action, ...) OP_CHECK_IF(failed, OP_LOGE("aclnn", __VA_ARGS__), action)
#define OP_CHECK_ADD_TO_LAUNCHER_LIST_AICORE(...) OP_CHECK_INFERSHAPE(__VA_ARGS__)
