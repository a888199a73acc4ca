#pragma once

#include "belay/acl/base.h"
