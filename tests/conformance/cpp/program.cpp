#include <cstring>
#include <fstream>
#include <iostream>

char* volatile allocation;

int main(int argc, char** argv) {
    std::string action = argv[1];
    if (action == "echo") std::cout << std::cin.rdbuf();
    else if (action == "arguments") for (int n = 2; n < argc; ++n) std::cout << argv[n] << '\n';
    else if (action == "exit") return std::stoi(argv[2]);
    else if (action == "read") std::ifstream(argv[2]).exceptions(std::ios::failbit);
    else if (action == "busy_loop") while (true) allocation = nullptr;
    else if (action == "print_forever") while (true) std::cout << std::string(9999, 'x') << '\n';
    else if (action == "allocate") while (true) std::memset(allocation = new char[1000000], 1, 1000000);
    else throw std::invalid_argument("no such action");
}
