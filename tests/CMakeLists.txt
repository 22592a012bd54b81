# Each folder under unit/ is a Catch2 program; each file under e2e/ is a pytest run that drives the
# built program as a user would. `ctest -C quick -L quick` runs the quick tier.
find_package(Catch2 REQUIRED)
add_library(permsea_catch STATIC catch_main.cpp)
target_link_libraries(permsea_catch PUBLIC Catch2::Catch2)
target_include_directories(permsea_catch PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
# Catch2's macros take far longer to optimise than the tests take to run.
target_compile_options(permsea_catch PUBLIC -O0)

file(GLOB suites RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit CONFIGURE_DEPENDS unit/*)
foreach(suite IN LISTS suites)
  file(GLOB sources CONFIGURE_DEPENDS unit/${suite}/*.cpp)
  add_executable(test_${suite} ${sources})
  permsea_unite(test_${suite})
  target_link_libraries(test_${suite} PRIVATE permsea_catch permsea_options permsea_analysis permsea_io)
  add_test(NAME unit.${suite} COMMAND test_${suite})
  set_tests_properties(unit.${suite} PROPERTIES LABELS unit)
  add_test(NAME quick.${suite} COMMAND test_${suite} "~[slow]~[.]" CONFIGURATIONS quick)
  set_tests_properties(quick.${suite} PROPERTIES LABELS quick)
endforeach()
target_link_libraries(test_library PRIVATE permsea_api permsea_synthetic)

# The oracles walk whole lists, which is too slow without optimisation.
if(NOT PERMSEA_SANITIZE)
  set_source_files_properties(unit/tails/truth.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_UNITY_BUILD_INCLUSION ON)
  target_compile_options(permsea_catch INTERFACE $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,test_engine>:-O1>)
endif()

if(PERMSEA_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_subdirectory(fuzz)
endif()

# oclgrind exits with the program's status, so what it finds is read from its output.
find_program(PERMSEA_OCLGRIND oclgrind)
if(NOT PERMSEA_OCLGRIND)
  # In CI, this skip is a failure.
  add_test(NAME kernels.oclgrind COMMAND sh -c "echo kernels.oclgrind: needs oclgrind |
           tee ${PROJECT_BINARY_DIR}/skipped-oclgrind.txt; test -z \"$CI\" && exit 77")
  set_tests_properties(kernels.oclgrind PROPERTIES SKIP_RETURN_CODE 77)
elseif(NOT PERMSEA_SANITIZE)
  add_test(NAME kernels.oclgrind COMMAND ${PERMSEA_OCLGRIND} --data-races --uniform-writes --check-api
           --local-mem-size 49152 $<TARGET_FILE:test_engine> [races])
  set_tests_properties(kernels.oclgrind PROPERTIES
    FAIL_REGULAR_EXPRESSION "data race;Invalid ;divergence;Oclgrind -;OCLGRIND FATAL;Unaligned")
endif()

find_program(PERMSEA_PYTHON python3 HINTS /usr/bin DOC "Python with pytest, NumPy, SciPy and h5py")
file(GLOB scenarios CONFIGURE_DEPENDS e2e/test_*.py)
foreach(scenario IN LISTS scenarios)
  get_filename_component(name ${scenario} NAME_WE)
  string(REGEX REPLACE "^test_" "e2e." name ${name})
  add_test(NAME ${name} COMMAND ${PERMSEA_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${scenario})
  set_tests_properties(${name} PROPERTIES LABELS e2e SKIP_RETURN_CODE 77 ENVIRONMENT
    "PERMSEA=${PROJECT_BINARY_DIR}/permsea;PERMSEA_SHARED_DIR=${PERMSEA_SHARED_DIR};PERMSEA_MPI=${PERMSEA_MPI};PERMSEA_SKIPPED=${PROJECT_BINARY_DIR}/skipped-${name}.txt")
endforeach()
set_tests_properties(e2e.release e2e.stored_runs e2e.statistics e2e.warnings PROPERTIES LABELS "e2e;quick")
