// A cluster is reached through another target, its login node. Housekeeping runs there, and work goes into the queue.
// The login node and the compute nodes must share the state folder.
#include <fmt/format.h>
#include <wafer/files.hpp>
#include <wafer/plugin.hpp>

#include "job.hpp"
#include "machine.hpp"
#include "target.hpp"

namespace wafer::slurm {
namespace {

Target login_node(const Context& context, const Json& request) {
  Object settings = entries(request, "target");
  settings["type"] = settings.contains("host") ? "ssh" : "local";
  return {context, settings};
}

std::vector<std::string> allocation(const Json& target) {
  std::vector<std::string> options{"--nodes=1", "--ntasks=1", "--export=ALL"};
  for (const char* key : {"partition", "account", "time"}) {
    if (const std::string value = text(target, key); !value.empty())
      options.push_back(fmt::format("--{}={}", key, value));
  }
  if (const std::string gpus = text(target, "gpus"); gpus != "0") {
    options.push_back("--gres=gpu:" + (gpus.empty() ? "1" : gpus));
  }
  for (const std::string& option : texts(target, "slurm_option")) options.push_back(option);
  return options;
}

Json check(const Context& context, const Json& request) {
  for (const char* key : {"docker_image", "gpu_ids"}) {
    if (!text(member(request, "target"), key).empty()) {
      throw usage_error(fmt::format("a Slurm target cannot have the setting {}", key),
                        "Slurm hands out the GPUs, and takes a container through --slurm-option.");
    }
  }
  login_node(context, request).call("check", {});
  return Object{{"name", "slurm"}};
}

Json describe(const Context& context, const Json& request) {
  return login_node(context, request).describe(flag(request, "fresh"));
}

Json run(const Context& context, const Json& request) {
  const Target login = login_node(context, request);
  if (flag(request, "light")) return login.run(request.as_object(), context.relay());

  shell::Job job(context, request);
  const std::string token = shell::random_token();
  std::vector<std::string> argv = shell::Script()
                                      .set("name", "wafer-" + token)
                                      .set("mark", job.mark())
                                      .add(read_file(context.folder("plugin") / "by_srun.sh"))
                                      .argv();
  argv.insert(argv.end(), {"--quiet", "--immediate=" + plain(context.setting("slurm.queue_seconds"))});
  for (const std::vector<std::string>& words : {allocation(member(request, "target")), shell::boot_argv(token)}) {
    argv.insert(argv.end(), words.begin(), words.end());
  }
  context.progress("waiting for Slurm");
  login.run({{"argv", boost::json::value_from(argv)}, {"light", true}, {"needs", "srun"}}, job.streams());
  return job.outcome();
}

shell::Script launch_by_sbatch(const Context& context, const Json& request) {
  std::string options;
  for (const std::string& option : allocation(member(request, "target"))) options += " " + shell::quote(option);
  return shell::Script().set("options", options).add(read_file(context.folder("plugin") / "by_sbatch.sh"));
}

Json init(const Context& context, const Json& arguments) {
  const Array questions{Object{{"option", "host"}, {"text", "Login node, as for ssh (default: this machine)"}},
                        Object{{"option", "ssh-key"}, {"file", true}},
                        Object{{"option", "ssh-config"}, {"file", true}},
                        Object{{"option", "partition"}, {"text", "Partition (default: the cluster's)"}},
                        Object{{"option", "account"}, {"text", "Account (default: yours)"}},
                        Object{{"option", "gpus"}, {"text", "GPUs for each job (default: 1)"}},
                        Object{{"option", "time"}, {"text", "Time limit in minutes (default: the partition's)"}},
                        Object{{"option", "setup"}, {"text", "A line to run first, such as module load cuda"}}};
  return context.call({"roster", kRosterInterface, "init"},
                      Object{{"type", "slurm"}, {"arguments", arguments}, {"questions", questions}});
}

}  // namespace
}  // namespace wafer::slurm

WAFER_PLUGIN(plugin) {
  plugin.method(wafer::kTargetInterface, "check", wafer::slurm::check);
  plugin.method(wafer::kTargetInterface, "describe", wafer::slurm::describe);
  plugin.method(wafer::kTargetInterface, "run", wafer::slurm::run);
  wafer::shell::add_detached_jobs(plugin, wafer::slurm::launch_by_sbatch, "sbatch");
  plugin.method(wafer::kCommandInterface, "config targets init slurm", wafer::slurm::init);
}
