option(INGOT_BENCHMARKS "Build the benchmarks and their peers" OFF)
if(NOT INGOT_BENCHMARKS)
    return()
endif()
