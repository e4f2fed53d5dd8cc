include(${PROJECT_SOURCE_DIR}/cmake/llvm.cmake)

foreach(folder IN ITEMS ir frontend instrument scalar cpu ptx codegen server)
    add_subdirectory(${folder})
endforeach()
