#pragma once

#include "belay/acl/operator_codes.h"
