include(${PROJECT_SOURCE_DIR}/cmake/llvm.cmake)

foreach(folder IN ITEMS ir frontend instrument scalar cpu ptx codegen server)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
    endif()
endforeach()
