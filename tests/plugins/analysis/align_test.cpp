#include "compare/align.hpp"

#include <gtest/gtest.h>

#include "random_json.hpp"

namespace wafer::trace {
namespace {

// Each letter is a unit. M and A are anchors.
std::vector<Unit> units(const std::string& letters) {
  std::vector<Unit> all;
  for (const char letter : letters)
    all.push_back({std::string(1, letter), letter == 'M' ? "matmul" : letter == 'A' ? "attention" : "elementwise"});
  return all;
}

std::vector<std::pair<std::string, std::string>> pieces(const std::string& a, const std::string& b) {
  const std::vector<Unit> left = units(a), right = units(b);
  std::vector<std::pair<std::string, std::string>> found;
  for (const Pairing& piece : align(left, right)) {
    auto& [first, second] = found.emplace_back();
    for (const Unit& unit : piece.a) first += unit.name;
    for (const Unit& unit : piece.b) second += unit.name;
  }
  return found;
}

std::string differences(const std::string& a, const std::string& b) {
  std::string all;
  for (const auto& [first, second] : pieces(a, b)) {
    if (first != second) all.append(first).append("/").append(second).append(" ");
  }
  return all;
}

TEST(Align, FindsWhatIsFused) {
  EXPECT_EQ(differences("MaxyzbM", "MafbM"), "xyz/f ");
  EXPECT_EQ(differences("MxMx", "MM"), "Mx/M Mx/M ");
  EXPECT_EQ(differences("MaMsMbM", "MaAbM"), "MsM/A ");
  EXPECT_EQ(differences("MMMAM", "MAM"), "MMM/M ");
  EXPECT_EQ(differences("axyaxyaxy", "afafaf"), "xy/f xy/f xy/f ");
}

TEST(Align, KeepsEveryUnitInItsOrder) {
  support::Random random(1);
  const auto some = [&] {
    std::string letters(random.below(14), ' ');
    for (char& letter : letters) letter = "MMAxyz"[random.below(6)];
    return letters;
  };
  for (int i = 0; i < 3000; ++i) {
    const std::string a = some(), b = some();
    std::pair<std::string, std::string> joined;
    for (const auto& [first, second] : pieces(a, b)) joined = {joined.first + first, joined.second + second};
    EXPECT_EQ(joined, std::pair(a, b));
    EXPECT_EQ(differences(a, a), "");
  }
}

}  // namespace
}  // namespace wafer::trace
