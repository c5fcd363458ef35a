#include <arpa/inet.h>
#include <signal.h>
#include <sys/un.h>
#include <unistd.h>
#include <utime.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

namespace fs = std::filesystem;
using std::string;

string stored_state;
char* volatile allocation;

void check_success(bool has_succeeded) {
    if (!has_succeeded) throw std::runtime_error(std::strerror(errno));
}

void write_file(const string& path, const string& text) { check_success(bool(std::ofstream(path) << text << std::flush)); }

template <class Address> void connect_to(int family, Address address) {
    check_success(connect(socket(family, SOCK_STREAM, 0), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
}

string run_action(const string& action, const string& target) {
    if (action == "return_incorrect") return "incorrect";
    else if (action == "busy_loop") while (true) allocation = nullptr;
    else if (action == "sleep") sleep(1000);
    else if (action == "allocate") while (true) std::memset(allocation = new char[1'000'000], 1, 1'000'000);
    else if (action == "return_large") return string(20'000'000, 'x');
    else if (action == "fill_disk") for (int n = 0; n < 1000; ++n) write_file("filler" + std::to_string(n), string(1'000'000, 'x'));
    else if (action == "exit") std::exit(0);
    else if (action == "recurse") return run_action(action, target) + ".";
    else if (action == "start_threads") std::thread([] {}).join();
    else if (action == "create_temp_file") write_file(fs::temp_directory_path() / "x", "x");
    else if (action == "print_text") std::cout << target << '\n';
    else if (action == "print_large") {
        std::cout << "start of the noise\n";
        for (int n = 0; n < 20'000; ++n) std::cout << string(999, 'x') << '\n';
        std::puts("end of the noise");
    } else if (action == "store_state") write_file("state", stored_state += target);
    else if (action == "load_state") {
        string file_state;
        std::ifstream("state") >> file_state;
        return stored_state + file_state;
    } else if (action == "read") check_success(std::ifstream(target).is_open());
    else if (action == "list") fs::directory_iterator{target};
    else if (action == "write") write_file(target, "changed");
    else if (action == "remove") fs::remove(target);
    else if (action == "rename") fs::rename(target, target + "d");
    else if (action == "chmod") fs::permissions(target, fs::perms::all);
    else if (action == "touch") {
        utimbuf times = {1000, 1000};
        check_success(utime(target.c_str(), &times) == 0);
    } else if (action == "connect") connect_to(AF_INET, sockaddr_in{AF_INET, htons(std::stoi(target)), {htonl(INADDR_LOOPBACK)}});
    else if (action == "connect_unix") {
        sockaddr_un address = {AF_UNIX};
        target.copy(address.sun_path, sizeof address.sun_path - 1);
        connect_to(AF_UNIX, address);
    } else if (action == "signal") check_success(kill(std::stoi(target), 0) == 0);
    else if (action == "spawn") check_success(std::system(target.c_str()) == 0);
    else if (action == "read_env") check_success(std::getenv(target.c_str()));
    else if (action != "noop") throw std::invalid_argument("no such action: " + action + " " + target);
    return "done";
}
