# These drive the built command, and take NumPy as the authority on its own format.
find_program(INGOT_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    string(REPLACE test_ Command. test ${name})
    add_test(NAME ${test} COMMAND ${INGOT_PYTHON} -B -m unittest ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${test} PROPERTIES
        ENVIRONMENT "INGOT=$<TARGET_FILE:ingot_cli>;INGOT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()
