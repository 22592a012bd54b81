permsea_module(output HDF5::HDF5 ZLIB::ZLIB nlohmann_json::nlohmann_json)
