find_package(CURL REQUIRED)
permsea_module(download permsea_options permsea_io CURL::libcurl)
