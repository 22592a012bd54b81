find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
permsea_module(engine hwy::hwy OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_include_directories(permsea_engine SYSTEM PRIVATE ${CLHPP_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
# Nothing reads the floating-point flags, and without this GCC will not vectorise a select.
target_compile_options(permsea_engine PRIVATE -fno-trapping-math)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl
     ${PROJECT_SOURCE_DIR}/kernels/*.h)
permsea_embed(permsea_engine ${kernels})
