# Everything that it takes to build and run permsea without root. See docs/install.md.
name: permsea
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - ninja
  - cereal
  - cli11
  - clhpp
  - expat
  - fast_float
  - fmt
  - glib
  - hdf5 >=1.10.7 nompi*
  - libboost-headers
  - libhwy
  - librsvg
  - libxml2-devel
  - blosc
  - liblzf
  - libutf8proc
  - zstd
  - libcurl
  - libzip
  - mujs
  - nlohmann_json
  - ocl-icd
  - ocl-icd-system
  - opencl-headers
  - openmpi
  - pango
  - pkg-config
  - pugixml
  - xorg-xorgproto
  - xxhash
  - zlib
