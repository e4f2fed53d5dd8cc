# ingot_add_metallib(TARGET SOURCES FILE... [OUTPUT FILE] [DEFINITIONS NAME[=VALUE]...] [INCLUDE_DIRECTORIES FOLDER...]
#                    [OPTIONS FLAG...] [ARCHIVE FILE [ARCHIVE_TARGETS TARGET...]])
#
# Compiles .metal files into one library, and again whenever they or their headers change. If TARGET is a program or a
# library, the results go beside it, and OUTPUT is by default the default.metallib that newDefaultLibrary loads.
# Otherwise TARGET is the name of a new target, and the results go into the current binary folder.
function(ingot_add_metallib target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT;ARCHIVE"
                          "SOURCES;DEFINITIONS;INCLUDE_DIRECTORIES;OPTIONS;ARCHIVE_TARGETS")
    if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "Write ingot_add_metallib(${target} SOURCES FILE...), with a keyword before each argument.")
    endif()
    set(folder ${CMAKE_CURRENT_BINARY_DIR})
    set(name ${target})
    if(TARGET ${target})
        set(folder ${folder}/CMakeFiles/${target}.metal)
        set(name default)
        file(MAKE_DIRECTORY ${folder})
    endif()
    if(NOT arg_OUTPUT)
        set(arg_OUTPUT ${name}.metallib)
    endif()

    cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY ${folder} OUTPUT_VARIABLE library)
    set(outputs ${library})
    list(TRANSFORM arg_DEFINITIONS PREPEND -D)
    list(TRANSFORM arg_INCLUDE_DIRECTORIES PREPEND -I)
    if(arg_ARCHIVE)
        cmake_path(ABSOLUTE_PATH arg_ARCHIVE BASE_DIRECTORY ${folder})
        list(APPEND outputs ${arg_ARCHIVE})
        list(TRANSFORM arg_ARCHIVE_TARGETS PREPEND --target=)
        list(APPEND arg_OPTIONS --archive ${arg_ARCHIVE} ${arg_ARCHIVE_TARGETS})
    endif()
    add_custom_command(
        OUTPUT ${outputs}
        COMMAND Ingot::cli compile ${arg_SOURCES} -o ${library} --depfile ${library}.d ${arg_DEFINITIONS}
                ${arg_INCLUDE_DIRECTORIES} ${arg_OPTIONS}
        DEPENDS Ingot::cli ${arg_SOURCES}
        DEPFILE ${library}.d
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMENT "Compiling ${arg_OUTPUT} for ${target}"
        VERBATIM)

    if(NOT TARGET ${target})
        add_custom_target(${target} ALL DEPENDS ${outputs})
        return()
    endif()
    # A program's folder is known only at build time, which is too late for the rule above.
    cmake_path(GET library STEM stem)
    add_custom_target(${target}_${stem}_metallib
        COMMAND ${CMAKE_COMMAND} -E make_directory $<TARGET_FILE_DIR:${target}>
        COMMAND ${CMAKE_COMMAND} -E copy_if_different ${outputs} $<TARGET_FILE_DIR:${target}>
        DEPENDS ${outputs}
        COMMENT "Placing ${arg_OUTPUT} beside ${target}"
        VERBATIM)
    add_dependencies(${target} ${target}_${stem}_metallib)
endfunction()
