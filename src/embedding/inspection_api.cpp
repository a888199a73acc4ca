// What a script asks about the values inside kernels.
#include <fmt/format.h>

#include "belay/embedding.h"
#include "runtime/errors.h"
#include "runtime/inspection.h"
#include "runtime/stream.h"

using namespace belay;

using WatchHandle = std::shared_ptr<runtime::WatchedLine>;

aclError belayWatch(const char* file, int line, void** watch) {
    return runtime::guarded([&] {
        runtime::drainStreams();
        *watch = new WatchHandle(runtime::watchLine({file, line}));
    });
}

aclError belayEndWatch(void* watch, const char** calls, const void** values) {
    thread_local std::string text;
    thread_local trace::Image bytes;
    const std::unique_ptr<WatchHandle> line(static_cast<WatchHandle*>(watch));
    return runtime::guarded([&] {
        runtime::drainStreams();
        bytes.clear();
        std::vector<std::string> listed;
        for (const trace::Sighting& sighting : (*line)->sightings) {
            std::vector<std::string> tensors;
            for (const trace::Sighting::Tensor& tensor : sighting.tensors) {
                tensors.push_back(fmt::format(R"(["{}", {}])", nameOf(tensor.type), tensor.bytes.size()));
                bytes.insert(bytes.end(), tensor.bytes.begin(), tensor.bytes.end());
            }
            listed.push_back(fmt::format(R"(["{}", {}, [{}]])", sighting.core, std::get<0>(sighting.order),
                                         fmt::join(tensors, ",")));
        }
        text = fmt::format("[{}]", fmt::join(listed, ","));
        *calls = text.c_str();
        *values = bytes.data();
    });
}

aclError belayExplain(const char* element, const char** text) {
    thread_local std::string kept;
    return runtime::guarded([&] {
        runtime::drainStreams();
        if (element != nullptr) return runtime::keepExplanationsOf(runtime::parseOutputElement(element, "the element"));
        kept = runtime::takeExplanations();
        *text = kept.c_str();
    });
}
