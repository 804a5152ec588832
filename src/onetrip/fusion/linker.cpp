#include "onetrip/fusion/linker.hpp"

#include "onetrip/fusion/scratch.hpp"
#include "onetrip/general/wall_maps.hpp"
#include "onetrip/planner/factors.hpp"
#include "onetrip/planner/family.hpp"
#include "onetrip/planner/outlines.hpp"
#include "onetrip/planner/rests.hpp"

namespace onetrip {
namespace {

// A sum with fewer results is done in two links, so that the first has enough threads.
constexpr Word busy_results = Word{1} << 20;

// Without the values that nothing uses. `first` is null, or a load that is to come first.
Expression pruned(const Expression& expression, const Node* first) {
  std::vector<bool> needed(expression.size());
  for (std::size_t place = expression.size(); place-- > 0;) {
    const Node& node = expression[place];
    needed[place] = needed[place] || node.stores() || node.code == ONETRIP_TRANSFORM || node.code == given;
    for (int i = 0; needed[place] && i < operand_count(node.code); ++i) needed[node.operands[i]] = true;
  }
  std::vector<int> kept;
  for (int place = 0; place < std::ssize(expression); ++place) {
    if (needed[place]) kept.insert(&expression[place] == first ? kept.begin() : kept.end(), place);
  }
  Expression result;
  for (const int place : kept) {
    for (int& operand : result.emplace_back(expression[place]).operands)
      operand = static_cast<int>(std::ranges::find(kept, operand) - kept.begin());
  }
  return result;
}

// Real points that come back for their real part alone need only a real transform, which is half the work.
bool is_real_at_both_ends(const Expressions& expressions) {
  const auto uses_more = [](const Node& node) {
    return node.code != ONETRIP_REAL_PART &&
           std::count(node.operands.begin(), node.operands.begin() + operand_count(node.code), 0) > 0;
  };
  return expressions[part::before].back().real && std::ranges::none_of(expressions[part::after], uses_more);
}

Numbering numbered(const std::vector<Axis>& axes, int first) {
  Numbering all;
  for (const Axis& axis : axes) all.emplace_back(first++, axis.length);
  return all;
}

class Linker {
 public:
  Linker(const Job& job, const Transform& share, const FindRoute& find, const Card& card)
      : job_(job), share_(share), find_(find), card_(card), fuses_(find && share.batch() <= most_counted_signals) {
    if (share.half_storage()) share_.precision = Precision::f32;
  }

  std::vector<Link> link(Word& workspace_bytes) && {
    if (share_.course == Course::pointwise) {
      add_pointwise(job_.expressions[part::after], counts_of(share_, part::after));
    } else {
      add_transform(share_.course, job_.expressions, false, true);
    }
    for (Link& link : links_) link.workspace_at = scratch_.used_bytes;
    workspace_bytes = scratch_.used_bytes + most_of_a_link_;
    return found_ ? std::move(links_) : std::vector<Link>{};
  }

 private:
  [[nodiscard]] bool doubles() const { return share_.precision == Precision::f64; }

  void add_sum(const Expression& summed, const Access& target, const Numbering& axes, const PerAxis& counts,
               Word terms) {
    const Word results = Scratch::product(axes) / terms;
    const Word chunks = std::min(terms / 8, busy_results / results);
    if (chunks < 2) return add_pointwise_link({summed, {}, storing(target)}, axes, counts, results);
    Access partial = scratch_.partial_sums(target, axes);
    scratch_.allocate(partial, chunks * results);
    add_pointwise_link({summed, {}, storing(partial)}, axes, counts, chunks * results);
    add_sum(loading(partial), target, Scratch::with_terms(axes, target, chunks), counts, chunks);
  }

  void add_pointwise(const Expression& expression, const PerAxis& counts, bool as_output = true) {
    Expression rest = expression;
    for (std::size_t place = 0; place < expression.size(); ++place) {
      const Node& node = expression[place];
      if (node.code != ONETRIP_STORE_SUM) continue;
      Expression summed(expression.begin(), expression.begin() + static_cast<int>(place) + 1);
      for (Node& earlier : summed) earlier.code = earlier.stores() ? ONETRIP_NEGATE : earlier.code;
      summed.back().code = ONETRIP_TRANSFORM;
      add_sum(pruned(summed, nullptr), node.access, scratch_.terms_of(node.access, counts), counts,
              Scratch::count_of_terms(node.access, counts));
      // Nothing uses a store's value, so any other operation in its place is pruned.
      rest[place].code = ONETRIP_NEGATE;
    }
    rest = pruned(rest, nullptr);
    const Numbering axes = scratch_.in_order(counts, as_output);
    if (!rest.empty()) add_pointwise_link({Expression{}, {}, rest}, axes, counts, Scratch::product(axes));
  }

