permsea_module(io ZLIB::ZLIB HDF5::HDF5 nlohmann_json::nlohmann_json)
