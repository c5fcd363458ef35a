// The table of the solution's definitions, and overload resolution.
#pragma once

namespace kata_worker {

using Arguments = std::vector<Value*>;
using Overloads = std::vector<const Entry*>;

struct SignatureMismatch { std::string message; };
struct MemberNotFound { std::string name, owner; };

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

static std::vector<std::pair<void*, void (*)(void*)>> deferred_releases;

void defer_release(void* address, void (*release)(void*)) { deferred_releases.emplace_back(address, release); }

static void run_deferred_releases() {
    for (auto [address, release] : std::exchange(deferred_releases, {})) release(address);
    release_arguments();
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

// The entries of `owner`, or of any owner if that is null. An exact spelling hides those in other case styles.
static Overloads find_entries(Kind kind, const char* owner, const std::string& name) {
    Overloads exact_matches, normalized_matches;
    for (const Entry& entry : get_entries()) {
        if (entry.kind != kind || (owner && std::strcmp(owner, entry.owner) != 0)) continue;
        if (is_same_name(entry.name, name)) (entry.name == name ? exact_matches : normalized_matches).push_back(&entry);
    }
    return exact_matches.empty() ? normalized_matches : exact_matches;
}

static Overloads find_members(Kind kind, const std::string& owner, const std::string& name) {
    Overloads members = find_entries(kind, owner.c_str(), name);
    for (const Entry& base : get_entries()) {
        if (members.empty() && base.kind == kBase && base.owner == owner) members = find_members(kind, base.name, name);
    }
    return members;
}

// A free function, or else a method of `Solution`, or else one of any class.
static Overloads find_function(const std::string& name) {
    Overloads overloads = find_entries(kFunction, "", name);
    if (overloads.empty()) overloads = find_entries(kFunction, "Solution", name);
    return overloads.empty() ? find_entries(kFunction, nullptr, name) : overloads;
}

static std::vector<std::string> list_names(const std::string& owner) {
    std::vector<std::string> names;
    for (const Entry& entry : get_entries()) {
        bool is_listable = entry.kind == kFunction || entry.kind == kGetter || entry.kind == kClass;
        if (is_listable && entry.owner == owner && !entry.is_private) names.push_back(entry.name);
    }
    return names;
}

static Size count_parameters(const Entry& entry) {
    return std::count(entry.parameters, entry.parameters + std::strlen(entry.parameters), '\n');
}

static std::string describe_mismatch(const Call& call) {
    const Entry& entry = *call.entry;
    std::string name = std::string("`") + entry.name + "`", parameter;
    if (entry.error) return name + " cannot be used: " + entry.error;
    if (count_parameters(entry) < call.arguments->size()) {
        return name + " has " + std::to_string(count_parameters(entry)) + " parameter(s), but the case passes " +
               std::to_string(call.arguments->size()) + " argument(s)";
    }
    if (call.parameter_index == 0) return name + " cannot be called with the case's arguments";
    std::istringstream parameters(entry.parameters);
    for (Size index = 0; index < call.parameter_index; ++index) std::getline(parameters, parameter);
    return "in " + name + ", parameter " + std::to_string(call.parameter_index) + " is `" + parameter + "`, " +
           (call.last_argument ? "which does not accept " + describe_value(*call.last_argument) : "but the case omits that argument");
}

// Writes the result of the best overload: with exactly these arguments, then with converted ones, then with defaults.
static void call_overloads(const Overloads& overloads, const Value* receiver, const Arguments& arguments) {
    std::string message;
    for (int pass = 0; pass < 4; ++pass) {
        for (const Entry* entry : overloads) {
            Size parameter_count = count_parameters(*entry);
            if ((parameter_count == arguments.size()) != (pass < 2)) continue;
            if (receiver && (entry->is_private || (!is_object(*receiver) && !entry->is_static))) {
                const char* cause = entry->is_private ? "` is not public" : "` is not static";
                if (message.empty()) message = std::string("`") + entry->name + cause;
                continue;
            }
            is_lenient = pass % 2 == 1;
            Call call{entry, &arguments, receiver ? cast_object(*receiver, entry->owner) : nullptr};
            call.extra_parameter_count = parameter_count - arguments.size();
            if (entry->call && parameter_count >= arguments.size() && run_call(call)) return;
            if (pass % 2 == 1 && message.empty()) message = describe_mismatch(call);
        }
    }
    throw SignatureMismatch{message};
}

static Value evaluate_call(const Overloads& overloads, const Value* receiver, const Arguments& arguments) {
    Size offset = output.size;
    bool was_writing_handles = std::exchange(output.should_write_handles, true);
    call_overloads(overloads, receiver, arguments);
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
    Overloads constructors = find_entries(kConstructor, class_name, class_name);
    if (arguments.empty() || arguments.size() != record.items.size() || !is_lenient) return nullptr;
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
