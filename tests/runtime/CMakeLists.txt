ingot_add_test(runtime_test ingot_harness)
target_compile_definitions(runtime_test PRIVATE SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
