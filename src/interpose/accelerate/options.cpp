#include "interpose/accelerate/options.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>

#include "interpose/accelerate/declined.hpp"
#include "interpose/environment.hpp"

namespace cufft_bench::interpose {

Options::Options()
    : checks(!variable("FFTLAB_CHECK").empty()),
      excluded_(listed_in("FFTLAB_EXCLUDE")),
      choice_path_(variable("FFTLAB_CHOICE")) {
  waits = checks || !choice_path_.empty() || variable("ONETRIP_WAIT") == "1";
  const std::string fraction = variable("FFTLAB_MARGIN");
  std::from_chars(fraction.data(), fraction.data() + fraction.size(), margin);

  // The card's model, and then a line for each transform.
  std::ifstream file(choice_path_);
  file.imbue(std::locale::classic());
  std::getline(file, chosen_model_);
  for (std::string name; file >> name;) {
    Chosen& chosen = chosen_[name];
    file >> chosen.flags >> chosen.saved_seconds;
    std::getline(file.ignore(), chosen.obstacle);
  }
}

std::optional<Chosen> Options::choice_for(const std::string& name, const std::string& model) const {
  const auto covers = [&](const std::string& start) {
    return name == start || name.starts_with(start + '/') || name.starts_with(start + '_');
  };
  require(std::ranges::none_of(excluded_, covers), "it is excluded");
  if (choice_path_.empty()) return std::nullopt;
  if (chosen_model_.empty()) throw Declined("the result's verdicts cannot be read from " + choice_path_);
  const auto found = chosen_.find(name);
  require(found != chosen_.end(), "the result lacks the transform");
  require(found->second.obstacle.empty(), found->second.obstacle.c_str());
  require(model == chosen_model_, "it runs on another model of card");
  return found->second;
}

}  // namespace cufft_bench::interpose
