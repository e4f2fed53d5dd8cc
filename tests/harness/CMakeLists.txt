ingot_add_library(ingot_harness ingot_devices GTest::gmock)
target_include_directories(ingot_harness PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(ingot_harness PRIVATE -O0)
add_dependencies(ingot_harness ingot-compiler)
