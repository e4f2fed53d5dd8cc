# Most of a build, and of linting it, is parsing the same few libraries. ccache cannot share what uses a precompiled
# header between build folders, so with a compiler launcher there are none.

set(ingot_standard_headers <algorithm> <atomic> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional>
                           <span> <string> <unordered_map> <variant> <vector> <fmt/format.h>)
set(ingot_llvm_headers ${ingot_standard_headers} <llvm/Analysis/LoopInfo.h> <llvm/IR/Dominators.h>
                       <llvm/IR/IRBuilder.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>)
set(ingot_clang_headers ${ingot_llvm_headers} <clang/Frontend/CompilerInstance.h> <clang/Lex/Preprocessor.h>
                        <clang/Sema/Sema.h>)
set(ingot_test_headers ${ingot_standard_headers} <gmock/gmock.h>)

# ingot_precompile(TARGET standard|llvm|clang|test)
function(ingot_precompile target set)
    if(CMAKE_CXX_COMPILER_LAUNCHER)
        return()
    endif()
    set(owner ingot_${set}_precompiled)
    if(NOT TARGET ${owner})
        file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
        add_library(${owner} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
        target_link_libraries(${owner} PRIVATE ingot_options fmt::fmt)
        target_precompile_headers(${owner} PRIVATE ${ingot_${set}_headers})
        if(set STREQUAL "test")
            target_compile_options(${owner} PRIVATE -O0)
            target_link_libraries(${owner} PRIVATE GTest::gmock)
        elseif(NOT set STREQUAL "standard")
            target_link_libraries(${owner} PRIVATE ingot_llvm)
        endif()
    endif()
    target_precompile_headers(${target} REUSE_FROM ${owner})
    # Clang refuses a header that was precompiled for a library in code for a program.
    target_compile_options(${target} PRIVATE -fPIC)
endfunction()
