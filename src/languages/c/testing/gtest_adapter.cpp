// The adapter for GoogleTest: a listener. The test file's own `main`, or else this one, runs the tests.
#include <gtest/gtest.h>

#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "kata_events.h"

namespace {

std::string get_id(const testing::TestInfo &test) { return std::string(test.test_suite_name()) + "." + test.name(); }

// A parameterized test is `Prefix/Suite.Name/0`, and a typed one `Suite/0.Name`.
std::string get_name(const testing::TestInfo &test) {
    std::string name = test.name(), suite = test.test_suite_name();
    size_t slash = name.find('/');
    if (slash != std::string::npos) return name.substr(0, slash) + "[" + name.substr(slash + 1) + "]";
    return test.type_param() ? name + "[" + suite.substr(suite.rfind('/') + 1) + "]" : name;
}

// GoogleTest has the operands only in its message. It prints each one's value unless that equals its source text.
void append_operands(const std::string &message) {
    const std::string value_prefix = "    Which is: ";
    std::istringstream lines(message);
    std::vector<std::string> operands;
    std::string line;
    if (!std::getline(lines, line) || line != "Expected equality of these values:") return;
    while (std::getline(lines, line) && line.rfind("  ", 0) == 0) {
        if (line.rfind(value_prefix, 0) != 0) operands.push_back(line.substr(2));
        else if (!operands.empty()) operands.back() = line.substr(value_prefix.size());
    }
    if (operands.size() != 2) return;
    append_json(",\"operands\":[");
    append_string(operands[0].c_str());
    append_json(",");
    append_string(operands[1].c_str());
    append_json("]");
}

class EventListener : public testing::EmptyTestEventListener {
    // The running test's id, or else the start of the ids of the suite that is being set up.
    std::string scope;
    bool has_problem = false;

    void OnTestProgramStart(const testing::UnitTest &) override { send_event("loaded"); }

    void OnTestSuiteStart(const testing::TestSuite &suite) override {
        scope = std::string(suite.name()) + ".";
        has_problem = false;
    }

    void OnTestStart(const testing::TestInfo &test) override {
        scope = get_id(test);
        has_problem = false;
        std::string suite = test.test_suite_name();
        begin_event("start");
        append_field("id", scope.c_str());
        append_field("name", get_name(test).c_str());
        append_field("group", (test.type_param() ? suite.substr(0, suite.rfind('/')) : suite).c_str());
        finish_event();
    }

    void OnTestPartResult(const testing::TestPartResult &result) override {
        if (result.passed() || std::exchange(has_problem, true)) return;
        std::string message = std::string(result.message()).substr(0, 2000);
        begin_event("problem");
        append_field("id", scope.c_str());
        // An uncaught exception has no location.
        append_field("kind", result.skipped() ? "skip" : result.file_name() ? "assertion" : "exception");
        append_field("message", message.c_str());
        append_operands(message);
        if (result.file_name()) append_frame(result.file_name(), result.line_number());
        finish_event();
    }

    void OnTestEnd(const testing::TestInfo &test) override {
        begin_event("end");
        append_field("id", scope.c_str());
        finish_event();
        scope = std::string(test.test_suite_name()) + ".";
        char byte = '.';
        if (write(ACKNOWLEDGEMENT_DESCRIPTOR, &byte, 1) != 1 || read(ACKNOWLEDGEMENT_DESCRIPTOR, &byte, 1) != 1) _exit(1);
    }

    void OnTestProgramEnd(const testing::UnitTest &) override {
        send_event("done");
        _exit(0);
    }
};

// The library's flags are not yet initialized, so the filter is passed in its environment variable.
__attribute__((constructor(102))) void skip_finished_tests() {
    std::string filter = "*-";
    FILE *file = fopen(".kata-finished", "r");
    for (int byte; file && (byte = fgetc(file)) != EOF;) filter += byte ? byte : ':';
    setenv("GTEST_FILTER", filter.c_str(), 1);
}

const bool is_registered = [] {
    testing::TestEventListeners &listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new EventListener);
    return true;
}();

}  // namespace

__attribute__((weak)) int main(int argument_count, char **arguments) {
    testing::InitGoogleTest(&argument_count, arguments);
    return RUN_ALL_TESTS();
}
