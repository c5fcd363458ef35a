// Runs a whole program for a `memory_safe` case, and checks for leaks when it exits.
#include <cstdlib>

#include "sanitizer.hpp"

extern "C" int __real_main(int argument_count, char** arguments, char** environment);

namespace kata_worker {

static struct { int count; char **values, **environment; } program_arguments;
// Null unless `main` is running on this thread, whose local variables then still refer to blocks.
static thread_local const void* stack_end;

static void exit_out_of_memory() { _exit(1); }

static void* run_main(void*) {
    install_signal_handlers();
    stack_end = __builtin_frame_address(0);
    int status = __real_main(program_arguments.count, program_arguments.values, program_arguments.environment);
    stack_end = nullptr;
    std::exit(status);
}

// This follows the destructors of global objects.
[[gnu::destructor]] static void check_leaks_at_exit() {
    check_leaks(stack_end);
}

}  // namespace kata_worker

extern "C" int __wrap_main(int argument_count, char** arguments, char** environment) {
    kata_worker::program_arguments = {argument_count, arguments, environment};
    kata_worker::run_in_new_thread(kata_worker::run_main);
}
