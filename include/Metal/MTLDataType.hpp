#pragma once

#include "MTLTypes.hpp"

namespace MTL {

// clang-format off
enum DataType : NS::UInteger {
    DataTypeNone = 0, DataTypeStruct = 1, DataTypeArray = 2,
    DataTypeFloat = 3, DataTypeFloat2, DataTypeFloat3, DataTypeFloat4,
    DataTypeFloat2x2, DataTypeFloat2x3, DataTypeFloat2x4,
    DataTypeFloat3x2, DataTypeFloat3x3, DataTypeFloat3x4,
    DataTypeFloat4x2, DataTypeFloat4x3, DataTypeFloat4x4,
    DataTypeHalf = 16, DataTypeHalf2, DataTypeHalf3, DataTypeHalf4,
    DataTypeHalf2x2, DataTypeHalf2x3, DataTypeHalf2x4,
    DataTypeHalf3x2, DataTypeHalf3x3, DataTypeHalf3x4,
    DataTypeHalf4x2, DataTypeHalf4x3, DataTypeHalf4x4,
    DataTypeInt = 29, DataTypeInt2, DataTypeInt3, DataTypeInt4,
    DataTypeUInt = 33, DataTypeUInt2, DataTypeUInt3, DataTypeUInt4,
    DataTypeShort = 37, DataTypeShort2, DataTypeShort3, DataTypeShort4,
    DataTypeUShort = 41, DataTypeUShort2, DataTypeUShort3, DataTypeUShort4,
    DataTypeChar = 45, DataTypeChar2, DataTypeChar3, DataTypeChar4,
    DataTypeUChar = 49, DataTypeUChar2, DataTypeUChar3, DataTypeUChar4,
    DataTypeBool = 53, DataTypeBool2, DataTypeBool3, DataTypeBool4,
    DataTypeLong = 81, DataTypeLong2, DataTypeLong3, DataTypeLong4,
    DataTypeULong = 85, DataTypeULong2, DataTypeULong3, DataTypeULong4,
    DataTypeBFloat = 121, DataTypeBFloat2, DataTypeBFloat3, DataTypeBFloat4,
    DataTypeTexture = 58, DataTypeSampler = 59, DataTypePointer = 60,
};
// clang-format on

}  // namespace MTL
