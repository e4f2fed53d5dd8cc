#include "abi/reflection.h"
