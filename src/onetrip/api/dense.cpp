#include "onetrip/api/dense.hpp"

#include "onetrip/api/validate.hpp"

namespace onetrip {

void lay_out_densely(onetrip_transform& transform, const int64_t* lengths) {
  require(transform.rank >= 1 && transform.rank <= ONETRIP_MAX_RANK, "the rank is ", transform.rank,
          ", and must be from 1 to ", ONETRIP_MAX_RANK);
  require(lengths != nullptr, "the lengths are null");
  const int kind = number_in(transform.kind);
  const bool in_place = (transform.flags & ONETRIP_IN_PLACE) != 0;

  onetrip_axis& batch = transform.batch_axes[0];
  require(batch.length >= 1, "the batch is ", batch.length, ", and must be at least 1");
  Word input_elements = 1;
  Word output_elements = 1;
  for (int axis = transform.rank - 1; axis >= 0; --axis) {
    const Word length = lengths[axis];
    require(length >= 1, "an axis has the length ", length, ", and needs at least 1");
    require(length <= largest_span_bytes / input_elements, "the data is past the limit of 2^48 bytes");
    transform.axes[axis] = {length, input_elements, output_elements};
    const bool halved = axis == transform.rank - 1 && (kind == ONETRIP_R2C || kind == ONETRIP_C2R);
    const Word bins = halved ? length / 2 + 1 : length;
    const Word points = halved && in_place ? 2 * bins : length;
    input_elements *= kind == ONETRIP_C2R ? bins : points;
    output_elements *= kind == ONETRIP_C2R ? points : bins;
  }
  batch = {batch.length, input_elements, output_elements};
}

}  // namespace onetrip
