ingot_add_library(ingot_support fmt::fmt)
