permsea_module(nulls permsea_study permsea_engine)
target_include_directories(permsea_nulls SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
