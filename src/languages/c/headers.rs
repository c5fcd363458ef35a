//! The names that the standard headers of C and C++ declare.

/// A C header is listed as `name.h`. The lists hold the names that coursework uses, separated by spaces.
pub const HEADER_EXPORTS: &[(&str, &str)] = &[
    (
        "algorithm",
        "adjacent_find all_of any_of binary_search clamp copy copy_if copy_n count count_if equal equal_range fill fill_n \
         find find_first_of find_if find_if_not for_each generate includes inplace_merge is_permutation is_sorted \
         iter_swap lexicographical_compare lower_bound make_heap max max_element merge min min_element minmax \
         minmax_element mismatch next_permutation none_of nth_element partial_sort partition pop_heap prev_permutation \
         push_heap ranges remove_if replace replace_if reverse reverse_copy rotate search set_difference \
         set_intersection set_union shuffle sort sort_heap stable_partition stable_sort transform unique upper_bound",
    ),
    ("numeric", "accumulate adjacent_difference gcd inclusive_scan inner_product iota lcm partial_sum reduce"),
    ("array", "array"),
    ("bitset", "bitset"),
    ("deque", "deque"),
    ("list", "list"),
    ("map", "map multimap"),
    ("memory", "make_shared make_unique shared_ptr unique_ptr weak_ptr"),
    ("queue", "priority_queue queue"),
    ("regex", "regex regex_match regex_replace regex_search smatch sregex_iterator"),
    ("set", "multiset set"),
    ("sstream", "istringstream ostringstream stringstream"),
    ("stack", "stack"),
    ("string", "getline stod stof stoi stol stoll string to_string"),
    ("unordered_map", "unordered_map unordered_multimap"),
    ("unordered_set", "unordered_multiset unordered_set"),
    ("vector", "vector"),
    ("iostream", "cerr cin cout endl istream ostream"),
    ("ctype.h", "isalnum isalpha isdigit islower isprint ispunct isspace isupper isxdigit tolower toupper"),
    (
        "math.h",
        "M_PI acos asin atan atan2 cbrt ceil cos exp fabs floor fmax fmin fmod hypot llround log log10 log2 lround pow \
         powf powl round sin sqrt sqrtf sqrtl tan trunc",
    ),
    (
        "stdio.h",
        "EOF FILE fclose fflush fgetc fgets fopen fprintf fputc fputs fscanf getchar printf putchar puts scanf snprintf \
         sprintf sscanf stderr stdin stdout",
    ),
    ("stdlib.h", "abs atof atoi atol bsearch calloc exit free labs malloc qsort rand realloc srand strtod strtol"),
    (
        "string.h",
        "memchr memcmp memcpy memmove memset strcat strchr strcmp strcpy strcspn strdup strlen strncat strncmp strncpy \
         strrchr strspn strstr strtok",
    ),
];

const C_HEADERS: [&str; 9] = ["assert", "ctype", "float", "limits", "math", "stdio", "stdlib", "string", "time"];

/// One name for `<cmath>`, `math.h` and `math`. `<string>` and `<limits>` differ from the C headers of those names.
pub fn normalize_header_name(name: &str) -> Vec<String> {
    let name = name.trim().trim_matches(['<', '>', '"']);
    let unprefixed_name = Some(name).filter(|name| !matches!(*name, "string" | "limits"));
    let stem = [unprefixed_name, name.strip_prefix('c')].into_iter().flatten().find(|stem| C_HEADERS.contains(stem));
    vec![stem.map_or_else(|| name.to_owned(), |stem| format!("{stem}.h"))]
}
