# The command links this part alone, and so starts without loading libingot.
add_library(ingot_library STATIC devices.cpp)
target_link_libraries(ingot_library PUBLIC ingot_devices)
