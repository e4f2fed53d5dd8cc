#pragma once

#include "NSTypes.hpp"
