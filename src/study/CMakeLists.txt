permsea_module(study permsea_input)
