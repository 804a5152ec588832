#include "onetrip/fusion/chain.hpp"

#include <numeric>
#include <span>
#include <utility>

#include "onetrip/fusion/walls.hpp"
#include "onetrip/planner/factors.hpp"
#include "onetrip/planner/family.hpp"
#include "onetrip/planner/outlines.hpp"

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

// The array of an expression that only loads it or only stores it, as it is.
const Access* plain_access(const Expression& expression, bool real) {
  if (expression.size() != 2) return nullptr;
  const Node& node = expression[expression.front().code == given ? 1 : 0];
  const bool plain = node.code == ONETRIP_LOAD || node.code == ONETRIP_STORE;
  return plain && node.access.indices.empty() && node.access.real == real ? &node.access : nullptr;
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
  // Without `find`, it takes the general kernel.
  Linker(const Job& job, const Transform& share, const FindRoute& find, const Card& card)
      : job_(job),
        share_(share),
        find_(find),
        card_(card),
        fuses_(find && job.transform.batch() <= most_counted_signals) {
    if (share.half_storage()) share_.precision = Precision::f32;
    native_ = doubles() ? ONETRIP_FLOAT64 : ONETRIP_FLOAT32;
  }

  std::vector<Link> link(Word& workspace_bytes) && {
    if (share_.course == Course::pointwise) {
      add_pointwise(job_.expressions[part::after], counts_of(share_, part::after));
    } else {
      add_transform(share_.course, job_.expressions, false, true);
    }
    for (Link& link : links_) link.workspace_at = used_;
    workspace_bytes = used_ + most_of_a_link_;
    return found_ ? std::move(links_) : std::vector<Link>{};
  }

 private:
  [[nodiscard]] bool doubles() const { return share_.precision == Precision::f64; }

  // The axes as the job's input or output has them, the outermost first. Those that `outer` names come before all.
  template <class Outer>
  [[nodiscard]] Numbering in_order(const PerAxis& counts, bool output, const Outer& outer) const {
    Numbering axes;
    for (int axis = first_batch; axis < all_axes + first_batch; ++axis) {
      if (counts[axis % all_axes] > 1) axes.emplace_back(axis % all_axes, counts[axis % all_axes]);
    }
    std::ranges::stable_sort(axes, std::greater{}, [&](const auto& own) {
      const Axis& axis = own.first < first_batch ? share_.axes[own.first] : share_.batches[own.first - first_batch];
      const Word stride = std::abs(output ? axis.output_stride : axis.input_stride);
      return outer(own.first) ? std::pair(2, Word{0}) : std::pair(stride == 0 ? 1 : 0, stride);
    });
    return axes;
  }

  [[nodiscard]] Numbering in_order(const PerAxis& counts, bool output) const {
    return in_order(counts, output, [](int /*axis*/) { return false; });
  }

  static Word product(const Numbering& axes) {
    return std::transform_reduce(axes.begin(), axes.end(), Word{1}, std::multiplies{},
                                 [](auto own) { return own.second; });
  }

  [[nodiscard]] Access dense(const Numbering& axes, bool real) const {
    Access access{.element = native_, .real = real};
    Word stride = 1;
    for (auto own = axes.rbegin(); own != axes.rend(); ++own)
      access.offset.steps[own->first] = std::exchange(stride, stride * own->second);
    return access;
  }

  void allocate(Access& access, Word elements) {
    access.offset.start = used_ / access.bytes();
    used_ += round_up(elements * access.bytes(), workspace_alignment);
  }

  Access scratch(const PerAxis& counts, bool real, bool output) {
    const Numbering axes = in_order(counts, output);
    Access access = dense(axes, real);
    allocate(access, product(axes));
    return access;
  }

  // The axes of a sum's terms. Those that it sums over come first.
  [[nodiscard]] Numbering terms_of(const Access& target, const PerAxis& counts) const {
    return in_order(counts, true, [&](int axis) { return axis >= first_batch && !target.moves_along(axis); });
  }

  static Word count_of_terms(const Access& target, const PerAxis& counts) {
    Word terms = 1;
    for (int axis = first_batch; axis < all_axes; ++axis) terms *= target.moves_along(axis) ? 1 : counts[axis];
    return terms;
  }

  // It has room for every term, until it is allocated.
  [[nodiscard]] Access partial_sums(const Access& target, const Numbering& axes) const {
    Access partial = dense(axes, target.real);
    for (Index index : target.indices) {
      index.stride = 0;
      if (index.ends_early()) partial.indices.push_back(index);
    }
    return partial;
  }

  // The axes of so many partial sums of each result.
  static Numbering with_terms(Numbering axes, const Access& target, Word terms) {
    const auto kept = std::ranges::find_if(
        axes, [&](const auto& own) { return own.first < first_batch || target.moves_along(own.first); });
    axes.erase(axes.begin(), kept - 1);
    axes.front().second = terms;
    return axes;
  }

  void add_sum(const Expression& summed, const Access& target, const Numbering& axes, const PerAxis& counts,
               Word terms) {
    const Word results = product(axes) / terms;
    const Word chunks = std::min(terms / 8, busy_results / results);
    if (chunks < 2) return add_pointwise_link({summed, {}, storing(target)}, axes, counts, results);
    Access partial = partial_sums(target, axes);
    allocate(partial, chunks * results);
    add_pointwise_link({summed, {}, storing(partial)}, axes, counts, chunks * results);
    add_sum(loading(partial), target, with_terms(axes, target, chunks), counts, chunks);
  }

  void add_pointwise(const Expression& expression, const PerAxis& counts, bool as_output = true) {
    Expression rest = expression;
    for (std::size_t place = 0; place < expression.size(); ++place) {
      const Node& node = expression[place];
      if (node.code != ONETRIP_STORE_SUM) continue;
      Expression summed(expression.begin(), expression.begin() + static_cast<int>(place) + 1);
      for (Node& earlier : summed) earlier.code = earlier.stores() ? ONETRIP_NEGATE : earlier.code;
      summed.back().code = ONETRIP_TRANSFORM;
      add_sum(pruned(summed, nullptr), node.access, terms_of(node.access, counts), counts,
              count_of_terms(node.access, counts));
      // Nothing uses a store's value, so any other operation in its place is pruned.
      rest[place].code = ONETRIP_NEGATE;
    }
    rest = pruned(rest, nullptr);
    const Numbering axes = in_order(counts, as_output);
    if (!rest.empty()) add_pointwise_link({Expression{}, {}, rest}, axes, counts, product(axes));
  }

  void add_pointwise_link(const Expressions& expressions, const Numbering& axes, const PerAxis& counts, Word results) {
    // A signal is the innermost run of axes that are not summed over.
    Numbering outer = axes;
    Numbering run;
    for (; !outer.empty() && results % (product(run) * outer.back().second) == 0; outer.pop_back()) {
      Numbering longer = run;
      longer.insert(longer.begin(), outer.back());
      if (merged(longer, expressions).size() > 1) break;
      run = longer;
    }
    run = merged(run, expressions);
    const auto is_wide = [&](const Expression& expression) { return needs_wide_indices(expression, counts, run); };
    const bool wide = product(axes) > most_counted_signals || std::ranges::any_of(expressions, is_wide);
    links_.push_back({share_, Pointwise{product(run), results / product(run), product(outer), wide},
                      std::make_shared<ExpressionTables>(expressions, run, outer, doubles(), false)});
  }

  [[nodiscard]] bool is_direct() const {
    return std::ranges::all_of(share_.axes, [&](const Axis& axis) {
      return axis.length == 1 || prime_factors(axis.length).back() <= largest_direct_prime(share_);
    });
  }

  void add_transform(Course course, Expressions expressions, bool returns, bool scales) {
    auto& [before, between, after] = expressions;
    Transform transform = share_;
    transform.course = course;
    if (!between.empty() && !(fuses_ && is_direct())) {
      const PerAxis counts = counts_of(transform, part::between);
      const Access bins = scratch(counts, false, true);
      add_transform(Course::forward, {before, {}, fuses_ ? ending_in(bins, between) : storing(bins)}, false, false);
      if (!fuses_) add_pointwise(starting_from(bins, ending_in(bins, between)), counts);
      return add_transform(transform.real() ? Course::backward : Course::forward, {loading(bins), {}, after}, true,
                           true);
    }

    if (!between.empty() && !transform.real() && is_real_at_both_ends(expressions)) {
      transform.axes.back().kind = Kind::real;
      transform.whole_spectrum = after.front().real = true;
    }
    const Access* input = plain_access(before, transform.real_input());
    const Access* output = plain_access(after, transform.real_output());
    const bool halves = input != nullptr && output != nullptr && input->element == output->element && !doubles() &&
                        (input->element == ONETRIP_FLOAT16 || input->element == ONETRIP_BFLOAT16);
    if (halves) transform.precision = input->element == ONETRIP_FLOAT16 ? Precision::f16 : Precision::bf16;
    const std::array expressed{!halves && (input == nullptr || input->element != native_), !between.empty(),
                               !halves && (output == nullptr || output->element != native_)};
    if (fuses_ || !(expressed[part::before] || expressed[part::after]))
      return add_transform_link(transform, expressions, expressed, returns, scales);

    const int part = expressed[part::before] ? part::before : part::after;
    const PerAxis counts = counts_of(transform, part);
    const Access plain =
        scratch(counts, part == part::before ? transform.real_input() : transform.real_output(), part == part::after);
    if (part == part::before) {
      add_pointwise(ending_in(plain, before), counts, false);
      add_transform(course, {loading(plain), {}, after}, returns, scales);
    } else {
      add_transform(course, {before, {}, storing(plain)}, returns, scales);
      add_pointwise(starting_from(plain, after), counts);
    }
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
        node.access = partial_sums(node.access, terms_of(node.access, counts));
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
      transform.kept_signals = transform.batch() / count_of_terms(sums.back().target, sums.back().counts);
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
                                        : count_of_terms(sum.target, sum.counts);
    };
    for (const Sum& sum : sums) {
      const Word elements = product(with_terms(terms_of(sum.target, sum.counts), sum.target, terms_left(sum)));
      allocate(sum.node->access, elements);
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
      add_sum(loading(sum.node->access), sum.target, with_terms(terms_of(sum.target, sum.counts), sum.target, terms[i]),
              sum.counts, terms[i]);
    }
  }

  const Job& job_;
  Transform share_;
  const FindRoute& find_;
  Card card_;
  bool fuses_;
  onetrip_element native_;
  std::vector<Link> links_;
  bool found_ = true;
  Word used_ = 0;
  Word most_of_a_link_ = 0;
};

