#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "commands.hpp"

namespace wafer::roofline {
namespace {

constexpr double kWidth = 720, kHeight = 460;
constexpr double kLeft = 70, kRight = 690, kTop = 50, kBottom = 400;

std::string escaped(const std::string& words) {
  std::string safe;
  for (const char c : words) {
    const bool is_markup = c == '<' || c == '>' || c == '&';
    safe += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c >= 0 && c < ' ' ? ' ' : c);
  }
  return safe;
}

/// A logarithmic axis of whole decades.
struct Axis {
  int low, high;
  double start, end;

  Axis(double least, double most, double from, double to)
      : low(static_cast<int>(std::floor(std::log10(least)))),
        high(static_cast<int>(std::ceil(std::log10(most)))),
        start(from),
        end(to) {}
  double operator()(double value) const { return start + (end - start) * (std::log10(value) - low) / (high - low); }
  int step() const { return (high - low) / 12 + 1; }
};

class Chart {
 public:
  Chart(const Axis& x, const Axis& y) : x_(x), y_(y) {}

  void line(double x1, double y1, double x2, double y2, const char* style) {
    body_ += fmt::format("<line x1=\"{:.1f}\" y1=\"{:.1f}\" x2=\"{:.1f}\" y2=\"{:.1f}\" {}/>\n", x1, y1, x2, y2, style);
  }

  void label(double x, double y, const std::string& words, const char* anchor, const std::string& more = {}) {
    body_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\" {}>{}</text>\n", x, y, anchor, more,
                         escaped(words));
  }

  void grid() {
    for (int power = x_.low; power <= x_.high; power += x_.step()) {
      const double value = std::pow(10, power);
      line(x_(value), kTop, x_(value), kBottom, R"(stroke="#e4e4e4")");
      label(x_(value), kBottom + 18, fmt::format("{:g}", value), "middle");
    }
    for (int power = y_.low; power <= y_.high; power += y_.step()) {
      const double value = std::pow(10, power);
      line(kLeft, y_(value), kRight, y_(value), R"(stroke="#e4e4e4")");
      label(kLeft - 8, y_(value) + 4, fmt::format("{:g}", value), "end");
    }
    label((kLeft + kRight) / 2, kBottom + 42, "Arithmetic intensity (FLOP/byte)", "middle");
    label(-(kTop + kBottom) / 2, 18, "TFLOPS", "middle", R"svg(transform="rotate(-90)")svg");
  }

  void roof(double tflops, double tbps, const std::string& words, bool is_main) {
    const char* style = is_main ? R"(stroke="#1f5fa8" stroke-width="2.5")" : R"(stroke="#777" stroke-dasharray="6 4")";
    const double first = std::max(std::pow(10, x_.low), std::pow(10, y_.low) / tbps);
    line(x_(first), y_(first * tbps), x_(tflops / tbps), y_(tflops), style);
    line(x_(tflops / tbps), y_(tflops), kRight, y_(tflops), style);
    label(kLeft + 10, kTop + (is_main ? 18 : 36),
          fmt::format("{}: {:.4g} TFLOPS, {:.3g} TB/s, ridge at {:.3g}", words, tflops, tbps, tflops / tbps), "start",
          is_main ? R"(fill="#1f5fa8")" : R"(fill="#777")");
  }

  void kernel(double intensity, double tflops, double roof, const std::string& words) {
    line(x_(intensity), y_(tflops), x_(intensity), y_(roof), R"(stroke="#c8401e" stroke-dasharray="2 3")");
    body_ += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"5\" fill=\"#c8401e\"/>\n", x_(intensity), y_(tflops));
    const bool is_right = x_(intensity) > (kLeft + kRight) / 2;
    label(x_(intensity) + (is_right ? -6 : 6), y_(tflops) + 20, words, is_right ? "end" : "start", R"(fill="#c8401e")");
  }

  std::string finish() const {
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
        "font-family=\"sans-serif\" font-size=\"12\">\n<rect width=\"100%\" height=\"100%\" "
        "fill=\"white\"/>\n{2}</svg>\n",
        kWidth, kHeight, body_);
  }

 private:
  Axis x_, y_;
  std::string body_;
};

}  // namespace

std::string draw_chart(const Json& analysis, const Ceilings* other) {
  const double peak = number(analysis, "peak_tflops").value();
  const double tbps = number(analysis, "peak_memory_bw_tbps").value();
  const double ridge = peak / tbps;
  // A logarithmic chart has no place for work with no arithmetic.
  const bool has_kernel = number(analysis, "arithmetic_intensity") > 0;
  const double intensity = has_kernel ? *number(analysis, "arithmetic_intensity") : ridge;
  const double roof = std::min(peak, intensity * tbps);
  const double achieved = number(analysis, "achieved_tflops") > 0 ? *number(analysis, "achieved_tflops") : roof;

  Chart chart({std::min(intensity / 3, ridge / 100), std::max(intensity * 3, ridge * 5), kLeft, kRight},
              {std::min({achieved / 3, roof / 3, peak / 100}),
               4 * std::max({peak, achieved, other ? other->tflops.value_or(0) : 0}), kBottom, kTop});
  chart.grid();
  chart.label(kWidth / 2, 28, fmt::format("Roofline of {}, {}", text(analysis, "hardware"), text(analysis, "dtype")),
              "middle", R"(font-size="16")");
  if (other && other->tflops) chart.roof(*other->tflops, other->tbps, "data sheet", false);
  chart.roof(peak, tbps, text(analysis, "ceilings"), true);
  if (const auto share = number(analysis, "pct_of_roofline"); has_kernel) {
    chart.kernel(intensity, achieved, roof,
                 share ? fmt::format("{:.3g} TFLOPS, {:.1f}% of the roof", achieved, *share)
                       : fmt::format("at most {:.3g} TFLOPS", roof));
  }
  return chart.finish();
}

}  // namespace wafer::roofline
