// Linked lists and binary trees, of any node type.
#pragma once

namespace kata_worker {

bool read_nodes(const Value& value, const NodeType& type, void*& root) {
    root = nullptr;
    if (value.kind != Value::SEQUENCE) return false;
    std::vector<void**> links = {&root};
    for (Size index = 0; index < value.items.size() && index < links.size(); ++index) {
        if (type.shape == 'B' && is_null(value.items[index])) continue;
        void* node = *links[index] = type.create_node(value.items[index], type);
        if (!node) return false;
        for (int link_index = 0; link_index <= (type.shape == 'B'); ++link_index) {
            *links.emplace_back(type.get_link(node, link_index, type)) = nullptr;
        }
    }
    return true;
}

// A cycle ends at the limit on values.
bool write_nodes(const void* root, const NodeType& type) {
    if (!get_cached_answer("declares", {type.shape}).magnitude) return false;
    std::deque<void*> queue = {const_cast<void*>(root)};
    Size offset = begin_sequence(type.shape), count = 0, pending_null_count = 0;
    for (; !queue.empty(); queue.pop_front()) {
        void* node = queue.front();
        if (!node) {
            ++pending_null_count;
            continue;
        }
        count += pending_null_count + 1;
        if (count > limits.max_values) throw ResultTooLarge();
        for (; pending_null_count > 0; --pending_null_count) write_tag('N');
        type.write_payload(node, type);
        for (int link_index = 0; link_index <= (type.shape == 'B'); ++link_index) queue.push_back(*type.get_link(node, link_index, type));
    }
    end_sequence(offset, count);
    return true;
}

}  // namespace kata_worker
