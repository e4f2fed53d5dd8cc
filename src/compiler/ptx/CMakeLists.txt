ingot_add_library(ingot_ptx ingot_ir)
