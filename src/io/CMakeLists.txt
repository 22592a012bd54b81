find_package(Iconv REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

permsea_module(io ZLIB::ZLIB HDF5::HDF5 nlohmann_json::nlohmann_json Iconv::Iconv)
target_include_directories(permsea_io SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
