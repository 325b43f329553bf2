wafer_builtin_plugin(slurm SOURCES plugin.cpp FILES by_sbatch.sh by_srun.sh COMMON target)
