#pragma once

#include "belay/project/context.h"
