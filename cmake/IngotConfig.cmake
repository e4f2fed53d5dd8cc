# Gives Ingot::ingot, the library; Ingot::cli, the command; and ingot_add_metallib.
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/add_metallib.cmake)
