ingot_add_library(ingot_support fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
