# Small static libraries for plugins, one job each.
foreach(name IN ITEMS process target)
  add_library(wafer_common_${name} STATIC ${name}/${name}.cpp)
  wafer_builtin(wafer_common_${name} plugin)
  target_include_directories(wafer_common_${name} PUBLIC ${name})
endforeach()
