ingot_add_test(execution_test ingot_harness ingot_kernel_generator)

find_program(PTXAS ptxas HINTS /usr/local/cuda/bin)
set_source_files_properties(ptx_test.cpp PROPERTIES COMPILE_DEFINITIONS INGOT_PTXAS="${PTXAS}")

# Without AVX-512 there are no masks, gathers or two-register permutes to lean on, so much of the lowering differs.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_test(NAME Execution.OnAvx2 COMMAND execution_test --gtest_filter=*/cpu --gtest_brief=1)
    set_tests_properties(Execution.OnAvx2 PROPERTIES ENVIRONMENT INGOT_CPU_LEVEL=x86-64-v3)
endif()
