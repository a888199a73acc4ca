#include "belay/project/template_arguments.h"
