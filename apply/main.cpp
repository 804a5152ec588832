// fft_apply: the benchmarked workloads on a user's files.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <limits>

#include "apply/commands.hpp"
#include "build_info.hpp"
#include "core/errors.hpp"

namespace cufft_bench {
namespace {

int run(int argc, char** argv) {
  CLI::App app("Runs the workloads that cufft_bench times on your own files.", "fft_apply");
  app.require_subcommand(1);
  app.set_version_flag("--version", fmt::format("fft_apply {} ({})", build_info::version, build_info::commit));
  app.footer("Exit status: 0 done; 1 it could not be computed or written; 2 a bad call or file, or no usable device.");

  EngineChoice choice;
  std::string output;
  const auto add_command = [&](const char* name, const char* description, const char* formats) {
    CLI::App* command = app.add_subcommand(name, description);
    command->add_option("-o,--output", output, std::string("The file to write, as ") + formats)->required();
    command->add_option("--device", choice.device, "A CUDA ordinal, or cpu")->capture_default_str();
    command->add_option("--backend", choice.backend, "Such as cufft (the default) or tuned; on the CPU fftw or radix2");
    command->add_option("--precision", choice.precision, "f32 or f64")->capture_default_str();
    return command;
  };

  ConvolveCall convolve;
  CLI::App* command = add_command("convolve", "Convolve a signal with a filter", "text, or by its name .npy or .wav");
  command
      ->add_option("SIGNAL", convolve.signal,
                   "WAV, .npy, or text with a sample on each line: one number, or real and imaginary")
      ->required();
  command->add_option("FILTER", convolve.filter, "In any of those forms")->required();
  command->add_option(
      "--column", convolve.column,
      "SIGNAL's column or channel: its heading, or its number from 1. Two, as in 2,3, are real and imaginary");
  command->add_option("--filter_column,--filter-column", convolve.filter_column, "The same for FILTER");
  command->add_option("--rate", convolve.rate, "Samples a second of a WAV output, where no input is a WAV file")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()));
  command->add_option("--mode", convolve.mode, "As in scipy.signal.convolve")
      ->transform(CLI::IsMember({"same", "full"}, CLI::ignore_case))
      ->capture_default_str();
  command->callback([&] { apply_convolution(convolve, choice, output); });

  FilterCall filter;
  command = add_command("filter", "Keep the low or the high frequencies of a grey image", "PGM");
  command->add_option("IMAGE", filter.image, "A PGM file, P2 or P5")->required();
  CLI::App* masks = command->add_option_group("Mask")->require_option(1);
  masks->add_option("--lowpass", filter.mask.radius, "Keep the bins within this radius");
  const CLI::Option* high_pass =
      masks->add_option("--highpass", filter.mask.radius, "Keep the bins beyond this radius");
  command->add_option("--spectrum", filter.spectrum, "Also write the input's log-magnitude spectrum, as PGM");
  command->callback([&] {
    if (!(filter.mask.radius >= 0)) throw UsageError("the radius must be a number of bins, 0 or more");
    if (!filter.spectrum.empty() && std::filesystem::weakly_canonical(std::filesystem::absolute(filter.spectrum)) ==
                                        std::filesystem::weakly_canonical(std::filesystem::absolute(output))) {
      throw UsageError("--spectrum and --output name the same file");
    }
    filter.mask.high_pass = high_pass->count() > 0;
    apply_filter(filter, choice, output);
  });

  PoissonCall poisson;
  command = add_command("poisson", "Solve -(u_xx + u_yy) = f on the unit square, with u = 0 on the border",
                        "text, or by its name .npy");
  command->add_option("RHS", poisson.right_hand_side, "f as a grid that includes the border: text or .npy")->required();
  CLI::Option* binary = command->add_flag("--binary", poisson.binary, "Write X and Y as int32, then the columns");
  CLI::Option* decimals = command->add_option("--decimals", poisson.decimals, "Round the text; 6 gives CuPoisson's")
                              ->check(CLI::Range(0, 100))
                              ->excludes(binary);
  command->add_flag("--full_precision,--full-precision")
      ->description("Write every digit, which is the default")
      ->excludes(binary, decimals);
  command->callback([&] { apply_poisson(poisson, choice, output); });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return 0;
}

}  // namespace
}  // namespace cufft_bench

int main(int argc, char** argv) {
  // A closed pipe or a file size limit must be an error from write(), so that the drafts are removed.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return cufft_bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "fft_apply: " << error.what() << '\n';
    return dynamic_cast<const cufft_bench::UsageError*>(&error) != nullptr ? 2 : 1;
  }
}