std::optional<Chain> periodic_chain(const Job& job, const FindRoute& find, const Card& card, Word most_bytes) {
  Chain chain;
  chain.general = !find;
  const auto link = [&](const Transform& share, Word& bytes) { return Linker(job, share, find, card).link(bytes); };
  if (!chain.divide(job.transform, std::numeric_limits<Word>::max(), link)) return std::nullopt;
  // One link makes shares of its own, and a sum needs all its terms.
  const auto sums = [](const Expression& own) { return std::ranges::count(own, ONETRIP_STORE_SUM, &Node::code) > 0; };
  const Word allowed = std::min(job.transform.workspace_allowance(), most_bytes);
  if (chain.workspace_bytes <= allowed || chain.shares.front().launches.size() == 1 ||
      std::ranges::any_of(job.expressions, sums))
    return chain;
  chain.shares.clear();
  return chain.divide(job.transform, allowed, link) ? std::optional(std::move(chain)) : std::nullopt;
}

std::optional<Chain> chain_of(const Job& job, const FindRoute& find, const Card& card, Word most_bytes) {
  if (!job.transform.has_walls()) return periodic_chain(job, find, card, most_bytes);
  const auto [legs, resting_bytes] = legs_of(job);
  Chain chain;
  chain.general = !find;
  for (const Leg& leg : legs) {
    std::optional<Chain> own = periodic_chain(leg.job, find, card, most_bytes);
    if (!own) return std::nullopt;
    own->shares.front().launches.front().starts_leg = true;
    for (Share<Link>& share : own->shares) {
      for (Link& link : share.launches) {
        link.gain = link.scales ? leg.gain : 1;
        link.scales &= leg.scales;
        link.follows_direction = leg.follows_direction;
      }
      chain.shares.push_back(std::move(share));
    }
    chain.resting_at = std::max(chain.resting_at, round_up(own->workspace_bytes, workspace_alignment));
  }
  chain.workspace_bytes = chain.resting_at + resting_bytes;
  return chain;
}

}  // namespace

