#include "align.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace wafer::trace {
namespace {

struct Anchor {
  std::size_t place;
  int family, shape;
};

std::vector<Anchor> list_anchors(Units units, std::map<std::string, int>& numbers) {
  const auto number_of = [&](const std::string& text) {
    return numbers.try_emplace(text, numbers.size()).first->second;
  };
  std::vector<Anchor> anchors;
  for (std::size_t i = 0; i < units.size() && anchors.size() < kMaxAnchors; ++i) {
    const Unit& unit = units[i];
    if (unit.is_anchor())
      anchors.push_back({i, number_of(unit.family), number_of(unit.shape.empty() ? unit.name : unit.shape)});
  }
  return anchors;
}

// A pair needs the same family, and counts double with the same shape. Of equal choices the earliest is taken.
std::vector<std::pair<std::size_t, std::size_t>> pair_anchors(Units a, Units b) {
  std::map<std::string, int> numbers;
  const std::vector<Anchor> left = list_anchors(a, numbers), right = list_anchors(b, numbers);
  enum Move : std::uint8_t { kPair, kSkipLeft, kSkipRight };
  std::vector<Move> moves(left.size() * right.size());
  std::vector<int> later(right.size() + 1), scores(right.size() + 1);
  for (std::size_t i = left.size(); i-- > 0; later.swap(scores)) {
    for (std::size_t j = right.size(); j-- > 0;) {
      const int paired = left[i].family != right[j].family ? -1 : later[j + 1] + 1 + (left[i].shape == right[j].shape);
      scores[j] = std::max({paired, later[j], scores[j + 1]});
      moves[i * right.size() + j] = scores[j] == paired ? kPair : scores[j] == later[j] ? kSkipLeft : kSkipRight;
    }
  }
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t i = 0, j = 0; i < left.size() && j < right.size();) {
    const Move move = moves[i * right.size() + j];
    if (move == kPair) pairs.emplace_back(left[i].place, right[j].place);
    i += move != kSkipRight;
    j += move != kSkipLeft;
  }
  return pairs;
}

bool repeats(Units units, std::size_t times) {
  const std::size_t period = units.size() / times;
  return std::ranges::equal(units.subspan(period), units.first(units.size() - period), {}, &Unit::name, &Unit::name);
}

void add_stretch(std::vector<Pairing>& pieces, Units a, Units b) {
  if (a.empty() && b.empty()) return;
  if ((a.empty() || b.empty()) && !pieces.empty()) {
    Pairing& last = pieces.back();
    last = {{last.a.data(), last.a.size() + a.size()}, {last.b.data(), last.b.size() + b.size()}};
    return;
  }
  pieces.push_back({a, b});
}

void add_between(std::vector<Pairing>& pieces, Units a, Units b) {
  // A loop that both sides run as often is cut into its turns.
  const std::size_t common = a.empty() || b.empty() ? 1 : std::gcd(a.size(), b.size());
  std::size_t turns = common;
  while (turns > 1 && (common % turns != 0 || !repeats(a, turns) || !repeats(b, turns))) --turns;
  for (std::size_t turn = 0; turn < turns; ++turn) {
    Units left = a.subspan(turn * a.size() / turns, a.size() / turns);
    Units right = b.subspan(turn * b.size() / turns, b.size() / turns);
    for (; !left.empty() && !right.empty() && left[0].name == right[0].name;
         left = left.subspan(1), right = right.subspan(1))
      pieces.push_back({left.first(1), right.first(1)});
    std::size_t tail = 0;
    while (tail < std::min(left.size(), right.size()) && left.rbegin()[tail].name == right.rbegin()[tail].name) ++tail;
    add_stretch(pieces, left.first(left.size() - tail), right.first(right.size() - tail));
    for (; tail > 0; --tail) pieces.push_back({left.last(tail).first(1), right.last(tail).first(1)});
  }
}

}  // namespace

std::vector<Pairing> align(Units a, Units b) {
  std::vector<Pairing> pieces;
  std::size_t next_a = 0, next_b = 0;
  for (const auto& [i, j] : pair_anchors(a, b)) {
    add_between(pieces, a.subspan(next_a, i - next_a), b.subspan(next_b, j - next_b));
    pieces.push_back({a.subspan(i, 1), b.subspan(j, 1)});
    next_a = i + 1;
    next_b = j + 1;
  }
  add_between(pieces, a.subspan(next_a), b.subspan(next_b));
  return pieces;
}

}  // namespace wafer::trace
