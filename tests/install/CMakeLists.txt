# A sanitized library could not be linked into the plain programs that this builds.
if(NOT CMAKE_CXX_FLAGS MATCHES sanitize)
    find_program(INGOT_PYTHON python3 HINTS /usr/bin REQUIRED)
    add_test(NAME Install COMMAND ${INGOT_PYTHON} -B -m unittest test_install WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(Install PROPERTIES ENVIRONMENT INGOT_BUILD=${PROJECT_BINARY_DIR})
endif()

# The test compiles this itself. The target is for editors and linters.
add_library(install_test_program OBJECT EXCLUDE_FROM_ALL deployed.cpp)
target_link_libraries(install_test_program PRIVATE Ingot::ingot)
