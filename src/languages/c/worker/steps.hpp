// Interprets the instructions of steps. docs/protocol.md lists the operations.
#pragma once

// In runtime.c.
extern "C" void kata_seed_generators();

namespace kata_worker {

static std::ostringstream text_stream;

void* get_text_stream() {
    text_stream = std::ostringstream();
    return static_cast<std::ostream*>(&text_stream);
}

void write_stream_text() { write_string(text_stream.str()); }

// An object is written as its fields, or as the linked list or tree of which it is the root.
static void write_step_value(const Value& value) {
    switch (value.kind) {
    case Value::NONE: return write_tag('N');
    case Value::VOID: return write_tag('U');
    case Value::BOOLEAN: return write_tag(value.magnitude ? 'T' : 'F');
    case Value::INTEGER: return write_integer(value.is_negative, value.magnitude);
    case Value::HUGE_INTEGER:
    case Value::FLOAT: return write_float(value.number);
    case Value::TEXT: return write_string(value.text);
    case Value::ENUM: return write_string(value.text, 'E'), write_step_value(value.items[0]);
    case Value::SEQUENCE:
        write_header(value.tag == '>' ? '<' : value.tag, value.items.size());
        for (const Value& item : value.items) write_step_value(item);
        return;
    case Value::MAPPING:
        if (!value.text.empty()) write_string(value.text, 'R');
        write_tag('{');
        for (const Value& pair : value.items) write_step_value(pair.items[0]), write_step_value(pair.items[1]);
        return write_tag('0');
    case Value::OBJECT:
        for (const Entry* type : find_entries(kClass, "", value.text)) {
            if (type->call) return void(run_entry(*type, value.get_address()));
        }
        return write_unknown(value.text.c_str());
    default: return write_string(value.text, '?');
    }
}

static Value snapshot_object(const Value& value) {
    Size offset = output.size;
    write_step_value(value);
    return take_output(offset);
}

// The public overloads of the first of `names` that has any.
static Overloads find_public_members(Kind kind, const Value& receiver, std::initializer_list<std::string> names) {
    if (receiver.kind != Value::OBJECT && receiver.kind != Value::CLASS) return {};
    for (const std::string& name : names) {
        Overloads members = find_members(kind, receiver.text, name);
        if (std::any_of(members.begin(), members.end(), [](auto member) { return !member->is_private; })) return members;
    }
    return {};
}

[[noreturn]] static void throw_member_not_found(const Value& receiver, const std::string& name) {
    if (receiver.kind != Value::OBJECT && receiver.kind != Value::CLASS) {
        throw SignatureMismatch{"`" + name + "` cannot be used on " + describe_value(receiver)};
    }
    for (Kind kind : {kFunction, kGetter}) {
        for (const Entry* member : find_members(kind, receiver.text, name)) {
            const char* cause = member->is_private ? "` is not public" : "` does not support the step's operation";
            throw SignatureMismatch{"`" + receiver.text + "::" + member->name + cause};
        }
    }
    throw MemberNotFound{name, receiver.text};
}

static Value call_method(const Value& receiver, std::initializer_list<std::string> names, const Arguments& arguments) {
    Overloads methods = find_public_members(kFunction, receiver, names);
    if (methods.empty()) throw_member_not_found(receiver, *names.begin());
    return evaluate_call(methods, &receiver, arguments);
}

static bool are_equal(const Value& left, const Value& right) {
    if (is_object(left)) {
        Overloads methods = find_public_members(kFunction, left, {"operator==", "equals"});
        Value operand = right;
        if (is_null(right)) return false;
        if (!methods.empty()) return evaluate_call(methods, &left, {&operand}).magnitude;
        if (is_object(right)) throw_member_not_found(left, "operator==");
        return are_equal(snapshot_object(left), right);
    }
    if (is_object(right)) return are_equal(right, left);
    if (left.kind == Value::ENUM || right.kind == Value::ENUM) return is_same_name(left.text, right.text);
    if (left.is_number() && right.is_number() && (left.kind != Value::INTEGER || right.kind != Value::INTEGER)) {
        return left.number == right.number;
    }
    if (left.kind != right.kind) return is_null(left) && is_null(right);
    if (left.kind == Value::TEXT) return left.text == right.text;
    const auto &items = left.items, &right_items = right.items;
    if (left.magnitude != right.magnitude || left.is_negative != right.is_negative) return false;
    if (left.kind == Value::MAPPING || left.tag == '<' || right.tag == '<') {
        return std::is_permutation(items.begin(), items.end(), right_items.begin(), right_items.end(), are_equal);
    }
    return left.kind != Value::UNKNOWN && std::equal(items.begin(), items.end(), right_items.begin(), right_items.end(), are_equal);
}

static Value get_attribute(const Value& receiver, const std::string& name) {
    Overloads members = find_public_members(kFunction, receiver, {name});
    if (members.empty()) members = find_public_members(kGetter, receiver, {name});
    if (members.empty()) members = find_public_members(kFunction, receiver, {"get_" + name, "is_" + name});
    if (!members.empty()) return evaluate_call(members, &receiver, {});
    if (receiver.kind == Value::MAPPING) {
        if (const Value* field = find_field(receiver, name.c_str(), 0, receiver.items.size())) return *field;
    }
    throw_member_not_found(receiver, name);
}

static Value get_length(const Value& receiver) {
    if (receiver.kind == Value::TEXT) return make_integer(receiver.text.size());
    if (Size count; read_count(receiver, count)) return make_integer(count);
    for (Kind kind : {kFunction, kGetter}) {
        Overloads members = find_public_members(kind, receiver, {"size", "length", "get_size", "get_length"});
        if (!members.empty()) return evaluate_call(members, &receiver, {});
    }
    throw_member_not_found(receiver, "size");
}

static Value format_value(const Value& value) {
    if (value.kind == Value::TEXT || value.kind == Value::ENUM) return make_value(Value::TEXT, value.text);
    if (value.is_number() || value.kind == Value::BOOLEAN) return make_value(Value::TEXT, describe_value(value));
    return call_method(value, {"operator<<", "to_string", "str"}, {});
}

static Size resolve_index(const Value& key, Size length) {
    double index = key.number < 0 ? key.number + length : key.number;
    if (key.kind != Value::INTEGER || index < 0 || index >= length) {
        throw SignatureMismatch{"the index " + describe_value(key) + " is out of range for the length " + std::to_string(length)};
    }
    return index;
}

static Value& find_item(Value& container, const Value& key, bool can_insert) {
    if (container.kind == Value::SEQUENCE) return container.items[resolve_index(key, container.items.size())];
    if (container.kind != Value::MAPPING) throw_member_not_found(container, "operator[]");
    for (Value& pair : container.items) {
        if (are_equal(pair.items[0], key)) return pair.items[1];
    }
    if (!can_insert) {
        std::string key_text = key.kind == Value::TEXT ? '"' + key.text + '"' : describe_value(key);
        throw SignatureMismatch{"the mapping has no key " + key_text};
    }
    Value& pair = container.items.emplace_back(make_value(Value::SEQUENCE));
    pair.items = {key, Value()};
    return pair.items[1];
}

static Value run_receiver_operation(const std::string& operation, const std::string& name, Value& receiver, const Arguments& arguments) {
    if (operation == "len") return get_length(receiver);
    if (operation == "str") return format_value(receiver);
    if (operation == "equals") return make_integer(are_equal(receiver, *arguments[0]), Value::BOOLEAN);
    if (operation == "call_value") return call_method(receiver, {"operator()"}, arguments);
    if (operation == "get_item") {
        if (is_object(receiver)) return call_method(receiver, {"operator[]", "at", "get"}, arguments);
        if (receiver.kind != Value::TEXT) return find_item(receiver, *arguments[0], false);
        return make_value(Value::TEXT, receiver.text.substr(resolve_index(*arguments[0], receiver.text.size()), 1));
    }
    if (operation == "set_item" && !is_object(receiver)) return find_item(receiver, *arguments[0], true) = *arguments[1];
    if (operation == "set_item" || operation == "set_attribute") {
        std::string member = name.empty() ? "operator[]" : name;
        Overloads setters = find_public_members(kSetter, receiver, {member});
        if (setters.empty()) setters = find_public_members(kFunction, receiver, {"set_" + name});
        if (setters.empty()) throw_member_not_found(receiver, member);
        return evaluate_call(setters, &receiver, arguments);
    }
    return arguments.empty() ? get_attribute(receiver, name) : call_method(receiver, {name}, arguments);
}

static Value get_global(const std::string& name) {
    Overloads classes = find_entries(kClass, "", name), variables = find_entries(kGetter, "", name);
    if (!variables.empty() && (classes.empty() || variables[0]->name == name)) return evaluate_call(variables, nullptr, {});
    if (classes.empty()) throw MemberNotFound{name, ""};
    return make_value(Value::CLASS, classes[0]->name);
}

static Value call_global(const std::string& name, const Arguments& arguments) {
    Overloads constructors = find_entries(kConstructor, nullptr, name), functions = find_function(name);
    if (!constructors.empty() && (functions.empty() || std::isupper(static_cast<unsigned char>(name[0])))) {
        // With a class as the receiver, a private constructor is rejected.
        Value type = make_value(Value::CLASS, constructors[0]->owner);
        return evaluate_call(constructors, &type, arguments);
    }
    if (functions.empty()) throw MemberNotFound{name, ""};
    return evaluate_call(functions, nullptr, arguments);
}

static Value build_container(char tag, const Arguments& items) {
    Value container = make_value(tag == '{' ? Value::MAPPING : Value::SEQUENCE);
    container.tag = tag;
    for (Size index = 0; index < items.size(); index += tag == '{' ? 2 : 1) {
        container.items.push_back(tag == '{' ? build_container('(', {items[index], items[index + 1]}) : *items[index]);
    }
    return container;
}

struct Interpreter {
    Overloads function;
    std::map<std::string, std::shared_ptr<Value>> variables = {};

