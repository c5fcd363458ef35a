// Linked lists and binary trees, of any node type.
#pragma once

namespace kata_worker {

bool read_nodes(const Value& value, const NodeType& type, void*& root) {
    root = nullptr;
    if (value.kind != Value::SEQUENCE) return false;
    // Each link to fill in turn, as its node and its index there.
    std::vector<std::pair<void*, int>> links = {{nullptr, 0}};
    for (Size index = 0; index < value.items.size() && index < links.size(); ++index) {
        if (type.shape == 'B' && is_null(value.items[index])) continue;
        void* node = type.create_node(value.items[index], type);
        if (!node) return false;
        if (index == 0) root = node;
        else type.set_link(links[index].first, links[index].second, node, type);
        for (int link_index = 0; link_index <= (type.shape == 'B'); ++link_index) {
            type.set_link(node, link_index, nullptr, type);
            links.emplace_back(node, link_index);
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
        check_memory_access(node, 1);
        type.write_payload(node, type);
        for (int link_index = 0; link_index <= (type.shape == 'B'); ++link_index) queue.push_back(type.get_link(node, link_index, type));
    }
    end_sequence(offset, count);
    return true;
}

}  // namespace kata_worker
