#include <iostream>

int main() {
    long count = 0, sum = 0;
    for (long number; std::cin >> number; count++) sum += number;
    if (count == 0) {
        std::cout << "no numbers\n";
        return 1;
    }
    std::cout << "count: " << count << "\nmean: " << static_cast<double>(sum) / count << '\n';
}
