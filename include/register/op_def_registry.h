#pragma once

#include "belay/project/definition.h"
