/* A plugin in plain C whose command `extra` answers {"from": "C"}. It can stand in for a trace reader too.
 * The variable DEFECT names what it does wrong, and KIND_* builds one that cannot be loaded. REPLY_method holds a
 * method's reply, and ASK what `run` asks of the agent. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

#include <wafer/abi.h>

static int has(const char* defect) { return getenv("DEFECT") && strcmp(getenv("DEFECT"), defect) == 0; }

static wafer_bytes bytes(const char* text) { return (wafer_bytes){text, strlen(text)}; }

static int asks(const wafer_call* call, const char* method) {
  return call->method.size == strlen(method) && memcmp(call->method.data, method, call->method.size) == 0;
}

static wafer_status reply(const wafer_call* call, wafer_status status, const char* json) {
  call->reply(call->caller, bytes(json));
  return status;
}

/* It leaves a file behind, for a test to see. */
static void leave_a_mark(void) {
  FILE* mark = getenv("MARK") ? fopen(getenv("MARK"), "w") : NULL;
  if (mark) fclose(mark);
}

static void hang(void) {
  leave_a_mark();
  for (;;) thrd_sleep(&(struct timespec){.tv_sec = 1}, NULL);
}

static void pass_on(void* received, wafer_bytes json) {
  const wafer_call* call = received;
  call->reply(call->caller, json);
}

static wafer_status invoke(const wafer_host* host, const wafer_call* call, const char* command, const char* json) {
  const wafer_call inner = {sizeof inner, bytes(""), bytes("wafer.command/1"), bytes(command), bytes(json),
                            (void*)call,  pass_on};
  return host->call(host->self, &inner);
}

static wafer_status extra(const wafer_host* host, const wafer_call* call) {
  if (has("crashes")) fputs("out of wits\n", stderr), abort();
  if (has("hangs")) hang();
  if (has("exits")) exit(0);
  if (has("crashes at exit")) atexit(abort);
  if (has("prints")) puts("debugging");
  if (has("is silent")) return WAFER_OK;
  if (has("replies twice")) reply(call, WAFER_OK, "{}");
  if (has("garbles")) return reply(call, WAFER_OK, "{\"data\": ");
  if (has("invents a status")) return reply(call, 1, "{}");
  if (has("says nothing of its error")) return reply(call, WAFER_BAD_INPUT, "{}");
  if (has("has no data")) return reply(call, WAFER_OK, "{\"report\": []}");
  if (has("has a short row")) {
    return reply(call, WAFER_OK,
                 "{\"data\": {}, \"report\": [{\"type\": \"table\", \"columns\": [\"a\"], \"rows\": [[]]}]}");
  }
  if (has("has a number for a text")) {
    return reply(call, WAFER_OK, "{\"data\": {}, \"report\": [{\"type\": \"paragraph\", \"text\": 3}]}");
  }
  if (has("invokes a writer")) return invoke(host, call, "mark", "{}");
  if (has("asks for a roofline"))
    return invoke(host, call, "roofline", "{\"gpu\": \"H100\", \"flops\": 9, \"bytes\": 9}");
  if (has("measures a roofline")) return invoke(host, call, "roofline", "{\"measure\": true}");
  return reply(call, WAFER_OK, "{\"data\": {\"from\": \"C\"}, \"report\": []}");
}

static wafer_status read_trace(const wafer_call* call) {
  wafer_bytes content = {0};
  call->read(call->caller, &content);
  if (has("trusts the file") && content.data[content.size - 1] != '\n') abort();
  if (has("sends no batch")) call->stream(call->caller, bytes("batch"), bytes("events"));
  if (has("reads nothing")) return reply(call, WAFER_OK, "{}");
  if (has("refuses the file")) return reply(call, WAFER_BAD_INPUT, "{\"type\": \"input\", \"message\": \"too old\"}");
  return reply(
      call, WAFER_OK,
      "{\"format\": \"C\", \"totals\": [{\"role\": \"kernel\", \"name\": \"k\", \"count\": 1, \"total_ns\": 5}]}");
}

static wafer_status recognise(const wafer_call* call) {
  if (has("claims everything")) return reply(call, WAFER_OK, "{\"score\": 100}");
  if (has("scores too high")) return reply(call, WAFER_OK, "{\"score\": 1000}");
  const int is_ours = memchr(call->input.data, '~', call->input.size) && !has("disowns its sample");
  return reply(call, WAFER_OK, is_ours ? "{\"score\": 100}" : "{}");
}

static const char* scripted_reply(const wafer_call* call) {
  char name[64];
  snprintf(name, sizeof name, "REPLY_%.*s", (int)call->method.size, call->method.data);
  return getenv(name);
}

static wafer_status ask(const wafer_host* host, const wafer_call* call, const char* json) {
  const wafer_call inner = {sizeof inner, bytes("agent"), bytes("wafer.agent/1"), bytes("ask"), bytes(json),
                            (void*)call,  pass_on};
  return host->call(host->self, &inner);
}

static wafer_status answer(const wafer_host* host, const wafer_call* call) {
  const char *scripted = scripted_reply(call), *question = getenv("ASK");
  if (scripted) return reply(call, WAFER_OK, scripted);
  if (question && asks(call, "run")) return ask(host, call, question);
  if (asks(call, "mark")) leave_a_mark();
  if (asks(call, "extra") || has("answers anything")) return extra(host, call);
  if (asks(call, "recognise")) return recognise(call);
  if (asks(call, "read")) return read_trace(call);
  if (asks(call, "mark")) return reply(call, WAFER_OK, "{\"data\": {}, \"report\": []}");
  return reply(call, WAFER_ENVIRONMENT, "{\"type\": \"unimplemented\", \"message\": \"there is no such method\"}");
}

__attribute__((constructor)) static void on_load(void) {
  if (has("crashes on loading")) abort();
}

#ifdef KIND_future
#define MINOR (WAFER_ABI_MINOR + 1)
#else
#define MINOR WAFER_ABI_MINOR
#endif

#ifdef KIND_no_entry
#define wafer_plugin_entry some_other_name
#endif

const wafer_plugin* wafer_plugin_entry(void) {
  static const wafer_plugin table = {sizeof table, WAFER_ABI_MAJOR, MINOR, answer};
  return &table;
}
