ingot_add_test(execution_test ingot_harness ingot_kernel_generator)

find_program(PTXAS ptxas HINTS /usr/local/cuda/bin)
set_source_files_properties(ptx_test.cpp PROPERTIES COMPILE_DEFINITIONS INGOT_PTXAS="${PTXAS}")
