find_package(CLI11 REQUIRED)
add_executable(random-kernels main.cpp)
target_compile_options(random-kernels PRIVATE -O0)
target_link_libraries(random-kernels PRIVATE ingot_kernel_comparison CLI11::CLI11)
