// A node of a graph, as far as a framework's plugin reads and writes one. Belay runs no graph.
#pragma once

#include <map>
#include <memory>
#include <typeindex>
#include <utility>

#include "belay/graph/shape.h"

// Plugins count on these.
using std::map;
using std::string;
using std::vector;

namespace ge {

class TensorDesc {
public:
    explicit TensorDesc(Shape shape = Shape(), Format format = FORMAT_ND, DataType type = DT_FLOAT)
        : shape_(std::move(shape)), format_(format), type_(type) {}

    Shape GetShape() const { return shape_; }
    Shape GetOriginShape() const { return shape_; }
    Format GetFormat() const { return format_; }
    Format GetOriginFormat() const { return format_; }
    DataType GetDataType() const { return type_; }

private:
    Shape shape_;
    Format format_;
    DataType type_;
};

class Operator {
public:
    Operator() = default;
    Operator(const AscendString& name, const AscendString& type) : name_(name), type_(type) {}

    graphStatus GetName(AscendString& name) const { return give(name_, name); }
    graphStatus GetOpType(AscendString& type) const { return give(type_, type); }

    template <typename Value>
    Operator& SetAttr(const belay::Text& name, const Value& value) {
        attributes_.erase(name);
        attributes_.emplace(name, Attribute(typeid(Value), std::make_shared<Value>(value)));
        return *this;
    }
    Operator& SetAttr(const belay::Text& name, const char* value) { return SetAttr(name, AscendString(value)); }

    // Fails unless the attribute was set with that type.
    template <typename Value>
    graphStatus GetAttr(const belay::Text& name, Value& value) const {
        const auto found = attributes_.find(name);
        if (found == attributes_.end() || found->second.first != typeid(Value)) return GRAPH_FAILED;
        return give(*static_cast<const Value*>(found->second.second.get()), value);
    }

    // Only a graph gives a node tensors. For one that is not there, the vendor too answers with the default.
    size_t GetInputsSize() const { return 0; }
    size_t GetOutputsSize() const { return 0; }
    TensorDesc GetInputDesc(uint32_t /*index*/) const { return TensorDesc(); }
    TensorDesc GetOutputDesc(uint32_t /*index*/) const { return TensorDesc(); }
    TensorDesc GetInputDescByName(const char* /*name*/) const { return TensorDesc(); }
    TensorDesc GetOutputDescByName(const char* /*name*/) const { return TensorDesc(); }

    void copyAttributesTo(Operator& other) const { other.attributes_ = attributes_; }

private:
    using Attribute = std::pair<std::type_index, std::shared_ptr<const void>>;

    template <typename Value>
    static graphStatus give(const Value& from, Value& to) {
        to = from;
        return GRAPH_SUCCESS;
    }

    AscendString name_;
    AscendString type_;
    std::map<belay::Text, Attribute> attributes_;
};

}  // namespace ge