  void add_pointwise_link(const Expressions& expressions, const Numbering& axes, const PerAxis& counts, Word results) {
    // A signal is the innermost run of axes that are not summed over.
    Numbering outer = axes;
    Numbering run;
    for (; !outer.empty() && results % (Scratch::product(run) * outer.back().second) == 0; outer.pop_back()) {
      Numbering longer = run;
      longer.insert(longer.begin(), outer.back());
      if (merged(longer, expressions).size() > 1) break;
      run = longer;
    }
    run = merged(run, expressions);
    const auto is_wide = [&](const Expression& expression) { return needs_wide_indices(expression, counts, run); };
    const bool wide = Scratch::product(axes) > most_counted_signals || std::ranges::any_of(expressions, is_wide);
    links_.push_back({share_,
                      Pointwise{Scratch::product(run), results / Scratch::product(run), Scratch::product(outer), wide},
                      std::make_shared<ExpressionTables>(expressions, run, outer, doubles(), false)});
  }

  [[nodiscard]] bool is_direct() const {
    return std::ranges::all_of(
        share_.axes, [&](const Axis& axis) { return largest_prime(axis.length) <= largest_direct_prime(share_); });
  }

  void add_transform(Course course, Expressions expressions, bool returns, bool scales) {
    auto& [before, between, after] = expressions;
    Transform transform = share_;
    transform.course = course;
    for (Axis& axis : transform.axes) axis.kind = returns ? inverse_of(axis.kind) : axis.kind;
    if (!between.empty() && !(fuses_ && is_direct())) {
      const PerAxis counts = counts_of(transform, part::between);
      const Access bins = scratch_.array(counts, transform.reals, true);
      add_transform(Course::forward, {before, {}, fuses_ ? ending_in(bins, between) : storing(bins)}, false, false);
      if (!fuses_) add_pointwise(starting_from(bins, ending_in(bins, between)), counts);
      return add_transform(transform.real() ? Course::backward : Course::forward, {loading(bins), {}, after}, true,
                           true);
    }

    if (!between.empty() && !transform.real() && is_real_at_both_ends(expressions)) {
      transform.axes.back().kind = Kind::real;
      transform.whole_spectrum = after.front().real = true;
    }
    const Access* input = plain_array(before, transform.real_input());
    const Access* output = plain_array(after, transform.real_output());
    const bool halves = input != nullptr && output != nullptr && input->element == output->element && !doubles() &&
                        (input->element == ONETRIP_FLOAT16 || input->element == ONETRIP_BFLOAT16);
    if (halves) transform.precision = input->element == ONETRIP_FLOAT16 ? Precision::f16 : Precision::bf16;
    const std::array expressed{!halves && (input == nullptr || input->element != scratch_.native), !between.empty(),
                               !halves && (output == nullptr || output->element != scratch_.native)};
    if (halves && find_ && may_rest_as_stored(transform))
      return add_16_bit_links(transform, expressions, returns, scales);
    if (fuses_ || !(expressed[part::before] || expressed[part::after]))
      return add_transform_link(transform, expressions, expressed, returns, scales);

    const int part = expressed[part::before] ? part::before : part::after;
    const PerAxis counts = counts_of(transform, part);
    const Access plain = scratch_.array(counts, part == part::before ? transform.real_input() : transform.real_output(),
                                        part == part::after);
    if (part == part::before) {
      add_pointwise(ending_in(plain, before), counts, false);
      add_transform(course, {loading(plain), {}, after}, returns, scales);
    } else {
      add_transform(course, {before, {}, storing(plain)}, returns, scales);
      add_pointwise(starting_from(plain, after), counts);
    }
  }

  void add_16_bit_links(Transform transform, const Expressions& expressions, bool returns, bool scales) {
    transform.rests_as_stored = true;
    add_transform_link(transform, expressions, {}, returns, scales);
    if (!found_ || !rests_in_f16(std::get<Route>(links_.back().kernels))) return;
    links_.back().takes = Link::Scales::for_f16;
    transform.rests_as_stored = false;
    add_transform_link(transform, expressions, {}, returns, scales);
    links_.back().takes = Link::Scales::others;
  }

