# Runs at install time. Copies each shared library that the program or a plugin needs, with its licence notice.
#
# The C and C++ runtimes stay out: the loader must match its libc, and Debian's libstdc++ needs glibc 2.36.

set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
file(GLOB plugins "${prefix}/lib/wafer/plugins/*/plugin.so")
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${prefix}/bin/wafer" MODULES ${plugins}
     RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.so")

function(copy_notice file)
  execute_process(COMMAND dpkg-query --search "${file}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  if(EXISTS "/usr/share/doc/${package}/copyright")
    file(MAKE_DIRECTORY "${prefix}/share/doc/wafer/licenses")
    file(COPY_FILE "/usr/share/doc/${package}/copyright" "${prefix}/share/doc/wafer/licenses/${package}.txt")
  endif()
endfunction()

foreach(library IN LISTS libraries)
  get_filename_component(name "${library}" NAME)
  file(REAL_PATH "${library}" real)
  file(COPY_FILE "${real}" "${prefix}/lib/${name}" ONLY_IF_DIFFERENT)
  copy_notice("${real}")
endforeach()
# The libraries that are compiled in.
foreach(header IN ITEMS boost/json.hpp fmt/format.h spdlog/spdlog.h yaml-cpp/yaml.h archive.h toml++/toml.h
                        protozero/version.hpp)
  copy_notice("/usr/include/${header}")
endforeach()
