permsea_module(core)
target_link_libraries(permsea_core PUBLIC fmt::fmt Threads::Threads)
target_compile_definitions(permsea_core PUBLIC PERMSEA_VERSION="${PROJECT_VERSION}")
