// The table of the solution's definitions, and calling those that the grader chooses.
#pragma once

namespace kata_worker {

using Arguments = std::vector<Value*>;

struct SignatureMismatch { std::string message; };

// The grader's choice among a receiver's entries, for one operation.
struct Binding {
    // Each entry, and whether its arguments may be converted.
    std::vector<std::pair<const Entry*, bool>> attempts;
    // The event for when there are no attempts.
    Value failure;
};

// The state of one attempt to call an entry.
struct Call {
    const Entry* entry;
    const Arguments* arguments;
    void* receiver;
    // The parameters that may get a value that the case does not pass, such as an array's length.
    Size extra_parameter_count = 0;
    Size parameter_index = 0, argument_index = 0, update_offset = 0;
    const Value* last_argument = nullptr;
    Value array_length = {}, implicit_argument = {};
};

static Call* current_call;
static bool is_running_step;

static std::deque<Entry>& get_entries() {
    static auto& entries = *new std::deque<Entry>();
    return entries;
}

bool register_entry(const Entry& entry) {
    get_entries().push_back(entry);
    return true;
}

void*& get_receiver_address() { return current_call->receiver; }

bool has_more_arguments() {
    const Call& call = *current_call;
    return call.argument_index < call.arguments->size() || (call.extra_parameter_count > 0 && !is_null(call.array_length));
}

const Value& take_argument(bool is_integer) {
    Call& call = *current_call;
    ++call.parameter_index;
    call.implicit_argument = std::exchange(call.array_length, {});
    if (is_integer && call.extra_parameter_count > 0 && !is_null(call.implicit_argument)) {
        --call.extra_parameter_count;
        return *(call.last_argument = &call.implicit_argument);
    }
    static const Value omitted_argument;
    call.last_argument = call.argument_index < call.arguments->size() ? (*call.arguments)[call.argument_index++] : nullptr;
    return call.last_argument ? *call.last_argument : omitted_argument;
}

void set_array_length(Size length) { current_call->array_length = make_integer(length); }

bool begin_update(const Value& argument, bool should_write_handles) {
    const Arguments& arguments = *current_call->arguments;
    if (!is_running_step || std::find(arguments.begin(), arguments.end(), &argument) == arguments.end()) return false;
    current_call->update_offset = output.size;
    output.should_write_handles = should_write_handles;
    return true;
}

void end_update(const Value& argument) {
    output.should_write_handles = true;
    const_cast<Value&>(argument) = take_output(current_call->update_offset);
}

static bool run_call(Call& call) {
    struct CallGuard {
        Call* previous_call;
        ~CallGuard() { current_call = previous_call; }
    } call_guard{std::exchange(current_call, &call)};
    return call.entry->call();
}

// Calls an entry without parameters, and returns the receiver's address after the call.
static void* run_entry(const Entry& entry, void* receiver) {
    Arguments no_arguments;
    Call call{&entry, &no_arguments, receiver};
    run_call(call);
    return call.receiver;
}

static void* cast_address(void* address, const std::string& source, const std::string& destination) {
    if (source == destination) return address;
    for (const Entry& base : get_entries()) {
        if (base.kind != kBase || !base.call || base.owner != source) continue;
        if (void* base_address = cast_address(run_entry(base, address), base.name, destination)) return base_address;
    }
    return nullptr;
}

void* cast_object(const Value& value, const char* class_name) {
    return is_object(value) ? cast_address(value.get_address(), value.text, class_name) : nullptr;
}

static const Entry* find_class(const std::string& name) {
    for (const Entry& entry : get_entries()) {
        if (entry.kind == kClass && entry.call && entry.name == name) return &entry;
    }
    return nullptr;
}

static Size count_parameters(const Entry& entry) {
    return std::count(entry.parameters, entry.parameters + std::strlen(entry.parameters), '\n');
}

static void write_description(const Entry& entry) {
    bool is_field = entry.kind == kGetter || (entry.kind == kSetter && std::strcmp(entry.name, "operator[]") != 0);
    write_header('(', 5);
    write_text(entry.name);
    write_text(is_field ? "field" : entry.kind == kClass ? "class" : entry.kind == kConstructor ? "constructor" : "method");
    write_text(entry.kind == kFunction ? entry.owner : "");
    write_text(entry.is_private ? "private" : "public");
    write_integer(is_field, is_field ? 1 : count_parameters(entry));
}

// The entries of the class `owner` and of its bases that can serve `operation`.
static void collect_members(const std::string& owner, bool is_class, const std::string& operation, std::vector<const Entry*>& members) {
    bool is_write = operation.compare(0, 4, "set_") == 0;
    for (const Entry& entry : get_entries()) {
        if (entry.owner != owner || (is_class && !entry.is_static)) continue;
        bool is_function = entry.kind == kFunction && !(is_write && std::strcmp(entry.name, "operator[]") == 0);
        if (is_function || entry.kind == (is_write ? kSetter : kGetter)) members.push_back(&entry);
    }
    for (const Entry& base : get_entries()) {
        if (base.kind == kBase && base.owner == owner) collect_members(base.name, is_class, operation, members);
    }
}

// `owner` is empty for the top level.
static const Binding& bind_member(const std::string& owner, bool is_class, const std::string& operation, const std::string& name, Size argument_count) {
    static auto& bindings = *new std::map<std::tuple<Size, bool, std::string, std::string, std::string>, Binding>();
    auto [position, is_new] = bindings.try_emplace({argument_count, is_class, name, operation, owner});
    Binding& binding = position->second;
    if (!is_new) return binding;
    std::vector<const Entry*> members;
    for (const Entry& entry : get_entries()) {
        bool is_global = entry.kind == kFunction ? operation != "get" : entry.kind == kConstructor || !*entry.owner;
        if (operation == "set_attribute" ? entry.kind != kSetter : entry.kind == kSetter) continue;
        if (owner.empty() && is_global) members.push_back(&entry);
    }
    if (!owner.empty()) collect_members(owner, is_class, operation, members);
    Value answer = send_query("member", 5, [&] {
        write_string(operation), write_string(name), write_integer(false, argument_count), write_string(owner);
        write_header('[', members.size());
        for (const Entry* member : members) write_description(*member);
    });
    for (const Value& attempt : answer.items[0].items) binding.attempts.emplace_back(members[attempt.items[0].magnitude], attempt.items[1].magnitude);
    binding.failure = answer.items[1];
    return binding;
}

static const Binding& bind_global(const std::string& operation, const std::string& name, Size argument_count) {
    return bind_member("", false, operation, name, argument_count);
}

static std::string describe_mismatch(const Call& call) {
    const Entry& entry = *call.entry;
    std::string name = std::string("`") + entry.name + "`", parameter;
    if (entry.error) return name + " cannot be used: " + entry.error;
    if (call.parameter_index == 0) return name + " cannot be called with the case's arguments";
    std::istringstream parameters(entry.parameters);
    for (Size index = 0; index < call.parameter_index; ++index) std::getline(parameters, parameter);
    return "in " + name + ", parameter " + std::to_string(call.parameter_index) + " is `" + parameter + "`, " +
           (call.last_argument ? "which does not accept " + describe_value(*call.last_argument) : "but the case omits that argument");
}

// Writes the result of the first attempt whose arguments convert.
static void call_binding(const Binding& binding, const Value* receiver, const Arguments& arguments) {
    if (binding.attempts.empty()) throw Event{binding.failure};
    std::string message;
    for (auto [entry, can_convert] : binding.attempts) {
        is_lenient = can_convert;
        Call call{entry, &arguments, receiver ? cast_object(*receiver, entry->owner) : nullptr};
        call.extra_parameter_count = count_parameters(*entry) - arguments.size();
        if (entry->call && run_call(call)) return;
        if (can_convert && message.empty()) message = describe_mismatch(call);
    }
    throw SignatureMismatch{message};
}

static Value evaluate_call(const Binding& binding, const Value* receiver, const Arguments& arguments) {
    Size offset = output.size;
    bool was_writing_handles = std::exchange(output.should_write_handles, true);
    call_binding(binding, receiver, arguments);
    output.should_write_handles = was_writing_handles;
    return take_output(offset);
}

void* construct_object(const Value& record, const char* class_name) {
    Value fields = record;
    Arguments arguments;
    if (record.kind == Value::SEQUENCE) {
        for (Value& item : fields.items) arguments.push_back(&item);
    } else if (record.kind == Value::MAPPING) {
        for (const Entry& field : get_entries()) {
            if (field.kind != kGetter || field.is_static || std::strcmp(field.owner, class_name) != 0) continue;
            arguments.push_back(const_cast<Value*>(find_field(fields, field.name, 0, fields.items.size())));
            if (!arguments.back()) return nullptr;
        }
    }
    if (arguments.empty() || arguments.size() != record.items.size() || !is_lenient) return nullptr;
    const Binding& constructors = bind_global("call", class_name, arguments.size());
    if (constructors.attempts.empty() || constructors.attempts[0].first->kind != kConstructor) return nullptr;
    void* object = nullptr;
    try {
        object = evaluate_call(constructors, nullptr, arguments).get_address();
    } catch (const SignatureMismatch&) {
        // The caller reports the parameter that `record` was meant for.
    }
    is_lenient = true;
    return object;
}

}  // namespace kata_worker
