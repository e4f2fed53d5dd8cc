ingot_add_library(ingot_cpu ingot_ir)
