file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} metal_* *.h)
foreach(header IN LISTS headers)
    set(copy ${PROJECT_BINARY_DIR}/share/ingot/stdlib/${header})
    add_custom_command(OUTPUT ${copy} DEPENDS ${header}
                       COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${header} ${copy} COMMENT "")
    list(APPEND copies ${copy})
endforeach()
add_custom_target(ingot_stdlib ALL DEPENDS ${copies})
