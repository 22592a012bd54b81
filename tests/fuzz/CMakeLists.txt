# libFuzzer targets for the readers: a project of its own, as it needs Clang and no MPI or OpenCL.
# scripts/fuzz.sh builds and runs them.
cmake_minimum_required(VERSION 3.22)
project(permsea_fuzz LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
find_library(LIBZIP_LIBRARY zip REQUIRED)
find_library(PUGIXML_LIBRARY pugixml REQUIRED)

set(root ${CMAKE_CURRENT_SOURCE_DIR}/../..)
file(GLOB sources CONFIGURE_DEPENDS ${root}/src/core/*.cpp ${root}/src/io/*.cpp
     ${root}/src/io/text/*.cpp ${root}/src/io/hdf5/*.cpp ${root}/src/study/*.cpp
     ${root}/src/study/model/*.cpp ${root}/src/io/lists/*.cpp ${root}/src/io/rows/*.cpp)
add_library(readers STATIC ${sources} harness.cpp)
target_include_directories(readers PUBLIC ${root}/include ${root}/src ${root})
target_compile_definitions(readers PUBLIC _GLIBCXX_ASSERTIONS PERMSEA_VERSION="fuzz")
target_compile_options(readers PUBLIC -O1 -gline-tables-only
                       -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_link_options(readers PUBLIC -fsanitize=fuzzer,address,undefined)
target_link_libraries(readers PUBLIC fmt::fmt HDF5::HDF5 nlohmann_json::nlohmann_json ZLIB::ZLIB
                      Iconv::Iconv ${LIBZIP_LIBRARY} ${PUGIXML_LIBRARY})

foreach(role ranks sets expression classes chip)
  add_executable(fuzz_${role} text.cpp)
  target_compile_definitions(fuzz_${role} PRIVATE FUZZED_ROLE="${role}")
  target_link_libraries(fuzz_${role} PRIVATE readers)
endforeach()
add_executable(fuzz_h5ad h5ad.cpp)
target_link_libraries(fuzz_h5ad PRIVATE readers)
