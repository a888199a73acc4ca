#pragma once

#include "belay/acl/tensor.h"
