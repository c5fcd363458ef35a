#include <bits/stdc++.h>
using namespace std;

__int128 echo_integer(long long value) { return value; }

deque<double> echo_floats(deque<double>& values) { return values; }

string_view echo_text(string_view text) { return text; }

optional<bool> echo_optional(optional<bool> value) { return value; }

vector<tuple<string, int>> echo_records(vector<pair<string, int>>&& rows) { return {rows.begin(), rows.end()}; }

template <typename T> vector<vector<T>> echo_matrix(const vector<vector<T>>& rows) { return rows; }

namespace course {
using Groups = unordered_map<string, set<unsigned>>;

const Groups& echo_set_map(const Groups& groups) { return groups; }
}

class Solution {
public:
    map<short, string> echo_integer_map(map<short, string> names) { return names; }
};

int checked_half(int number) {
    if (number % 2 != 0) throw invalid_argument("an odd number");
    return number / 2;
}
