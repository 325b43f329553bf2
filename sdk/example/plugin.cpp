#include <wafer/plugin.hpp>

namespace {

wafer::Result bandwidth(const wafer::Context&, const wafer::Json& arguments) {
  const double bytes = *wafer::number(arguments, "bytes");
  const double nanoseconds = *wafer::number(arguments, "time-ms") * 1e6;

  wafer::Result result;
  result.data["gb_per_s"] = bytes / nanoseconds;
  result.report.fields({{"Bandwidth", wafer::quantity(bytes / nanoseconds, "GB/s")},
                        {"Moved", wafer::quantity(bytes, "bytes")},
                        {"Time", wafer::quantity(nanoseconds, "ns")}});
  return result;
}

}  // namespace

WAFER_PLUGIN(plugin) { plugin.command("bandwidth", bandwidth); }
