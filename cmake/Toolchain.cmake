# Compiler and linker settings for everything in this tree.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(Boost_USE_STATIC_LIBS ON)
# Otherwise CMake pads the search path with empty entries, which the loader takes for the working folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# A newer compiler's new warning should not stop a user's build; CI turns this on.
option(WAFER_WERROR "Treat compiler warnings as errors" OFF)

# GCC 12 reports impossible overlaps in std::string concatenation (GCC bug 105329), hence -Wno-restrict.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<CXX_COMPILER_ID:GNU>:-Wunused-const-variable=1>
                    $<$<BOOL:${WAFER_WERROR}>:-Werror>
                    -fPIC -ffunction-sections -fdata-sections "-ffile-prefix-map=${PROJECT_SOURCE_DIR}=.")
# RPATH, unlike RUNPATH, also covers the libraries that a bundled library needs.
add_link_options(LINKER:--gc-sections LINKER:--as-needed LINKER:--disable-new-dtags)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}"
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime "${CCACHE}")
endif()
