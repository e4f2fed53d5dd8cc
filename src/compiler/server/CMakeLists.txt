add_executable(ingot-compiler main.cpp)
target_link_libraries(ingot-compiler PRIVATE ingot_codegen ingot_frontend ingot_abi)
add_dependencies(ingot-compiler ingot_precompiled_stdlib)
