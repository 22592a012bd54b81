# The program and its C++ library as a conda package. From the top of the repository:
#   rattler-build build --recipe packaging/conda --output-dir ../conda-packages
package:
  name: permsea
  version: 0.1.0

source:
  path: ../..

build:
  skip: not linux
  script:
    - cmake -G Ninja -B build ${CMAKE_ARGS} -DPERMSEA_TESTS=OFF -DCMAKE_PREFIX_PATH="$PREFIX"
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - cmake >=3.22
    - ninja
    - pkg-config
  host:
    - cairo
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
    - libiconv
    - librsvg
    - blosc
    - libdeflate
    - liblzf
    - libutf8proc
    - zstd
    - libcurl
    - libzip
    - libxml2-devel
    - mujs
    - nlohmann_json
    - ocl-icd
    - opencl-headers
    - openmpi
    - pango
    - pugixml
    - xorg-xorgproto
    - xxhash
    - zlib
  run:
    - fonts-conda-ecosystem
    - mujs # its package does not add itself here
    - ocl-icd-system # finds the GPU driver that the machine has

tests:
  - script:
      - cp -r "$PREFIX/share/permsea/inputs" .
      - >-
        mpirun --allow-run-as-root --oversubscribe -n 2 permsea model --expression inputs/counts.csv
        --samples inputs/samples.csv --design '~ donor + condition' --sets inputs/sets.gmt --out run
      - permsea report run --figure dot --format pdf --export xlsx
      - test -s run/figures/dot.pdf && test -s run/xlsx/results.xlsx

about:
  summary: Gene set enrichment analysis by permutation, on CPUs, GPUs and clusters
