// The build step that writes a YAML file as JSON.
#include <cstdio>

#include <wafer/files.hpp>

#include "documents/document.hpp"
#include "documents/json_text.hpp"

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw wafer::usage_error("usage: wafer-compile-yaml SOURCE.yaml OUTPUT.json");
    wafer::write_file(argv[2], wafer::core::compact_json(wafer::core::read_document(argv[1])) + "\n");
    return 0;
  } catch (...) {
    const wafer::Error error = wafer::current_error();
    std::fprintf(stderr, "%s\n", error.what());
    return error.status();
  }
}
