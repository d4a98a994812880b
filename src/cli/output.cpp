#include "cli/output.h"

#include <fmt/core.h>

#include "formats/json_output.h"
#include "io/os/files.h"
#include "io/os/machine.h"

namespace evenkeel::cli {

std::string render(const report::Document& document, Output output) {
  if (output == Output::kHtml) return report::as_html(document);
  if (output == Output::kMarkdown) return report::as_markdown(document);
  return report::as_text(document, io::output_takes_colour());
}

void print(const report::Document& document, Output output) {
  io::write_standard_output(render(document, output));
}

void print(const Options& options, const std::string& json, const report::Document& document) {
  io::write_standard_output(options.output == Output::kJson ? json : render(document, options.output));
}

void show(const Options& options, const report::Document& document) {
  if (options.output == Output::kJson) {
    io::write_standard_error(report::as_text(document, false) + "\n");
  } else {
    io::write_standard_output(render(document, Output::kText) + "\n");
  }
}

void save(const Options& options, std::string_view content) {
  std::vector<std::string> inputs = options.files;
  inputs.insert(inputs.end(), {options.kubeconfig, options.config});
  for (const std::string& input : inputs) {
    if (io::same_file(input, options.out)) {
      throw PolicyError(fmt::format("--out: {} is also an input. Choose another name.", options.out));
    }
  }
  io::write_file(options.out, content);
}

int done(const Options& options, const std::string& message) {
  print(options, formats::done_json(message), {message});
  return 0;
}

}  // namespace evenkeel::cli
