// Running a solution under AddressSanitizer, which reports a memory error as one line. One file of a build includes this.
#pragma once

#include <execinfo.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>

// These are null in a solution that is built without the sanitizer.
extern "C" {
[[gnu::weak]] const char* __asan_get_report_description();
[[gnu::weak]] void* __asan_region_is_poisoned(const void* address, size_t size);
[[gnu::weak]] void __sanitizer_symbolize_pc(void* address, const char* format, char* text, size_t capacity);
}

#include "leaks.hpp"

namespace kata_worker {

// Ends the process after an allocation that the sanitizer refused, in place of the `std::bad_alloc` that it cannot throw.
[[noreturn]] static void exit_out_of_memory();

bool find_solution_location(void* return_address, Location& location) {
    // One string for each inlined call, and then an empty one.
    char frames[4096] = "";
    __sanitizer_symbolize_pc(return_address, "%s:%l", frames, sizeof frames - 1);
    for (const char* path = frames; *path; path += std::strlen(path) + 1) {
        const char* name = std::strrchr(path, '/') ? std::strrchr(path, '/') + 1 : path;
        bool is_library = !std::strncmp(path, "/usr/", 5) || std::strstr(path, "/c++/") || std::strstr(path, "/libsanitizer/");
        bool is_generated = !std::strncmp(name, "kata_", 5) || !std::strncmp(name, "kata-", 5);
        // The worker has no debug information.
        if (is_library || is_generated || !std::strncmp(path, "../", 3) || !std::strchr(name, '.') || std::strstr(name, ":0")) continue;
        return std::snprintf(location, sizeof location, "%s", name);
    }
    return false;
}

static void print_memory_error(const char* description, const char* location) {
    std::fflush(stdout);
    dprintf(STDERR_FILENO, "\nmemory error: %s %s%s\n", description, *location ? "at " : "in the result", location);
}

// The error is located at the innermost frame in the student's code.
static void print_current_error(const char* description) {
    void* frames[64];
    Location location = "";
    for (int index = 0, count = backtrace(frames, 64); index < count && !find_solution_location(frames[index], location);) ++index;
    print_memory_error(description, location);
}

// The signal is not SIGABRT, which a program's failed assertion also raises.
void report_memory_error(const char* description, const char* location) {
    location ? print_memory_error(description, location) : print_current_error(description);
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
    _exit(1);
}

// Buffered output helps to locate a crash.
static void report_signal(int signal) {
    if (__sanitizer_symbolize_pc && (signal == SIGSEGV || signal == SIGBUS)) print_current_error("invalid-pointer-or-stack-overflow");
    std::fflush(stdout);
    std::raise(signal);
}

// Applies to the calling thread.
static void install_signal_handlers() {
    static char signal_stack[256 << 10];
    stack_t alternate_stack = {};
    alternate_stack.ss_sp = signal_stack, alternate_stack.ss_size = sizeof signal_stack;
    sigaltstack(&alternate_stack, nullptr);
    struct sigaction action = {};
    action.sa_handler = report_signal, action.sa_flags = SA_RESETHAND | SA_ONSTACK;
    const int signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP};
    for (int signal : signals) sigaction(signal, &action, nullptr);
}

// The sanitizer needs a stack's bounds to handle an exception, and reads those of the main thread from /proc, which the
// sandbox hides.
[[noreturn]] static void run_in_new_thread(void* (*function)(void*)) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, KATA_STACK_BYTES);
    pthread_attr_setguardsize(&attributes, 1 << 20);
    pthread_t thread;
    if (pthread_create(&thread, &attributes, function, nullptr) == 0) pthread_join(thread, nullptr);
    _exit(1);
}

}  // namespace kata_worker

extern "C" void __asan_on_error() {
    const char* description = __asan_get_report_description();
    if (!std::strcmp(description, "allocation-size-too-big") || !std::strcmp(description, "out-of-memory")) kata_worker::exit_out_of_memory();
    kata_worker::report_memory_error(description, nullptr);
}

// The sanitizer reads its environment from /proc too. A solution may free an argument in any way.
#define KATA_SANITIZER_OPTIONS                                                                                       \
    "detect_leaks=0:allocator_may_return_null=1:quarantine_size_mb=8:detect_stack_use_after_return=1:handle_segv=0:" \
    "handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:"         \
    "detect_odr_violation=0:"
extern "C" const char* __asan_default_options() {
    return kata_worker::check_leaks ? KATA_SANITIZER_OPTIONS "malloc_context_size=30" : KATA_SANITIZER_OPTIONS "malloc_context_size=0";
}
