# `cmake --install` and the Debian package. The program finds its painter by a relative path, and
# reads nothing else from its prefix, so an installed tree can be moved.
include(GNUInstallDirs)

# Libraries from environment modules or conda must be found again once those are unloaded.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
# To rewrite the path on installing, CMake would pad it with empty entries, which mean the current folder.
set_target_properties(permsea permsea_library permsea_job permsea_painter PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
# In the build folder, the painter lies beside the program.
set_target_properties(permsea PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib};$ORIGIN")
install(TARGETS permsea)
install(TARGETS permsea_painter DESTINATION ${CMAKE_INSTALL_LIBDIR})

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/permsea)
set_target_properties(permsea_library permsea_job PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS permsea_library permsea_job EXPORT permsea INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/permsea TYPE INCLUDE)
install(EXPORT permsea NAMESPACE permsea:: FILE permseaConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(permseaConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/permseaConfigVersion.cmake DESTINATION ${package_folder})

set(manual ${PROJECT_BINARY_DIR}/permsea.1)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${CMAKE_COMMAND}\"
  \"-DPROGRAM=$<TARGET_FILE:permsea>\" -DVERSION=${PROJECT_VERSION} \"-DTO=${manual}\"
  \"-DFROM=${PROJECT_SOURCE_DIR}/packaging/permsea.1.in\"
  -P \"${PROJECT_SOURCE_DIR}/cmake/manual.cmake\")")
install(FILES ${manual}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(FILES packaging/permsea.bash RENAME permsea
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY scripts/slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/permsea USE_SOURCE_PERMISSIONS)
install(DIRECTORY inputs DESTINATION ${CMAKE_INSTALL_DATADIR}/permsea)
install(FILES README.md CONTRIBUTING.md CITATION.cff TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The permsea developers" CACHE STRING "Maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION
    "permsea tests which gene sets are enriched in a ranked list or an expression\n\
experiment. It runs alone or over MPI, on CPUs and OpenCL devices.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(PERMSEA_MPI)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS fonts-liberation2)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, bash-completion, hdf5-tools")
include(CPack)
