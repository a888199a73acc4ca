#include "belay/project/template_arguments.h"
#if defined(__CCE__) && __cplusplus >= 201703L
#include "belay/project/type_ids.h"
#endif
