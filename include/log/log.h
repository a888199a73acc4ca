#pragma once

#include "belay/acl/log.h"
