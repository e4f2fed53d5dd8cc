find_program(GLSLANG glslangValidator REQUIRED)
find_program(SPIRV_CROSS spirv-cross REQUIRED)

ingot_add_test(spirv_cross_test ingot_harness)

set(folder ${PROJECT_BINARY_DIR}/share/ingot-tests)
file(MAKE_DIRECTORY ${folder})
file(GLOB shaders CONFIGURE_DEPENDS *.comp)
foreach(shader IN LISTS shaders)
    cmake_path(GET shader STEM name)
    add_custom_command(
        OUTPUT ${folder}/${name}.metal
        COMMAND ${GLSLANG} --quiet --target-env vulkan1.1 ${shader} -o ${name}.spv
        COMMAND ${SPIRV_CROSS} ${name}.spv --msl --msl-version 30000 --msl-decoration-binding
                --output ${folder}/${name}.metal
        DEPENDS ${shader})
    target_sources(spirv_cross_test PRIVATE ${folder}/${name}.metal)
endforeach()
