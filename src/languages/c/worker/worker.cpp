// Serves the grader's requests for a C or C++ solution. docs/protocol.md specifies them.
//
// This is compiled once, and linked into every solution. The linker makes `__wrap_main` the entry point, so the
// student's own `main` stays as it is and never runs.
#include <cxxabi.h>
#include <execinfo.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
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
#include "nodes.hpp"
#include "sanitizer.hpp"
#include "dispatch.hpp"
#include "steps.hpp"
#include "c_values.hpp"
#include "c_calls.hpp"

namespace kata_worker {
namespace {

enum RequestKind : unsigned { SETUP, CALLS, STEPS };
enum SetupFieldIndex { NAMES = 2, IS_FUNCTION = 3, OUTPUT_MODE = 6, LIMITS = 7 };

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

// The class and then its ancestors, each without its namespace and with it.
void collect_class_names(const std::type_info& type, std::vector<std::string>& names) {
    char* demangled_name = abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr);
    std::string name = type == typeid(std::string) ? "std::string" : demangled_name ? demangled_name : type.name();
    std::free(demangled_name);
    Size colon_offset = name.rfind(':', name.find('<'));
    if (colon_offset != name.npos) names.push_back(name.substr(colon_offset + 1));
    names.push_back(name);
    if (auto single_base_info = dynamic_cast<const abi::__si_class_type_info*>(&type)) collect_class_names(*single_base_info->__base_type, names);
    if (auto multi_base_info = dynamic_cast<const abi::__vmi_class_type_info*>(&type)) {
        const abi::__base_class_type_info* bases = multi_base_info->__base_info;
        for (unsigned index = 0; index < multi_base_info->__base_count; ++index) collect_class_names(*bases[index].__base_type, names);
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
        kata_seed_generators();
        call_binding(bind_global("function", interpreter.function_name, arguments.size()), nullptr, arguments);
        run_deferred_releases();
    } catch (const SignatureMismatch& mismatch) {
        begin_event("signature_mismatch", 1);
        write_string(mismatch.message);
    } catch (const Event& event) {
        begin_reply();
        write_tag('!'), write_step_value(event.items);
    } catch (const AssertionFailure& failure) {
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

// Buffered output helps to locate a crash.
void flush_and_reraise(int signal) {
    fflush_unlocked(stdout);
    std::raise(signal);
}

// This precedes the student's static initializers.
[[gnu::constructor(102)]] void send_hello() {
    static char signal_stack[256 << 10];
    stack_t alternate_stack = {signal_stack, 0, sizeof signal_stack};
    sigaltstack(&alternate_stack, nullptr);
    struct sigaction action = {};
    action.sa_handler = [](int signal) { report_fault_location(signal), flush_and_reraise(signal); };
    action.sa_flags = SA_RESETHAND | SA_ONSTACK;
    for (int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP}) sigaction(signal, &action, nullptr);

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

}  // namespace
}  // namespace kata_worker

extern "C" int __wrap_main() {
    using namespace kata_worker;
    RequestHeader header;
    std::vector<Value> setup = read_request(header).items[0].items;
    run_setup(setup);
    Interpreter interpreter{setup[NAMES].items[0].text};
    for (;;) {
        notify_grader();
        Value calls = read_request(header);
        is_running_step = header.kind == STEPS;
        for (unsigned index = header.start; index < header.end; ++index) {
            std::cin.clear();
            std::clearerr(stdin);
            run_call_or_step(interpreter, calls.items[index]);
            flush_streams();
            const char marker[] = {0, '\xff', 'k', 'a', 't', 'a', char(index), char(index >> 8)};
            // The solution may have closed this descriptor, so a write error is ignored.
            syscall(SYS_write, STDERR_FILENO, marker, sizeof marker);
            send_reply();
        }
    }
}
