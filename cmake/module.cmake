# permsea_unite(TARGET): compiles the sources of each folder as one unit. Most of a build goes on
# headers and templates, so that takes under half the time. Private names must differ within a folder.
function(permsea_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PERMSEA_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "/engine/cpu/")  # Highway includes each once for every target.
  foreach(source IN LISTS sources)
    get_filename_component(path ${source} ABSOLUTE)
    get_filename_component(folder ${path} DIRECTORY)
    get_filename_component(name ${folder} NAME)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
  endforeach()
endfunction()

# permsea_module(NAME [LIBRARY...]): the static library permsea_NAME, from the sources at and
# below the calling folder. LIBRARY lists what that module alone may use.
function(permsea_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(permsea_${name} STATIC ${sources})
  target_include_directories(permsea_${name} PUBLIC
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
  target_link_libraries(permsea_${name} PRIVATE ${ARGN})
  permsea_unite(permsea_${name})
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
