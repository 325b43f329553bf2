#include "suggest.hpp"

#include <algorithm>

#include <gtest/gtest.h>

#include "random_json.hpp"

namespace wafer::core {
namespace {

TEST(Suggest, FindsSlipsAndNothingElse) {
  const std::vector<std::string> words{"evaluate", "doctor", "runs", "--rtol", "--benchmark"};
  EXPECT_EQ(did_you_mean("evalaute", words), "Did you mean 'evaluate'?");
  EXPECT_EQ(did_you_mean("eval", words), "Did you mean 'evaluate'?");
  EXPECT_EQ(did_you_mean("RUN", words), "Did you mean 'runs'?");
  EXPECT_EQ(did_you_mean("--bench", words), "Did you mean '--benchmark'?");
  EXPECT_EQ(did_you_mean("--gpus", words, "no idea"), "no idea");
}

TEST(Suggest, DistanceIsSymmetricAndCountsEdits) {
  support::Random random(7);
  for (int i = 0; i < 1000; ++i) {
    const std::string a = random.text();
    const std::string b = random.text();
    ASSERT_EQ(edit_distance(a, b), edit_distance(b, a));
    ASSERT_EQ(edit_distance(a, a + b), b.size());
    ASSERT_LE(edit_distance(a, b), std::max(a.size(), b.size()));
  }
}

}  // namespace
}  // namespace wafer::core
