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