TabledArguments pointwise_arguments(const Link& link, const Execution& execution, int points) {
  const auto& own = std::get<Pointwise>(link.kernels);
  return {{own.length, ceil_div<Word>(own.length, points), own.results, own.signals, link.expressions->terms,
           *execution.expressions},
          link.expressions->table};
}

void Chain::for_each_link(Call call,
                          const std::function<void(const Link&, std::size_t, const Execution&)>& visit) const {
  const auto pointer = [](Word address) {
    return reinterpret_cast<void*>(address);
  };  // NOLINT(performance-no-int-to-ptr)
  std::size_t first = 0;
  Word signal = 0;
  call.resting = pointer(Origin{Access::workspace, resting_at}.at(call, 0));
  for (const Share<Link>& share : shares) {
    if (share.launches.front().starts_leg) signal = 0;
    for (Word repeat = 0; repeat < share.repeats; ++repeat, signal += share.step.length) {
      for (std::size_t i = 0; i < share.launches.size(); ++i) {
        const Link& link = share.launches[i];
        ExpressionArguments arguments;
        if (link.expressions) link.expressions->set_arguments(arguments, call, signal);
        visit(link, first + i,
              {.input = pointer(link.input.at(call, signal)),
               .output = pointer(link.output.at(call, signal)),
               .workspace = pointer(Origin{Access::workspace, link.workspace_at}.at(call, 0)),
               .sign = !link.follows_direction ? 1
                       : link.returns          ? -call.sign
                                               : call.sign,
               .scale = link.gain * (link.scales ? call.scale : 1),
               .expressions = link.expressions ? &arguments : nullptr,
               .starts_early = call.starts_early});
      }
    }
    first += share.launches.size();
  }
}

