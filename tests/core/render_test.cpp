#include "render/render.hpp"

#include <cmath>

#include <gtest/gtest.h>
#include <wafer/report.hpp>

#include "random_json.hpp"
#include "render/cell.hpp"

namespace wafer::core {
namespace {

Array table() {
  return Report()
      .table({"Name", "Time"}, {{"=A1|\x1b", quantity(1234.5, "ns")}, {"a,\"b\"", quantity(nullptr, "ns")}})
      .blocks();
}

TEST(Render, TextAlignsFiguresAndDefusesEscapes) {
  EXPECT_EQ(render_text(table(), {}),
            "Name               Time\n"
            "=A1|\\x1b        1.23 µs\n"
            "a,\"b\"     not collected\n");
}

TEST(Render, CsvKeepsFiguresWholeAndFormulasInert) {
  EXPECT_EQ(render_csv(table()), "Name,Time (ns)\n'=A1|\\x1b,1234.5\n\"a,\"\"b\"\"\",\n");
  EXPECT_EQ(render_csv(Report().fields({{"Gain", quantity(-1.5, "x")}}).blocks()), "Field,Value,Unit\nGain,-1.5,x\n");
}

TEST(Render, MarkdownKeepsTextAsText) {
  EXPECT_EQ(render_markdown(table()),
            "| Name | Time |\n|---|--:|\n| =A1\\|\\\\x1b | 1.23 µs |\n| a,\"b\" | not collected |\n");
  EXPECT_EQ(render_markdown(Report().paragraph("<b>[x]").code("```").blocks()), "\\<b\\>\\[x\\]\n\n````\n```\n````\n");
}

TEST(Render, WrapsAndColoursOnlyWhenAsked) {
  const Array blocks = Report().headline(Tone::good, "OK", "one two three four five six seven").blocks();
  EXPECT_EQ(render_text(blocks, {}), "OK  one two three four five six seven\n");
  EXPECT_EQ(render_text(blocks, {.width = 30}), "OK  one two three four five\n    six seven\n");
  EXPECT_NE(render_text(blocks, {.colour = true}).find("\033[32mOK"), std::string::npos);
}

TEST(Render, ScalesUnitsAtTheirEdges) {
  EXPECT_EQ(cell_text(quantity(999, "ns")), "999 ns");
  EXPECT_EQ(cell_text(quantity(999.7e3, "ns")), "1.00 ms");
  EXPECT_EQ(cell_text(quantity(6291456, "bytes")), "6.29 MB");
  EXPECT_EQ(cell_text(quantity(0.99996, "x")), "1.00x");
}

TEST(Render, AFigureKeepsThreeDigits) {
  support::Random random(10);
  for (int i = 0; i < 5000; ++i) {
    const double value = std::pow(10.0, static_cast<double>(random.below(24'000)) / 1000 - 12);
    ASSERT_NEAR(std::stod(cell_text(quantity(value, "x"))) / value, 1, 0.0051) << value;
  }
}

}  // namespace
}  // namespace wafer::core
