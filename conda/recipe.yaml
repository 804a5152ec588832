# The library onetrip and its Python package:
#   rattler-build build --recipe conda --channel conda-forge --output-dir ../conda-packages
context:
  version: 0.1.0

package:
  name: onetrip
  version: ${{ version }}

source:
  path: ..

build:
  script:
    env:
      CUDAARCHS: ${{ env.get("CUDAARCHS", default="75-real;80-real;90-real;100-real;120") }}
    content:
      - cmake -S . -B build -G Ninja $CMAKE_ARGS -DONETRIP_ONLY=ON '-DONETRIP_NVRTC_FOLDER=$ORIGIN'
      - cmake --build build --parallel "$CPU_COUNT"
      - cmake --install build --prefix "$PREFIX" --strip
      - cp -r python/onetrip "$SP_DIR"
      - mkdir "$SP_DIR/onetrip/lib"
      - ln -sr "$PREFIX/lib/libonetrip.so.0" "$SP_DIR/onetrip/lib"

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ compiler("cuda") }}
    - ${{ stdlib("c") }}
    - cmake >=3.24
    - ninja
  host:
    - cuda-version ${{ cuda_compiler_version }}.*
    - cuda-cudart-static
    - python
  run:
    - cuda-nvrtc
    - numpy >=1.25
    - python

tests:
  - files:
      source: [tests/packaging/precompile.py]
    requirements:
      run: [pkg-config]
    script:
      - pkg-config --exact-version=${{ version }} onetrip
      - ONETRIP_CACHE=cache python tests/packaging/precompile.py | grep "$PREFIX"

about:
  license: MIT
  license_file: LICENSE
  summary: FFTs for NVIDIA GPUs that aim at one trip through DRAM
