#include <wafer/plugin.hpp>

#include "commands.hpp"

WAFER_PLUGIN(plugin) {
  plugin.command("run", wafer::jobs::run_in_copy);
  plugin.command("config targets exec", wafer::jobs::run_at_home);
  plugin.command("jobs list", wafer::jobs::list_jobs);
  plugin.command("jobs logs", wafer::jobs::show_logs);
  plugin.command("jobs wait", wafer::jobs::wait_for_job);
  plugin.command("jobs cancel", wafer::jobs::cancel_job);
}
