find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
permsea_module(engine hwy::hwy OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_include_directories(permsea_engine SYSTEM PRIVATE ${CLHPP_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
# Nothing reads the floating-point flags, and without this GCC will not vectorise a select.
target_compile_options(permsea_engine PRIVATE -fno-trapping-math)
# SVE's vectors have no size at compile time, so they cannot be members or arrays. NEON serves.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  target_compile_definitions(permsea_engine PRIVATE
    "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
endif()

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl
     ${PROJECT_SOURCE_DIR}/kernels/*.h)
permsea_embed(permsea_engine ${kernels})
