permsea_module(study)
