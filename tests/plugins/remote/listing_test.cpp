#include "listing.hpp"

#include <filesystem>

#include <gtest/gtest.h>

#include "random_json.hpp"

namespace wafer::transfer {
namespace {

TEST(Listing, ReadsAnyNameHoweverTheBytesAreCutAndLeavesWhatFollows) {
  support::Random random(4);
  for (int round = 0; round < 1000; ++round) {
    std::string name = "x" + random.text() + "y";
    while (name.find("//") != std::string::npos) name.erase(name.find("//"), 1);
    const std::string stream = "81ed 12 1700000000.000000005 ./" + name + "//\n41c0 0 7 ./z//\nend /top//\ntar";
    Listing listing;
    std::string rest;
    for (std::size_t at = 0, size = 0; at < stream.size(); at += size) {
      std::string_view piece = std::string_view(stream).substr(at, size = random.below(9));
      listing.feed(piece);
      rest += piece;
    }
    ASSERT_EQ(listing.files().at(name).mtime_ns, 1'700'000'000'000'000'005);
    ASSERT_EQ(listing.files().at("z").mode, S_IFDIR | 0700U);
    ASSERT_EQ(*listing.end() + rest, "/toptar");
  }
}

TEST(Listing, DamageNeverGivesANameOutsideTheFolder) {
  support::Random random(6);
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    const std::string stream = random.damaged("81a4 1 99999999999.5 ./a../..b/.c/...//\n");
    std::string_view data = stream;
    Listing listing;
    refused += !support::error_of([&] { listing.feed(data); }).empty();
    for (const auto& entry : listing.files()) {
      const std::filesystem::path name = entry.first;
      ASSERT_TRUE(name.is_relative() && name.lexically_normal() == name && *name.begin() != "..") << name;
    }
  }
  EXPECT_GT(refused, 500);
}

TEST(Facts, ACopyMayHaveLostItsNanoseconds) {
  const Facts original{S_IFREG | 0644, 1, 5 * kNsPerSecond + 7};
  EXPECT_TRUE(original.matches({S_IFREG | 0644, 1, 5 * kNsPerSecond}));
  EXPECT_FALSE(original.matches({S_IFREG | 0644, 1, 5 * kNsPerSecond + 8}));
}

}  // namespace
}  // namespace wafer::transfer
