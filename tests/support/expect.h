#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

/// The matchers that most tests use, under their short names.
namespace evenkeel::testing {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;
using ::testing::StartsWith;
using ::testing::UnorderedElementsAre;

}  // namespace evenkeel::testing
