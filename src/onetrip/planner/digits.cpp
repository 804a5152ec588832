#include "onetrip/planner/digits.hpp"

#include <numeric>

#include "onetrip/planner/factors.hpp"
#include "onetrip/planner/rader.hpp"

namespace onetrip {
namespace {

void deal(TileDigit& digit, const Dealt& dealt) {
  digit.size = dealt.each;
  if (dealt.bound > 0) digit.in.step[sum::bound + dealt.bound] = 1;
}

void add_digits(TileDigits& digits, const PassShape& shape, const Sharing& sharing, int largest_radix) {
  for (std::size_t number = 0; number < shape.pieces.size(); ++number) {
    const Piece& piece = shape.pieces[number];
    const bool real = piece.real_radix > 0;
    const bool shared = sharing.blocks > 1 && sharing.piece == static_cast<int>(number);
    std::vector<int> radices;
    if (sharing.late()) {
      radices = {sharing.earlier_radix, sharing.bins.radix, sharing.points.radix};
    } else if (real || shared || piece.length == 1) {
      radices = {real ? piece.real_radix : shared ? sharing.bins.radix : 1};
    }
    const Word leading = std::reduce(radices.begin(), radices.end(), Word{1}, std::multiplies{});
    const std::vector<int>& rest = radices_for(piece.length / leading / piece.prime, largest_radix);
    std::ranges::copy(rest, std::back_inserter(radices));
    // The one stage after Rader's applies their twiddles, and does no more where a later pass takes a part of the axis.
    // Others of radix 1 run only where they are the first or the last.
    if (piece.prime > 1) {
      if (rest.empty() || (radices.size() == 1 && number == 0) || piece.weight > 1) radices.push_back(1);
      if (radices.size() == 1) radices.insert(radices.begin(), 1);
      radices.insert(radices.end() - 1, static_cast<int>(piece.prime));
      digits.prime = static_cast<int>(digits.all.size() + radices.size()) - 2;
    }
    // Only a complex stage can multiply by the filter.
    if (real && shape.convolves && radices.size() == 1 && shape.pieces.size() == 1) radices.push_back(1);
    Word points_below = piece.length;
    Word bins_below = 1;
    for (std::size_t i = 0; i < radices.size(); ++i) {
      const int radix = radices[i];
      const bool halves = real && i == 0;
      points_below /= radix;
      const Loop out = shape.convolves ? scaled(piece.out, points_below, 0)
                       : halves        ? piece.real_out
                                       : scaled(piece.out, bins_below, 0);
      digits.all.push_back({radix, halves ? radix / 2 + 1 : radix, static_cast<int>(number),
                            points_below * piece.weight, scaled(piece.in, points_below, 0), out});
      digits.all.back().bin = scaled(piece.in, piece.length / points_below / radix, 0);
      digits.all.back().bin.step[sum::real_digit] = halves;
      if (!halves) bins_below *= radix;
      if (shared && i == sharing.sender()) digits.dealt = digits.all.size() - 1;
    }
  }
  if (sharing.late()) {
    digits.early = digits.all;
    deal(digits.early[digits.dealt + 1], sharing.points);
  }
  if (sharing.blocks > 1) deal(digits.all[digits.dealt], sharing.bins);
}

bool only_copies(const TileDigits& digits, int digit) {
  return digits.prime >= 0 && digits.all[digit].radix == 1 &&
         (digit != digits.prime + 1 || digits.all[digit].weight == 1);
}

// The threads of the first and the last stage cannot run along their own digit, so those take far-apart digits.
void order_stages(TileDigits& digits, const PassShape& shape) {
  std::vector<int>& order = digits.order;
  const int transformed = static_cast<int>(digits.all.size());
  order.resize(transformed);
  std::iota(order.begin(), order.end(), 0);
  const auto real =
      std::ranges::find_if(order, [&](int digit) { return shape.pieces[digits.all[digit].piece].real_radix > 0; });
  // Rows that are folded alone are finished before another axis starts.
  const auto leading = shape.sink.folding.rows_only ? order.end() - real : 1;
  if (real != order.end()) std::rotate(order.begin(), real, real + leading);
  // A stage that only copies is worth its while where any other would have short runs.
  const auto copies = [&](int digit) { return only_copies(digits, digit); };
  constexpr Word least_run_bytes = 48;
  if (real == order.end() && copies(0) && digits.prime == 1 && transformed > 3 &&
      stride_of(digits.all[3].in, sum::source, shape.source) * shape.bytes(shape.source) >= least_run_bytes)
    std::rotate(order.begin(), order.begin() + 3, order.begin() + 4);
  auto last = order.end() - 1;
  const auto spacing = [&](int digit) {
    return copies(digit) ? least_run_bytes - 1
                         : stride_of(digits.all[digit].out, sum::sink, shape.sink) * shape.bytes(shape.sink);
  };
  for (auto digit = order.begin() + leading; digit < order.end(); ++digit) {
    const bool ends_piece = *digit + 1 == transformed || digits.all[*digit + 1].piece != digits.all[*digit].piece;
    if (ends_piece && spacing(*digit) > spacing(*last)) last = digit;
  }
  std::rotate(last, last + 1, order.end());
  if (order.size() > 2) order.erase(std::remove_if(order.begin() + 1, order.end() - 1, copies), order.end() - 1);
  if (shape.convolves) digits.middle = transformed - 1;
  for (int number = digits.middle - 1; number >= 0; --number) order.push_back(int{order[number]});
}

// Whether the values of the prime digit can be read or written on that side in the window's order, at no more cost.
bool takes_any_order(const PassShape& shape, const TileDigit& prime, int side) {
  const Operand& operand = side == sum::source ? shape.source : shape.sink;
  const Word apart = stride_of(side == sum::source ? prime.in : prime.out, side, operand) * shape.bytes(operand);
  return !operand.expressed() && !operand.folding.pairs_edges &&
         (!operand.global || apart >= 256 || (apart >= 64 && apart % 32 == 0));
}

// They take the place of the prime's stage, and run down the digits of the window and up again.
void add_raders_stages(TileDigits& digits, const PassShape& shape, int largest_radix) {
  std::vector<int>& order = digits.order;
  const TileDigit prime = digits.all[digits.prime];
  const Piece& piece = shape.pieces[prime.piece];
  const std::vector<WindowRadix>& radices = raders_radices(piece.prime, piece.window, largest_radix);
  // The window's outermost stages can do the work of neighbours that only copy.
  const auto absorbs = [&](int end, int neighbour, int side) {
    return radices.size() > 1 && neighbour == digits.prime && only_copies(digits, end) &&
           takes_any_order(shape, prime, side);
  };
  if (absorbs(order.front(), order[1], sum::source)) order.erase(order.begin());
  if (absorbs(order.back(), order[order.size() - 2], sum::sink)) order.pop_back();

  auto place = order.erase(std::ranges::find(order, digits.prime));
  Word below = piece.window;
  for (const auto& [radix, coprime] : radices) {
    below /= radix;
    place = order.insert(place, below > 1 ? 2 : 1, static_cast<int>(digits.all.size())) + 1;
    digits.all.push_back(
        {.radix = radix, .size = radix, .piece = prime.piece, .weight = below, .cyclic = true, .coprime = coprime});
  }
  digits.middle = static_cast<int>(place - order.begin()) - 1;
}

}  // namespace

TileDigits digits_of(const PassShape& shape, const std::vector<Loop>& inside, const Sharing& sharing,
                     int largest_radix) {
  TileDigits digits;
  add_digits(digits, shape, sharing, largest_radix);
  order_stages(digits, shape);
  for (const Loop& loop : inside) digits.all.push_back({.size = loop.count, .in = loop, .out = loop, .bin = loop});
  if (digits.prime >= 0) add_raders_stages(digits, shape, largest_radix);
  return digits;
}

}  // namespace onetrip
