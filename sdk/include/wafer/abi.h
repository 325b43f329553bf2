/* The boundary between the Wafer host and its plugins.
 *
 * A plugin exports one symbol, wafer_plugin_entry. Every request, in either direction, is a wafer_call:
 * an interface, a method, JSON in and JSON out. Structs lead with their size and grow only at the end.
 * Pointers are borrowed until the function that received them returns. No exception may cross.
 */
#ifndef WAFER_ABI_H
#define WAFER_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A host loads a plugin of its own major version and of the same or a lower minor version. */
#define WAFER_ABI_MAJOR 0
#define WAFER_ABI_MINOR 1

/* The outcome of a call. The values are the exit statuses of the command line. */
typedef int32_t wafer_status;
#define WAFER_OK 0
#define WAFER_BAD_INPUT 2
#define WAFER_ENVIRONMENT 3
#define WAFER_INTERRUPTED 130

/* Not terminated by a zero. */
typedef struct wafer_bytes {
  const char* data;
  size_t size;
} wafer_bytes;

typedef struct wafer_call {
  size_t size;
  /* Who should answer. Empty for the host's services and for commands, whose owner the host knows. */
  wafer_bytes plugin;
  /* A name and a revision, such as "wafer.target/1". A breaking change takes a new revision. */
  wafer_bytes interface;
  wafer_bytes method;
  /* A JSON object. */
  wafer_bytes input;
  /* The first argument of the functions below. */
  void* caller;
  /* Takes the result, once. With a status other than WAFER_OK it is {"type", "message", "hint"}. */
  void (*reply)(void* caller, wafer_bytes json);
  /* Takes the next piece of a named byte stream, such as "stdout", while the call runs. */
  void (*stream)(void* caller, wafer_bytes name, wafer_bytes data);
  /* Gives the next piece of the caller's input without waiting, so the piece may be empty. It stays valid until the
   * next read. Returns 1, or 0 at the end of the input, or -1 if the caller has failed and the call should end. */
  int32_t (*read)(void* caller, wafer_bytes* piece);
} wafer_call;

/* The host as one call sees it. Use it on the thread that received it. */
typedef struct wafer_host {
  size_t size;
  uint16_t abi_major;
  uint16_t abi_minor;
  /* The first argument of the two functions below. */
  void* self;
  wafer_status (*call)(void* self, const wafer_call* call);
  /* Nonzero once the user has asked to stop. Cheap enough for a polling loop. */
  int32_t (*cancelled)(void* self);
} wafer_host;

typedef struct wafer_plugin {
  size_t size;
  uint16_t abi_major;
  uint16_t abi_minor;
  wafer_status (*call)(const wafer_host* host, const wafer_call* call);
} wafer_plugin;

/* Returns a table that lives for ever: a plugin is never unloaded. */
__attribute__((visibility("default"))) const wafer_plugin* wafer_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif
