cmake_minimum_required(VERSION 3.22)
project(permsea VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Gene set enrichment analysis by permutation, on CPUs, GPUs and clusters")

option(PERMSEA_MPI "Build with MPI; without it, permsea uses the threads or a GPU of one machine" ON)
option(PERMSEA_TESTS "Build the tests" ON)
option(PERMSEA_LIBRARY_ONLY "Build only the library: no program, tests, MPI or HDF5" OFF)
option(PERMSEA_UNITY "Compile each folder as one unit; without it, rebuilding one file is quicker" ON)
option(PERMSEA_WERROR "Treat compiler warnings as errors" OFF)
option(PERMSEA_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
set(PERMSEA_SHARED_DIR "" CACHE PATH
    "Folder that holds data/, reference/ and cases/; the tests on them are skipped without it")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Fusing a multiply with an add changes the last bit, and results must not depend on the machine.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow)
# The modules also go into a shared library, and would otherwise lose inlining.
add_compile_options(-fno-semantic-interposition)
# A unit includes its sources by their whole paths, and GCC takes them for headers.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=
                    $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
if(PERMSEA_WERROR)
  add_compile_options(-Werror)
endif()
if(PERMSEA_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/dependencies.cmake)
include(cmake/module.cmake)

add_subdirectory(src)
if(PERMSEA_LIBRARY_ONLY)
  return()
endif()
if(SKBUILD)
  add_subdirectory(bindings/python)
  return()
endif()
if(PERMSEA_R_SOURCES)  # See bindings/r/tools/build.sh.
  add_subdirectory(${PERMSEA_R_SOURCES})
  return()
endif()
include(cmake/install.cmake)
if(PERMSEA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
