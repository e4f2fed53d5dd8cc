ingot_add_library(ingot_frontend ingot_abi ingot_llvm)
set_source_files_properties(standard_library.cpp PROPERTIES COMPILE_DEFINITIONS INGOT_VERSION="${PROJECT_VERSION}")

add_executable(ingot-precompile precompile/main.cpp)
target_link_libraries(ingot-precompile PRIVATE ingot_frontend)

set(precompiled ${PROJECT_BINARY_DIR}/share/ingot/stdlib.pch)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/stdlib/*)
add_custom_command(
    OUTPUT ${precompiled}
    COMMAND ingot-precompile
    DEPENDS ingot-precompile ingot_stdlib ${headers}
    COMMENT "Precompiling the standard library")
add_custom_target(ingot_precompiled_stdlib ALL DEPENDS ${precompiled})
