#pragma once

#include "belay/c/reg_convert.h"
