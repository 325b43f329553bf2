// The harness compiles a kernel's file between this and shim_tail.hpp, so the compiler itself works out the types of
// solve's parameters. All that can stand before the kernel does, out of reach of its macros. library.py is the caller.
// What the tail must name has a prefix, for the same reason.
#include <execinfo.h>

#include <exception>
#include <type_traits>
#include <utility>

// The fp16 header of HIP 5.2, which Debian 12 has, relies on two functions that Clang's own headers have dropped.
#if defined(__HIP__) && __clang_major__ >= 17
#include <hip/hip_version.h>
#if HIP_VERSION < 50300000
__attribute__((device)) inline _Float16 __llvm_amdgcn_rcp_f16(_Float16 x) { return __builtin_amdgcn_rcph(x); }
using WaferHalves = _Float16 __attribute__((ext_vector_type(2)));
__attribute__((device)) inline WaferHalves __llvm_amdgcn_rcp_2f16(WaferHalves x) {
  return {__llvm_amdgcn_rcp_f16(x.x), __llvm_amdgcn_rcp_f16(x.y)};
}
#endif
#endif

#define WAFER_EXPORT extern "C" __attribute__((visibility("default")))

namespace wafer_shim {

/// One argument, in each form that its parameter might take.
struct WaferSlot {
  void* pointer;
  long long integer;
  double real;
};

/// A parameter. For a pointer, all but `is_pointer` is about what it points to.
struct WaferParameter {
  const char* type;  // a function's name that has the type's in it
  char kind;         // b(ool), i(nteger), u(nsigned), f(loating), v(oid) or o(ther)
  int bytes;
  bool is_pointer;
  bool is_const;
};

struct WaferOutcome {
  long long wafer_status;
  const char* wafer_thrown;
  const char* wafer_launch_error;
};

template <class Type>
const char* name_of() {
  return __PRETTY_FUNCTION__;
}

template <class Type>
WaferParameter describe() {
  using Target = std::remove_pointer_t<Type>;
  using Plain = std::remove_cv_t<Target>;
  WaferParameter found{name_of<Plain>(), std::is_void_v<Plain> ? 'v' : 'o', 0, std::is_pointer_v<Type>,
                       std::is_const_v<Target>};
  if constexpr (std::is_arithmetic_v<Plain> || std::is_enum_v<Plain>) {
    found.bytes = sizeof(Plain);
    found.kind = std::is_same_v<Plain, bool>       ? 'b'
                 : std::is_floating_point_v<Plain> ? 'f'
                 : std::is_unsigned_v<Plain>       ? 'u'
                                                   : 'i';
  }
  return found;
}

template <class Type>
Type convert(const WaferSlot& slot) {
  if constexpr (std::is_pointer_v<Type>) {
    return reinterpret_cast<Type>(slot.pointer);
  } else if constexpr (std::is_integral_v<Type> || std::is_enum_v<Type>) {
    return static_cast<Type>(slot.integer);
  } else if constexpr (std::is_floating_point_v<Type>) {
    return static_cast<Type>(slot.real);
  } else if constexpr (!std::is_reference_v<Type> && std::is_constructible_v<Type, float>) {  // such as half
    return Type(static_cast<float>(slot.real));
  } else {
    std::terminate();  // such a signature is refused before any call
  }
}

template <class Status, class... Types>
int wafer_describe_all(Status (*)(Types...), WaferParameter* parameters, int room) {
  const WaferParameter all[] = {describe<Types>()..., {}};
  for (int i = 0; i < room && all[i].type; ++i) parameters[i] = all[i];
  return sizeof...(Types);
}

template <class Status, class... Types, std::size_t... index>
long long spread(Status (*function)(Types...), [[maybe_unused]] const WaferSlot* slots, std::index_sequence<index...>) {
  if constexpr (std::is_same_v<Status, int> || std::is_enum_v<Status>) {
    return static_cast<long long>(function(convert<Types>(slots[index])...));
  } else {
    return function(convert<Types>(slots[index])...), 0;
  }
}

/// Returns what was thrown, or null. Inlined into an exported function, it would be missing from a stack trace.
template <class Status, class... Types>
__attribute__((noinline)) const char* wafer_invoke(Status (*function)(Types...), const WaferSlot* slots,
                                                   long long* status) {
  static std::exception_ptr kept;  // and with it the message
  try {
    *status = spread(function, slots, std::index_sequence_for<Types...>());
    return nullptr;
  } catch (const std::exception& error) {
    kept = std::current_exception();
    return error.what();
  } catch (...) {
    return "it is no std::exception";
  }
}

}  // namespace wafer_shim

WAFER_EXPORT int wafer_trace_file;
int wafer_trace_file = 2;

/// A signal handler.
WAFER_EXPORT void wafer_trace(int) {
  void* frames[64];
  backtrace_symbols_fd(frames, backtrace(frames, 64), wafer_trace_file);
}
