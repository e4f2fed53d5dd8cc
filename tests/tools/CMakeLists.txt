# These see the checker as its users do: through libingot and the command.
ingot_add_test(check_test Ingot::ingot)
target_compile_definitions(check_test PRIVATE TWINS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/twins")
