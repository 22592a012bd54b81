permsea_module(report permsea_io ZLIB::ZLIB nlohmann_json::nlohmann_json)
file(GLOB page CONFIGURE_DEPENDS page/*)
permsea_embed(permsea_report ${page})
