// The interface between sanitizer.hpp and leaks.cpp, which only a build for a `memory_safe` case has.
#pragma once

#include <cstddef>

namespace kata_worker {

// A file's name and a line, as in "list.c:12".
using Location = char[300];

bool find_solution_location(void* return_address, Location& location);
// A null `location` is that of the calling code.
[[noreturn]] void report_memory_error(const char* description, const char* location);

// Reports a block that the solution allocated since the last check, and that nothing refers to. `stack_end` is the end
// of the calling thread's stack if the solution has frames on it, or null.
[[gnu::weak]] void check_leaks(const void* stack_end);
// Exempts from the next check whatever these bytes refer to, directly or not.
[[gnu::weak]] void exempt_reachable_blocks(const void* address, size_t size);
// Exempts every block from the next check.
[[gnu::weak]] void exempt_recent_blocks();
// Reports `block` if the solution allocated it and has not freed it.
[[gnu::weak]] void check_block_is_freed(const void* block);

}  // namespace kata_worker
