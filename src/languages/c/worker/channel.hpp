// The request and reply descriptors, and the queries by which the grader decides.
#pragma once

namespace kata_worker {

constexpr int REQUEST_DESCRIPTOR = 3, REPLY_DESCRIPTOR = 4;

struct RequestHeader { unsigned kind, length, start, end; };

// Ends a step with an event that the grader composed.
struct Event { Value items; };

// A student's global variable named `write` or `read` would replace the C library's function.
static void write_all_bytes(int descriptor, const char* bytes, Size count) {
    for (ssize_t written_count; count > 0; bytes += written_count, count -= written_count) {
        if ((written_count = syscall(SYS_write, descriptor, bytes, count)) < 0) _exit(1);
    }
}

static void read_exact_bytes(char* bytes, Size count) {
    for (ssize_t read_count; count > 0; bytes += read_count, count -= read_count) {
        if ((read_count = syscall(SYS_read, REQUEST_DESCRIPTOR, bytes, count)) <= 0) _exit(0);
    }
}

static Value read_request(RequestHeader& header) {
    read_exact_bytes(reinterpret_cast<char*>(&header), sizeof header);
    std::string payload(header.length, 0);
    read_exact_bytes(payload.data(), payload.size());
    return Decoder{payload.data()}.read_value();
}

// Sends the frame whose payload starts at `offset`, and removes it from the output.
static void send_frame(int descriptor, Size offset) {
    end_sequence(offset, output.size - offset);
    write_all_bytes(descriptor, output.bytes + offset - HEADER_BYTES, output.size - offset + HEADER_BYTES);
    output.size = offset - HEADER_BYTES;
}

// Returns the grader's answer. `write_items` writes the `item_count` items that follow the name.
template <class WriteItems> static Value send_query(const char* name, Size item_count, WriteItems write_items) {
    bool was_writing_handles = std::exchange(output.should_write_handles, false);
    Size offset = begin_sequence('s');
    write_header('[', 1 + item_count), write_text(name), write_items();
    send_frame(REQUEST_DESCRIPTOR, offset);
    output.should_write_handles = was_writing_handles;
    RequestHeader header;
    return read_request(header).items[0];
}

static void send_unsupported_event(const std::string& reason) {
    Size offset = begin_sequence('s');
    write_tag('!'), write_strings({"unsupported", reason});
    send_frame(REPLY_DESCRIPTOR, offset);
}

// The answer to a query that has one string for its item and does not depend on the solution's state.
static const Value& get_cached_answer(const char* name, const std::string& text) {
    static auto& answers = *new std::map<std::string, Value>();
    auto [entry, is_new] = answers.try_emplace(name + (" " + text));
    if (is_new) entry->second = send_query(name, 1, [&] { write_string(text); }).items.at(0);
    return entry->second;
}

static bool is_same_name(const std::string& left, const std::string& right) {
    return left == right || get_cached_answer("normalize", left).text == get_cached_answer("normalize", right).text;
}

}  // namespace kata_worker
