// Serves the grader's requests for a C or C++ solution. docs/protocol.md specifies them.
//
// This is compiled once, and linked into every solution. The linker makes `__wrap_main` the entry point, so the
// student's own `main` stays as it is and never runs.
#include <cxxabi.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <tuple>
#include <typeinfo>
#include <utility>
#include <vector>

// Each of these uses the ones before it.
#include "kata_api.hpp"
#include "value.hpp"
#include "codec.hpp"
#include "channel.hpp"
#include "sanitizer.hpp"
#include "memory.hpp"
#include "nodes.hpp"
#include "dispatch.hpp"
#include "steps.hpp"
#include "c_values.hpp"
#include "c_calls.hpp"

// In runtime.c.
extern "C" void kata_seed_generators();

namespace kata_worker {
namespace {

enum RequestKind : unsigned { SETUP, CALLS, STEPS };
enum SetupFieldIndex { NAMES = 2, IS_FUNCTION = 3, OUTPUT_MODE = 6, LIMITS = 7, SEEDS_EACH_CASE = 9 };

void begin_reply() {
    output.size = output.record_depth = output.should_write_handles = 0;
    begin_sequence('s');
}

void begin_event(const char* name, Size item_count) {
    begin_reply();
    write_tag('!');
    write_header('[', 1 + item_count);
    write_text(name);
}

void send_reply() { send_frame(REPLY_DESCRIPTOR, HEADER_BYTES); }

void notify_grader() { write_all_bytes(REQUEST_DESCRIPTOR, ".", 1); }

// The layouts of the Itanium C++ ABI for a class with one base and with several, which only libstdc++ declares.
struct SingleBaseInfo : std::type_info { const std::type_info* base; };
struct MultipleBaseInfo : std::type_info { unsigned flags, base_count; struct { const std::type_info* type; long offset; } bases[1]; };

// The class and then its ancestors, each without its namespace and with it.
void collect_class_names(const std::type_info& type, std::vector<std::string>& names) {
    char* demangled_name = abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr);
    std::string name = type == typeid(std::string) ? "std::string" : demangled_name ? demangled_name : type.name();
    std::free(demangled_name);
    Size colon_offset = name.rfind(':', name.find('<'));
    if (colon_offset != name.npos) names.push_back(name.substr(colon_offset + 1));
    names.push_back(name);
    if (std::strstr(typeid(type).name(), "__si_class_type_info")) collect_class_names(*static_cast<const SingleBaseInfo&>(type).base, names);
    if (std::strstr(typeid(type).name(), "__vmi_class_type_info")) {
        const auto& info = static_cast<const MultipleBaseInfo&>(type);
        for (const auto* base = info.bases; base < &info.bases[0] + info.base_count; ++base) collect_class_names(*base->type, names);
    }
}

void write_exception(const std::vector<std::string>& classes, const std::string& message) {
    begin_event("exception", 4);
    write_strings(classes);
    write_string(message.substr(0, limits.max_message_chars));
    write_header('[', 0);
    write_tag('T');
}

void write_current_exception(const std::string& message) {
    std::vector<std::string> classes;
    collect_class_names(*abi::__cxa_current_exception_type(), classes);
    write_exception(classes, message);
}

void run_call_or_step(Interpreter& interpreter, Value& call) {
    begin_reply();
    try {
        if (is_running_step) return interpreter.run_step(call);
        Arguments arguments;
        for (Value& argument : call.items) arguments.push_back(&argument);
        call_binding(bind_global("function", interpreter.names[0].text, arguments.size()), nullptr, arguments);
    } catch (const SignatureMismatch& mismatch) {
        begin_event("signature_mismatch", 1);
        write_string(mismatch.message);
    } catch (const Event& event) {
        begin_reply();
        write_tag('!'), write_step_value(event.items);
    } catch (const AssertionFailure& failure) {
        has_aborted_call = true;
        write_exception({}, failure.message);
    } catch (const ResultTooLarge&) {
        begin_event("result_too_large", 0);
    } catch (const std::bad_array_new_length& error) {
        write_current_exception(error.what());
    } catch (const std::bad_alloc&) {
        begin_event("out_of_memory", 0);
    } catch (const std::exception& error) {
        write_current_exception(error.what());
    } catch (const std::string& text) {
        write_current_exception(text);
    } catch (const char* text) {
        write_current_exception(text ? text : "");
    } catch (...) {
        write_current_exception("");
    }
}

void flush_streams() {
    std::cout.flush();
    std::clog.flush();
    std::fflush(nullptr);
}

// This precedes the student's static initializers.
[[gnu::constructor(102)]] void send_hello() {
    install_signal_handlers();
    begin_event("hello", 0);
    send_reply();
    notify_grader();
}

void run_setup(const std::vector<Value>& setup) {
    const auto& limit_values = setup[LIMITS].items;
    limits = {Size(limit_values[0].magnitude), Size(limit_values[1].magnitude), Size(limit_values[2].magnitude), Size(limit_values[3].magnitude)};
    flush_streams();
    if (setup[OUTPUT_MODE].text == "terminal") std::setvbuf(stdout, nullptr, _IONBF, 0);
    register_c_entries();
    bool is_found = false;
    for (const Value& name : setup[NAMES].items) {
        is_found |= !bind_global(setup[IS_FUNCTION].magnitude ? "function" : "definition", name.text, 0).attempts.empty();
    }
    std::vector<std::string> names;
    for (const Entry& entry : get_entries()) {
        if (!*entry.owner) names.push_back(entry.name);
    }
    begin_event(is_found ? "ready" : "symbol_not_found", 1);
    write_strings(names);
    send_reply();
}

// What a destructor prints is not the output of the scenario's last step.
void finish_scenario_silently() {
    int stdout_copy = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    finish_scenario();
    flush_streams();
    dup2(stdout_copy, STDOUT_FILENO), syscall(SYS_close, stdout_copy);
}

void* serve_requests(void*) {
    install_signal_handlers();
    RequestHeader header;
    std::vector<Value> setup = read_request(header).items[0].items;
    run_setup(setup);
    if (check_leaks) exempt_recent_blocks();
    Interpreter interpreter{setup[NAMES].items};
    for (;;) {
        notify_grader();
        Value calls = read_request(header);
        is_running_step = header.kind == STEPS;
        for (unsigned index = header.start; index < header.end; ++index) {
            bool is_first_step = !is_running_step || interpreter.remaining_step_count <= 0;
            if (is_first_step && setup[SEEDS_EACH_CASE].magnitude) kata_seed_generators();
            std::cin.clear();
            std::clearerr(stdin);
            run_call_or_step(interpreter, calls.items[index]);
            if (!is_running_step || --interpreter.remaining_step_count == 0) {
                setup[OUTPUT_MODE].text == "merged" ? finish_scenario() : (flush_streams(), finish_scenario_silently());
            }
            flush_streams();
            const char marker[] = {0, '\xff', 'k', 'a', 't', 'a', char(index), char(index >> 8)};
            // The solution may have closed this descriptor, so a write error is ignored.
            syscall(SYS_write, STDERR_FILENO, marker, sizeof marker);
            send_reply();
        }
    }
}

}  // namespace

static void exit_out_of_memory() {
    begin_event("out_of_memory", 0);
    send_reply();
    _exit(1);
}

}  // namespace kata_worker

extern "C" int __wrap_main() { kata_worker::run_in_new_thread(kata_worker::serve_requests); }
