// The JSON form of reflection, as `.metallib` files and the compiler's replies hold it.
#pragma once

#include "abi/reflection.h"

#include <nlohmann/json_fwd.hpp>

namespace ingot::abi {

// Reading throws nlohmann's exceptions for a missing or mistyped field, and a usage error for an unknown name.
// NOLINTBEGIN(readability-identifier-naming): nlohmann finds these by name.
void to_json(nlohmann::json& json, const Type& type);
void from_json(const nlohmann::json& json, Type& type);
void to_json(nlohmann::json& json, const Member& member);
void from_json(const nlohmann::json& json, Member& member);
void to_json(nlohmann::json& json, const Argument& argument);
void from_json(const nlohmann::json& json, Argument& argument);
void to_json(nlohmann::json& json, const FunctionConstant& constant);
void from_json(const nlohmann::json& json, FunctionConstant& constant);
void to_json(nlohmann::json& json, const KernelInfo& kernel);
void from_json(const nlohmann::json& json, KernelInfo& kernel);
void to_json(nlohmann::json& json, const Reflection& reflection);
void from_json(const nlohmann::json& json, Reflection& reflection);
// NOLINTEND(readability-identifier-naming)

}  // namespace ingot::abi
