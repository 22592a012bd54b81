# The extension module and the command, for the wheel. pyproject.toml is what builds this.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

# nanobind's own sources are compiled in this folder too, and they shadow names.
add_compile_options(-Wno-shadow)
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE permsea_job_static)
target_compile_options(_core PRIVATE -Wshadow)
# Another extension, such as h5py's, must never see a symbol of this one.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

# Libraries from environment modules or conda must be found again once those are unloaded.
set_target_properties(_core permsea PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/../permsea_command")  # the painter
install(TARGETS _core DESTINATION permsea)
install(TARGETS permsea DESTINATION permsea_command)
