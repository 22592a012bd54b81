# permsea_precompile(TARGET [HEADER...]): halves the time of a sanitized build, most of which goes on
# parsing these. Other builds go without, so that a missing #include shows.
function(permsea_precompile target)
  if(PERMSEA_SANITIZE)
    target_precompile_headers(${target} PRIVATE <algorithm> <cmath> <filesystem> <functional> <map>
      <memory> <mutex> <numeric> <optional> <span> <string> <vector> <fmt/format.h> ${ARGN})
  endif()
endfunction()

# permsea_module(NAME [LIBRARY...]): the static library permsea_NAME, from the sources at and
# below the calling folder. LIBRARY lists what that module alone may use.
function(permsea_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(permsea_${name} STATIC ${sources})
  target_include_directories(permsea_${name} PUBLIC
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
  target_link_libraries(permsea_${name} PRIVATE ${ARGN})
  permsea_precompile(permsea_${name})
  if(NOT name STREQUAL core)
    target_link_libraries(permsea_${name} PUBLIC permsea_core)
  endif()
endfunction()

# permsea_embed(TARGET FILE...): lets TARGET write `#include "embedded/<file name>.inc"` to get the
# text of FILE as a string literal.
function(permsea_embed target)
  foreach(file IN LISTS ARGN)
    get_filename_component(name ${file} NAME)
    set(literal ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.inc)
    add_custom_command(OUTPUT ${literal} DEPENDS ${file}
      COMMAND ${CMAKE_COMMAND} -DFROM=${file} -DTO=${literal}
              -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
    target_sources(${target} PRIVATE ${literal})
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
