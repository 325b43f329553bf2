# Linked statically, only tar comes along. The shared library brings libxml2, ICU and a need for glibc 2.36.
find_library(WAFER_LIBARCHIVE libarchive.a archive REQUIRED)
wafer_builtin_plugin(transfer SOURCES commands.cpp copies.cpp history.cpp ignore.cpp ledger.cpp listing.cpp meter.cpp
                                      pack.cpp plugin.cpp pull.cpp push.cpp scan.cpp unpack.cpp
                     FILES offer.sh receive.sh COMMON target)
target_link_libraries(transfer PRIVATE "${WAFER_LIBARCHIVE}")
