find_package(CURL REQUIRED)
permsea_module(download permsea_io CURL::libcurl)
