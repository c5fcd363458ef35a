// Interprets the instructions of steps. docs/protocol.md lists the operations.
#pragma once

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
        if (const Entry* type = find_class(value.text); type) return void(run_entry(*type, value.get_address()));
        return write_unknown(value.text.c_str());
    default: return write_string(value.text, '?');
    }
}

static const Binding& bind_receiver(const Value& receiver, const std::string& operation, const std::string& name, Size argument_count) {
    return bind_member(receiver.text, receiver.kind == Value::CLASS, operation, name, argument_count);
}

static bool are_equal(Value& left, Value& right) {
    if (is_object(left) && !is_null(right)) {
        const Binding& equality = bind_receiver(left, "equals", "", 1);
        if (!equality.attempts.empty()) return evaluate_call(equality, &left, {&right}).magnitude;
    }
    // The fields of an object, which may be cyclic, do not matter beside another object or null.
    if (is_object(left) && (is_object(right) || is_null(right))) return left.magnitude == right.magnitude;
    return send_query("equals", 3, [&] { write_step_value(left), write_step_value(right), write_tag('F'); }).items[0].magnitude;
}

// The position of `key` in a text, a sequence or a mapping. With `can_insert`, a new key's position is the end.
static Size find_index(const Value& container, const Value& key, bool can_insert) {
    Value answer = send_query("index", 2, [&] {
        if (container.kind == Value::MAPPING) {
            write_header('[', container.items.size());
            for (const Value& pair : container.items) write_step_value(pair.items[0]);
        } else {
            write_integer(false, container.kind == Value::TEXT ? container.text.size() : container.items.size());
        }
        write_step_value(key);
    });
    if (!is_null(answer.items[0])) return answer.items[0].magnitude;
    if (!can_insert || container.kind != Value::MAPPING) throw Event{answer.items[1]};
    return container.items.size();
}

static Value& find_item(Value& container, const Value& key, bool can_insert) {
    Size index = find_index(container, key, can_insert);
    if (container.kind == Value::SEQUENCE) return container.items[index];
    if (index == container.items.size()) container.items.emplace_back(make_value(Value::SEQUENCE)).items = {key, Value()};
    return container.items[index].items[1];
}

// An operation on a value that has no members.
static Value run_value_operation(const std::string& operation, const std::string& name, Value& value, const Arguments& arguments) {
    bool is_text = value.kind == Value::TEXT, is_container = value.kind == Value::SEQUENCE || value.kind == Value::MAPPING;
    if (operation == "len" && (is_text || is_container)) return make_integer(is_text ? value.text.size() : value.items.size());
    if (operation == "str" && (is_text || value.kind == Value::ENUM)) return make_value(Value::TEXT, value.text);
    if (operation == "str" && (value.is_number() || value.kind == Value::BOOLEAN)) return make_value(Value::TEXT, describe_value(value));
    if (operation == "get_item" && is_text) return make_value(Value::TEXT, value.text.substr(find_index(value, *arguments[0], false), 1));
    if (operation == "get_item" && is_container) return find_item(value, *arguments[0], false);
    if (operation == "set_item" && is_container) return find_item(value, *arguments[0], true) = *arguments[1];
    if (value.kind == Value::MAPPING && arguments.empty() && !name.empty()) {
        if (const Value* field = find_field(value, name.c_str(), 0, value.items.size())) return *field;
    }
    throw SignatureMismatch{"`" + (name.empty() ? operation : name) + "` cannot be used on " + describe_value(value)};
}

static Value run_receiver_operation(const std::string& operation, const std::string& name, Value& receiver, const Arguments& arguments) {
    if (operation == "equals") return make_integer(are_equal(receiver, *arguments[0]), Value::BOOLEAN);
    if (!is_object(receiver) && receiver.kind != Value::CLASS) return run_value_operation(operation, name, receiver, arguments);
    return evaluate_call(bind_receiver(receiver, operation, name, arguments.size()), &receiver, arguments);
}

static Value run_global_operation(const std::string& operation, const std::string& name, const Arguments& arguments) {
    const Binding& binding = bind_global(operation, name, arguments.size());
    bool is_class = !binding.attempts.empty() && binding.attempts[0].first->kind == kClass;
    return is_class ? make_value(Value::CLASS, binding.attempts[0].first->name) : evaluate_call(binding, nullptr, arguments);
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
    // The kata's top-level names.
    std::vector<Value> names;
    int remaining_step_count = 0;
    std::map<std::string, std::shared_ptr<Value>> variables = {};

    Value run_instruction(const std::string& operation, const std::string& name, const Arguments& operands) {
        static const std::map<std::string, char> container_tags = {
            {"list", '['}, {"tuple", '('}, {"fraction", '('}, {"set", '<'}, {"dict", '{'}, {"linked_list", 'L'}, {"tree", 'B'}};
        if (container_tags.count(operation)) return build_container(container_tags.at(operation), operands);
        if (operation == "reset") return variables.clear(), remaining_step_count = std::stoi(name), Value();
        if (operation == "copy") return *operands[0];
        if (operation == "call" && name.empty()) return run_global_operation("function", names[0].text, operands);
        if (operation == "get" || operation == "call") return run_global_operation(operation, name, operands);
        return run_receiver_operation(operation, name, *operands[0], {operands.begin() + 1, operands.end()});
    }

    // Whether the kata names the variable `name`, and the solution has it as a global that can be set.
    bool is_global_variable(const std::string& name) const {
        auto is_named = [&](const Value& kata_name) { return kata_name.text == name; };
        return std::any_of(names.begin(), names.end(), is_named) && !bind_global("set_attribute", name, 1).attempts.empty();
    }

    // `destination = source`, where that is the class's `operator=`: `destination` is the one name of a live object.
    bool assign_object(const std::string& destination, Value& source) {
        auto position = variables.find(destination);
        if (position == variables.end() || !is_object(source)) return false;
        Value& target = *position->second;
        if (!is_object(target) || target.text != source.text || position->second.use_count() > 1 || !find_owned_object(target.get_address())) return false;
        const Binding& assignment = bind_receiver(target, "call_method", "operator=", 1);
        return !assignment.attempts.empty() && (evaluate_call(assignment, &target, {&source}), true);
    }

    void run_step(Value& instructions) {
        variables.erase("");
        for (Value& instruction : instructions.items) {
            auto& instruction_fields = instruction.items;
            Arguments operands;
            const std::string &operation = instruction_fields[0].text, &destination = instruction_fields[1].text;
            std::shared_ptr<Value>* variable = nullptr;
            for (Value& operand : instruction_fields[3].items) operands.push_back(&operand);
            for (const Value& index : instruction_fields[4].items) {
                const std::string& name = operands[index.magnitude]->text;
                variable = &variables[name];
                if (!*variable) *variable = std::make_shared<Value>();
                if (is_global_variable(name)) **variable = run_global_operation("get", name, {});
                operands[index.magnitude] = variable->get();
            }
            bool is_alias = variable && operation == "copy";
            if (is_alias && assign_object(destination, **variable)) continue;
            auto result = is_alias ? *variable : std::make_shared<Value>(run_instruction(operation, instruction_fields[2].text, operands));
            if (is_global_variable(destination)) run_global_operation("set_attribute", destination, {result.get()});
            variables[destination] = result;
        }
        variables.count("") ? write_step_value(*variables[""]) : write_tag('U');
    }
};

}  // namespace kata_worker
