// Finds leaks through AddressSanitizer's allocation hooks. LeakSanitizer itself needs ptrace, which the sandbox refuses.
#include "leaks.hpp"

#include <link.h>

#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

extern "C" {
int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*, size_t), void (*)(const volatile void*));
size_t __asan_get_alloc_stack(void* block, void** frames, size_t capacity, int* thread_id);
void __sanitizer_symbolize_pc(void* address, const char* format, char* text, size_t capacity);
void* __asan_get_current_fake_stack();
void* __asan_addr_is_in_fake_stack(void* fake_stack, void* address, void** start, void** end);
}

namespace kata_worker {
namespace {

struct Block { size_t size; unsigned mark; };
using Blocks = std::map<uintptr_t, Block>;

// The blocks that were allocated since the last check, and those before it.
Blocks *recent_blocks, *older_blocks;
// A block is reachable if it has this mark. Each check uses a new one.
unsigned current_mark = 1;

// Excludes other threads, and the hooks for the tables' own allocations.
struct TableLock {
    static inline std::mutex mutex;
    static inline thread_local bool is_held;

    TableLock() { mutex.lock(), is_held = true; }
    ~TableLock() { is_held = false, mutex.unlock(); }
};

void record_allocation(const volatile void* block, size_t size) {
    if (TableLock::is_held) return;
    TableLock lock;
    (*recent_blocks)[uintptr_t(block)] = {size, 0};
}

void record_release(const volatile void* block) {
    if (TableLock::is_held) return;
    TableLock lock;
    if (!recent_blocks->erase(uintptr_t(block))) older_blocks->erase(uintptr_t(block));
}

[[gnu::constructor(103)]] void install_hooks() {
    recent_blocks = new Blocks(), older_blocks = new Blocks();
    __sanitizer_install_malloc_and_free_hooks(record_allocation, record_release);
}

// Marks each block that a word of these bytes points into, and so on from there.
void mark_reachable_blocks(uintptr_t start, size_t size) {
    std::vector<std::pair<uintptr_t, size_t>> ranges = {{start, size}};
    while (!ranges.empty()) {
        auto [range_start, range_size] = ranges.back();
        ranges.pop_back();
        for (uintptr_t word = range_start + -range_start % sizeof word; word + sizeof word <= range_start + range_size; word += sizeof word) {
            uintptr_t address = *reinterpret_cast<const uintptr_t*>(word);
            for (Blocks* blocks : {recent_blocks, older_blocks}) {
                auto position = address ? blocks->upper_bound(address) : blocks->begin();
                if (position == blocks->begin()) continue;
                auto& [block_start, block] = *--position;
                if (address > block_start + block.size || block.mark == current_mark) continue;
                block.mark = current_mark;
                ranges.emplace_back(block_start, block.size);
            }
        }
    }
}

// Marks from the global and thread-local variables of one loaded module.
int mark_from_module(dl_phdr_info* module, size_t, void*) {
    for (int index = 0; index < module->dlpi_phnum && !std::strstr(module->dlpi_name, "asan"); ++index) {
        const auto& segment = module->dlpi_phdr[index];
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_W) mark_reachable_blocks(module->dlpi_addr + segment.p_vaddr, segment.p_memsz);
        if (segment.p_type == PT_TLS && module->dlpi_tls_data) mark_reachable_blocks(uintptr_t(module->dlpi_tls_data), segment.p_memsz);
    }
    return 0;
}

// The sanitizer keeps some local variables in frames outside the stack.
void mark_from_stack(const void* stack_end) {
    auto* stack_start = static_cast<void**>(__builtin_frame_address(0));
    mark_reachable_blocks(uintptr_t(stack_start), uintptr_t(stack_end) - uintptr_t(stack_start));
    for (void** word = stack_start; word < stack_end; ++word) {
        void *start, *end;
        if (__asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), *word, &start, &end)) mark_reachable_blocks(uintptr_t(start), uintptr_t(end) - uintptr_t(start));
    }
}

// Where the solution's code allocated `block`. Null if the worker or the dynamic linker did.
const char* find_allocation_site(uintptr_t block) {
    struct Frame { Location location; bool is_in_linker; };
    static auto& frames_by_address = *new std::map<void*, Frame>();
    void* addresses[30];
    int thread_id;
    for (size_t index = 0, count = __asan_get_alloc_stack(reinterpret_cast<void*>(block), addresses, 30, &thread_id); index < count; ++index) {
        auto [position, is_new] = frames_by_address.try_emplace(addresses[index]);
        Frame& frame = position->second;
        // The sanitizer has already moved each return address back into its call.
        void* return_address = static_cast<char*>(addresses[index]) + 1;
        if (is_new && !find_solution_location(return_address, frame.location)) {
            Location module = "";
            __sanitizer_symbolize_pc(return_address, "%m", module, sizeof module);
            frame.is_in_linker = std::strstr(module, "/ld-");
        }
        if (frame.is_in_linker || *frame.location) return frame.is_in_linker ? nullptr : frame.location;
    }
    return nullptr;
}

}  // namespace

void check_leaks(const void* stack_end) {
    TableLock lock;
    std::vector<Blocks::iterator> candidates, root_blocks;
    for (auto position = recent_blocks->begin(); position != recent_blocks->end(); ++position) {
        bool is_exempt = position->second.mark == current_mark;
        (!is_exempt && find_allocation_site(position->first) ? candidates : root_blocks).push_back(position);
    }
    ++current_mark;
    if (!candidates.empty()) {
        // The worker's blocks hold the arguments and the results.
        for (auto position : root_blocks) mark_reachable_blocks(position->first, position->second.size);
        dl_iterate_phdr(mark_from_module, nullptr);
        if (stack_end) mark_from_stack(stack_end);
    }
    for (auto position : candidates) {
        if (position->second.mark != current_mark) report_memory_error("leak", find_allocation_site(position->first));
    }
    older_blocks->merge(*recent_blocks);
    ++current_mark;
}

void exempt_reachable_blocks(const void* address, size_t size) {
    TableLock lock;
    mark_reachable_blocks(uintptr_t(address), size);
}

void exempt_recent_blocks() {
    TableLock lock;
    older_blocks->merge(*recent_blocks);
}

void check_block_is_freed(const void* block) {
    TableLock lock;
    const char* location = recent_blocks->count(uintptr_t(block)) ? find_allocation_site(uintptr_t(block)) : nullptr;
    if (location) report_memory_error("leak", location);
}

}  // namespace kata_worker

// The linker sends libstdc++'s failed checks here, such as that of a vector's index.
extern "C" void __wrap__ZSt21__glibcxx_assert_failPKciS0_S0_() { kata_worker::report_memory_error("container-overflow", nullptr); }
