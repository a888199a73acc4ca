#pragma once

#include "belay/project/registry.h"
