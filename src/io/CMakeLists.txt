find_package(Iconv REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_path(LIBZIP_INCLUDE_DIR zip.h REQUIRED)
find_library(LIBZIP_LIBRARY zip REQUIRED)
find_path(PUGIXML_INCLUDE_DIR pugixml.hpp REQUIRED)
find_library(PUGIXML_LIBRARY pugixml REQUIRED)

permsea_module(io permsea_options permsea_analysis ZLIB::ZLIB HDF5::HDF5 nlohmann_json::nlohmann_json Iconv::Iconv
               ${LIBZIP_LIBRARY} ${PUGIXML_LIBRARY})
target_include_directories(permsea_io SYSTEM PRIVATE
                           ${FAST_FLOAT_INCLUDE_DIR} ${LIBZIP_INCLUDE_DIR} ${PUGIXML_INCLUDE_DIR})

foreach(library blosc deflate lzf zstd)
  find_path(${library}_INCLUDE_DIR NAMES ${library}.h lib${library}.h PATH_SUFFIXES liblzf REQUIRED)
  find_library(${library}_LIBRARY ${library} REQUIRED)
  target_include_directories(permsea_io SYSTEM PRIVATE ${${library}_INCLUDE_DIR})
  target_link_libraries(permsea_io PRIVATE ${${library}_LIBRARY})
endforeach()
target_include_directories(permsea_io SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
