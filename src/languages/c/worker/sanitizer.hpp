// The worker's use of AddressSanitizer: a one-line report of a memory error, and tracking of the arguments' memory.
#pragma once

// These are null in a solution that is built without the sanitizer.
extern "C" {
[[gnu::weak]] const char* __asan_get_report_description();
[[gnu::weak]] void* __asan_region_is_poisoned(const void* address, kata_worker::Size size);
[[gnu::weak]] void __sanitizer_symbolize_pc(void* address, const char* format, char* text, kata_worker::Size capacity);
}

namespace kata_worker {

// The innermost frame in the student's code. The worker has no debug information.
static void print_memory_error(const char* description) {
    void* frames[64];
    char location[512] = "";
    const char* solution_location = nullptr;
    for (int index = 0, count = backtrace(frames, 64); index < count && !solution_location; ++index) {
        __sanitizer_symbolize_pc(frames[index], "%s:%l", location, sizeof location);
        const char* last_separator = std::strrchr(location, '/');
        const char* name = last_separator ? last_separator + 1 : location;
        bool is_source_file = std::strstr(name, ".c:") || std::strstr(name, ".h:");
        if (is_source_file && !std::strstr(location, "../")) solution_location = name;
    }
    fflush_unlocked(stdout);
    dprintf(STDERR_FILENO, "memory error: %s %s%s\n", description, solution_location ? "at " : "in the result", solution_location ? solution_location : "");
}

static void report_fault_location(int signal) {
    if (__sanitizer_symbolize_pc && (signal == SIGSEGV || signal == SIGBUS)) print_memory_error("invalid pointer or stack overflow");
}

// A signal other than SIGABRT, which a program's failed assertion also raises.
[[noreturn]] static void report_memory_error(const char* description) {
    print_memory_error(description);
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
    _exit(1);
}

static bool is_readable(const void* address, Size size = 1) {
    return !__asan_region_is_poisoned || !address || !__asan_region_is_poisoned(address, size);
}

// The worker is not instrumented, so it checks each read of the solution's memory.
static void check_memory_access(const void* address, Size size) {
    if (!is_readable(address, size)) report_memory_error("freed or out-of-bounds memory");
}

// The blocks that were passed to the solution, each with whether it is still allocated. The solution may free one, or
// keep it for a later call, so they are released only once they would count against the memory limit.
constexpr Size MAX_ARGUMENT_BYTES = 4 << 20, BLOCK_OVERHEAD_BYTES = 100;
static std::map<const volatile void*, bool>* argument_blocks;
static Size argument_bytes;

static void* track_argument(void* block, Size size) {
    if (!__asan_region_is_poisoned) return block;
    if (!argument_blocks) argument_blocks = new std::map<const volatile void*, bool>();
    (*argument_blocks)[block] = true;
    argument_bytes += size + BLOCK_OVERHEAD_BYTES;
    return block;
}

// Called between cases.
static void release_arguments() {
    if (argument_bytes < MAX_ARGUMENT_BYTES) return;
    auto* blocks = std::exchange(argument_blocks, nullptr);
    for (auto [block, is_allocated] : *blocks) {
        if (is_allocated) std::free(const_cast<void*>(block));
    }
    delete blocks;
    argument_bytes = 0;
}

}  // namespace kata_worker

extern "C" void __sanitizer_free_hook(const volatile void* block) {
    auto* blocks = kata_worker::argument_blocks;
    if (!blocks) return;
    if (auto entry = blocks->find(block); entry != blocks->end()) entry->second = false;
}

extern "C" void __asan_on_error() { kata_worker::report_memory_error(__asan_get_report_description()); }

// The sanitizer reads its environment from /proc, which the sandbox may hide.
extern "C" const char* __asan_default_options() {
    return "detect_leaks=0:allocator_may_return_null=1:quarantine_size_mb=8:malloc_context_size=0:"
           "detect_stack_use_after_return=1:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0";
}
