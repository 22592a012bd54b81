permsea_module(input ZLIB::ZLIB HDF5::HDF5 nlohmann_json::nlohmann_json)
