# shellcheck shell=bash
# The installed library as another project meets it.
source "$(dirname "$0")/../setup/checking.sh"

get_dependencies run
build onetrip
cmake --install "$CUFFT_BENCH_BUILD" --component onetrip --prefix "$scratch/prefix"
library=$scratch/prefix/lib/libonetrip.so
nm --dynamic --defined-only "$library" | grep -v ' onetrip_' && fail "the library exports other symbols than its own."
readelf --dynamic "$library" | grep -iE 'NEEDED.*(fft|cuda|nvrtc|fmt)' && fail "the library links more than it should."
"${CXX:-g++}" -std=c++11 -Wall -Wextra -Werror -fsyntax-only -I"$scratch/prefix/include" -x c++ - <<<'#include <onetrip/onetrip.hpp>'
check_examples "$scratch/prefix"