  void add_transform_link(Transform transform, Expressions expressions, const std::array<bool, part::count>& expressed,
                          bool returns, bool scales) {
    struct Sum {
      Node* node;
      Access target;
      PerAxis counts;
    };
    std::vector<Sum> sums;
    std::array<const Node*, part::count> leaders{};
    for (int part = 0; part < part::count; ++part) {
      const PerAxis counts = counts_of(transform, part);
      Expression& own = expressions[part];
      own = pruned(own, part == part::before ? leader_of(own, counts, part) : nullptr);
      for (Node& node : own) {
        if (node.code != ONETRIP_STORE_SUM) continue;
        sums.push_back({&node, node.access, counts});
        node.access = scratch_.partial_sums(node.access, scratch_.terms_of(node.access, counts));
      }
      leaders[part] = leader_of(own, counts, part);
      if (!expressed[part]) continue;
      transform.expressions[part] = workload_of(own, counts, part);
      if (part == part::between && transform.whole_spectrum) {
        Workload& twice = transform.expressions[part];
        twice.instructions *= 2, twice.loaded_bytes *= 2, twice.moved_bytes *= 2;
      }
      transform.wide |= needs_wide_indices(own, counts, numbered(transform.axes, 0));
    }
    follow_leaders(transform, expressions);
    transform.in_place &= leaders[part::before] != nullptr &&
                          leaders[part::before]->access.array != Access::workspace &&
                          leaders[part::after]->access.array != Access::workspace;
    // Rounds take the signals in order, so they suit only sums over the first batch axes.
    const auto sums_first_axes = [&](const Sum& sum) {
      for (int axis = first_batch; axis < all_axes; ++axis) {
        if (sum.target.moves_along(axis) != sums.back().target.moves_along(axis)) return false;
      }
      return true;
    };
    if (!sums.empty() && std::ranges::all_of(sums, sums_first_axes))
      transform.kept_signals = transform.batch() / Scratch::count_of_terms(sums.back().target, sums.back().counts);
    transform.asks_for_signals = std::ranges::any_of(expressed, std::identity{});

    Link link{.transform = transform, .kernels = {}, .returns = returns, .scales = scales};
    if (!find_) {
      most_of_a_link_ = std::max(
          most_of_a_link_, link.kernels.emplace<general::Steps>(general::steps_of(transform, card_)).workspace_bytes);
    } else if (std::optional<Route> route = found_ ? find_(transform) : std::nullopt) {
      most_of_a_link_ = std::max(most_of_a_link_, link.kernels.emplace<Route>(std::move(*route)).workspace_bytes);
    } else {
      found_ = false;
      return;
    }

    const auto terms_left = [&](const Sum& sum) {
      return transform.kept_signals > 0 ? std::get<Route>(link.kernels).partial_sums
                                        : Scratch::count_of_terms(sum.target, sum.counts);
    };
    for (const Sum& sum : sums) {
      const Word elements =
          Scratch::product(Scratch::with_terms(scratch_.terms_of(sum.target, sum.counts), sum.target, terms_left(sum)));
      scratch_.allocate(sum.node->access, elements);
      sum.node->round_bytes = elements * sum.node->access.bytes();
    }
    if (leaders[part::before] != nullptr) link.input = Origin::of(leaders[part::before]->access);
    link.output = Origin::of(leaders[part::after]->access);
    Expressions evaluated;
    for (int part = 0; part < part::count; ++part) evaluated[part] = expressed[part] ? expressions[part] : Expression{};
    if (transform.asks_for_signals) {
      auto tables = std::make_shared<ExpressionTables>(evaluated, numbered(transform.axes, 0),
                                                       numbered(transform.batches, first_batch), doubles(), true);
      if (std::get<Route>(link.kernels).shares.front().launches.front().whole_signals > 0)
        tables->add_stretches(transform);
      link.expressions = std::move(tables);
    }
    std::vector<Word> terms(sums.size());
    std::ranges::transform(sums, terms.begin(), terms_left);
    links_.push_back(std::move(link));
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const Sum& sum = sums[i];
      add_sum(loading(sum.node->access), sum.target,
              Scratch::with_terms(scratch_.terms_of(sum.target, sum.counts), sum.target, terms[i]), sum.counts,
              terms[i]);
    }
  }

  const Job& job_;
  Transform share_;
  const FindRoute& find_;
  Card card_;
  bool fuses_;
  Scratch scratch_{share_};
  std::vector<Link> links_;
  bool found_ = true;
  Word most_of_a_link_ = 0;
};

}  // namespace

std::vector<Link> links_of(const Job& job, const Transform& share, const FindRoute& find, const Card& card,
                           Word& workspace_bytes) {
  return Linker(job, share, find, card).link(workspace_bytes);
}

}  // namespace onetrip
