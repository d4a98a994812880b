#include "platform/commands.h"

#include <cctype>

namespace evenkeel::platform {

io::Program program_for(const std::vector<std::string>& words,
                        const std::map<std::string, std::string>& facts) {
  io::Program program;
  for (std::string word : words) {
    for (std::size_t open = word.find('{'); open != std::string::npos; open = word.find('{', open)) {
      const std::size_t close = word.find('}', open);
      const auto fact =
          close == std::string::npos ? facts.end() : facts.find(word.substr(open + 1, close - open - 1));
      if (fact != facts.end()) word.replace(open, close - open + 1, fact->second);
      open += fact == facts.end() ? 1 : fact->second.size();
    }
    program.words.push_back(std::move(word));
  }
  for (const auto& [name, value] : facts) {
    std::string variable = "EVENKEEL_" + name;
    for (char& letter : variable)
      letter = letter == '-' ? '_' : static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    program.environment[variable] = value;
  }
  return program;
}

}  // namespace evenkeel::platform
