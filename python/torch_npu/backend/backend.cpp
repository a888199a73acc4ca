// PyTorch's headers take most of the time, so the back end is compiled as one file.
#include "allocator.cpp"
#include "devices.cpp"
#include "formats.cpp"
#include "generators.cpp"
#include "host_call.cpp"
#include "python_lines.cpp"
#include "stock_operators.cpp"
#include "storage_operators.cpp"
