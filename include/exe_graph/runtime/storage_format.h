#pragma once

#include "belay/project/tensor.h"
