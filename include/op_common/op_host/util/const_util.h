#pragma once

#include "belay/project/host_helpers.h"
