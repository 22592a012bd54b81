permsea_module(options permsea_nulls)
