// The worker's interface for the generated table. It includes nothing, because it precedes the student's file.
#pragma once
#pragma GCC system_header

namespace kata_worker {

using Size = decltype(sizeof 0);
struct Value;

// Reading a request's values. A function that returns false has found a value of another kind.
bool is_null(const Value&);
bool is_object(const Value&);
bool read_scalar(const Value&, bool&);
bool read_scalar(const Value&, double&);
bool read_scalar(const Value&, char&);
bool read_text(const Value&, const char*& text, Size& length);
bool read_integer(const Value&, bool& is_negative, unsigned __int128& magnitude);
// A mapping's items are pairs.
bool read_count(const Value&, Size&);
const Value& get_item(const Value&, Size index);
// By name in a mapping, or by index in a sequence. Null unless `record` has `field_count` fields.
const Value* find_field(const Value& record, const char* name, Size index, Size field_count);
bool is_constant(const Value&, const char* name, long long number);
// The address of the object as an instance of `class_name`, or null.
void* cast_object(const Value&, const char* class_name);
// Passes the fields of `record` to a constructor. Null if none accepts them.
void* construct_object(const Value& record, const char* class_name);

// Writing a result.
void write_tag(char);
void write_integer(bool is_negative, unsigned __int128 magnitude);
void write_float(double);
void write_float(float);
void write_text(const char*, Size length);
void write_text(const char*);
void write_unknown(const char* pretty_function);
// Within a step, writes a handle to the object. False if the caller must write its fields instead.
bool write_handle(const void* object, const char* class_name);
Size get_handle_count();
// `end_sequence` takes the offset that `begin_sequence` returned.
Size begin_sequence(char tag);
void end_sequence(Size offset, Size count);
// The enum constant's number follows.
void begin_constant(const char* name);
void begin_record(const char* class_name);
void end_record();

// The operations on a type of linked node, whose `shape` is the tag `L` or `B`.
struct NodeType {
    char shape;
    void* (*create_node)(const Value& payload, const NodeType&);
    void (*write_payload)(const void* node, const NodeType&);
    // Link 0 is `next` or `left`, and link 1 is `right`.
    void* (*get_link)(void* node, int link, const NodeType&);
    void (*set_link)(void* node, int link, void* child, const NodeType&);
    const void* data;
};
bool read_nodes(const Value&, const NodeType&, void*& root);
// False unless the kata declares this shape, and the caller must then write a record.
bool write_nodes(const void* root, const NodeType&);

// The call in progress.
bool has_more_arguments();
// The argument for the next parameter: null if it is omitted, or the length of the preceding array.
const Value& take_argument(bool is_integer);
void set_array_length(Size);
// In a step, the value written between these calls replaces `argument`. False if no update is needed.
bool begin_update(const Value& argument, bool should_write_handles);
void end_update(const Value& argument);
void*& get_receiver_address();
// Releases `address` after the scenario, unless the solution has.
void defer_release(void* address, void (*release)(void*));
// Destroys an object that a step created, at the scenario's end and before the check for leaks.
void own_object(void* address, Size size, void (*destroy)(void*));
// The solution has a pointer to the object, and may own it from now on.
void disown_object(const void* address);
// What these bytes refer to belongs to the caller, and is no leak.
void hand_over(const void* address, Size size);
// A `std::ostream`, whose content `write_stream_text` writes.
void* get_text_stream();
void write_stream_text();

enum Kind { kClass, kBase, kConstructor, kFunction, kGetter, kSetter };

// One definition of the solution's.
struct Entry {
    Kind kind;
    // The class, or "".
    const char* owner;
    const char* name;
    bool is_static, is_private;
    // The declaration of each parameter, followed by a newline.
    const char* parameters;
    // Converts the arguments, calls, and writes the result. False if the arguments do not convert.
    bool (*call)();
    // Why `call` is null.
    const char* error;
    const void* data;
};

bool register_entry(const Entry&);

}  // namespace kata_worker
