#include "cli/output.h"

#include <fmt/core.h>

#include "formats/json_output.h"
#include "io/os/files.h"
#include "io/os/machine.h"

namespace evenkeel::cli {

std::string render(const report::Document& document, Format format) {
  if (format == Format::kHtml) return report::as_html(document);
  if (format == Format::kMarkdown) return report::as_markdown(document);
  return report::as_text(document, io::output_takes_colour());
}

void print(const Options& options, const std::string& json, const report::Document& document) {
  io::write_standard_output(options.output.format == Format::kJson ? json
                                                                   : render(document, options.output.format));
}

void show(const Options& options, const report::Document& document) {
  if (options.output.format == Format::kJson) {
    io::write_standard_error(report::as_text(document, false) + "\n");
  } else {
    io::write_standard_output(render(document, Format::kText) + "\n");
  }
}

void save(const Options& options, std::string_view content) {
  const std::string& file = options.output.file;
  if (options.shared.is_input(file))
    throw PolicyError(fmt::format("--out: {} is also an input. Choose another name.", file));
  io::write_file(file, content);
}

int done(const Options& options, const std::string& message) {
  print(options, formats::done_json(message), {message});
  return 0;
}

}  // namespace evenkeel::cli
