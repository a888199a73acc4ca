#pragma once

#include "belay/project/log.h"
