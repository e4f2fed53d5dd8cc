# One folder is one target, built from every source file in it.

include(${CMAKE_CURRENT_LIST_DIR}/precompiled_headers.cmake)

add_library(ingot_options INTERFACE)
target_include_directories(ingot_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(ingot_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                                               $<$<BOOL:${INGOT_WERROR}>:-Werror>)

# ingot_add_library(NAME DEPENDENCY...)
function(ingot_add_library name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ingot_options ${ARGN})
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
    if(folder STREQUAL "src/compiler/frontend")
        ingot_precompile(${name} clang)
    elseif(folder MATCHES "^src/compiler/")
        ingot_precompile(${name} llvm)
    elseif(folder MATCHES "^src/")
        ingot_precompile(${name} standard)
    endif()
endfunction()

# ingot_add_test(NAME DEPENDENCY...)
function(ingot_add_test name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(${name} ${sources})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    # Test bodies gain nothing from optimisation, and take three times as long to compile with it.
    target_compile_options(${name} PRIVATE -O0)
    target_link_libraries(${name} PRIVATE ingot_options GTest::gmock_main ${ARGN})
    ingot_precompile(${name} test)
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()