Chain general_chain(const Job& job, const Card& card) {
  return chain_of(job, {}, card, general::most_workspace_bytes).value_or(Chain{});
}

std::optional<Chain> engine_chain(const Job& job, const FindRoute& find) {
  return chain_of(job, find, {}, Recipe{}.most_workspace_bytes);
}

Transform first_transform(const Job& job) {
  Transform first = job.transform;
  engine_chain(job, [&](const Transform& transform) {
    first = transform;
    return std::nullopt;
  });
  return first;
}

std::string describe(const Chain& chain) {
  std::string text = chain.general ? "general " : "";
  std::vector<Link> links = chain.shares.front().launches;
  for (const Share<Link>& share : std::span(chain.shares).subspan(1)) {
    if (share.launches.front().starts_leg) links.insert(links.end(), share.launches.begin(), share.launches.end());
  }
  for (const Link& link : links) {
    if (&link != &links.front()) text += " + ";
    if (const auto* pointwise = std::get_if<Pointwise>(&link.kernels)) {
      text += pointwise->results < pointwise->signals ? 's' : 'p';
    } else {
      text +=
          chain.general ? describe(std::get<general::Steps>(link.kernels)) : describe(std::get<Route>(link.kernels));
    }
  }
  return text;
}

}  // namespace onetrip
