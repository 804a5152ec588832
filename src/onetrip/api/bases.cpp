#include "onetrip/api/bases.hpp"

#include "onetrip/api/validate.hpp"

namespace onetrip {

void add_bases(Transform& transform, const onetrip_description& description) {
  transform.reals = description.transform.kind == ONETRIP_R2R;
  for (int i = 0; i < transform.rank(); ++i) {
    Axis& axis = transform.axes[i];
    const int basis = number_in(description.bases[i]);
    require(basis >= 0 && basis <= ONETRIP_DST4, "axes[", i, "] has the unknown basis ", basis);
    require(basis != ONETRIP_FOURIER || !transform.reals, "axes[", i, "] of an R2R needs a cosine or sine basis");
    if (basis == ONETRIP_FOURIER) continue;
    require(axis.kind != Kind::real, "the last axis of an R2C or a C2R takes the basis ONETRIP_FOURIER");
    require(basis != ONETRIP_DCT1 || axis.length > 1, "axes[", i, "] has 1 point, and a DCT-I needs at least 2");
    require(description.taps == nullptr && description.filtering == nullptr,
            "a convolution or a filtering takes the basis ONETRIP_FOURIER");
    axis.kind = static_cast<Kind>(static_cast<int>(Kind::dct1) + basis - ONETRIP_DCT1);
    transform.orthogonalizes = description.orthogonalize != 0;
  }
}

void require_room_for_walls(const Transform& simplified) {
  const Word most = ONETRIP_MAX_BATCH_RANK + (simplified.reals || simplified.real() ? 1 : 0);
  const Word axes = simplified.rank() + std::ssize(simplified.batches);
  if (simplified.has_walls() && axes > most) {
    throw Failure(ONETRIP_UNSUPPORTED, "the data has ", axes,
                  " axes that do not merge, and with cosines or sines the limit is ", most);
  }
}

}  // namespace onetrip
