#include "formula.hpp"

#include <gtest/gtest.h>
#include <wafer/error.hpp>

#include "random_json.hpp"

namespace wafer::roofline {
namespace {

Json tensor(const Array& shape) { return Object{{"shape", shape}}; }

// A sum of products, some of whose factors are again such sums, with its value.
std::pair<std::string, double> random_formula(support::Random& random, int depth) {
  std::string formula;
  double sum = 0, product = 1;
  for (std::size_t left = 1 + random.below(4); left-- > 0;) {
    const auto digit = static_cast<double>(random.below(10));
    const auto [inner, value] =
        depth > 0 && random.below(3) == 0 ? random_formula(random, depth - 1) : std::pair(plain(digit), digit);
    formula += inner.size() > 1 ? "(" + inner + ")" : inner;
    product *= value;
    const bool ends_term = left == 0 || random.below(2) == 0;
    if (ends_term) sum += std::exchange(product, 1);
    if (left > 0) formula += ends_term ? " + " : "*";
  }
  return {formula, sum};
}

TEST(Formula, FollowsTheRulesOfArithmetic) {
  EXPECT_EQ(evaluate_formula("10 - 4 - 3 + 24 / 4 / 2 * -(1 - 2.5)", {}), 7.5);
  support::Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const auto [formula, value] = random_formula(random, 2);
    EXPECT_DOUBLE_EQ(evaluate_formula(formula, {}).value_or(-1), value) << formula;
  }
}

TEST(Formula, HasNoValueForArgumentsThatDoNotFit) {
  for (const char* formula : {"numel(1)", "numel(2)", "dim(0, 2)", "value(0)", "windows()", "1 / 0", "0 - 1"}) {
    EXPECT_EQ(evaluate_formula(formula, {tensor({2, 3}), 4}), std::nullopt) << formula;
  }
}

TEST(Formula, RefusesWhatIsMalformed) {
  for (const char* formula : {"", "2 *", "(2", "2 2", "numel", "numel()", "size(0)", "dim(0 1)"}) {
    EXPECT_THROW(evaluate_formula(formula, {}), Error) << formula;
  }
  EXPECT_THROW(evaluate_formula(std::string(100'000, '('), {}), Error);
}

TEST(Formula, CountsTheWindowsOfAConvolution) {
  support::Random random(2);
  for (int i = 0; i < 2000; ++i) {
    const std::size_t taps = 1 + random.below(4), stride = 1 + random.below(3), dilation = 1 + random.below(3);
    const std::size_t size = 10 + random.below(20), padding = random.below(3);
    int windows = 0;
    for (std::size_t at = 0; at + (taps - 1) * dilation < size + 2 * padding; at += stride) ++windows;
    const Array arguments{tensor({1, 1, size}), tensor({1, 1, taps}), nullptr, Array(1, stride),
                          Array(1, padding),    Array(1, dilation),   false};
    EXPECT_EQ(evaluate_formula("windows()", arguments), windows);
  }
}

}  // namespace
}  // namespace wafer::roofline
