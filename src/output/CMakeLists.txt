permsea_module(output HDF5::HDF5 ZLIB::ZLIB nlohmann_json::nlohmann_json)
file(GLOB page CONFIGURE_DEPENDS page/*)
permsea_embed(permsea_output ${page})
