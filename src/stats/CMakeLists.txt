permsea_module(stats)
target_include_directories(permsea_stats SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
