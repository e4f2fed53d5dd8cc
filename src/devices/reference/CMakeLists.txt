set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED CONFIG COMPONENTS context)
ingot_add_library(ingot_device_reference ingot_device_host Boost::context)
