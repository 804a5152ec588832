#include "onetrip/fusion/chain.hpp"

#include <span>

#include "onetrip/fusion/linker.hpp"
#include "onetrip/fusion/walls.hpp"
#include "onetrip/planner/rests.hpp"

namespace onetrip {
namespace {

std::optional<Chain> chain_of(const Job& job, const FindRoute& find, const Card& card) {
  Chain chain;
  chain.general = !find;
  const auto link = [&](const Transform& share, Word& bytes) { return links_of(job, share, find, card, bytes); };
  if (!chain.divide(job.transform, std::numeric_limits<Word>::max(), link)) return std::nullopt;
  // One link makes shares of its own, and a sum needs all its terms.
  const auto sums = [](const Expression& own) { return std::ranges::count(own, ONETRIP_STORE_SUM, &Node::code) > 0; };
  const auto is_usual = [](const Link& own) { return own.takes != Link::Scales::others; };
  const Word allowed = std::min(job.transform.workspace_allowance(),
                                find ? Recipe{}.most_workspace_bytes : general::most_workspace_bytes);
  if (chain.workspace_bytes <= allowed || std::ranges::count_if(chain.shares.front().launches, is_usual) == 1 ||
      std::ranges::any_of(job.expressions, sums))
    return chain;
  chain.shares.clear();
  return chain.divide(job.transform, allowed, link) ? std::optional(std::move(chain)) : std::nullopt;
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
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto pointer = [](Word address) { return reinterpret_cast<void*>(address); };
  std::size_t first = 0;
  Word signal = 0;
  call.resting = pointer(Origin{Access::workspace, resting_at}.at(call, 0));
  for (const Share<Link>& share : shares) {
    if (share.launches.front().starts_leg) signal = 0;
    for (Word repeat = 0; repeat < share.repeats; ++repeat, signal += share.step.length) {
      for (std::size_t i = 0; i < share.launches.size(); ++i) {
        const Link& link = share.launches[i];
        const double scale = link.gain * (link.scales ? call.scale : 1);
        if (link.takes == (suits_f16(scale, link.transform.length()) ? Link::Scales::others : Link::Scales::for_f16))
          continue;
        ExpressionArguments arguments;
        if (link.expressions) link.expressions->set_arguments(arguments, call, signal);
        visit(link, first + i,
              {.input = pointer(link.input.at(call, signal)),
               .output = pointer(link.output.at(call, signal)),
               .workspace = pointer(Origin{Access::workspace, link.workspace_at}.at(call, 0)),
               .sign = !link.follows_direction ? 1
                       : link.returns          ? -call.sign
                                               : call.sign,
               .scale = scale,
               .expressions = link.expressions ? &arguments : nullptr,
               .starts_early = call.starts_early});
      }
    }
    first += share.launches.size();
  }
}

Chain general_chain(const Job& job, const Card& card) { return chain_of(job, {}, card).value_or(Chain{}); }

std::optional<Chain> engine_chain(const Job& job, const FindRoute& find) {
  if (!job.transform.has_walls()) return chain_of(job, find, {});
  const auto [legs, resting_bytes] = legs_of(job);
  Chain chain;
  chain.general = false;
  for (const Leg& leg : legs) {
    std::optional<Chain> own = chain_of(leg.job, find, {});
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
    if (&link != &links.front()) text += link.takes == Link::Scales::others ? " or " : " + ";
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