    Value run_instruction(const std::string& operation, const std::string& name, const Arguments& operands) {
        static const std::map<std::string, char> container_tags = {
            {"list", '['}, {"tuple", '('}, {"fraction", '('}, {"set", '<'}, {"dict", '{'}, {"linked_list", 'L'}, {"tree", 'B'}};
        if (container_tags.count(operation)) return build_container(container_tags.at(operation), operands);
        if (operation == "reset") return variables.clear(), run_deferred_releases(), kata_seed_generators(), Value();
        if (operation == "copy") return *operands[0];
        if (operation == "get") return get_global(name);
        if (operation == "call") return name.empty() ? evaluate_call(function, nullptr, operands) : call_global(name, operands);
        return run_receiver_operation(operation, name, *operands[0], {operands.begin() + 1, operands.end()});
    }

    void run_step(Value& instructions) {
        variables.erase("");
        for (Value& instruction : instructions.items) {
            auto& instruction_fields = instruction.items;
            Arguments operands;
            std::shared_ptr<Value> variable;
            for (Value& operand : instruction_fields[3].items) operands.push_back(&operand);
            for (const Value& index : instruction_fields[4].items) {
                auto& slot = variables[operands[index.magnitude]->text];
                if (!slot) slot = std::make_shared<Value>();
                operands[index.magnitude] = (variable = slot).get();
            }
            bool is_alias = variable && instruction_fields[0].text == "copy";
            auto result = is_alias ? variable : std::make_shared<Value>(run_instruction(instruction_fields[0].text, instruction_fields[2].text, operands));
            variables[instruction_fields[1].text] = result;
        }
        variables.count("") ? write_step_value(*variables[""]) : write_tag('U');
    }
};

}  // namespace kata_worker
