// One student's grade from a standalone program. Each line holds four cards, the trump and the expected card.
#include <fstream>
#include <iostream>

#include "solution.cpp"

int main() {
    ifstream calls(string(getenv("CALLS")) + ".txt");
    int score = 0;
    for (string words[11]; calls >> words[0];) {
        for (int index = 1; index < 11; index++) calls >> words[index];
        score += winning_card({{words[0], words[1]}, {words[2], words[3]}, {words[4], words[5]}, {words[6], words[7]}}, words[8]) == pair(words[9], words[10]);
    }
    cout << score << "\n";
}
