ingot_add_library(ingot_kernel_generator fmt::fmt)
# Quick to compile, and still quick enough to evaluate a kernel in less time than a device takes to compile it.
target_compile_options(ingot_kernel_generator PRIVATE -O1)
target_include_directories(ingot_kernel_generator PUBLIC ${PROJECT_SOURCE_DIR}/tests)
