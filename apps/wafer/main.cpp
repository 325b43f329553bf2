#include "cli/main.hpp"

int main(int argc, char** argv) { return wafer::core::run_command_line({argv + 1, argv + argc}); }
