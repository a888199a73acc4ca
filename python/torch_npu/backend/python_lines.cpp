// Tells the runtime which line of Python a thread is running.
#include <Python.h>
#include <torch/library.h>

#include <string>
#include <vector>

#include "belay/embedding.h"

namespace belay::torch_npu {
namespace {

// Those of the libraries between the user's line and the runtime.
std::vector<std::string>& hiddenFolders() {
    static auto* folders = new std::vector<std::string>;
    return *folders;
}

uintptr_t usersLineIn(PyFrameObject* frame) {
    PyCodeObject* const code = PyFrame_GetCode(frame);
    PyObject* const path = PyUnicode_EncodeFSDefault(code->co_filename);
    const char* const file = path != nullptr ? PyBytes_AsString(path) : nullptr;
    const char* const function = PyUnicode_AsUTF8(code->co_name);
    const auto holdsIt = [&](const std::string& folder) { return std::string_view(file).rfind(folder, 0) == 0; };
    const bool isUsers =
        file != nullptr && function != nullptr && std::none_of(hiddenFolders().begin(), hiddenFolders().end(), holdsIt);
    const uintptr_t line = isUsers ? belayScriptLine(file, PyFrame_GetLineNumber(frame), function) : 0;
    Py_XDECREF(path);
    Py_DECREF(code);
    return line;
}

// PyTorch gives up the interpreter's lock around its operators. Threads of its own have no line.
uintptr_t findLine() {
    if (Py_IsInitialized() == 0 || PyGILState_GetThisThreadState() == nullptr) return 0;
    const PyGILState_STATE state = PyGILState_Ensure();
    uintptr_t line = 0;
    PyFrameObject* frame = PyThreadState_GetFrame(PyThreadState_Get());
    while (frame != nullptr) {
        line = usersLineIn(frame);
        PyFrameObject* const outer = line == 0 ? PyFrame_GetBack(frame) : nullptr;
        Py_DECREF(frame);
        frame = outer;
    }
    PyGILState_Release(state);
    return line;
}

TORCH_LIBRARY_FRAGMENT(npu, library) {
    library.def("_follow_python_lines", [](std::vector<std::string> hidden) {
        hiddenFolders() = std::move(hidden);
        belaySetLineFinder(findLine);
    });
}

}  // namespace
}  // namespace belay::torch_npu
