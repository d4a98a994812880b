#pragma once

#include <nlohmann/json_fwd.hpp>

/// Names the type of io/json/json_writer.h for headers, without the cost of compiling it.
namespace evenkeel::io {

using OrderedJson = nlohmann::ordered_json;

}  // namespace evenkeel::io
