#include "belay/project/template_arguments.h"
#if defined(__CCE__) && __cplusplus >= 201703L
#include "belay/project/types_in_keys.h"
#endif
